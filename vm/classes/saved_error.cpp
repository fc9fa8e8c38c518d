#include "vm/classes/saved_error.h"

#include "vm/classes/loading.h"
#include "vm/known/known.h"
#include "vm/runtime/allocation.h"
#include "vm/runtime/execution_events.h"
#include "vm/runtime/strings.h"

namespace vm {
namespace {

// A chain of causes may be a cycle.
constexpr int kMostCauses = 8;

// Whether `type` is certain to stay loaded for as long as `keeper` does.
bool outlives(const Class& type, const Loader& keeper) {
  if (type.loader->isPermanent || keeper.host->classes.find(type.name) == &type) return true;
  for (Ref<Object> loader = keeper.object(); loader; loader = known::ClassLoader::parent.get(loader)) {
    if (type.loader->object() == loader) return type.loader == type.loader->host;
  }
  return false;
}

// Finds the constructor with which to rebuild an error. If the error's class could be unloaded before `keeper`, or has
// no constructor that takes just a message, a superclass is used. The search ends at Throwable at the latest.
Method& constructorFor(const Class& thrown, const Loader& keeper) {
  static const PermanentSymbol name = intern("<init>");
  static const PermanentSymbol descriptor = intern("(Ljava/lang/String;)V");
  for (const Class* type = &thrown;; type = type->superclass) {
    Method* constructor = type->declaredMethod(name, descriptor);
    if (constructor != nullptr && !type->access.isAbstract() && outlives(*type, keeper)) return *constructor;
  }
}

const SavedError& save(Ref<Object> error, Loader& keeper, int causesLeft) {
  SavedError& saved = *keeper.arena.make<SavedError>();
  saved.constructor = &constructorFor(error->type(), keeper);
  if (Ref<Object> message = known::Throwable::detailMessage.get(error)) {
    std::string text = toModifiedUtf8(message);
    saved.message = keeper.arena.copy<char>(text).data();
    saved.messageLength = text.size();
  }
  Ref<Object> cause = known::Throwable::cause.get(error);
  if (cause && cause != error && causesLeft > 0) saved.cause = &save(cause, keeper, causesLeft - 1);
  return saved;
}

Result<Handle<Object>> rebuild(Thread& thread, const SavedError& saved) {
  Handle<Object> message;
  if (saved.message != nullptr)
    message = thread.hold(TRY(newString(thread, {saved.message.get(), saved.messageLength})));
  Handle<Object> error = thread.hold(TRY(newObject(thread, *saved.constructor->holder)));
  TRY(call(thread, *saved.constructor, error, message));
  known::Throwable::detailMessage.set(error, message);  // the constructor may have changed the message
  if (saved.cause != nullptr) {
    Handle<Object> cause = TRY(rebuild(thread, *saved.cause));
    known::Throwable::cause.set(error, cause);
  }
  return error;
}

}  // namespace

const SavedError& saveError(Ref<Object> error, Loader& keeper) { return save(error, keeper, kMostCauses); }

Thrown raiseSaved(Thread& thread, const SavedError& saved) {
  HandleScope scope(thread);
  return throwAnew(thread, TRY(rebuild(thread, saved)));
}

}  // namespace vm
