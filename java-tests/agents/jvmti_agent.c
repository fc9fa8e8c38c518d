/* The agent of JvmtiAgents.java. It prints the steps of its life, and checks results and error codes as it goes. */
#include <pthread.h>

#include "jvmti_checks.h"

#define NATIVE(type, name, ...) \
  JNIEXPORT type Java_JvmtiAgents_00024Subject_##name(JNIEnv* env, jclass self, ##__VA_ARGS__)

static JavaVM* javaVm;
static jrawMonitorID enteredOnLoad;
static jrawMonitorID shutUntilInit;
static int hasSeenObjectClass;

static void say(const char* step) {
  jvmtiPhase phase;
  OK(GetPhase, &phase);
  printf("%s %d\n", step, phase);
  fflush(stdout);
}

static void onStart(jvmtiEnv* e, JNIEnv* env) {
  CHECK(JNI(FindClass, "java/lang/String") != NULL);
  say("start");
}

static void onInit(jvmtiEnv* e, JNIEnv* env, jthread thread) {
  OK(RawMonitorExit, enteredOnLoad);
  OK(RawMonitorExit, shutUntilInit);
  say(hasSeenObjectClass ? "init after Object" : "init");
}

/* The boot must not wait for the threads that this holds up. */
static void onThreadStart(jvmtiEnv* e, JNIEnv* env, jthread thread) {
  CHECK((*e)->RawMonitorEnter(e, shutUntilInit) == JVMTI_ERROR_NONE);
  CHECK((*e)->RawMonitorExit(e, shutUntilInit) == JVMTI_ERROR_NONE);
}

static void onDeath(jvmtiEnv* e, JNIEnv* env) { say("death"); }

static void onClassFile(jvmtiEnv* e, JNIEnv* env, jclass old, jobject loader, const char* name, jobject domain,
                        jint length, const unsigned char* bytes, jint* newLength, unsigned char** newBytes) {
  hasSeenObjectClass |= name != NULL && strcmp(name, "java/lang/Object") == 0;
}

static _Atomic int hasPassingGone;

static void onUnload(jvmtiEnv* e, JNIEnv* env, const char* name) {
  if (strcmp(name, "Passing") != 0) return;
  jclass subject = JNI(FindClass, "JvmtiAgents$Subject");
  JNI(CallStaticVoidMethod, subject, JNI(GetStaticMethodID, subject, "onUnload", "()V"));
  CHECK(!JNI(ExceptionCheck));
  hasPassingGone = 1;
}

static void listenForUnloading(void) {
  jint count;
  jvmtiExtensionEventInfo* events;
  OK(GetExtensionEvents, &count, &events);
  CHECK(count > 0 && strcmp(events[0].id, "com.sun.hotspot.events.ClassUnload") == 0);
  OK(SetExtensionEventCallback, events[0].extension_event_index, (jvmtiExtensionEvent)(void*)onUnload);
  GIVES(ILLEGAL_ARGUMENT, SetExtensionEventCallback, JVMTI_EVENT_VM_INIT, NULL);
}

static jint substitute(JNIEnv* env, jclass self) { return 2; }
NATIVE(jint, rebound) { return 1; }
NATIVE(jint, wrapped) { return 40; }

static void onBind(jvmtiEnv* e, JNIEnv* env, jthread thread, jmethodID method, void* function, void** replacement) {
  if (function == (void*)Java_JvmtiAgents_00024Subject_rebound) *replacement = substitute;
}

static void* useUnattached(void* unused) {
  jint count;
  jthread* threads;
  GIVES(UNATTACHED_THREAD, GetAllThreads, &count, &threads);
  GIVES(NOT_MONITOR_OWNER, RawMonitorNotify, enteredOnLoad);
  OK(RawMonitorEnter, enteredOnLoad);
  OK(RawMonitorWait, enteredOnLoad, 1);
  OK(RawMonitorExit, enteredOnLoad);
  return NULL;
}

