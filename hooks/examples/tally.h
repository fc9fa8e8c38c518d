/* What the example agents share: sums by place in the program, and a report of the largest. */
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <vitrine/agent.h>

enum { kPlaces = 1 << 18, kReportedPlaces = 20 };

/* The VM interns names, so their pointers identify a method. A VitrineMethod* would not: unloading lets it be reused.
 */
typedef struct {
  VitrineMethodInfo in;
  const char* subject;
  uint64_t sum;
} Place;

static Place places[kPlaces];
static size_t placesInUse;
static Place otherPlaces; /* once the table is half full */
static pthread_mutex_t placesLock = PTHREAD_MUTEX_INITIALIZER;

static inline bool isAt(const Place* place, VitrineMethodInfo in, const char* subject) {
  return place->in.className == in.className && place->in.name == in.name && place->in.descriptor == in.descriptor &&
         place->in.line == in.line && place->subject == subject;
}

/* Adds to a hash table with linear probing. The amount must be at least 1, since a sum of 0 marks an empty entry. */
static inline void tally(VitrineMethodInfo in, const char* subject, uint64_t amount) {
  pthread_mutex_lock(&placesLock);
  size_t index =
      ((uintptr_t)in.className * 31 + (uintptr_t)in.name * 7 + (uintptr_t)subject + (size_t)in.line) % kPlaces;
  Place* place = &places[index];
  while (place->sum != 0 && !isAt(place, in, subject)) place = &places[++index % kPlaces];
  if (place->sum == 0 && ++placesInUse > kPlaces / 2) place = &otherPlaces;
  *place = (Place){in, subject, place->sum + amount};
  pthread_mutex_unlock(&placesLock);
}

/* The place is the newest frame of the calling thread. */
static inline void tallyHere(const VitrineVm* vm, const VitrineClass* type, uint64_t amount) {
  VitrineMethodInfo in = {"the VM", "", "", "", 0};
  VitrineFrame frame = {0};
  size_t count;
  vm->walkStack(vm, NULL, &frame, 1, &count);
  vm->describeMethod(vm, frame.method, &in);
  in.line = frame.line;
  tally(in, vm->className(vm, type), amount);
}

static inline int byFallingSum(const void* first, const void* second) {
  uint64_t a = ((const Place*)first)->sum, b = ((const Place*)second)->sum;
  return (a < b) - (a > b);
}

static inline void printTally(const char* unit) {
  pthread_mutex_lock(&placesLock);
  qsort(places, kPlaces, sizeof(Place), byFallingSum);
  fprintf(stderr, "%14s  place\n", unit);
  for (const Place* place = places; place < places + kReportedPlaces && place->sum != 0; ++place) {
    fprintf(stderr, "%14" PRIu64 "  %s.%s(%s:%d) %s\n", place->sum, place->in.className, place->in.name, place->in.file,
            place->in.line, place->subject);
  }
  if (otherPlaces.sum != 0) fprintf(stderr, "%14" PRIu64 "  past the table's limit\n", otherPlaces.sum);
  pthread_mutex_unlock(&placesLock);
}
