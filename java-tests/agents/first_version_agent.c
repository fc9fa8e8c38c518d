/* An agent as version 1 of vitrine/agent.h made it. It declares what it uses of that version, so that it stays old. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef struct Vm Vm;
struct Vm {
  uint32_t version;
  uint32_t agentId;
  int (*listen)(const Vm* vm, const char* event, void (*listener)(void* event, void* data), void* data,
                uint32_t agentId, const char* file, int32_t line);
  void (*unused[13])(void);
  const char* (*className)(const Vm* vm, const void* type);
};

/* These events have since gained members. */
typedef struct {
  const char* message;
} OutOfMemory;
typedef struct {
  const void* type;
  const char* source;
} ClassLoaded;
typedef struct {
  void* thread;
  const void* type;
  int64_t nanos;
  bool wasNotified;
} MonitorWaitEnded;

uint32_t vitrineAgentVersion = 1;
static const Vm* vm;

static bool isSubject(const void* type) { return strcmp(vm->className(vm, type), "AgentInterface$Old") == 0; }

static void onOutOfMemory(void* event, void* data) { printf("%s\n", ((OutOfMemory*)event)->message); }

static void onLoaded(void* event, void* data) {
  const ClassLoaded* loaded = event;
  if (isSubject(loaded->type)) printf("loaded from %.5s\n", loaded->source);
}

static void onWaited(void* event, void* data) {
  const MonitorWaitEnded* wait = event;
  if (isSubject(wait->type)) printf("waited %d, notified %d\n", wait->nanos >= 1000000, wait->wasNotified);
}

int vitrineAgentLoad(const Vm* given, const char* options) {
  vm = given;
  return vm->listen(vm, "OutOfMemory", onOutOfMemory, NULL, vm->agentId, __FILE__, __LINE__) |
         vm->listen(vm, "ClassLoaded", onLoaded, NULL, vm->agentId, __FILE__, __LINE__) |
         vm->listen(vm, "MonitorWaitEnded", onWaited, NULL, vm->agentId, __FILE__, __LINE__);
}

void vitrineAgentUnload(const Vm* given) { fflush(stdout); }
