/* What the agents that test JVMTI share. A failed check ends the process with its line. */
#pragma once

#include <jvmti.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static jvmtiEnv* ti;

static inline void check(int holds, const char* claim, int line, int error) {
  if (holds) return;
  fprintf(stderr, "line %d: %s (%d)\n", line, claim, error);
  _exit(1);
}

static inline void checkError(jvmtiError actual, jvmtiError expected, const char* function, int line) {
  check(actual == expected, function, line, actual);
}

#define JNI(function, ...) (*env)->function(env __VA_OPT__(, ) __VA_ARGS__)
#define TI(function, ...) (*ti)->function(ti __VA_OPT__(, ) __VA_ARGS__)
#define CHECK(claim) check(claim, #claim, __LINE__, 0)
#define GIVES(error, function, ...) checkError(TI(function, __VA_ARGS__), JVMTI_ERROR_##error, #function, __LINE__)
#define OK(function, ...) GIVES(NONE, function, __VA_ARGS__)

/* Frees the text that JVMTI has given. */
static inline int isText(char* given, const char* expected) {
  int isSame = given == NULL || expected == NULL ? given == expected : strcmp(given, expected) == 0;
  OK(Deallocate, (void*)given);
  return isSame;
}
