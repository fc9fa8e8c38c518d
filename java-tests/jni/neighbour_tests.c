// A library that shares the process with the VM as real ones do: the native halves of Neighbours and ProcessLimits.
// When it is preloaded, variables of the environment also make it imitate a container or a sandbox.
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <jni.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <xmmintrin.h>

#define NATIVE(type, name, ...) JNIEXPORT type Java_Neighbours_##name(JNIEnv* env, jclass self, ##__VA_ARGS__)

enum { kFlushToZeroAndRoundUp = _MM_FLUSH_ZERO_ON | _MM_ROUND_UP };

static JavaVM* vm;
static jclass neighbours;

static void remember(JNIEnv* env, jclass self) {
  (*env)->GetJavaVM(env, &vm);
  neighbours = (*env)->NewGlobalRef(env, self);
}

static void callBack(JNIEnv* env, const char* name) {
  (*env)->CallStaticVoidMethod(env, neighbours, (*env)->GetStaticMethodID(env, neighbours, name, "()V"));
}

// Floating point

NATIVE(void, spoilFloatingPoint) { _mm_setcsr(_mm_getcsr() | kFlushToZeroAndRoundUp); }

// Returns whether this function has its own mode back.
NATIVE(jboolean, callInOwnMode, jobject action) {
  const unsigned original = _mm_getcsr();
  _mm_setcsr(original | kFlushToZeroAndRoundUp);
  (*env)->CallVoidMethod(env, action, (*env)->GetMethodID(env, (*env)->GetObjectClass(env, action), "run", "()V"));
  const unsigned after = _mm_getcsr();
  _mm_setcsr(original);
  return (after & kFlushToZeroAndRoundUp) == kFlushToZeroAndRoundUp;
}

// Signals

static sigjmp_buf probe;
static volatile sig_atomic_t isProbing;

static void onFault(int signal, siginfo_t* info, void* machine) {
  if (isProbing && info->si_addr == (void*)8) siglongjmp(probe, 1);
  struct sigaction fallBack = {.sa_handler = SIG_DFL};
  sigaction(signal, &fallBack, NULL);
}

NATIVE(void, installFaultHandler) {
  struct sigaction action = {.sa_sigaction = onFault, .sa_flags = SA_SIGINFO};
  sigaction(SIGSEGV, &action, NULL);
}

NATIVE(jboolean, isReadable, jlong address) {
  isProbing = 1;
  const int hasFaulted = sigsetjmp(probe, 1);
  if (!hasFaulted) (void)*(volatile char*)address;
  isProbing = 0;
  return !hasFaulted;
}

static void blockAllSignals(void) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, NULL);
}

static void* workWithSignalsBlocked(void* isBlockedAgain) {
  blockAllSignals();
  JNIEnv* env;
  (*vm)->AttachCurrentThread(vm, (void**)&env, NULL);
  callBack(env, "faultInCompiledCode");
  (*vm)->DetachCurrentThread(vm);
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, NULL, &blocked);
  *(jboolean*)isBlockedAgain = sigismember(&blocked, SIGSEGV) == 1;
  return NULL;
}

// Returns whether the thread has its own mask back.
NATIVE(jboolean, callWithSignalsBlocked) {
  remember(env, self);
  jboolean isBlockedAgain = JNI_FALSE;
  pthread_t thread;
  pthread_create(&thread, NULL, workWithSignalsBlocked, &isBlockedAgain);
  pthread_join(thread, NULL);
  return isBlockedAgain;
}

// Local references

// Returns null unless every reference has survived a collection, and a deleted one has had its slot reused.
NATIVE(jobject, firstOfManyLocals, jint count) {
  remember(env, self);
  jobject first = (*env)->NewStringUTF(env, "first");
  jintArray* locals = malloc(count * sizeof(jintArray));
  for (jint i = 0; i < count; ++i) {
    locals[i] = (*env)->NewIntArray(env, 1);
    (*env)->SetIntArrayRegion(env, locals[i], 0, 1, &i);
  }
  (*env)->PushLocalFrame(env, 2);
  jobject deleted = (*env)->NewLocalRef(env, first);
  (*env)->DeleteLocalRef(env, deleted);
  int isRight = (*env)->NewLocalRef(env, first) == deleted && (*env)->GetObjectRefType(env, deleted) == JNILocalRefType;
  callBack(env, "collect");
  (*env)->PopLocalFrame(env, NULL);
  for (jint i = 0, value = 0; i < count; ++i) {
    (*env)->GetIntArrayRegion(env, locals[i], 0, 1, &value);
    isRight &= value == i;
  }
  free(locals);
  return isRight ? first : NULL;
}

