#include "vm/classes/definition.h"

#include <algorithm>

#include "gc/heap.h"
#include "hooks/class_events.h"
#include "hooks/event_timer.h"
#include "hooks/hooks.h"
#include "port/memory.h"
#include "vm/calls/native_table.h"
#include "vm/classes/access.h"
#include "vm/classes/layout.h"
#include "vm/classes/link_messages.h"
#include "vm/classes/loader_constraints.h"
#include "vm/classes/loading.h"
#include "vm/classes/method_tables.h"
#include "vm/classes/package_access.h"
#include "vm/classes/parallel_loading.h"
#include "vm/classes/unloading.h"
#include "vm/known/known.h"
#include "vm/known/special_members.h"
#include "vm/model/vm.h"
#include "vm/parser/class_parser.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/execution_events.h"
#include "vm/runtime/mirrors.h"
#include "vm/runtime/modules.h"
#include "vm/runtime/tool_events.h"
#include "vm/upcalls/compiler.h"
#include "vm/upcalls/event_class_services.h"

namespace vm {
namespace {

constexpr uint32_t kMaxHierarchyDepth = 4096;

// A class that may still be refused. Until accept() is called, it adds no memory, symbol or package to its loader.
// Otherwise a permanent loader would leak a little with every definition that fails.
struct Candidate {
  explicit Candidate(const ClassDefinition& definition)
      : arena(definition.loader->arena), domain(definition.protectionDomain) {
    // The boot loader reads its classes from files, so the set of their names is bounded and need not be freed.
    symbols.isPermanent = definition.loader->isBoot() && definition.loader->symbols.isPermanent;
  }

  // Sets the class's package, without adding one to the loader. If the loader does not have the package, a temporary
  // Package serves for access checks. Call this again after loading a supertype, which may have created the real one.
  void findPackage() {
    Class& type = parsed.type;
    KeptSymbol name(packageOf(type.name->text()));
    if (Package* known = type.loader->host->packages.find(name)) {
      type.package = known;
    } else if (type.package == nullptr) {
      type.package = arena.makeArray<Package>(1).data();
      type.package->name = symbols.intern(name->text());
    }
  }

  void accept() {
    Class& type = parsed.type;
    type.package = &type.loader->package(type.package->name);
    type.pool.symbols = &type.loader->symbols;
    type.loader->symbols.adopt(symbols);
    arena.keep();
  }