JNIEXPORT jint Agent_OnLoad(JavaVM* vm, char* options, void* reserved) {
  javaVm = vm;
  if (options != NULL && strcmp(options, "refuse") == 0) return JNI_ERR;
  CHECK((*vm)->GetEnv(vm, (void**)&ti, JVMTI_VERSION_INTERFACE_JVMTI | 99 << 16) == JNI_EVERSION);
  CHECK((*vm)->GetEnv(vm, (void**)&ti, JVMTI_VERSION_1_0) == JNI_OK);
  say(options == NULL ? "load" : options);
  const int isEarly = options != NULL && strcmp(options, "early") == 0;
  jint count;
  jclass* classes;
  char* text;
  GIVES(WRONG_PHASE, GetLoadedClasses, &count, &classes);
  GIVES(MUST_POSSESS_CAPABILITY, SetEventNotificationMode, JVMTI_ENABLE, JVMTI_EVENT_NATIVE_METHOD_BIND, NULL);
  GIVES(INVALID_EVENT_TYPE, SetEventNotificationMode, JVMTI_ENABLE, 5, NULL);
  GIVES(NOT_AVAILABLE, GetSystemProperty, "no.such.property", &text);
  GIVES(NOT_AVAILABLE, SetSystemProperty, "java.vm.name", "other");
  OK(SetSystemProperty, "colour", "green");
  OK(AddToBootstrapClassLoaderSearch, "boot");
  OK(AddToSystemClassLoaderSearch, "system");

  const jvmtiCapabilities wanted = {.can_generate_native_method_bind_events = 1,
                                    .can_set_native_method_prefix = 1,
                                    .can_get_line_numbers = 1,
                                    .can_get_bytecodes = 1,
                                    .can_get_constant_pool = 1,
                                    .can_get_source_file_name = 1,
                                    .can_suspend = 1,
                                    .can_generate_early_vmstart = isEarly,
                                    .can_generate_all_class_hook_events = isEarly,
                                    .can_generate_early_class_hook_events = isEarly};
  OK(AddCapabilities, &wanted);
  const jvmtiEventCallbacks callbacks = {.VMStart = onStart,
                                         .VMInit = onInit,
                                         .VMDeath = onDeath,
                                         .ThreadStart = onThreadStart,
                                         .ClassFileLoadHook = onClassFile,
                                         .NativeMethodBind = onBind};
  OK(SetEventCallbacks, &callbacks, sizeof callbacks);
  const jvmtiEvent events[] = {JVMTI_EVENT_VM_START,
                               JVMTI_EVENT_VM_INIT,
                               JVMTI_EVENT_VM_DEATH,
                               JVMTI_EVENT_THREAD_START,
                               JVMTI_EVENT_CLASS_FILE_LOAD_HOOK,
                               JVMTI_EVENT_NATIVE_METHOD_BIND};
  for (size_t i = 0; i < sizeof events / sizeof *events; ++i)
    OK(SetEventNotificationMode, JVMTI_ENABLE, events[i], NULL);
  listenForUnloading();
  OK(SetNativeMethodPrefix, "inner_");
  OK(CreateRawMonitor, "first", &enteredOnLoad);
  OK(RawMonitorEnter, enteredOnLoad);
  OK(CreateRawMonitor, "second", &shutUntilInit);
  OK(RawMonitorEnter, shutUntilInit);
  return JNI_OK;
}

JNIEXPORT void Agent_OnUnload(JavaVM* vm) { say("unload"); }

NATIVE(void, checkEnvironments) {
  jvmtiEnv* first = ti;
  jint count;
  char* text;
  CHECK((*javaVm)->GetEnv(javaVm, (void**)&ti, JVMTI_VERSION) == JNI_OK && ti != first);
  GIVES(MUST_POSSESS_CAPABILITY, GetSourceFileName, self, &text);
  GIVES(NOT_AVAILABLE, AddCapabilities, &(jvmtiCapabilities){.can_suspend = 1});
  GIVES(WRONG_PHASE, SetSystemProperty, "colour", "blue");
  GIVES(ILLEGAL_ARGUMENT, AddToSystemClassLoaderSearch, "system");
  OK(DisposeEnvironment);
  GIVES(INVALID_ENVIRONMENT, GetAvailableProcessors, &count);
  ti = first;
  pthread_t other;
  pthread_create(&other, NULL, useUnattached, NULL);
  pthread_join(other, NULL);
  OK(DestroyRawMonitor, enteredOnLoad);
  GIVES(INVALID_MONITOR, RawMonitorEnter, enteredOnLoad);
  OK(GetErrorName, JVMTI_ERROR_OPAQUE_FRAME, &text);
  CHECK(isText(text, "JVMTI_ERROR_OPAQUE_FRAME"));
}

