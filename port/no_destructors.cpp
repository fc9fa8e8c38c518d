// An executable that links this file, with --wrap=__cxa_atexit, never destroys its static objects. Its threads can then
// go on running while one of them, or a library, calls `exit`. Shared libraries register their destructors as usual.

// NOLINTNEXTLINE(readability-identifier-naming, bugprone-reserved-identifier): the linker's name
extern "C" int __wrap___cxa_atexit(void (* /*destructor*/)(void*), void* /*object*/, void* /*library*/) { return 0; }
