/* The native methods of support/Jvmti.java. It gets its environment from the running VM, as an attached agent would. */
#include "jvmti_checks.h"

#define NATIVE(type, name, ...) JNIEXPORT type Java_Jvmti_##name(JNIEnv* env, jclass self, ##__VA_ARGS__)

/* What JDK 21 has added, which the header of 17 lacks. */
enum {
  kVirtualStart = 87,
  kVirtualEnd = 88,
  kSuspendAllVirtual = 118,
  kResumeAllVirtual = 119,
  kVirtualThreadsBit = 44
};

static jclass bridge;
static jmethodID onEvent;
static jrawMonitorID raw;

static void report(JNIEnv* env, int event, jthread thread, jobject subject, jlong detail) {
  static __thread int isReporting; /* the Java code may cause events of its own */
  if (isReporting++ == 0) JNI(CallStaticVoidMethod, bridge, onEvent, event, thread, subject, detail);
  --isReporting;
}

#define ON_THREAD(name, event) \
  static void name(jvmtiEnv* e, JNIEnv* env, jthread thread) { report(env, event, thread, NULL, 0); }
#define ON_OBJECT(name, event) \
  static void name(jvmtiEnv* e, JNIEnv* env, jthread thread, jobject object) { report(env, event, thread, object, 0); }

ON_THREAD(onThreadStart, JVMTI_EVENT_THREAD_START)
ON_THREAD(onThreadEnd, JVMTI_EVENT_THREAD_END)
ON_THREAD(onVirtualStart, kVirtualStart)
ON_THREAD(onVirtualEnd, kVirtualEnd)
ON_OBJECT(onLoad, JVMTI_EVENT_CLASS_LOAD)
ON_OBJECT(onPrepare, JVMTI_EVENT_CLASS_PREPARE)
ON_OBJECT(onEnter, JVMTI_EVENT_MONITOR_CONTENDED_ENTER)
ON_OBJECT(onEntered, JVMTI_EVENT_MONITOR_CONTENDED_ENTERED)

static void onWait(jvmtiEnv* e, JNIEnv* env, jthread thread, jobject object, jlong millis) {
  report(env, JVMTI_EVENT_MONITOR_WAIT, thread, object, millis);
}

static void onWaited(jvmtiEnv* e, JNIEnv* env, jthread thread, jobject object, jboolean hasTimedOut) {
  report(env, JVMTI_EVENT_MONITOR_WAITED, thread, object, hasTimedOut);
}

static void onExhausted(jvmtiEnv* e, JNIEnv* env, jint flags, const void* reserved, const char* description) {
  report(env, JVMTI_EVENT_RESOURCE_EXHAUSTED, NULL, NULL, flags);
}

