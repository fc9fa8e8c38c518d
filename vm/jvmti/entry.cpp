#include "vm/jvmti/entry.h"

#include "port/memory.h"
#include "vm/jni/checker.h"
#include "vm/jni/environment.h"
#include "vm/runtime/exceptions.h"

namespace vm::jvmti {

void* allocateResult(size_t bytes) {
  void* block = port::allocateZeroed(std::max<size_t>(bytes, 1), port::MemoryCategory::Tools);
  if (block == nullptr) port::exhausted("no memory for a result of {} bytes that an agent has asked for", bytes);
  return block;
}

void freeResult(void* block) { port::deallocate(block, port::MemoryCategory::Tools); }

Call::Call(Environment& environment, Thread& caller) : env(environment), thread(caller) {
  thread.becomeRunning();
  jni::environmentOf(thread);
  scope_.emplace(thread);
}

void Call::giveLocal(jobject& place, Ref<Object> object) {
  place = nullptr;
  if (!object) return;
  if (!givenObjects_) givenObjects_.emplace();
  given_.emplace_back(&place, givenObjects_->hold(object));
}

void Call::giveLocals(jint& count, jobject*& array, std::span<Object* const> objects) {
  count = static_cast<jint>(objects.size());
  array = allocateArray<jobject>(objects.size());
  for (size_t i = 0; i < objects.size(); ++i) giveLocal(array[i], Ref<Object>(objects[i]));
}

void Call::giveLocals(jint& count, jclass*& array, std::span<const Class* const> types) {
  count = static_cast<jint>(types.size());
  array = allocateArray<jclass>(types.size());
  for (size_t i = 0; i < types.size(); ++i) giveLocal(array[i], *types[i]);
}

jvmtiError Call::finish(jvmtiError error) {
  if (error == JVMTI_ERROR_NONE && jni::checkRoomForLocals(thread, given_.size()).failed())
    error = JVMTI_ERROR_OUT_OF_MEMORY;
  thread.takeException();
  scope_.reset();
  if (error != JVMTI_ERROR_NONE) given_.clear();
  if (jni::isChecking && !given_.empty()) jni::allowLocals(thread, given_.size());
  for (auto [place, object] : given_) *place = jni::newLocal(thread, object);
  givenObjects_.reset();
  thread.becomeSafe();
  return error;
}

jvmtiError errorForException(const Thread& thread) {
  if (pendingIs(thread, ErrorType{ClassId::OutOfMemoryError})) return JVMTI_ERROR_OUT_OF_MEMORY;
  return pendingIs(thread, errors::kIllegalArgument) ? JVMTI_ERROR_ILLEGAL_ARGUMENT : JVMTI_ERROR_INTERNAL;
}

namespace entry {

jvmtiError admit(const Environment* env, Rules rules) {
  if (env == nullptr) return JVMTI_ERROR_INVALID_ENVIRONMENT;
  if ((rules.phases & bitOf(env->phase())) == 0) return JVMTI_ERROR_WRONG_PHASE;
  return env->has(rules.capability) ? JVMTI_ERROR_NONE : JVMTI_ERROR_MUST_POSSESS_CAPABILITY;
}

Handle<Object> holdArgument(jobject reference) {
  return reference == nullptr ? nullptr : Thread::current().hold(jni::handleOf(reference).get());
}

Handle<Object> holdThreadOrCurrent(jthread reference) {
  Thread& thread = Thread::current();
  return reference == nullptr ? thread.hold(Ref<Object>(thread.currentThread)) : holdArgument(reference);
}

void keepLoaded(const Class& type) { static_cast<void>(Thread::current().hold(type.mirror())); }

}  // namespace entry
}  // namespace vm::jvmti
