// Initialisation follows the steps of JVMS 5.5. The specification gives each class an initialisation lock, but that
// lock is held only briefly, so here all classes share one.
#include "vm/linking/initialization.h"

#include "hooks/class_events.h"
#include "hooks/hooks.h"
#include "port/memory.h"
#include "port/time.h"
#include "vm/analysis/frame_trimming.h"
#include "vm/analysis/subroutines.h"
#include "vm/classes/link_messages.h"
#include "vm/classes/loader_constraints.h"
#include "vm/classes/loading.h"
#include "vm/known/known.h"
#include "vm/known/special_members.h"
#include "vm/linking/resolution.h"
#include "vm/model/class_versions.h"
#include "vm/model/typed_values.h"
#include "vm/model/vm.h"
#include "vm/runtime/allocation.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/execution_events.h"
#include "vm/runtime/process.h"
#include "vm/runtime/strings.h"
#include "vm/runtime/tool_events.h"
#include "vm/threads/thread_object.h"
#include "vm/upcalls/class_services.h"
#include "vm/upcalls/event_class_services.h"
#include "vm/verifier/verifier.h"

namespace vm {
namespace {

// Taken to begin or end the initialisation of any class. A class's state is read without it.
constinit port::Mutex stateLock{port::LockRank::ClassInitialization};
constinit port::Condition stateChanged;

Result<> constrainOverride(Thread& thread, const Class& type, const Method& selected, const Method& declared) {
  if (selected.selectionFault == SelectionFault::ConflictingDefaults) return {};  // no method is selected
  const KeptSymbol disputed =
      constrainLoaders(selected.descriptor->text(), *selected.holder->loader, *declared.holder->loader);
  if (disputed == nullptr) return {};
  return raiseMessage(thread, errors::kLinkage, violatedByOverride(type, selected, declared, disputed));
}

// A method and the method that it overrides must agree on the classes in their descriptor (JVMS 5.4.2).
Result<> constrainOverrides(Thread& thread, const Class& type) {
  for (size_t slot = 0; type.superclass != nullptr && slot < type.superclass->vtableLength; ++slot) {
    TRY(constrainOverride(thread, type, *type.vtable()[slot], *type.superclass->vtable()[slot]));
  }
  // A method that a redefinition has added has no slot.
  for (const Class* above = type.superclass; above != nullptr; above = above->superclass) {
    if (above->versions == nullptr) continue;
    for (const Method* added : above->versions->addedMethods) {
      const Method* own = added->isVirtual() ? type.declaredMethod(added->name, added->descriptor) : nullptr;
      if (own != nullptr && own->isVirtual()) TRY(constrainOverride(thread, type, *own, *added));
    }
  }
  for (const InterfaceEntry& entry : type.interfaceSlots()) {
    if (entry.methods == nullptr) continue;
    for (Method& declared : entry.interface->methods) {
      if (declared.tableIndex == Method::kNoTableIndex) continue;
      TRY(constrainOverride(thread, type, *entry.methods.get()[declared.tableIndex], declared));
    }
  }
  return {};
}

// Several threads may have verified the class. The first to get here links it.
Problem finishLinking(Thread& thread, Class& type) {
  {
    port::LockGuard guard(hierarchyLock());
    if (type.state != ClassState::Loaded) return {};
    if (Problem problem = simplifyCode(type)) return problem;
    publish(type.state, ClassState::Linked);
  }
  hooks::Hooks::fire(hooks::ClassLinked{&type});
  tool_events::fire(tool_events::ClassPrepared{thread, type});
  return {};
}

Result<> assignConstantValues(Thread& thread, Class& type, bool onlyFinal) {
  for (const Field& field : type.fields) {
    if (onlyFinal && !field.access.isFinal()) continue;
    std::optional<Bytes> attribute =
        field.access.isStatic() ? field.attributes.find(type.pool, "ConstantValue") : std::nullopt;
    if (!attribute) continue;
    uint16_t index = readU2(attribute->data());
    Slot value = field.type == Type::Reference
                     ? toSlot(TRY(resolveConstant(thread, type, index))->load())
                     : Slot{slotsOf(field.type) == 2 ? type.pool.bits64(index) : type.pool.bits32(index)};
    storeValue(type.mirror(), field.offset, field.type, value);
  }
  return {};
}

// Initialises the superinterfaces that declare an instance method with a body, each after its own superinterfaces (JVMS
// 5.5, step 7).
Result<> initializeInterfacesOf(Thread& thread, const Class& type) {
  if (!thread.hasStackRoom()) return raiseStackOverflow(thread);
  for (Class* interface : type.directInterfaces) {
    auto isDue = [](const Class* candidate) {
      return candidate != nullptr && candidate->declaresInstanceBodies && !candidate->isInitialized();
    };
    // Recurse only if there is work to do. An interface may be inherited along many paths, and following all of them
    // could take exponential time.
    bool anyAboveIsDue = false;
    for (const InterfaceEntry& above : interface->interfaceSlots()) anyAboveIsDue |= isDue(above.interface);
    if (anyAboveIsDue) TRY(initializeInterfacesOf(thread, *interface));
    if (isDue(interface)) TRY(initializeClass(thread, *interface));
  }
  return {};
}

Result<> initializeConstantsAndSupertypes(Thread& thread, Class& type) {
  TRY(assignConstantValues(thread, type, false));
  if (type.isInterface() || type.superclass == nullptr) return {};
  TRY(initializeClass(thread, *type.superclass));
  return initializeInterfacesOf(thread, type);
}

// Records the cause for later NoClassDefFoundErrors. Keeping the exception itself would keep alive all that it refers
// to, and every class in its backtrace. So this makes a summary, which has only a message and StackTraceElements.
Result<> summarizeFailure(Thread& thread, Class& type, Handle<Object> thrown) {
  std::string text = fmt::format("Exception {} [in thread \"{}\"]", describeThrowable(thrown), threadName(thread));
  Handle<Object> summary = thread.hold(
      TRY(assembleThrowable(thread, *TRY(known::ExceptionInInitializerError::klass.initialize(thread)), text)));
  type.initializationError = &type.loader->addRoot(summary);
  Ref<Object> trace = TRY(known::Throwable::getStackTrace.call<Ref<Object>>(thread, thrown));
  known::Throwable::stackTrace.set(summary, trace);
  return {};
}

// Clears the pending exception and returns it. If the heap or stack is full, the summary is incomplete or missing.
Handle<Object> recordFailure(Thread& thread, Class& type) {
  Handle<Object> thrown = thread.hold(thread.takeException());
  if (summarizeFailure(thread, type, thrown).failed()) thread.takeException();
  return thrown;
}

Result<> runOwnInitializer(Thread& thread, Class& type) {
  if (isEventClass(type)) TRY(theVm.eventClasses->registerClass(thread, type));
  static const PermanentSymbol name = intern("<clinit>");
  static const PermanentSymbol descriptor = intern("()V");
  Method* initializer = type.declaredMethod(name, descriptor);
  return initializer == nullptr ? Result<>() : call(thread, *initializer);
}

Result<> runInitializers(Thread& thread, Class& type) {
  HandleScope scope(thread);
  if (initializeConstantsAndSupertypes(thread, type).failed()) return thread.raise(recordFailure(thread, type));
  if (!runOwnInitializer(thread, type).failed()) return {};
  // An exception that is not an Error is wrapped in an ExceptionInInitializerError (JVMS 5.5, step 11).
  bool isError = pendingIs(thread, errors::kError);
  Handle<Object> thrown = recordFailure(thread, type);
  return isError ? thread.raise(thrown)
                 : throwAnew(thread, TRY(known::ExceptionInInitializerError::constructor.construct(thread, thrown)));
}

// Waits while another thread is initialising the class, and returns the state that it then finds (JVMS 5.5, steps 1 to
// 6). If that state is Linked, the calling thread has become the initialiser.
ClassState claimInitialization(Thread& thread, Class& type) {
  SafeRegion safe(thread);
  port::LockGuard guard(stateLock);
  while (type.state == ClassState::Initializing && type.initializer != &thread) stateChanged.wait(stateLock);
  ClassState found = type.state;
  if (found == ClassState::Linked) {
    type.initializer = &thread;
    publish(type.state, ClassState::Initializing);
  }
  return found;
}

}  // namespace

Problem simplifyCode(Class& type) {
  for (Method& method : type.methods) {
    if (type.majorVersion <= kLastVersionWithSubroutines) {
      TentativeArena arena(type.loader->arena);
      if (Problem problem = inlineSubroutines(method, arena))
        return fmt::format("{}: {}", method.qualifiedName(), problem.text());
      arena.keep();
    }
    if (mayHaveOversizedFrame(method)) trimOversizedFrame(method);
  }
  return {};
}

Result<> linkClass(Thread& thread, Class& type) {
  const port::MemoryScope memory(port::MemoryCategory::Classes);
  if (acquire(type.state) != ClassState::Loaded) return {};
  if (!thread.hasStackRoom()) return raiseStackOverflow(thread);
  if (type.superclass != nullptr) TRY(linkClass(thread, *type.superclass));
  for (Class* interface : type.directInterfaces) TRY(linkClass(thread, *interface));
  if (!type.skipsVerification) TRY(verifyClass(thread, type));
  if (!type.loader->isBoot()) TRY(constrainOverrides(thread, type));
  // A debugger can read a class's constants before the class is initialised.
  if (theVm.settings.isDebuggable && process.hasBooted) TRY(assignConstantValues(thread, type, true));
  if (Problem problem = finishLinking(thread, type)) return raiseMessage(thread, errors::kVerify, problem.text());
  return {};
}

Result<> runInitialization(Thread& thread, Class& type) {
  if (type.initializer == &thread) return {};
  TRY(linkClass(thread, type));
  if (!thread.hasStackRoom()) return raiseStackOverflow(thread);
  ClassState found = claimInitialization(thread, type);
  if (found == ClassState::Failed) {
    if (type.initializationError != nullptr) thread.raise(type.initializationError->load());
    return raiseWithCause(thread, errors::kNoClassDefFound, "Could not initialize class " + type.externalName());
  }
  if (found != ClassState::Linked) return {};

  bool isTimed = hooks::Hooks::isHooked<hooks::ClassInitialized>();
  int64_t start = isTimed ? port::monotonicNanos() : 0;
  Result<> outcome = runInitializers(thread, type);
  if (isTimed) hooks::Hooks::fire(hooks::ClassInitialized{&type, port::monotonicNanos() - start, outcome.failed()});
  port::LockGuard guard(stateLock);
  type.initializer = nullptr;
  publish(type.state, outcome.failed() ? ClassState::Failed : ClassState::Initialized);
  stateChanged.notifyAll();
  return outcome;
}

ClassServices& classServices() {
  struct Services final : ClassServices {
    Result<Class*> findBootClass(Thread& thread, const SymbolRef& name) override {
      return vm::findBootClass(thread, name);
    }
    Result<> initialize(Thread& thread, Class& type) override { return initializeClass(thread, type); }
    Result<Ref<Object>> newInstance(Thread& thread, Class& type) override { return newObject(thread, type); }
  };
  static constinit Services services;
  return services;
}

}  // namespace vm
