// The native halves of the Java tests.
#include <dlfcn.h>
#include <jni.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#define NATIVE(type, name, ...) JNIEXPORT type Java_JniFunctions_##name(JNIEnv* env, jobject self, ##__VA_ARGS__)

NATIVE(jdouble, spill, jint a, jlong b, jbyte c, jshort d, jchar e, jlong f, jfloat g, jdouble h, jobject i,
       jboolean j) {
  return i == NULL ? (jdouble)(a + b + c + d + e + f + j) + g + h : 0;
}

NATIVE(jfloat, mix, jfloat a, jbyte b, jdouble c, jlong d) { return a * b + (jfloat)(c - (jdouble)d); }
NATIVE(jboolean, truthOf, jint value) { return value; }
NATIVE(jint, caf_000e9_1___3I, jintArray array) { return (*env)->GetArrayLength(env, array); }
NATIVE(jint, caf_000e9_1__Ljava_lang_String_2, jstring text) { return (*env)->GetStringUTFLength(env, text); }

NATIVE(jobject, construct, jclass type) {
  jmethodID constructor = (*env)->GetMethodID(env, type, "<init>", "(BFJCDZ)V");
  return (*env)->NewObject(env, type, constructor, (jbyte)-1, 1.5F, (jlong)-2, 'x', 2.5, JNI_TRUE);
}

NATIVE(jstring, names, jclass declaring, jobject receiver) {
  jmethodID name = (*env)->GetMethodID(env, declaring, "name", "()Ljava/lang/String;");
  jstring chosen = (*env)->CallObjectMethodA(env, receiver, name, NULL);
  jstring exact = (*env)->CallNonvirtualObjectMethod(env, receiver, declaring, name);
  const char* first = (*env)->GetStringUTFChars(env, chosen, NULL);
  const char* second = (*env)->GetStringUTFChars(env, exact, NULL);
  char both[64];
  snprintf(both, sizeof both, "%s %s", first, second);
  (*env)->ReleaseStringUTFChars(env, chosen, first);
  (*env)->ReleaseStringUTFChars(env, exact, second);
  return (*env)->NewStringUTF(env, both);
}

NATIVE(void, bumpFields) {
  jclass type = (*env)->GetObjectClass(env, self);
  jfieldID small = (*env)->GetFieldID(env, type, "small", "S");
  jfieldID counter = (*env)->GetStaticFieldID(env, type, "counter", "J");
  (*env)->SetShortField(env, self, small, (*env)->GetShortField(env, self, small) + 1);
  (*env)->SetStaticLongField(env, type, counter, (*env)->GetStaticLongField(env, type, counter) + 1);
}

NATIVE(jobject, roundTrip, jobject method) {
  return (*env)->ToReflectedMethod(env, self, (*env)->FromReflectedMethod(env, method), JNI_FALSE);
}

NATIVE(jint, instanceFieldX, jobject object) {
  jfieldID field = (*env)->GetFieldID(env, (*env)->GetObjectClass(env, object), "x", "I");
  return field == NULL ? -1 : (*env)->GetIntField(env, object, field);
}

// Deletes out of order, so that the references fit only if their slots are used again.
NATIVE(jint, churnLocals, jint count) {
  jint total = 0;
  jstring previous = (*env)->NewStringUTF(env, "x");
  for (jint i = 0; i < count; ++i) {
    (*env)->PushLocalFrame(env, 2);
    jstring next = (*env)->PopLocalFrame(env, (*env)->NewStringUTF(env, "y"));
    total += (*env)->GetStringLength(env, previous);
    (*env)->DeleteLocalRef(env, previous);
    previous = next;
  }
  return total;
}

NATIVE(jintArray, reversed, jintArray values) {
  jsize length = (*env)->GetArrayLength(env, values);
  jintArray result = (*env)->NewIntArray(env, length);
  jint* from = (*env)->GetIntArrayElements(env, values, NULL);
  jint* to = (*env)->GetPrimitiveArrayCritical(env, result, NULL);
  for (jsize i = 0; i < length; ++i) to[i] = from[length - 1 - i];
  (*env)->ReleasePrimitiveArrayCritical(env, result, to, 0);
  (*env)->ReleaseIntArrayElements(env, values, from, JNI_ABORT);
  return result;
}