JNIEXPORT jint JNI_OnLoad(JavaVM* vm, void* reserved) {
  JNIEnv* env;
  jint version;
  CHECK((*vm)->GetEnv(vm, (void**)&env, JNI_VERSION_10) == JNI_OK);
  CHECK((*vm)->GetEnv(vm, (void**)&ti, JVMTI_VERSION) == JNI_OK);
  bridge = JNI(NewGlobalRef, JNI(FindClass, "Jvmti"));
  onEvent = JNI(GetStaticMethodID, bridge, "onEvent", "(ILjava/lang/Thread;Ljava/lang/Object;J)V");
  jvmtiCapabilities wanted = {.can_suspend = 1,
                              .can_signal_thread = 1,
                              .can_get_owned_monitor_stack_depth_info = 1,
                              .can_get_current_contended_monitor = 1,
                              .can_get_monitor_info = 1,
                              .can_generate_monitor_events = 1,
                              .can_generate_resource_exhaustion_heap_events = 1};
  OK(GetVersionNumber, &version);
  if ((version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR >= 21)
    ((unsigned char*)&wanted)[kVirtualThreadsBit / 8] |= 1 << kVirtualThreadsBit % 8;
  OK(AddCapabilities, &wanted);
  union {
    jvmtiEventCallbacks named;
    void* numbered[kVirtualEnd + 1 - JVMTI_MIN_EVENT_TYPE_VAL];
  } callbacks = {.numbered = {[kVirtualStart - JVMTI_MIN_EVENT_TYPE_VAL] = onVirtualStart, onVirtualEnd}};
  callbacks.named.ThreadStart = onThreadStart;
  callbacks.named.ThreadEnd = onThreadEnd;
  callbacks.named.ClassLoad = onLoad;
  callbacks.named.ClassPrepare = onPrepare;
  callbacks.named.MonitorContendedEnter = onEnter;
  callbacks.named.MonitorContendedEntered = onEntered;
  callbacks.named.MonitorWait = onWait;
  callbacks.named.MonitorWaited = onWaited;
  callbacks.named.ResourceExhausted = onExhausted;
  OK(SetEventCallbacks, &callbacks.named, sizeof callbacks);
  OK(CreateRawMonitor, "test", &raw);
  return JNI_VERSION_10;
}

NATIVE(jint, enable, jint event, jthread thread, jboolean isOn) {
  return TI(SetEventNotificationMode, isOn ? JVMTI_ENABLE : JVMTI_DISABLE, event, thread);
}
NATIVE(jint, suspend, jthread thread) { return TI(SuspendThread, thread); }
NATIVE(jint, resume, jthread thread) { return TI(ResumeThread, thread); }
NATIVE(jint, stop, jthread thread, jobject exception) { return TI(StopThread, thread, exception); }
NATIVE(jint, interrupt, jthread thread) { return TI(InterruptThread, thread); }
NATIVE(jint, rawEnter) { return TI(RawMonitorEnter, raw); }
NATIVE(jint, rawExit) { return TI(RawMonitorExit, raw); }
NATIVE(jint, rawWait, jlong millis) { return TI(RawMonitorWait, raw, millis); }
NATIVE(jint, rawNotifyAll) { return TI(RawMonitorNotifyAll, raw); }

NATIVE(void, rawWaitTwice, jlongArray results, jlong millis) {
  jlong start, end;
  OK(RawMonitorEnter, raw);
  JNI(SetLongArrayRegion, results, 0, 1, &(jlong){-1});
  const jlong first = TI(RawMonitorWait, raw, 0);
  OK(GetTime, &start);
  OK(RawMonitorWait, raw, millis);
  OK(GetTime, &end);
  OK(RawMonitorExit, raw);
  JNI(SetLongArrayRegion, results, 0, 2, ((jlong[]){first, end - start}));
}

NATIVE(jint, state, jthread thread) {
  jint state;
  OK(GetThreadState, thread, &state);
  return state;
}

NATIVE(jintArray, suspendEach, jobjectArray array, jboolean suspends) {
  jint count = JNI(GetArrayLength, array);
  jthread threads[count];
  jvmtiError errors[count];
  for (int i = 0; i < count; ++i) threads[i] = JNI(GetObjectArrayElement, array, i);
  if (suspends) OK(SuspendThreadList, count, threads, errors);
  if (!suspends) OK(ResumeThreadList, count, threads, errors);
  jintArray result = JNI(NewIntArray, count);
  JNI(SetIntArrayRegion, result, 0, count, (jint*)errors);
  return result;
}

NATIVE(jint, suspendAllVirtual, jthread except, jboolean suspends) {
  typedef jvmtiError (*Function)(jvmtiEnv*, jint, const jthread*);
  return ((const Function*)*ti)[(suspends ? kSuspendAllVirtual : kResumeAllVirtual) - 1](ti, except != NULL, &except);
}

NATIVE(jstring, stack, jthread thread) {
  jvmtiStackInfo* stack;
  char text[8000] = "";
  OK(GetThreadListStackTraces, 1, &thread, 64, &stack);
  for (int i = 0; i < stack->frame_count; ++i) {
    char* name;
    OK(GetMethodName, stack->frame_buffer[i].method, &name, NULL, NULL);
    strcat(strcat(text, name), " ");
    OK(Deallocate, (void*)name);
  }
  OK(Deallocate, (void*)stack);
  return JNI(NewStringUTF, text);
}

static jobjectArray newArray(JNIEnv* env, jint length) {
  return JNI(NewObjectArray, length, JNI(FindClass, "java/lang/Object"), NULL);
}

NATIVE(jobjectArray, ownedMonitors, jthread thread) {
  jint count;
  jvmtiMonitorStackDepthInfo* owned;
  OK(GetOwnedMonitorStackDepthInfo, thread, &count, &owned);
  jobjectArray result = newArray(env, 2 * count);
  for (int i = 0; i < count; ++i) {
    jmethodID method;
    jlocation location;
    char* name;
    OK(GetFrameLocation, thread, owned[i].stack_depth, &method, &location);
    OK(GetMethodName, method, &name, NULL, NULL);
    JNI(SetObjectArrayElement, result, 2 * i, owned[i].monitor);
    JNI(SetObjectArrayElement, result, 2 * i + 1, JNI(NewStringUTF, name));
  }
  return result;
}

NATIVE(jobject, contendedMonitor, jthread thread) {
  jobject monitor;
  OK(GetCurrentContendedMonitor, thread, &monitor);
  return monitor;
}

NATIVE(jobjectArray, monitorUsage, jobject object) {
  jvmtiMonitorUsage usage;
  char counts[32];
  OK(GetObjectMonitorUsage, object, &usage);
  sprintf(counts, "%d %d", usage.entry_count, usage.notify_waiter_count);
  jobjectArray result = newArray(env, 2);
  JNI(SetObjectArrayElement, result, 0, usage.owner);
  JNI(SetObjectArrayElement, result, 1, JNI(NewStringUTF, counts));
  return result;
}

static void runTask(jvmtiEnv* e, JNIEnv* env, void* task) {
  CHECK(e == ti);
  JNI(CallVoidMethod, task, JNI(GetMethodID, JNI(GetObjectClass, task), "run", "()V"));
}

NATIVE(jint, runAgentThread, jthread thread, jobject task) {
  return TI(RunAgentThread, thread, runTask, JNI(NewGlobalRef, task), JVMTI_THREAD_MAX_PRIORITY);
}

NATIVE(jlong, swapStorage, jthread thread, jlong value) {
  void* old;
  OK(GetThreadLocalStorage, thread, &old);
  OK(SetThreadLocalStorage, thread, (void*)value);
  return (jlong)old;
}
