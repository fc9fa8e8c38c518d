// Attributes that say which lock guards what. Clang's thread-safety analysis checks them in tools/lint, and other
// compilers ignore them.
#pragma once

#ifdef __clang__
#define VM_THREAD_SAFETY(attribute) __attribute__((attribute))
#else
#define VM_THREAD_SAFETY(attribute)
#endif

// On a field or a variable: every read and write needs the lock.
#define VM_GUARDED_BY(lock) VM_THREAD_SAFETY(guarded_by(lock))
// On a function: the caller must hold the lock.
#define VM_REQUIRES(...) VM_THREAD_SAFETY(requires_capability(__VA_ARGS__))
// On a function that returns with the lock taken, or with it released.
#define VM_ACQUIRES(...) VM_THREAD_SAFETY(acquire_capability(__VA_ARGS__))
#define VM_RELEASES(...) VM_THREAD_SAFETY(release_capability(__VA_ARGS__))