NATIVE(jstring, middle, jstring text, jint start, jint count) {
  jchar chars[8];
  (*env)->GetStringRegion(env, text, start, count, chars);
  return (*env)->ExceptionCheck(env) ? NULL : (*env)->NewString(env, chars, count);
}

NATIVE(jobject, tail, jobject buffer) {
  char* address = (*env)->GetDirectBufferAddress(env, buffer);
  if (address == NULL) return NULL;
  return (*env)->NewDirectByteBuffer(env, address + 1, (*env)->GetDirectBufferCapacity(env, buffer) - 1);
}

NATIVE(void, raise, jstring className) {
  const char* name = (*env)->GetStringUTFChars(env, className, NULL);
  jclass type = (*env)->FindClass(env, name);
  (*env)->ReleaseStringUTFChars(env, className, name);
  if (type != NULL) (*env)->ThrowNew(env, type, "from C");
}

NATIVE(jboolean, weakIsCleared) {
  jobject local = (*env)->NewIntArray(env, 1);
  jweak weak = (*env)->NewWeakGlobalRef(env, local);
  (*env)->DeleteLocalRef(env, local);
  jclass system = (*env)->FindClass(env, "java/lang/System");
  (*env)->CallStaticVoidMethod(env, system, (*env)->GetStaticMethodID(env, system, "gc", "()V"));
  jboolean isCleared = (*env)->IsSameObject(env, weak, NULL);
  (*env)->DeleteWeakGlobalRef(env, weak);
  return isCleared;
}

static JavaVM* vm;

static void* visit(void* visitor) {
  JNIEnv* env = NULL;
  (*vm)->AttachCurrentThreadAsDaemon(vm, (void**)&env, NULL);
  jclass runnable = (*env)->FindClass(env, "java/lang/Runnable");
  (*env)->CallVoidMethod(env, visitor, (*env)->GetMethodID(env, runnable, "run", "()V"));
  (*env)->MonitorEnter(env, visitor);  // detaching releases it
  (*env)->DeleteGlobalRef(env, visitor);
  (*vm)->DetachCurrentThread(vm);
  return NULL;
}

NATIVE(void, visitFromNewThread, jobject visitor) {
  (*env)->GetJavaVM(env, &vm);
  pthread_t thread;
  pthread_create(&thread, NULL, visit, (*env)->NewGlobalRef(env, visitor));
  pthread_join(thread, NULL);
}

jint JVM_IHashCode(JNIEnv* env, jobject object);
jobject JVM_NewArray(JNIEnv* env, jclass component, jint length);

NATIVE(jint, hashThroughJvm, jobject object) { return JVM_IHashCode(env, object); }
NATIVE(jobject, arrayThroughJvm, jclass component, jint length) { return JVM_NewArray(env, component, length); }

NATIVE(jboolean, passesLibverify, jclass type) {
  jboolean (*verify)(JNIEnv*, jclass, char*, jint, jint) =
      dlsym(dlopen("libverify.so", RTLD_NOW), "VerifyClassForMajorVersion");
  char message[256] = "";
  jboolean passes = verify(env, type, message, sizeof message, 49) == 1;
  fputs(message, stderr);
  return passes;
}

