/* -Xagent:allocations[=INTERVAL]: which lines allocate the most, from one sample in every INTERVAL bytes. */
#include "tally.h"

static void onSample(VitrineAllocationSampled* event, void* vm) { tallyHere(vm, event->type, event->weight); }

VitrineStatus vitrineAgentLoad(const VitrineVm* vm, const char* options) {
  char* end;
  uint64_t interval = strtoull(options, &end, 10);
  if (*end != '\0') {
    fprintf(stderr, "allocations: the option is a number of bytes\n");
    return VITRINE_ILLEGAL_ARGUMENT;
  }
  if (end != options) vm->setAllocationInterval(vm, interval);
  return VITRINE_LISTEN(vm, AllocationSampled, onSample, (void*)vm);
}

void vitrineAgentUnload(const VitrineVm* vm) {
  (void)vm;
  printTally("bytes");
}
