/* -Xagent:calls[=PREFIX]: the exact number of calls of each method, in the classes whose names start with PREFIX. */
#include <string.h>

#include "tally.h"

static const char* prefix;

static bool isWanted(const VitrineVm* vm, const VitrineMethod* method, VitrineMethodInfo* info) {
  return vm->describeMethod(vm, method, info) == VITRINE_OK && strncmp(info->className, prefix, strlen(prefix)) == 0;
}

static void onConsidered(VitrineMethodConsidered* event, void* vm) {
  VitrineMethodInfo info;
  if (isWanted(vm, event->method, &info)) event->isWatched = true;
}

static void onEntered(VitrineMethodEntered* event, void* vm) {
  VitrineMethodInfo info;
  if (isWanted(vm, event->method, &info)) tally(info, "", 1);
}

VitrineStatus vitrineAgentLoad(const VitrineVm* vm, const char* options) {
  prefix = options;
  VITRINE_LISTEN(vm, MethodConsidered, onConsidered, (void*)vm);
  return VITRINE_LISTEN(vm, MethodEntered, onEntered, (void*)vm);
}

void vitrineAgentUnload(const VitrineVm* vm) {
  (void)vm;
  printTally("calls");
}
