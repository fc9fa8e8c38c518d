// The native halves of JniStubs and ForeignFunctions.
#include <errno.h>
#include <jni.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdint.h>
#include <xmmintrin.h>

#define NATIVE(type, name, ...) JNIEXPORT type Java_JniStubs_##name(JNIEnv* env, jobject self, ##__VA_ARGS__)

static jlong lengthOf(JNIEnv* env, jarray array) { return array == NULL ? -1 : (*env)->GetArrayLength(env, array); }

static void callBack(JNIEnv* env, jobject action) {
  (*env)->CallVoidMethod(env, action, (*env)->GetMethodID(env, (*env)->GetObjectClass(env, action), "run", "()V"));
}

NATIVE(jlong, integers, jbyte a, jarray b, jshort c, jlong d, jchar e, jarray f, jint g, jlong h, jarray i, jint j,
       jarray k) {
  const jlong values[] = {a, lengthOf(env, b), c, d, e, lengthOf(env, f), g, h, lengthOf(env, i), j, lengthOf(env, k)};
  jlong sum = 0;
  for (int n = 0; n < 11; n++) sum = sum * 3 + values[n];
  return sum;
}

NATIVE(jdouble, floats, jfloat a, jdouble b, jint c, jdouble d, jfloat e, jdouble f, jdouble g, jdouble h, jdouble i,
       jfloat j, jlong k, jdouble l) {
  const jdouble values[] = {a, b, c, d, e, f, g, h, i, j, (jdouble)k, l};
  jdouble sum = 0;
  for (int n = 0; n < 12; n++) sum = sum * 2 + values[n];
  return sum;
}

// These return more bits than their Java methods declare.
NATIVE(jint, asBoolean, jint value) { return value; }
NATIVE(jint, asByte, jint value) { return value; }
NATIVE(jint, asChar, jint value) { return value; }
NATIVE(jint, asShort, jint value) { return value; }

NATIVE(jobject, ownClass) { return self; }

NATIVE(jobject, after, jobject action, jobject result) {
  callBack(env, action);
  return result;
}

NATIVE(jdouble, locked, jobject action, jdouble value, jint factor) {
  callBack(env, action);
  return value * factor;
}

NATIVE(jdouble, lockedClass, jobject action, jdouble value, jint factor) {
  return Java_JniStubs_locked(env, self, action, value, factor);
}

// Leaves deleted references and a pushed frame behind.
NATIVE(jobject, untidy, jobject value) {
  jobject copy = (*env)->NewLocalRef(env, value);
  (*env)->DeleteLocalRef(env, value);
  (*env)->DeleteLocalRef(env, self);
  if ((*env)->PushLocalFrame(env, 4) != JNI_OK) return NULL;
  return (*env)->NewLocalRef(env, copy);
}

NATIVE(jint, version) { return 1; }
static jint secondVersion(JNIEnv* env, jclass type) { return 2; }

NATIVE(void, rebind) {
  const JNINativeMethod method = {"version", "()I", (void*)secondVersion};
  (*env)->RegisterNatives(env, self, &method, 1);
}

NATIVE(void, unbind) { (*env)->UnregisterNatives(env, self); }

typedef struct {
  int64_t a, b;
} Longs;
typedef struct {
  double a, b;
} Doubles;
typedef struct {
  double a;
  int64_t b;
} Mixed;
typedef struct {
  int64_t values[6];
} Large;

Longs swapLongs(Longs given) { return (Longs){given.b, given.a}; }
Doubles swapDoubles(Doubles given) { return (Doubles){given.b, given.a}; }
Mixed negateMixed(Mixed given) { return (Mixed){-given.a, -given.b}; }

Large addToLarge(Large given, int64_t amount) {
  for (int i = 0; i < 6; i++) given.values[i] += amount * i;
  return given;
}

// Each of these passes its struct through the callback twice.
Longs twiceLongs(Longs (*callback)(Longs), Longs given) { return callback(callback(given)); }
Doubles twiceDoubles(Doubles (*callback)(Doubles), Doubles given) { return callback(callback(given)); }
Mixed twiceMixed(Mixed (*callback)(Mixed), Mixed given) { return callback(callback(given)); }
Large twiceLarge(Large (*callback)(Large), Large given) { return callback(callback(given)); }

// Takes `pairs` times a long and a double.
double sumOfPairs(int pairs, ...) {
  va_list list;
  va_start(list, pairs);
  double sum = 0;
  for (int i = 0; i < pairs; i++) {
    sum = sum * 2 + (double)va_arg(list, int64_t);
    sum += va_arg(list, double);
  }
  va_end(list);
  return sum;
}

int failWith(int error) {
  errno = error;
  return -1;
}

void storeSum(const int* a, const int* b, const int* c, const int* d, const int* e, const int* f, int* sum) {
  errno = *sum = *a + *b + *c + *d + *e + *f;
}

static pthread_key_t cleanup;

static void callOnce(void* callback) { ((void (*)(void))callback)(); }

static void* runCallback(void* callback) {
  for (int i = 0; i < 2; i++) callOnce(callback);
  return NULL;
}

static void* runCallbackAndAgainAtExit(void* callback) {
  callOnce(callback);
  pthread_setspecific(cleanup, callback);
  return NULL;
}

void callAsThreadEnds(void* callback) {
  pthread_t thread;
  pthread_key_create(&cleanup, callOnce);
  if (pthread_create(&thread, NULL, runCallbackAndAgainAtExit, callback) == 0) pthread_join(thread, NULL);
  pthread_key_delete(cleanup);
}

JNIEXPORT void Java_ForeignFunctions_throwAndCall(JNIEnv* env, jclass type, jlong callback) {
  (*env)->ThrowNew(env, (*env)->FindClass(env, "java/lang/ArithmeticException"), "thrown before the upcall");
  callOnce((void*)callback);
}

void callTwiceOnNewThread(void* callback) {
  pthread_t thread;
  if (pthread_create(&thread, NULL, runCallback, callback) == 0) pthread_join(thread, NULL);
}

// Returns whether this function has its own floating-point mode back.
int callRoundingUp(void* callback) {
  _MM_SET_ROUNDING_MODE(_MM_ROUND_UP);
  callOnce(callback);
  const int isKept = _MM_GET_ROUNDING_MODE() == _MM_ROUND_UP;
  _MM_SET_ROUNDING_MODE(_MM_ROUND_NEAREST);
  return isKept;
}
