/* Counts the calls, throws and catches in the classes EventCounts$Work*, and holds each against the stack. */
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vitrine/agent.h>

enum { kDeepest = 256 };

static const VitrineVm* vm;
static atomic_long entries, compiledEntries, returns, unwinds, throws, catches, replacedLoops, deoptimizations;
static _Thread_local const VitrineMethod* begun[kDeepest];
static _Thread_local int depth;
static _Thread_local int workDepth;

static void require(bool holds, const char* claim) {
  if (holds) return;
  fprintf(stderr, "not true: %s\n", claim);
  abort();
}

static bool isWork(const VitrineMethod* method) {
  VitrineMethodInfo info;
  require(vm->describeMethod(vm, method, &info) == VITRINE_OK, "the dictionary has every method");
  return strncmp(info.className, "EventCounts$Work", strlen("EventCounts$Work")) == 0;
}

static VitrineFrame requireOnTop(const VitrineMethod* method) {
  VitrineFrame frame;
  size_t count;
  vm->walkStack(vm, NULL, &frame, 1, &count);
  require(count == 1 && frame.method == method, "the event's method is the newest frame");
  return frame;
}

static void onConsidered(VitrineMethodConsidered* event, void* data) { event->isWatched |= isWork(event->method); }

static void onEntered(VitrineMethodEntered* event, void* data) {
  require(depth < kDeepest, "the stack is shallow");
  begun[depth++] = event->method;
  bool isCompiled = requireOnTop(event->method).isCompiled;
  if (!isWork(event->method)) return;
  ++workDepth;
  ++entries;
  compiledEntries += isCompiled;
}

static void onExited(VitrineMethodExited* event, void* data) {
  require(depth > 0 && begun[--depth] == event->method, "exits match entries");
  requireOnTop(event->method);
  if (!isWork(event->method)) return;
  --workDepth;
  ++*(event->isByException ? &unwinds : &returns);
}

static void onThrown(VitrineExceptionThrown* event, void* data) {
  const char* name = vm->className(vm, event->type);
  throws += workDepth > 0 && (strstr(name, "Arithmetic") != NULL || strstr(name, "IllegalState") != NULL);
}

static void onCaught(VitrineExceptionCaught* event, void* data) {
  requireOnTop(event->method);
  catches += isWork(event->method);
}

static void onReplaced(VitrineLoopReplaced* event, void* data) { replacedLoops += isWork(event->method); }
static void onDeoptimized(VitrineFrameDeoptimized* event, void* data) { deoptimizations += isWork(event->method); }

VitrineStatus vitrineAgentLoad(const VitrineVm* given, const char* options) {
  vm = given;
  if (strcmp(options, "all") != 0) VITRINE_LISTEN(vm, MethodConsidered, onConsidered, NULL);
  VITRINE_LISTEN(vm, MethodEntered, onEntered, NULL);
  VITRINE_LISTEN(vm, MethodExited, onExited, NULL);
  VITRINE_LISTEN(vm, ExceptionThrown, onThrown, NULL);
  VITRINE_LISTEN(vm, ExceptionCaught, onCaught, NULL);
  VITRINE_LISTEN(vm, LoopReplaced, onReplaced, NULL);
  return VITRINE_LISTEN(vm, FrameDeoptimized, onDeoptimized, NULL);
}

void vitrineAgentUnload(const VitrineVm* given) {
  printf("entries %ld returns %ld unwinds %ld throws %ld catches %ld\n", (long)entries, (long)returns, (long)unwinds,
         (long)throws, (long)catches);
  fprintf(stderr, "compiled %d replaced %d deoptimized %d\n", compiledEntries > 0, replacedLoops > 0,
          deoptimizations > 0);
}