  TentativeArena arena;
  SymbolScope symbols;
  Handle<Object> domain;
  ParsedClass parsed;
  tool_events::Transformation transformation;
  int64_t eventTypeId = 0;
  hooks::EventTimer<hooks::ClassLoaded> timer;
};

bool isChecked(const Loader& loader) {
  Verification level = theVm.settings.verification;
  return level == Verification::All || (level == Verification::OutsideBootLoader && !loader.isBoot());
}

Thrown raiseFormatError(Thread& thread, const FormatError& error, const SymbolRef& name) {
  ErrorType type = error.kind == FormatError::Kind::UnsupportedVersion ? errors::kUnsupportedClassVersion
                   : error.kind == FormatError::Kind::ModuleDescriptor ? errors::kNoClassDefFound
                                                                       : errors::kClassFormat;
  std::string_view className = name == nullptr ? "<Unknown>" : name->text();
  if (error.followsName) return raise(thread, type, "{}{} {}", error.beforeName, className, error.message);
  const char* link = std::string_view(error.message).ends_with("class file") ? "" : " in class file";
  return raise(thread, type, "{}{} {}", error.message, link, className);
}

Result<> chooseName(Thread& thread, const ClassDefinition& definition, Class& type) {
  if (definition.isHidden) {
    // The address of the class file's copy makes the name unique among the live classes.
    const SymbolRef& stem = definition.name != nullptr ? definition.name : type.name;
    type.name =
        type.pool.symbols->intern(fmt::format("{}+{:#018x}", stem->text(), lowAddress(definition.bytes.data())));
  } else if (definition.name != nullptr && definition.name != type.name) {
    return raise(thread, errors::kNoClassDefFound, "{} (wrong name: {})", definition.name->text(), type.name->text());
  }
  if (type.name->text().starts_with("java/") && !type.loader->isPrivileged) {
    return raise(thread, errors::kSecurity, "Prohibited package name: {}", dotted(packageOf(type.name->text())));
  }
  return {};
}

bool permitsSubtype(const Class& supertype, const Class& type) {
  std::optional<Bytes> permitted = supertype.attribute("PermittedSubclasses");
  if (!permitted) return true;
  bool sameModule = supertype.loader->host == type.loader->host && supertype.package->module == type.package->module;
  if (!sameModule || (!type.access.isPublic() && supertype.package != type.package)) return false;
  ByteReader in(*permitted);
  for (int left = in.u2(); left > 0; --left) {
    if (supertype.pool.className(in.u2()) == type.name) return true;
  }
  return false;
}

// Explains why `type` may not have this supertype (JVMS 5.3.5), as the message of an IncompatibleClassChangeError.
Problem derivationProblem(const Class& type, const Class& supertype, bool asInterface) {
  if (asInterface && !supertype.isInterface()) {
    return fmt::format("class {} can not implement {}, because it is not an interface ({})", type.externalName(),
                       supertype.externalName(), describeClassOrigin(supertype));
  }
  if (!asInterface && supertype.isInterface())
    return fmt::format("class {} has interface {} as super class", type.externalName(), supertype.externalName());
  if (!supertype.access.isFinal() && permitsSubtype(supertype, type)) return {};
  const char* fault = supertype.access.isFinal() ? "inherit from final class"
                      : !asInterface             ? "inherit from sealed class"
                      : type.isInterface()       ? "extend sealed interface"
                                                 : "implement sealed interface";
  return fmt::format("class {} cannot {} {}", type.externalName(), fault, supertype.externalName());
}

Result<> checkSupertypeAccess(Thread& thread, const Class& type, Class& supertype) {
  Problem problem = classAccessProblem(type, supertype);
  if (!problem) return {};
  if (supertype.access.isPublic()) {
    return raise(thread, errors::kIllegalAccess, "{} check failed: {}",
                 supertype.isInterface() ? "superinterface" : "superclass access", problem.text());
  }
  const char* role = supertype.isInterface()         ? "superinterface"
                     : supertype.access.isAbstract() ? "abstract superclass"
                                                     : "superclass";
  return raise(thread, errors::kIllegalAccess, "class {} cannot access its {} {} ({})", type.externalName(), role,
               supertype.externalName(), describeClassOrigins(type, supertype));
}

Result<Class*> loadSupertype(Thread& thread, Candidate& candidate, uint16_t index, bool asInterface) {
  Class& type = candidate.parsed.type;
  Class& supertype = *TRY(loadSupertypeOf(thread, *type.loader, type.name, type.pool.className(index)));
  if (!asInterface) type.superclass = &supertype;
  if (type.skipsVerification && type.loader->isBoot()) return &supertype;
  TRY(checkPackageAccess(thread, *type.loader, candidate.domain, supertype));
  candidate.findPackage();
  if (Problem problem = derivationProblem(type, supertype, asInterface))
    return raiseMessage(thread, errors::kIncompatibleClassChange, problem.text());
  TRY(checkSupertypeAccess(thread, type, supertype));
  return &supertype;
}

Result<> loadSupertypes(Thread& thread, Candidate& candidate) {
  ParsedClass& parsed = candidate.parsed;
  Class& type = parsed.type;
  type.directInterfaces = candidate.arena.makeArray<Class*>(parsed.interfaceIndexes.size());
  for (size_t i = 0; i < parsed.interfaceIndexes.size(); ++i) {
    type.directInterfaces[i] = TRY(loadSupertype(thread, candidate, parsed.interfaceIndexes[i], true));
  }
  if (parsed.superIndex == 0) {
    // The parser allows a missing superclass only in a class named java.lang.Object.
    if (coreClasses.object == nullptr) return {};
    return raise(thread, errors::kLinkage, "there cannot be a second class without a superclass");
  }
  if (TRY(loadSupertype(thread, candidate, parsed.superIndex, false))->depth < kMaxHierarchyDepth) return {};
  return raise(thread, errors::kLinkage, "class {} has more than {} superclasses", type.externalName(),
               kMaxHierarchyDepth);
}

Result<> checkFinalOverrides(Thread& thread, const Class& type) {
  for (const Class* above = type.superclass; above != nullptr; above = above->superclass) {
    for (const Method& inherited : above->methods) {
      if (!inherited.access.isFinal() || inherited.access.isStatic() || !canOverride(type, inherited)) continue;
      const Method* own = type.declaredMethod(inherited.name, inherited.descriptor);
      if (own == nullptr || own->access.isStatic() || own->access.isPrivate()) continue;
      return raise(thread, errors::kIncompatibleClassChange, "class {} overrides final method {}", type.externalName(),
                   inherited.qualifiedName());
    }
  }
  return {};
}

// Adds the fields that members.def marks as Injected, in which the VM keeps its own data.
void injectFields(Class& type) {
  std::vector<Field> added;
  for (const FieldId id : injectedFields()) {
    const MemberRow& injected = rowOf(id);
    if (!KnownClass(injected.holder).is(type) || !injected.releases.hasRunning()) continue;
    added.push_back({.name = intern(injected.name),
                     .descriptor = intern(injected.descriptor),
                     .access = {AccessFlags::kPrivate},
                     .type = typeOf(injected.descriptor),
                     .isInjected = true});
  }
  if (added.empty()) return;
  added.insert(added.begin(), type.fields.begin(), type.fields.end());
  type.fields = type.loader->arena.copy<Field>(added);
  type.fieldIndex.build(type.fields, type.loader->arena);
}

Thrown raiseConstraintViolation(Thread& thread, const Loader& loader, const Class& type) {
  return raiseMessage(thread, errors::kLinkage, violatedByLoading(loader, type, *boundClass(loader, type.name)));
}

Thrown raiseDuplicate(Thread& thread, const Class& type, const Class& known) {
  return raiseMessage(thread, errors::kLinkage, duplicateDefinition(type, known));
}

void addToHierarchy(Thread& thread, Class& type, const char* source, int64_t nanos) {
  {
    port::LockGuard guard(type.loader->lock);
    addToLoader(type);
  }
  {
    port::LockGuard guard(hierarchyLock());
    ++classCounts().loaded;
    type.package->hasClasses = true;
    if (!type.isInterface() && type.superclass != nullptr) {
      type.nextSibling = type.superclass->firstSubclass;
      if (type.nextSibling != nullptr) type.nextSibling->previousSibling = &type;
      publish(type.superclass->firstSubclass, &type);
    }
  }
  if (theVm.compiler != nullptr) theVm.compiler->classAdded(thread, type);
  hooks::Hooks::fire(hooks::ClassLoaded{&type, source, nanos});
  considerMethods(type.methods);
}

// Fires the two events whose listeners may replace the class file.
Bytes bytesAfterListeners(Thread& thread, const ClassDefinition& definition, Candidate& candidate) {
  Bytes bytes = definition.bytes;
  const char* name = definition.name != nullptr ? definition.name->chars() : nullptr;
  auto event =
      hooks::Hooks::fire(hooks::ClassFileRead{&thread, name == nullptr ? "" : name, bytes.data(), bytes.size()});
  if (event.bytes != nullptr && (event.bytes != bytes.data() || event.length != bytes.size()))
    bytes = candidate.arena.copy(Bytes(event.bytes, event.length));
  if (definition.isHidden) return bytes;
  tool_events::Transformation& transformation = candidate.transformation;
  tool_events::fire(tool_events::ClassFileLoading{thread, *definition.loader, name, definition.protectionDomain, bytes,
                                                  transformation});
  return transformation.result ? candidate.arena.copy(Bytes(*transformation.result)) : bytes;
}

Result<> parseWithSupertypes(Thread& thread, const ClassDefinition& definition, Candidate& candidate, Bytes bytes,
                             ParseOptions options) {
  Class& type = candidate.parsed.type;
  if (std::optional<FormatError> error =
          parseClass(bytes, candidate.arena, candidate.symbols, options, candidate.parsed))
    return raiseFormatError(thread, *error, definition.name != nullptr ? definition.name : type.name);
  type.loader = definition.loader;
  type.isHidden = definition.isHidden;
  type.skipsVerification = !options.checkFormat;
  TRY(chooseName(thread, definition, type));
  candidate.findPackage();
  return loadSupertypes(thread, candidate);
}

// The first phase: every step that can refuse a class because of what is in its file.
Result<> parseAndCheck(Thread& thread, const ClassDefinition& definition, Candidate& candidate) {
  ParseOptions options = parseOptionsFor(*definition.loader);
  Bytes bytes = bytesAfterListeners(thread, definition, candidate);
  // Bytes that a listener supplied are checked even if the loader is trusted.
  options.checkFormat |= bytes.data() != definition.bytes.data();
  TRY(parseWithSupertypes(thread, definition, candidate, bytes, options));
  // Only its superclasses tell that a class is one of Flight Recorder's events, so such a class is parsed twice.
  if (const auto extension =
          isEventClass(candidate.parsed.type) ? theVm.eventClasses->extend(thread, candidate.parsed) : std::nullopt) {
    candidate.parsed = {};
    candidate.eventTypeId = extension->typeId;
    TRY(parseWithSupertypes(thread, definition, candidate, candidate.arena.copy(Bytes(extension->classFile)), options));
  }
  if (options.checkFormat) TRY(checkFinalOverrides(thread, candidate.parsed.type));
  return {};
}

// Makes two tests. Exhausting the metadata range would end the process, so that test assumes the most metadata that a
// file can need. -XX:MaxMetaspaceSize is tested against the least, which is the file itself. That limit counts whole
// chunks, so the last chunk may stay partly unused.
bool hasRoomForClass(size_t fileBytes) {
  constexpr size_t kMostMetadataPerByte = 16;
  return fileBytes <= metadataBudget().left() && hasMetadataRoom(fileBytes * kMostMetadataPerByte);
}

// The JDK ties the class of a lambda or of a pattern switch to its loader for good. But each version of a class makes
// these classes anew, and they must go when it does. The JDK puts $$ in their names; a program's own strong classes
// stay.
bool isHiddenMateOfRedefinedClass(const ClassDefinition& definition) {
  return definition.isHidden && definition.nestHost != nullptr && definition.nestHost->versions != nullptr &&
         definition.name != nullptr && definition.name->text().find("$$") != std::string_view::npos;
}

}  // namespace

// Only the second collection clears soft references.
Result<> ensureRoomForClass(Thread& thread, size_t fileBytes) {
  for (gc::CollectionReason reason : {gc::CollectionReason::NativeMemory, gc::CollectionReason::Aggressive}) {
    if (hasRoomForClass(fileBytes)) return {};
    theVm.heap->collect(thread, reason);
    const MetadataTurn freesUnloadedClasses(thread, MetadataTurn::Kind::Shared);
  }
  return hasRoomForClass(fileBytes) ? Result<>() : raiseOutOfMemory(thread, kMetaspaceMessage);
}

ParseOptions parseOptionsFor(const Loader& loader) {
  return {isChecked(loader), loader.isPrivileged, theVm.settings.enablePreview,
          loader.isPrivileged || !theVm.settings.restrictContended};
}

Result<> checkClassNameLength(Thread& thread, std::string_view name, ErrorType tooLong) {
  if (name.size() <= Symbol::kMaxLength) return {};
  return raise(thread, tooLong, "Class name exceeds maximum length of {}", Symbol::kMaxLength);
}

void addToLoader(Class& type) {
  type.nextInLoader = type.loader->firstDefined;
  publish(type.loader->firstDefined, &type);
}

Result<Class*> recordInitiator(Thread& thread, Loader& loader, Class& type) {
  Class* known = enterInTable(loader, type);
  if (known == nullptr) return raiseConstraintViolation(thread, loader, type);
  loader.dependOn(*known->loader);
  return known;
}

Result<Class*> defineFromArena(Thread& thread, const ClassDefinition& definition, TentativeArena& bytesArena,
                               bool mayRace) {
  const port::MemoryScope memory(port::MemoryCategory::Classes);
  Loader& loader = *definition.loader;
  Candidate candidate(definition);
  Class& prototype = candidate.parsed.type;
  TRY(parseAndCheck(thread, definition, candidate));
  // Test for a duplicate and for a violated constraint now, while the memory can still be given back. Another thread
  // may race with this one, so enterInTable repeats both tests at the end.
  if (Class* known = prototype.isHidden ? nullptr : loader.classes.find(prototype.name))
    return mayRace ? Result<Class*>(known) : raiseDuplicate(thread, prototype, *known);
  if (!prototype.isHidden && boundClass(loader, prototype.name) != nullptr &&
      loader.classes.find(prototype.name) == nullptr)
    return raiseConstraintViolation(thread, loader, prototype);
  candidate.accept();
  bytesArena.keep();
  if (loader.isBoot()) injectFields(prototype);

  Class& type = layOutClass(prototype, candidate.parsed.contention);
  type.skipsVerification |= isMagicAccessor(type);
  type.isRecord = type.superclass != nullptr && known::Record::klass.is(*type.superclass) && type.access.isFinal() &&
                  type.attribute("Record");
  // Resolve this_class now, because a hidden class could not be found by its name.
  type.pool.entries[type.thisIndex].resolved = lowAddress(&type);
  for (Method& method : type.methods) method.isHidden |= type.isHidden || switchesStacks(method);
  if (type.isHidden) {
    type.nestHost = definition.nestHost == nullptr ? &type : TRY(nestHostOf(thread, *definition.nestHost));
    loader.dependOn(*type.nestHost->loader);
  }
  if (loader.isBoot()) NativeTable::bindMethodsOf(type);
  if (coreClasses.classClass != nullptr)
    TRY(createMirror(thread, type, definition.protectionDomain, definition.classData));

  // The class joins the hierarchy before any other thread can find it. Compiled code that assumes there is no such
  // subclass is thus invalidated before an instance can exist. A class that then loses the race in enterInTable stays
  // in the hierarchy, unused.
  bool isTaken = !type.isHidden && loader.classes.find(type.name) != nullptr;
  if (!isTaken) addToHierarchy(thread, type, definition.source, candidate.timer.nanos());
  if (!isTaken && candidate.eventTypeId != 0) theVm.eventClasses->setTypeId(type, candidate.eventTypeId);
  if (!isTaken && candidate.transformation.result)
    tool_events::fire(tool_events::TransformedClassMade{thread, type, candidate.transformation});
  Class* known = type.isHidden ? &type : enterInTable(loader, type);
  if (known == nullptr) return raiseConstraintViolation(thread, loader, type);
  if (known == &type) tool_events::fire(tool_events::ClassDefined{thread, type});
  if (known == &type || mayRace) return known;
  return raiseDuplicate(thread, type, *known);
}

Result<Class*> defineClass(Thread& thread, const ClassDefinition& definition) {
  if (definition.name != nullptr) TRY(checkClassNameLength(thread, definition.name->text(), errors::kNoClassDefFound));
  ClassDefinition copy = definition;
  std::vector<uint8_t> outsideHeap;
  if (!hasRoomForClass(copy.bytes.size())) {
    // The bytes may be in a Java array, which the collection could move.
    outsideHeap.assign(copy.bytes.begin(), copy.bytes.end());
    copy.bytes = outsideHeap;
    TRY(ensureRoomForClass(thread, copy.bytes.size()));
  }
  copy.loader = definition.loader->host;
  copy.unloadsAlone |= isHiddenMateOfRedefinedClass(definition);
  if (copy.unloadsAlone) copy.loader = &newGuestLoader(*copy.loader);
  Result<Class*> defined = [&] {
    TentativeArena arena(copy.loader->arena);
    copy.bytes = arena.copy(copy.bytes);
    return defineFromArena(thread, copy, arena, false);
  }();
  if (copy.unloadsAlone) copy.loader->isPermanent = false;
  // Until the caller stores the mirror, nothing else keeps alive a hidden class that is unloaded alone.
  if (!defined.failed()) static_cast<void>(thread.hold(defined.value()->mirror()));
  collectIfMetadataHasGrown(thread);
  return defined;
}

}  // namespace vm
