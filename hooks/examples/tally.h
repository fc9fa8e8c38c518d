/* What the example agents share: sums by place in the program, and a report of the largest. */
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <vitrine/agent.h>

enum { kPlaces = 1 << 18, kReportedPlaces = 20 };

typedef struct {
  const VitrineMethod* method;
  int32_t line;
  const char* className; /* or NULL. The VM keeps one copy of each name, so the pointer tells them apart */
  uint64_t sum;
} Place;

static Place places[kPlaces];
static size_t placesInUse;
static Place otherPlaces; /* once the table is half full */
static pthread_mutex_t placesLock = PTHREAD_MUTEX_INITIALIZER;

/* The amount is at least 1. */
static inline void tally(const VitrineMethod* method, int32_t line, const char* className, uint64_t amount) {
  pthread_mutex_lock(&placesLock);
  size_t index = ((uintptr_t)method * 31 + (uintptr_t)className * 7 + (size_t)line) % kPlaces;
  Place* place = &places[index];
  while (place->sum != 0 && (place->method != method || place->line != line || place->className != className))
    place = &places[++index % kPlaces];
  if (place->sum == 0 && ++placesInUse > kPlaces / 2) place = &otherPlaces;
  *place = (Place){method, line, className, place->sum + amount};
  pthread_mutex_unlock(&placesLock);
}

/* The place is the newest frame of the calling thread. */
static inline void tallyHere(const VitrineVm* vm, const VitrineClass* type, uint64_t amount) {
  VitrineFrame frame = {0};
  size_t count;
  vm->walkStack(vm, NULL, &frame, 1, &count);
  tally(frame.method, frame.line, vm->className(vm, type), amount);
}

static inline int byFallingSum(const void* first, const void* second) {
  uint64_t a = ((const Place*)first)->sum, b = ((const Place*)second)->sum;
  return (a < b) - (a > b);
}

static inline void printTally(const VitrineVm* vm, const char* unit) {
  pthread_mutex_lock(&placesLock);
  qsort(places, kPlaces, sizeof(Place), byFallingSum);
  fprintf(stderr, "%14s  place\n", unit);
  for (const Place* place = places; place < places + kReportedPlaces && place->sum != 0; ++place) {
    VitrineMethodInfo in = {"the VM", "", "", "", 0};
    vm->describeMethod(vm, place->method, &in);
    fprintf(stderr, "%14" PRIu64 "  %s.%s(%s:%d) %s\n", place->sum, in.className, in.name, in.file,
            place->line != 0 ? place->line : in.line, place->className != NULL ? place->className : "");
  }
  if (otherPlaces.sum != 0) fprintf(stderr, "%14" PRIu64 "  past the table's limit\n", otherPlaces.sum);
  pthread_mutex_unlock(&placesLock);
}
