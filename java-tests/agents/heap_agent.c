// The native methods of support/HeapAgent.java.
#include <jvmti.h>
#include <jvmticmlr.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NATIVE(type, name, ...) JNIEXPORT type JNICALL Java_HeapAgent_##name(JNIEnv* jni, jclass self, ##__VA_ARGS__)
#define JNI(function, ...) (*jni)->function(jni __VA_OPT__(, ) __VA_ARGS__)
#define TRY(function, ...) (*tool)->function(tool, ##__VA_ARGS__)
#define MUST(function, ...) require(#function, TRY(function, ##__VA_ARGS__))

enum { kNotFollowed = 901, kAborts = 902, kReplaced = 903, kReplacement = 904, kMostEvents = 100, kMostLoads = 256 };

static jvmtiEnv* tool;
static jvmtiEnv* otherTool;
static jclass agentClass;
static _Atomic jlong counts[kMostEvents];
static _Atomic jlong freedSum;

static void require(const char* function, jvmtiError error) {
  if (error == JVMTI_ERROR_NONE) return;
  fprintf(stderr, "%s gave the error %d\n", function, error);
  exit(1);
}

static char notes[1 << 18];
static size_t notesLength;

__attribute__((format(printf, 1, 2))) static void note(const char* format, ...) {
  if (notesLength > sizeof notes / 2) return;
  va_list arguments;
  va_start(arguments, format);
  notesLength += vsnprintf(notes + notesLength, sizeof notes - notesLength, format, arguments);
  va_end(arguments);
}

static jstring takeNotes(JNIEnv* jni) {
  notes[notesLength] = 0;
  notesLength = 0;
  return JNI(NewStringUTF, notes);
}

// Tags and collections

static void onCollectionStart(jvmtiEnv* env) { ++counts[JVMTI_EVENT_GARBAGE_COLLECTION_START]; }
static void onCollectionFinish(jvmtiEnv* env) { ++counts[JVMTI_EVENT_GARBAGE_COLLECTION_FINISH]; }

static void onFree(jvmtiEnv* env, jlong tag) {
  freedSum += tag;
  ++counts[JVMTI_EVENT_OBJECT_FREE];
}

NATIVE(void, enable, jint event, jboolean isOn) {
  MUST(SetEventNotificationMode, isOn ? JVMTI_ENABLE : JVMTI_DISABLE, event, NULL);
}
NATIVE(jlong, count, jint event) { return counts[event]; }
NATIVE(void, collect) { MUST(ForceGarbageCollection); }
NATIVE(void, tag, jobject object, jlong tag) { MUST(SetTag, object, tag); }
NATIVE(jlong, sumOfFreedTags) { return freedSum; }

NATIVE(jlong, tagOf, jobject object) {
  jlong tag = -1;
  MUST(GetTag, object, &tag);
  return tag;
}

NATIVE(jlong, tagInOtherEnvironment, jobject object) {
  jlong tag = -1;
  require("GetTag", (*otherTool)->GetTag(otherTool, object, &tag));
  return tag;
}

NATIVE(jobjectArray, withTag, jlong tag) {
  jint count;
  jobject* objects;
  MUST(GetObjectsWithTags, 1, &tag, &count, &objects, NULL);
  jobjectArray array = JNI(NewObjectArray, count, JNI(FindClass, "java/lang/Object"), NULL);
  for (jint i = 0; i < count; ++i) JNI(SetObjectArrayElement, array, i, objects[i]);
  MUST(Deallocate, (unsigned char*)objects);
  return array;
}

// Heap walks

static jint controlFor(jlong* tag) {
  if (*tag == kReplaced) *tag = kReplacement;
  return *tag == kAborts ? JVMTI_VISIT_ABORT : *tag == kNotFollowed ? 0 : JVMTI_VISIT_OBJECTS;
}

