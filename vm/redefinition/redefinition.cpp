// The first phase makes a version from each class file: it parses, compares and verifies, and may refuse. It changes
// nothing that the program can see, and a version that is not installed is unloaded like any other. The second phase
// (installation.cpp) cannot fail.
#include "vm/redefinition/redefinition.h"

#include <algorithm>
#include <atomic>
#include <unordered_map>

#include "gc/heap.h"
#include "port/memory.h"
#include "vm/classes/definition.h"
#include "vm/known/known.h"
#include "vm/linking/initialization.h"
#include "vm/model/core_classes.h"
#include "vm/model/vm.h"
#include "vm/parser/class_parser.h"
#include "vm/redefinition/added_overrides.h"
#include "vm/redefinition/compatibility.h"
#include "vm/redefinition/installation.h"
#include "vm/runtime/allocation.h"
#include "vm/runtime/exceptions.h"
#include "vm/upcalls/event_class_services.h"
#include "vm/verifier/verifier.h"

namespace vm {
namespace {

using Kind = Refusal::Kind;

constinit port::Mutex turnsLock{port::LockRank::Redefinition};
constinit port::Condition turnEnded;
constinit std::vector<const RedefinitionTurn*> turns VM_GUARDED_BY(turnsLock);

Refusal refusalForException(Thread& thread, Kind kind) {
  if (pendingIs(thread, {ClassId::OutOfMemoryError})) kind = Kind::OutOfMemory;
  if (kind == Kind::Unverifiable && pendingIs(thread, errors::kClassFormat)) kind = Kind::Malformed;
  return {kind, describeThrowable(thread.takeException())};
}

Refusal refusalFor(const FormatError& error) {
  const bool isVersion = error.kind == FormatError::Kind::UnsupportedVersion;
  return {isVersion ? Kind::UnsupportedVersion : Kind::Malformed, error.message};
}

// Makes an empty version, which the current HandleScope keeps loaded.
Result<Class*> newVersionOf(Thread& thread, Class& type, size_t fileBytes) {
  TRY(ensureRoomForClass(thread, fileBytes));
  const Handle<Object> standIn = thread.hold(TRY(newObject(thread, *coreClasses.object)));
  Loader& loader = newGuestLoader(*type.loader->host);
  Class& version = *loader.arena.make<Class>();
  version.loader = &loader;
  version.mirrorRoot = &loader.addRoot(standIn);
  version.versionOf = &type;
  loader.addRoot(type.mirror());
  loader.classVersion = &version;
  loader.isPermanent = false;
  return &version;
}

void adopt(Class& version, Class& parsed) {
  Class& type = *version.versionOf;
  parsed.loader = version.loader;
  parsed.mirrorRoot = version.mirrorRoot;
  parsed.versionOf = &type;
  version = parsed;
  for (Field& field : version.fields) field.holder = &type;
  for (Method& body : version.methods) {
    body.holder = &type;
    body.laterVersion = &version;
  }
}

// A class file that an agent has made is verified even for the boot loader. The JDK's reflection generates classes
// that break the verifier's rules on purpose.
bool needsVerification(const Class& type, Bytes classFile) {
  if (theVm.settings.verification == Verification::None || (type.skipsVerification && !type.loader->isBoot()))
    return false;
  return !std::ranges::equal(classFile, type.newestVersion().classFile());
}

MaybeRefusal prepare(Thread& thread, const Redefinition& request, Class*& result) {
  Class& type = *request.type;
  if (!isModifiable(type)) return Refusal{Kind::Unmodifiable, "it is an array, a primitive type or a hidden class"};
  if (linkClass(thread, type).failed()) return refusalForException(thread, Kind::CannotLink);
  Class* version = newVersionOf(thread, type, request.classFile.size()).value();
  if (version == nullptr) return refusalForException(thread, Kind::OutOfMemory);

  Loader& keeper = *version->loader;
  Bytes classFile = keeper.arena.copy(request.classFile);
  ParseOptions options = parseOptionsFor(*type.loader);
  options.checkFormat = true;
  ParsedClass parsed;
  TentativeArena arena(keeper.arena);
  if (const std::optional<FormatError> error = parseClass(classFile, arena, keeper.symbols, options, parsed))
    return refusalFor(*error);
  if (const auto adapted = theVm.eventClasses->adaptVersion(thread, type, parsed)) {
    classFile = keeper.arena.copy(Bytes(*adapted));
    parsed = {};
    if (const std::optional<FormatError> error = parseClass(classFile, arena, keeper.symbols, options, parsed))
      return refusalFor(*error);
  }
  if (MaybeRefusal refusal = compareWithNewest(type, parsed)) return refusal;
  arena.keep();
  adopt(*version, parsed.type);

  if (!request.isTrusted && needsVerification(type, classFile) && verifyClass(thread, *version).failed())
    return refusalForException(thread, Kind::Unverifiable);
  if (Problem problem = simplifyCode(*version)) return Refusal{Kind::Unverifiable, problem.text()};
  version->state = ClassState::Linked;
  version->pool.entries[version->thisIndex].resolved = lowAddress(&type);
  result = version;
  return std::nullopt;
}

// Only a global collection frees versions, and a program that redefines classes may allocate too little to cause one.
// The threshold grows with the heap, and so with the cost of that collection.
void collectIfManyVersionsMayBeDead(Thread& thread, std::span<const Redefinition> requests) {
  constexpr size_t kBytesBesidesFile = 4096;
  constexpr size_t kLeastBytes = size_t{1} << 20;
  constexpr size_t kHeapShare = 64;
  static constinit std::atomic<size_t> bytesSinceCollection = 0;
  for (const Redefinition& request : requests) {
    if (request.type->versions != nullptr) bytesSinceCollection += request.classFile.size() + kBytesBesidesFile;
  }
  if (bytesSinceCollection < kLeastBytes || bytesSinceCollection < theVm.heap->statistics().tenure.used / kHeapShare)
    return;
  bytesSinceCollection = 0;
  theVm.heap->collect(thread, gc::CollectionReason::Background);
}

}  // namespace

// The VM switches stacks in Continuation's methods, and relies on their exact frames.
// A new body would take the place of the VM's own, and Flight Recorder's pool of strings works only with that.
bool isModifiable(const Class& type) {
  return !type.isArray() && !type.isPrimitive() && !type.isHidden && !known::Continuation::klass.is(type) &&
         !known::StringPool::klass.is(type);
}

RedefinitionTurn::RedefinitionTurn(Thread& thread, std::span<const Redefinition> requests) : thread_(thread) {
  for (const Redefinition& request : requests) classes_.push_back(request.type);
  std::ranges::sort(classes_);
  const SafeRegion safe(thread);
  const port::LockGuard guard(turnsLock);
  while (std::ranges::any_of(turns, [&](const RedefinitionTurn* other) { return conflictsWith(*other); }))
    turnEnded.wait(turnsLock);
  turns.push_back(this);
}

RedefinitionTurn::~RedefinitionTurn() {
  const port::LockGuard guard(turnsLock);
  std::erase(turns, this);
  turnEnded.notifyAll();
}

bool RedefinitionTurn::conflictsWith(const RedefinitionTurn& other) const {
  return &other.thread_ != &thread_ && std::ranges::any_of(classes_, [&](const Class* type) {
    return std::ranges::binary_search(other.classes_, type);
  });
}

MaybeRefusal redefineClasses(Thread& thread, std::span<const Redefinition> requests) {
  const port::MemoryScope memory(port::MemoryCategory::Classes);
  collectIfManyVersionsMayBeDead(thread, requests);
  const HandleScope scope(thread);
  auto naming = [](const Class& type, const Refusal& refusal) {
    return Refusal{refusal.kind, fmt::format("{} cannot be redefined: {}", type.externalName(), refusal.cause)};
  };
  std::vector<Class*> versions;
  std::unordered_map<const Class*, size_t> places;
  for (const Redefinition& request : requests) {
    // If a class is named twice, its last file counts.
    const auto [place, isNew] = places.emplace(request.type, versions.size());
    if (isNew) versions.push_back(nullptr);
    if (MaybeRefusal refusal = prepare(thread, request, versions[place->second]))
      return naming(*request.type, *refusal);
  }
  // The verifier has run class loaders, which may have redefined these classes. No Java code runs from here on.
  for (const Class* version : versions) {
    MaybeRefusal refusal = compareMethods(*version->versionOf, *version);
    if (!refusal) refusal = constrainAddedOverrides(*version, versions);
    if (refusal) return naming(*version->versionOf, *refusal);
  }
  installVersions(thread, versions);
  return std::nullopt;
}

}  // namespace vm