JNIEXPORT void Java_JniMisuse_commit(JNIEnv* env, jclass type, jint mistake, jintArray array) {
  jbyte byte = 0;
  jint* elements = NULL;
  jmethodID hashCode = (*env)->GetMethodID(env, (*env)->FindClass(env, "java/lang/Object"), "hashCode", "()I");
  switch (mistake) {
    case 0:
      (*env)->DeleteLocalRef(env, array);
      (*env)->GetArrayLength(env, array);
      break;
    case 1:
      (*env)->GetStaticLongField(env, type, (*env)->GetStaticFieldID(env, type, "number", "I"));
      break;
    case 2:
      (*env)->GetStringLength(env, array);
      break;
    case 3:
      (*env)->GetByteArrayRegion(env, array, 0, 1, &byte);
      break;
    case 4:
      elements = (*env)->GetIntArrayElements(env, array, NULL);
      elements[2] = -1;
      (*env)->ReleaseIntArrayElements(env, array, elements, 0);
      break;
    case 5:
      (*env)->DeleteGlobalRef(env, array);
      break;
    case 6:
      (*env)->FindClass(env, "Absent");
      (*env)->GetArrayLength(env, array);
      (*env)->ExceptionClear(env);
      break;
    case 8:
      (*env)->CallIntMethod(env, array, hashCode);
      (*env)->DeleteLocalRef(env, NULL);
      (*env)->GetArrayLength(env, array);
      break;
    case 9:
      for (int i = 0; i < 100; i++) (*env)->NewLocalRef(env, array);
      break;
    case 10:  // no mistake
      (*env)->CallIntMethod(env, array, hashCode);
      (*env)->ExceptionCheck(env);
      for (int i = 0; i < 100; i++) (*env)->DeleteLocalRef(env, (*env)->NewLocalRef(env, array));
      (*env)->EnsureLocalCapacity(env, 100);
      (*env)->EnsureLocalCapacity(env, 1);
      for (int i = 0; i < 100; i++) (*env)->NewLocalRef(env, array);
      (*env)->PushLocalFrame(env, 200);
      for (int i = 0; i < 200; i++) (*env)->NewLocalRef(env, array);
      (*env)->PopLocalFrame(env, NULL);
      (*env)->CallIntMethod(env, array, hashCode);
      break;
    default:
      elements = (*env)->GetPrimitiveArrayCritical(env, array, NULL);
      (*env)->GetArrayLength(env, array);
      (*env)->ReleasePrimitiveArrayCritical(env, array, elements, 0);
  }
}

JNIEXPORT void JNICALL Java_Dumps_00024Crash_faultIf(JNIEnv* env, jclass type, jboolean isDue) {
  volatile int* volatile nowhere = NULL;
  if (isDue) *nowhere = 1;
}

JNIEXPORT jint JNICALL Java_Crashes_overflow(JNIEnv* env, jclass type, jint depth) {
  volatile char frame[200];
  frame[0] = depth < 0 ? 0 : (char)Java_Crashes_overflow(env, type, depth + 1);
  return frame[0];
}

static void* attachAndOverflow(void* vm) {
  JNIEnv* env = NULL;
  (*(JavaVM*)vm)->AttachCurrentThread(vm, (void**)&env, NULL);
  Java_Crashes_overflow(env, NULL, 0);
  return NULL;
}

JNIEXPORT void JNICALL Java_Crashes_overflowInAttachedThread(JNIEnv* env, jclass type) {
  JavaVM* vm = NULL;
  pthread_t thread;
  (*env)->GetJavaVM(env, &vm);
  pthread_create(&thread, NULL, attachAndOverflow, vm);
  pthread_join(thread, NULL);
}

JNIEXPORT void JNICALL Java_Crashes_abort(JNIEnv* env, jclass type) { abort(); }

JNIEXPORT void JNICALL Java_Crashes_callNowhere(JNIEnv* env, jclass type) {
  void (*volatile nowhere)(void) = NULL;
  nowhere();  // NOLINT(clang-analyzer-core.CallAndMessage)
}

static void run(JNIEnv* env, jobject action) {
  jclass runnable = (*env)->FindClass(env, "java/lang/Runnable");
  (*env)->CallVoidMethod(env, action, (*env)->GetMethodID(env, runnable, "run", "()V"));
}

JNIEXPORT void JNICALL Java_CriticalRegions_incrementAfter(JNIEnv* env, jclass type, jintArray array, jint index,
                                                           jobject action) {
  jint* elements = (*env)->GetPrimitiveArrayCritical(env, array, NULL);
  run(env, action);
  ++elements[index];
  (*env)->ReleasePrimitiveArrayCritical(env, array, elements, 0);
}