static jint onReference(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo* info, jlong classTag,
                        jlong referrerClassTag, jlong size, jlong* tag, jlong* referrerTag, jint length, void* data) {
  static const char* const kNames[] = {"",       "class",     "field",  "element",  "loader", "signers",
                                       "domain", "interface", "static", "constant", "super"};
  if (*tag == 0) return JVMTI_VISIT_OBJECTS;
  if (kind == JVMTI_HEAP_REFERENCE_STACK_LOCAL) {
    note("%ld <- thread %ld slot %d\n", *tag, info->stack_local.thread_tag, info->stack_local.slot);
  } else if (referrerTag == NULL) {
    note("%ld <- root %d\n", *tag, kind);
  } else if (*referrerTag != 0) {
    note("%ld <- %ld %s", *tag, *referrerTag, kNames[kind]);
    if (info != NULL && kind != JVMTI_HEAP_REFERENCE_CONSTANT_POOL) note(" %d", info->field.index);
    note("%s\n", tag == referrerTag ? " itself" : "");
  }
  return controlFor(tag);
}

static jint onObject(jlong classTag, jlong size, jlong* tag, jint length, void* data) {
  if (*tag != 0) note("%ld of class %ld length %d\n", *tag, classTag, length);
  return controlFor(tag);
}

static jint onField(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo* info, jlong classTag, jlong* tag,
                    jvalue value, jvmtiPrimitiveType type, void* data) {
  const jlong number = type == 'J' ? value.j : type == 'I' ? value.i : type == 'D' ? (jlong)value.d : value.b;
  const char* which = kind == JVMTI_HEAP_REFERENCE_FIELD ? "field" : "static";
  if (*tag != 0) note("%ld %s %d = %c%ld\n", *tag, which, info->field.index, type, number);
  return 0;
}

static jint onElements(jlong classTag, jlong size, jlong* tag, jint count, jvmtiPrimitiveType type,
                       const void* elements, void* data) {
  if (*tag != 0 && type == 'I') note("%ld ends with %d\n", *tag, ((const jint*)elements)[count - 1]);
  return 0;
}

static jint onString(jlong classTag, jlong size, jlong* tag, const jchar* chars, jint length, void* data) {
  if (*tag != 0) note("%ld has %d characters from %x\n", *tag, length, chars[0]);
  return 0;
}

static const jvmtiHeapCallbacks kWalkCallbacks = {.heap_iteration_callback = onObject,
                                                  .heap_reference_callback = onReference,
                                                  .primitive_field_callback = onField,
                                                  .array_primitive_value_callback = onElements,
                                                  .string_primitive_value_callback = onString};

NATIVE(jstring, follow, jobject start, jint filter, jclass onlyClass) {
  MUST(FollowReferences, filter, onlyClass, start, &kWalkCallbacks, NULL);
  return takeNotes(jni);
}

NATIVE(jstring, iterate, jint filter, jclass onlyClass) {
  MUST(IterateThroughHeap, filter, onlyClass, &kWalkCallbacks, NULL);
  return takeNotes(jni);
}

static jvmtiIterationControl onOldObject(jlong classTag, jlong size, jlong* tag, void* data) {
  note("%ld\n", *tag);
  return JVMTI_ITERATION_CONTINUE;
}

static jvmtiIterationControl onOldRoot(jvmtiHeapRootKind kind, jlong classTag, jlong size, jlong* tag, void* data) {
  if (*tag != 0) note("%ld <- root %d\n", *tag, kind);
  return JVMTI_ITERATION_CONTINUE;
}

static jvmtiIterationControl onOldReference(jvmtiObjectReferenceKind kind, jlong classTag, jlong size, jlong* tag,
                                            jlong referrerTag, jint index, void* data) {
  if (*tag != 0 && referrerTag != 0) note("%ld <- %ld kind %d index %d\n", *tag, referrerTag, kind, index);
  return *tag == kNotFollowed ? JVMTI_ITERATION_IGNORE : JVMTI_ITERATION_CONTINUE;
}

