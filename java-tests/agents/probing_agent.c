/* Tries each function of the agent interface on AgentInterface$Subject, and prints what it finds. */
#include <jni.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <vitrine/agent.h>

#define REQUIRE(claim) ((claim) ? (void)0 : (fprintf(stderr, "not true: %s\n", #claim), abort()))

static const VitrineVm* vm;
static const VitrineMethod* passingMethod;
static atomic_int unloads, waits, records, sweeps, samples;
static char order[8];

static void* walkMainThread(void* javaVm) {
  void* env;
  VitrineThread *self, *again, *threads[64];
  VitrineFrame frames[8];
  size_t threadCount, count;
  REQUIRE(vm->walkStack(vm, NULL, frames, 8, &count) == VITRINE_THREAD_NOT_BOUND);
  REQUIRE(vm->bindThread(vm, "prober", &self) == VITRINE_OK);
  REQUIRE(vm->bindThread(vm, "again", &again) == VITRINE_OK && again == self && vm->unbindThread(vm) == VITRINE_OK);
  REQUIRE((*(JavaVM*)javaVm)->AttachCurrentThread(javaVm, &env, NULL) != JNI_OK);
  REQUIRE(vm->listThreads(vm, NULL, 0, &count) == VITRINE_OK && count >= 2);
  REQUIRE(vm->listThreads(vm, threads, 64, &threadCount) == VITRINE_OK);
  VitrineThreadInfo thread;
  REQUIRE(vm->describeThread(vm, self, &thread) == VITRINE_OK && strcmp(thread.name, "prober") == 0);
  for (size_t i = 0; i < threadCount; ++i) {
    if (vm->describeThread(vm, threads[i], &thread) != VITRINE_OK || strcmp(thread.name, "main") != 0) continue;
    REQUIRE(vm->walkStack(vm, threads[i], frames, 8, &count) == VITRINE_OK);
    for (size_t depth = 0; depth < count; ++depth) {
      VitrineMethodInfo in;
      REQUIRE(vm->describeMethod(vm, frames[depth].method, &in) == VITRINE_OK);
      printf("at %s.%s%s %s:%d\n", in.className, in.name, in.descriptor, in.file, frames[depth].line);
    }
  }
  REQUIRE(vm->unbindThread(vm) == VITRINE_OK);
  REQUIRE(vm->unbindThread(vm) == VITRINE_THREAD_NOT_BOUND);
  return NULL;
}

static void detach(void* javaVm) { (*(JavaVM*)javaVm)->DetachCurrentThread(javaVm); }

/* As many JNI libraries do: by then, the thread's C++ destructors have run. */
static void* detachLate(void* javaVm) {
  void* env;
  pthread_key_t key;
  JavaVMAttachArgs arguments = {JNI_VERSION_10, "a thread that detaches as it exits", NULL};
  REQUIRE((*(JavaVM*)javaVm)->AttachCurrentThread(javaVm, &env, &arguments) == JNI_OK);
  REQUIRE(pthread_key_create(&key, detach) == 0 && pthread_setspecific(key, javaVm) == 0);
  return NULL;
}

static void checkResources(void) {
  VitrineMemorySizes sizes;
  REQUIRE(vm->memorySizes(vm, NULL) == VITRINE_ILLEGAL_ARGUMENT && vm->memorySizes(vm, &sizes) == VITRINE_OK);
  REQUIRE(sizes.freePhysical > 0 && sizes.processPhysical > 1 << 20 && sizes.processPrivate < sizes.processVirtual);
  VitrineCpuLoad load;
  REQUIRE(vm->cpuLoad(vm, &load) == VITRINE_RETRY);
  while (vm->cpuLoad(vm, &load) == VITRINE_RETRY) usleep(1000);
  REQUIRE(load.system >= 0 && load.system <= 1 && load.process >= 0 && load.process <= 1);
  VitrineMemoryCategory categories[32];
  size_t count;
  REQUIRE(vm->memoryCategories(vm, categories, 32, &count) == VITRINE_OK && count <= 32);
  for (size_t i = 0; i < count; ++i) {
    if (strcmp(categories[i].name, "unsafe") == 0) printf("unsafe megabytes %d\n", (int)(categories[i].bytes >> 20));
  }
}

/* Is bound in place of the function below. */
static jint probe(JNIEnv* env, jclass type) {
  pthread_t walker;
  JavaVM* javaVm;
  (*env)->GetJavaVM(env, &javaVm);
  REQUIRE(pthread_create(&walker, NULL, walkMainThread, javaVm) == 0 && pthread_join(walker, NULL) == 0);
  checkResources();
  REQUIRE(pthread_create(&walker, NULL, detachLate, javaVm) == 0 && pthread_join(walker, NULL) == 0);
  vm->setAllocationInterval(vm, 0);
  fflush(stdout);
  return 2;
}

JNIEXPORT jint JNICALL Java_AgentInterface_00024Subject_probe(JNIEnv* env, jclass type) { return 1; }

static void onNativeBound(VitrineNativeBound* event, void* data) {
  if (event->function == (void*)Java_AgentInterface_00024Subject_probe) event->function = (void*)probe;
}

static void onClassFile(VitrineClassFileRead* event, void* data) {
  static uint8_t changed[1 << 16];
  if (strcmp(event->name, "Forge") == 0) event->bytes = NULL;
  if (strcmp(event->name, "AgentInterface$Subject") != 0) return;
  event->bytes = memcpy(changed, event->bytes, event->length);
  memcpy(memmem(changed, event->length, "as written", 10), "as changed", 10);
}

static void onConsidered(VitrineMethodConsidered* event, void* data) {
  VitrineMethodInfo info;
  vm->describeMethod(vm, event->method, &info);
  event->isWatched = strcmp(info.name, "passing") == 0;
  if (event->isWatched) passingMethod = event->method;
}