NATIVE(void, checkClasses, jclass sample, jclass array, jclass primitive) {
  jint count, number;
  char *name, *signature, *generic;
  jfieldID* fields;
  jmethodID* methods;
  jvmtiLineNumberEntry* lines;
  unsigned char* bytes;
  OK(GetClassSignature, sample, &signature, &generic);
  CHECK(isText(signature, "LJvmtiAgents$Sample;") && isText(generic, "<T:Ljava/lang/Object;>Ljava/lang/Object;"));
  OK(GetClassSignature, primitive, &signature, &generic);
  CHECK(isText(signature, "I") && isText(generic, NULL));
  OK(GetSourceFileName, sample, &name);
  CHECK(isText(name, "JvmtiAgents.java"));
  GIVES(ABSENT_INFORMATION, GetSourceFileName, array, &name);
  GIVES(CLASS_NOT_PREPARED, GetClassFields, sample, &count, &fields);
  jmethodID twice = JNI(GetStaticMethodID, sample, "twice", "(I)I");
  OK(GetClassStatus, sample, &number);
  CHECK(number == (JVMTI_CLASS_STATUS_VERIFIED | JVMTI_CLASS_STATUS_PREPARED | JVMTI_CLASS_STATUS_INITIALIZED));

  OK(GetClassFields, sample, &count, &fields);
  OK(GetFieldName, sample, fields[0], &name, &signature, &generic);
  CHECK(count == 1 && isText(name, "item") && isText(signature, "Ljava/lang/Object;") && isText(generic, "TT;"));
  GIVES(INVALID_FIELDID, GetFieldModifiers, self, fields[0], &number);
  OK(GetClassMethods, sample, &count, &methods);
  CHECK(count == 2 && (methods[0] == twice || methods[1] == twice));
  OK(GetBytecodes, twice, &count, &bytes);
  CHECK(count == 4 && memcmp(bytes, "\x1a\x1a\x60\xac", 4) == 0); /* iload_0, iload_0, iadd, ireturn */
  OK(GetLineNumberTable, twice, &count, &lines);
  CHECK(count == 1 && lines[0].start_location == 0);
  GIVES(NATIVE_METHOD, GetMaxLocals, JNI(GetStaticMethodID, self, "rebound", "()I"), &number);
  OK(GetConstantPool, sample, &number, &count, &bytes);
  CHECK(memmem(bytes, count, "\x01\x00\x05twice", 8) != NULL);

  jvmtiFrameInfo frames[2];
  OK(GetStackTrace, NULL, -1, 2, frames, &count);
  OK(GetMethodName, frames[0].method, &name, NULL, NULL);
  CHECK(count == 1 && isText(name, "main"));
  GIVES(ILLEGAL_ARGUMENT, GetStackTrace, NULL, 2, 2, frames, &count);
  GIVES(NO_MORE_FRAMES, GetFrameLocation, NULL, 2, &frames[0].method, &frames[0].location);
}

NATIVE(jlong, idOfPassing, jclass type) {
  jint modifiers;
  jmethodID id = JNI(GetStaticMethodID, type, "passing", "()V");
  OK(GetMethodModifiers, id, &modifiers);
  return (jlong)id;
}

NATIVE(void, checkBadArguments, jstring text, jlong unloadedMethod) {
  jint number;
  jlong size;
  jvmtiThreadGroupInfo group;
  while (!hasPassingGone) usleep(1000);
  jobject deleted = JNI(NewLocalRef, text);
  JNI(DeleteLocalRef, deleted);
  GIVES(INVALID_OBJECT, GetObjectSize, deleted, &size);
  GIVES(INVALID_OBJECT, GetObjectSize, NULL, &size);
  GIVES(NULL_POINTER, GetObjectSize, text, NULL);
  OK(Deallocate, (void*)JNI(GetStringUTFChars, text, NULL)); /* wrong, but harmless on HotSpot */
  GIVES(INVALID_CLASS, GetClassStatus, text, &number);
  GIVES(INVALID_THREAD, GetThreadState, text, &number);
  GIVES(INVALID_THREAD_GROUP, GetThreadGroupInfo, text, &group);
  GIVES(INVALID_MODULE, AddModuleReads, text, text);
  GIVES(INVALID_METHODID, GetMethodModifiers, NULL, &number);
  GIVES(INVALID_METHODID, GetMethodModifiers, (jmethodID)unloadedMethod, &number);
  GIVES(INVALID_FIELDID, GetFieldModifiers, self, NULL, &number);
}

static jint otherVersion(JNIEnv* env) { return 77; }

NATIVE(void, checkInterception) {
  jniNativeInterface *original, *changed;
  OK(GetJNIFunctionTable, &original);
  OK(GetJNIFunctionTable, &changed);
  changed->GetVersion = otherVersion;
  OK(SetJNIFunctionTable, changed);
  CHECK(JNI(GetVersion) == 77);
  OK(SetJNIFunctionTable, original);
  CHECK(JNI(GetVersion) >= JNI_VERSION_10);
}