NATIVE(void, ensureLocals, jint count) { (*env)->EnsureLocalCapacity(env, count); }

// The end of the process

static void sayGoodbye(void) {
  JNIEnv* env;
  if ((*vm)->GetEnv(vm, (void**)&env, JNI_VERSION_10) == JNI_OK) (*env)->DeleteGlobalRef(env, neighbours);
  puts("exit handler");
}

NATIVE(void, addExitHandler) {
  remember(env, self);
  atexit(sayGoodbye);
}

static sem_t hasAttached;

static void* destroy(void* unused) {
  JNIEnv* env;
  (*vm)->AttachCurrentThread(vm, (void**)&env, NULL);
  sem_post(&hasAttached);
  const jint result = (*vm)->DestroyJavaVM(vm);
  jsize count = -1;
  JNI_GetCreatedJavaVMs(NULL, 0, &count);
  printf("destroyed %d, VMs %d, GetEnv %d, attach %d\n", result, count, (*vm)->GetEnv(vm, (void**)&env, JNI_VERSION_10),
         (*vm)->AttachCurrentThread(vm, (void**)&env, NULL));
  return NULL;
}

NATIVE(void, destroyFromNewThread) {
  pthread_t thread;
  sem_init(&hasAttached, 0, 0);
  pthread_create(&thread, NULL, destroy, NULL);
  sem_wait(&hasAttached);
}

NATIVE(jint, destroyFromThisThread) { return (*vm)->DestroyJavaVM(vm); }

NATIVE(jint, checkVersion, jint version) {
  JavaVMInitArgs arguments = {.version = version};
  return JNI_GetDefaultJavaVMInitArgs(&arguments);
}

// Containers and sandboxes

JNIEXPORT void Java_ProcessLimits_keepToOneProcessor(JNIEnv* env, jclass self) {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  sched_setaffinity(0, sizeof one, &one);
}

static _Atomic jint affinityReads;

int sched_getaffinity(pid_t thread, size_t bytes, cpu_set_t* set) {
  ++affinityReads;
  memset(set, 0, bytes);
  return syscall(SYS_sched_getaffinity, thread, bytes, set) < 0 ? -1 : 0;
}

JNIEXPORT jint Java_ProcessLimits_affinityReads(JNIEnv* env, jclass self) { return affinityReads; }

// With IMITATED_PROC, the files that describe control groups are read from the working folder, and with
// IMITATED_COMMITS so are those that describe overcommit.
int open(const char* path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const mode_t mode = va_arg(rest, mode_t);
  va_end(rest);
  const int isOfGroups = strncmp(path, "/proc/", 6) == 0 && (strstr(path, "cgroup") || strstr(path, "mountinfo"));
  if (isOfGroups && getenv("IMITATED_PROC") != NULL) path = strrchr(path, '/') + 1;
  const int isOfCommits = strcmp(path, "/proc/meminfo") == 0 || strcmp(path, "/proc/sys/vm/overcommit_memory") == 0;
  if (isOfCommits && getenv("IMITATED_COMMITS")) path = strrchr(path, '/') + 1;
  return (int)syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}

int open64(const char* path, int flags, ...) __attribute__((alias("open")));

static void refuseMembarrier(void) {
  struct sock_filter steps[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_membarrier, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  struct sock_fprog filter = {sizeof steps / sizeof *steps, steps};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) != 0) abort();
}

// As in a library that was linked with -ffast-math, this changes the floating-point mode.
__attribute__((constructor)) static void start(void) {
  Java_Neighbours_spoilFloatingPoint(NULL, NULL);
  if (getenv("REFUSE_MEMBARRIER") != NULL) refuseMembarrier();
  if (getenv("HANDLE_FAULTS") != NULL) Java_Neighbours_installFaultHandler(NULL, NULL);
  if (getenv("BLOCK_SIGNALS") != NULL) blockAllSignals();
}