NATIVE(jstring, followAsOfOld, jobject start) {
  if (start != NULL) MUST(IterateOverObjectsReachableFromObject, start, onOldReference, NULL);
  if (start == NULL) MUST(IterateOverReachableObjects, onOldRoot, NULL, onOldReference, NULL);
  return takeNotes(jni);
}

NATIVE(jstring, iterateAsOfOld, jclass type) {
  if (type != NULL) MUST(IterateOverInstancesOfClass, type, JVMTI_HEAP_OBJECT_TAGGED, onOldObject, NULL);
  if (type == NULL) MUST(IterateOverHeap, JVMTI_HEAP_OBJECT_TAGGED, onOldObject, NULL);
  return takeNotes(jni);
}

NATIVE(jstring, misuse) {
  const jlong zero = 0;
  jint count;
  jobject notClass = JNI(NewStringUTF, "");
  note("%d ", TRY(SetTag, NULL, 1));
  note("%d ", TRY(GetTag, self, NULL));
  note("%d ", TRY(GetObjectsWithTags, 1, &zero, &count, NULL, NULL));
  note("%d ", TRY(GetObjectsWithTags, -1, &zero, &count, NULL, NULL));
  note("%d ", TRY(FollowReferences, 0, notClass, NULL, &kWalkCallbacks, NULL));
  note("%d ", TRY(IterateThroughHeap, 0, NULL, NULL, NULL));
  note("%d ", TRY(IterateOverHeap, 0, onOldObject, NULL));
  note("%d ", TRY(SetHeapSamplingInterval, -1));
  note("%d ", TRY(GenerateEvents, JVMTI_EVENT_CLASS_LOAD));
  note("%d", (*otherTool)->GenerateEvents(otherTool, JVMTI_EVENT_COMPILED_METHOD_LOAD));
  return takeNotes(jni);
}

// Allocation

static void onAllocated(jvmtiEnv* env, JNIEnv* jni, jthread thread, jobject object, jclass type, jlong size) {
  jmethodID method;
  jlocation location;
  char* name;
  if (TRY(GetFrameLocation, thread, 0, &method, &location) != JVMTI_ERROR_NONE) return;
  MUST(GetMethodName, method, &name, NULL, NULL);
  jmethodID received = JNI(GetStaticMethodID, agentClass, "received", "(Ljava/lang/Object;Ljava/lang/String;J)V");
  JNI(CallStaticVoidMethod, agentClass, received, object, JNI(NewStringUTF, name), size);
  if (JNI(ExceptionCheck)) {
    JNI(ExceptionDescribe);
    exit(1);
  }
  MUST(Deallocate, (unsigned char*)name);
}

NATIVE(void, sampleEvery, jint bytes) { MUST(SetHeapSamplingInterval, bytes); }

// Compiled code. The monitor guards the notes and these variables.

static jrawMonitorID codeMonitor;
static char watchedName[64];
static const void* loadedCode[kMostLoads];
static size_t loadCount;

static void noteName(jmethodID method) {
  char* name;
  MUST(GetMethodName, method, &name, NULL, NULL);
  note("%s ", name);
  MUST(Deallocate, (unsigned char*)name);
}

static void checkCode(jmethodID method, const char* start, jint size, jint mapLength, const jvmtiAddrLocationMap* map,
                      const jvmtiCompiledMethodLoadInlineRecord* inlining) {
  jlocation first, last;
  MUST(GetMethodLocation, method, &first, &last);
  if (mapLength == 0) note("fault:no-map ");
  for (jint i = 0; i < mapLength; ++i) {
    const char* address = map[i].start_address;
    if (address < (i == 0 ? start : (const char*)map[i - 1].start_address) || address > start + size)
      note("fault:address ");
    if (map[i].location < first || map[i].location > last) note("fault:location ");
  }
  for (jint i = 0; i < inlining->numpcs; ++i) {
    const PCStackInfo* site = &inlining->pcinfo[i];
    if (site->methods[site->numstackframes - 1] != method) note("fault:outermost ");
    if (site->numstackframes > 1) noteName(site->methods[0]);
  }
}