static void onEntered(VitrineMethodEntered* event, void* data) {
  VitrineThread* threads[2];
  VitrineFrame frame;
  size_t count;
  vm->listThreads(vm, threads, 2, &count);
  REQUIRE(vm->walkStack(vm, threads[threads[0] == event->thread], &frame, 1, &count) == VITRINE_NOT_AVAILABLE);
  printf("heard a call after reserving\n");
}

static void onThrown(VitrineExceptionThrown* event, void* data) {}
static void onWait(VitrineMonitorWaitEnded* event, void* data) { waits += !event->wasNotified && event->nanos > 0; }
static void onSweep(VitrineSweepEnded* event, void* data) { ++sweeps; }
static void onExiting(VitrineVmExiting* event, void* letter) { strcat(order, letter); }

/* Holds a thread up half-way through its end, which shutdown must still wait for. */
static void onStatus(VitrineThreadStatusChanged* event, void* data) {
  enum { kTerminated = 2 };
  if (event->status == kTerminated) usleep(50000);
}

static void onSample(VitrineAllocationSampled* event, void* data) { ++samples; }

static void onEnding(VitrineThreadEnding* event, void* data) {
  VitrineThreadInfo info;
  REQUIRE(vm->describeThread(vm, event->thread, &info) == VITRINE_OK);
}

static void onUnloaded(VitrineClassUnloaded* event, void* data) {
  unloads += strcmp(vm->className(vm, event->type), "Passing") == 0;
}

static void onRecord(VitrineTraceRecorded* event, void* data) {
  records += strcmp(event->event, "PauseStarted") == 0 && strstr(event->text, "cause=Requested") != NULL;
}

static void onInitialized(VitrineVmInitialized* event, void* data) {
  REQUIRE(!vm->isEnabled(vm, "ExceptionThrown") && !vm->isEnabled(vm, "VmStarted"));
  REQUIRE(VITRINE_LISTEN(vm, ExceptionThrown, onThrown, NULL) == VITRINE_NOT_AVAILABLE);
  REQUIRE(vm->reserve(vm, "MethodExited") == VITRINE_NOT_AVAILABLE);
  REQUIRE(VITRINE_LISTEN(vm, MethodEntered, onEntered, NULL) == VITRINE_OK);
  REQUIRE(vm->startTrace(vm, "events=Pause*") == VITRINE_OK);
}

VitrineStatus vitrineAgentLoad(const VitrineVm* given, const char* options) {
  vm = given;
  VitrineThread* thread;
  printf("options %s\n", options);
  fflush(stdout);
  REQUIRE(vm->version == VITRINE_AGENT_VERSION && vm->bindThread(vm, "early", &thread) == VITRINE_RETRY);
  REQUIRE(vm->reserve(vm, "NoSuchEvent") == VITRINE_ILLEGAL_ARGUMENT && vm->reserve(vm, "MethodEntered") == VITRINE_OK);
  REQUIRE(vm->reserve(vm, "ExceptionThrown") == VITRINE_OK && vm->unreserve(vm, "ExceptionThrown") == VITRINE_OK);
  vm->setAllocationInterval(vm, (uint64_t)1 << 40);
  VITRINE_LISTEN(vm, AllocationSampled, onSample, NULL);
  vm->listen(vm, "ThreadEnding", VITRINE_LISTENER(ThreadEnding, onEnding), NULL, VITRINE_FIRST_AGENT, __FILE__,
             __LINE__);
  VITRINE_LISTEN(vm, SweepEnded, onSweep, NULL);
  VITRINE_LISTEN(vm, SweepEnded, onSweep, NULL);
  vm->unlisten(vm, "SweepEnded", VITRINE_LISTENER(SweepEnded, onSweep), NULL, true);
  VITRINE_LISTEN(vm, VmExiting, onExiting, "b");
  VITRINE_LISTEN(vm, VmExiting, onExiting, "x");
  vm->listen(vm, "VmExiting", VITRINE_LISTENER(VmExiting, onExiting), "a", VITRINE_LAST_AGENT, __FILE__, __LINE__);
  VITRINE_UNLISTEN(vm, VmExiting, onExiting, "x");
  VITRINE_LISTEN(vm, ThreadStatusChanged, onStatus, NULL);
  VITRINE_LISTEN(vm, NativeBound, onNativeBound, NULL);
  VITRINE_LISTEN(vm, ClassFileRead, onClassFile, NULL);
  VITRINE_LISTEN(vm, MethodConsidered, onConsidered, NULL);
  VITRINE_LISTEN(vm, ClassUnloaded, onUnloaded, NULL);
  VITRINE_LISTEN(vm, MonitorWaitEnded, onWait, NULL);
  VITRINE_LISTEN(vm, TraceRecorded, onRecord, NULL);
  return VITRINE_LISTEN(vm, VmInitialized, onInitialized, NULL);
}

void vitrineAgentUnload(const VitrineVm* given) {
  VitrineMethodInfo info;
  REQUIRE(vm->describeMethod(vm, (const VitrineMethod*)order, &info) == VITRINE_NOT_AVAILABLE);
  REQUIRE(vm->describeMethod(vm, passingMethod, &info) == VITRINE_OK);
  REQUIRE(samples > 0);
  VitrineListenerTime time;
  size_t count;
  REQUIRE(vm->listenerTimes(vm, "SweepEnded", &time, 1, &count) == VITRINE_OK && count == 1);
  REQUIRE(time.calls == (uint64_t)sweeps && time.agentId == vm->agentId && strcmp(time.file, __FILE__) == 0);
  printf("unloaded %d %s.%s, waits %d, records %d, order %s\n", unloads, info.className, info.name, waits, records,
         order);
}
