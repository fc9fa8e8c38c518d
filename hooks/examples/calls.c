/* -Xagent:calls[=PREFIX]: the exact number of calls of each method, in the classes whose names start with PREFIX. */
#include <string.h>

#include "tally.h"

static const char* prefix;

static void onConsidered(VitrineMethodConsidered* event, void* data) {
  const VitrineVm* vm = data;
  VitrineMethodInfo info;
  if (vm->describeMethod(vm, event->method, &info) == VITRINE_OK)
    event->isWatched = strncmp(info.className, prefix, strlen(prefix)) == 0;
}

static void onEntered(VitrineMethodEntered* event, void* data) {
  (void)data;
  tally(event->method, 0, NULL, 1);
}

VitrineStatus vitrineAgentLoad(const VitrineVm* vm, const char* options) {
  prefix = options;
  VITRINE_LISTEN(vm, MethodConsidered, onConsidered, (void*)vm);
  return VITRINE_LISTEN(vm, MethodEntered, onEntered, NULL);
}

void vitrineAgentUnload(const VitrineVm* vm) { printTally(vm, "calls"); }