static void onCodeLoad(jvmtiEnv* env, jmethodID method, jint size, const void* start, jint mapLength,
                       const jvmtiAddrLocationMap* map, const void* info) {
  char* name;
  if (TRY(GetMethodName, method, &name, NULL, NULL) == JVMTI_ERROR_WRONG_PHASE) return;
  MUST(RawMonitorEnter, codeMonitor);
  if (strcmp(name, watchedName) == 0) {
    checkCode(method, start, size, mapLength, map, info);
    loadedCode[loadCount++ % kMostLoads] = start;
    ++counts[JVMTI_EVENT_COMPILED_METHOD_LOAD];
  }
  MUST(RawMonitorExit, codeMonitor);
  MUST(Deallocate, (unsigned char*)name);
}

static void onCodeUnload(jvmtiEnv* env, jmethodID method, const void* start) {
  MUST(RawMonitorEnter, codeMonitor);
  for (size_t i = 0; i < kMostLoads; ++i) {
    if (loadedCode[i] != start) continue;
    loadedCode[i] = NULL;
    ++counts[JVMTI_EVENT_COMPILED_METHOD_UNLOAD];
  }
  MUST(RawMonitorExit, codeMonitor);
}

static void onStub(jvmtiEnv* env, const char* name, const void* start, jint size) {
  if (name[0] != 0 && start != NULL && size > 0) ++counts[JVMTI_EVENT_DYNAMIC_CODE_GENERATED];
}

NATIVE(void, watchCode, jstring name) { JNI(GetStringUTFRegion, name, 0, JNI(GetStringLength, name), watchedName); }
NATIVE(void, generate, jint event) { MUST(GenerateEvents, event); }

NATIVE(jstring, codeNotes) {
  MUST(RawMonitorEnter, codeMonitor);
  jstring text = takeNotes(jni);
  MUST(RawMonitorExit, codeMonitor);
  return text;
}

JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM* vm, void* reserved) {
  JNIEnv* jni;
  if ((*vm)->GetEnv(vm, (void**)&jni, JNI_VERSION_10) || (*vm)->GetEnv(vm, (void**)&tool, JVMTI_VERSION_11) ||
      (*vm)->GetEnv(vm, (void**)&otherTool, JVMTI_VERSION_11))
    return JNI_ERR;
  agentClass = JNI(NewGlobalRef, JNI(FindClass, "HeapAgent"));
  const jvmtiCapabilities onlyTags = {.can_tag_objects = 1};
  const jvmtiCapabilities all = {.can_tag_objects = 1,
                                 .can_generate_object_free_events = 1,
                                 .can_generate_garbage_collection_events = 1,
                                 .can_generate_vm_object_alloc_events = 1,
                                 .can_generate_sampled_object_alloc_events = 1,
                                 .can_generate_compiled_method_load_events = 1};
  const jvmtiEventCallbacks callbacks = {.GarbageCollectionStart = onCollectionStart,
                                         .GarbageCollectionFinish = onCollectionFinish,
                                         .ObjectFree = onFree,
                                         .VMObjectAlloc = onAllocated,
                                         .SampledObjectAlloc = onAllocated,
                                         .CompiledMethodLoad = onCodeLoad,
                                         .CompiledMethodUnload = onCodeUnload,
                                         .DynamicCodeGenerated = onStub};
  require("AddCapabilities", (*otherTool)->AddCapabilities(otherTool, &onlyTags));
  MUST(AddCapabilities, &all);
  MUST(SetEventCallbacks, &callbacks, sizeof callbacks);
  MUST(CreateRawMonitor, "code", &codeMonitor);
  return JNI_VERSION_10;
}

// So that a tool can load this library into a running VM. The options are the number to return.
JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM* vm, char* options, void* reserved) {
  if (strcmp(options, "early") == 0) return JNI_ERR;
  return (*vm)->GetEnv(vm, (void**)&tool, JVMTI_VERSION_11) == JNI_OK ? atoi(options) : JNI_ERR;
}