JNIEXPORT jchar JNICALL Java_CriticalRegions_firstCharAfter(JNIEnv* env, jclass type, jstring text, jobject action) {
  const jchar* chars = (*env)->GetStringCritical(env, text, NULL);
  run(env, action);
  jchar first = chars[0];
  (*env)->ReleaseStringCritical(env, text, chars);
  return first;
}

JNIEXPORT jlong JNICALL Java_CriticalRegions_begin(JNIEnv* env, jclass type, jarray array) {
  return (jlong)(*env)->GetPrimitiveArrayCritical(env, array, NULL);
}

JNIEXPORT void JNICALL Java_CriticalRegions_incrementAndEnd(JNIEnv* env, jclass type, jarray array, jlong elements) {
  ++*(jint*)elements;
  (*env)->ReleasePrimitiveArrayCritical(env, array, (void*)elements, 0);
}

// Sets element 0, and makes no call until element 1 is set.
JNIEXPORT void JNICALL Java_CriticalRegions_awaitSignal(JNIEnv* env, jclass type, jintArray signals) {
  volatile jint* elements = (*env)->GetPrimitiveArrayCritical(env, signals, NULL);
  elements[0] = 1;
  while (elements[1] == 0) sched_yield();
  (*env)->ReleasePrimitiveArrayCritical(env, signals, (void*)elements, 0);
}

JNIEXPORT void JNICALL Java_JniMonitors_enter(JNIEnv* env, jclass type, jobject lock) {
  (*env)->MonitorEnter(env, lock);
}

JNIEXPORT void JNICALL Java_JniMonitors_exit(JNIEnv* env, jclass type, jobject lock) { (*env)->MonitorExit(env, lock); }

JNIEXPORT void JNICALL Java_CoreLimits_markNotDumpable(JNIEnv* env, jclass type) { prctl(PR_SET_DUMPABLE, 0); }

JNIEXPORT void JNICALL Java_CoreLimits_hideKey(JNIEnv* env, jclass type) {
  char* page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise(page, 4096, MADV_DONTDUMP);
  for (volatile int i = 0; i < 20; ++i) page[i] = (char)('Z' - i % 5);
}

JNIEXPORT jint JNICALL Java_JniUnfinished_lengthsOf(JNIEnv* env, jclass type, jstring text) {
  jchar none[1];
  (*env)->GetStringRegion(env, text, 0, 0, none);
  return (*env)->GetStringLength(env, text) + (*env)->GetStringUTFLength(env, text);
}

JNIEXPORT jboolean JNICALL Java_JniUnfinished_hasCharacters(JNIEnv* env, jclass type, jstring text) {
  const jchar* wide = (*env)->GetStringChars(env, text, NULL);
  const char* narrow = (*env)->GetStringUTFChars(env, text, NULL);
  jboolean hasAny = wide != NULL || narrow != NULL;
  (*env)->ReleaseStringChars(env, text, wide);
  (*env)->ReleaseStringUTFChars(env, text, narrow);
  return hasAny;
}

static jmethodID remembered;

JNIEXPORT void JNICALL Java_JniUnfinished_rememberMethod(JNIEnv* env, jclass type, jclass holder) {
  remembered = (*env)->GetStaticMethodID(env, holder, "answer", "()I");
}

JNIEXPORT jint JNICALL Java_JniUnfinished_callRemembered(JNIEnv* env, jclass type, jclass holder) {
  return (*env)->CallStaticIntMethod(env, holder, remembered);
}

JNIEXPORT void JNICALL Java_AccessCounts_rewrite(JNIEnv* env, jclass test, jobject holder, jobjectArray array) {
  jclass type = (*env)->GetObjectClass(env, holder);
  jfieldID field = (*env)->GetFieldID(env, type, "field", "Ljava/lang/Object;");
  jfieldID shared = (*env)->GetStaticFieldID(env, type, "shared", "Ljava/lang/Object;");
  (*env)->SetObjectField(env, holder, field, (*env)->GetObjectField(env, holder, field));
  (*env)->SetStaticObjectField(env, type, shared, (*env)->GetStaticObjectField(env, type, shared));
  (*env)->SetObjectArrayElement(env, array, 0, (*env)->GetObjectArrayElement(env, array, 0));
}
