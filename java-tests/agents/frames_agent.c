/* The natives of FrameRequests.java, which need capabilities that only an agent from the start can have. */
#include "jvmti_checks.h"

static jmethodID watched;
static int framesPopped;

static void JNICALL onEntry(jvmtiEnv* jvmti, JNIEnv* env, jthread thread, jmethodID method) {
  if (method == watched) OK(NotifyFramePop, thread, 0);
}

static void JNICALL onPop(jvmtiEnv* jvmti, JNIEnv* env, jthread thread, jmethodID method, jboolean isByException) {
  framesPopped += method == watched;
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM* vm, char* options, void* reserved) {
  CHECK((*vm)->GetEnv(vm, (void**)&ti, JVMTI_VERSION_1_2) == JNI_OK);
  jvmtiCapabilities wanted = {
      .can_access_local_variables = 1, .can_generate_frame_pop_events = 1, .can_generate_method_entry_events = 1};
  OK(AddCapabilities, &wanted);
  jvmtiEventCallbacks callbacks = {.MethodEntry = onEntry, .FramePop = onPop};
  OK(SetEventCallbacks, &callbacks, sizeof(callbacks));
  return JNI_OK;
}

JNIEXPORT jint JNICALL Java_FrameRequests_readFirstLocal(JNIEnv* env, jclass type, jthread thread) {
  jint value = 0;
  return TI(GetLocalInt, thread, 0, 0, &value);
}

JNIEXPORT jint JNICALL Java_FrameRequests_askTwiceForEndOfCaller(JNIEnv* env, jclass type) {
  OK(NotifyFramePop, NULL, 1);
  return TI(NotifyFramePop, NULL, 1);
}

/* Asks for the end of each frame of the method, or with null stops. Returns how many have ended. */
JNIEXPORT jint JNICALL Java_FrameRequests_watch(JNIEnv* env, jclass type, jobject method) {
  jvmtiEventMode mode = method != NULL ? JVMTI_ENABLE : JVMTI_DISABLE;
  watched = method != NULL ? JNI(FromReflectedMethod, method) : NULL;
  OK(SetEventNotificationMode, mode, JVMTI_EVENT_METHOD_ENTRY, NULL);
  OK(SetEventNotificationMode, mode, JVMTI_EVENT_FRAME_POP, NULL);
  return framesPopped;
}
