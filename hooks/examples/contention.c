/* -Xagent:contention: where threads block the longest on `synchronized`, and on what class of object. */
#include "tally.h"

static void onAcquired(VitrineMonitorAcquired* event, void* vm) {
  tallyHere(vm, event->type, (uint64_t)event->nanos / 1000 + 1);
}

VitrineStatus vitrineAgentLoad(const VitrineVm* vm, const char* options) {
  (void)options;
  return VITRINE_LISTEN(vm, MonitorAcquired, onAcquired, (void*)vm);
}

void vitrineAgentUnload(const VitrineVm* vm) {
  (void)vm;
  printTally("microseconds");
}
