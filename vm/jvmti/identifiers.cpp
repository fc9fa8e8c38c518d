#include "vm/jvmti/identifiers.h"

#include <algorithm>
#include <unordered_set>

#include "port/address_map.h"
#include "vm/code/native_signature.h"
#include "vm/jni/environment.h"
#include "vm/jvmti/environment.h"
#include "vm/model/class_versions.h"
#include "vm/model/core_classes.h"
#include "vm/model/global_roots.h"
#include "vm/model/thread_list.h"
#include "vm/runtime/mirrors.h"

namespace vm::jvmti {
namespace {

// The metadata range stays mapped, so anything in it can be read, even if it has been freed.
template <typename T>
bool isReadable(const T* pointer) {
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  return address % alignof(T) == 0 && address >= port::kMetadataRange.start &&
         address + sizeof(T) <= port::kMetadataRange.start + metadataBytesTouched();
}

bool isInItsLoader(const Class* type) {
  bool isFound = false;
  forEachLoader([&](Loader& loader) {
    if (&loader != type->loader) return;
    for (const Class* defined = acquire(loader.firstDefined); defined != nullptr && !isFound;
         defined = defined->nextInLoader)
      isFound = defined == type;
  });
  return isFound;
}

bool isLoaded(const Class* type) {
  if (!isReadable(type) || !isReadable(type->loader.get())) return false;
  // The permanent loaders are older than any other, so a class that has been freed cannot point to one.
  if (type->loader->isPermanent && type->loader->host == type->loader) return true;
  // The search is slow in a large program, so its result is remembered until some class is unloaded.
  static auto& found = *new std::unordered_set<const Class*>;
  static uint64_t unloadedBefore = 0;
  const port::LockGuard guard(tablesLock);
  if (std::exchange(unloadedBefore, classCounts().unloaded) != classCounts().unloaded) found = {};
  if (found.contains(type)) return true;
  return isInItsLoader(type) && found.insert(type).second;
}

template <typename Member>
bool isAmong(const Member* member, std::span<Member> members) {
  const uintptr_t offset = reinterpret_cast<uintptr_t>(member) - reinterpret_cast<uintptr_t>(members.data());
  return offset < members.size_bytes() && offset % sizeof(Member) == 0;
}

// An identity is also its method's first body, so the id of an obsolete body needs a mark.
constexpr uintptr_t kObsoleteBit = 1;

bool isIdentity(const Method* method) {
  const Class* holder = method->holder;
  if (!isLoaded(holder)) return false;
  if (isAmong(method, holder->methods)) return true;
  return isReadable(holder->versions.get()) &&
         std::ranges::count(holder->versions->addedMethods, method, &Low<Method>::get) > 0;
}

bool isBodyOfLaterVersion(const Method* method) {
  bool isFound = false;
  forEachLoader([&](const Loader& loader) {
    isFound |= loader.classVersion != nullptr && isAmong(method, loader.classVersion->methods);
  });
  return isFound;
}

// JNI forbids the use of another thread's local reference, but it works on HotSpot, and so agents do it.
bool isLocalOfAnyThread(jobject reference) {
  bool isFound = false;
  forEachThread([&](const Thread& thread) { isFound |= jni::isLocal(thread, reference); });
  return isFound;
}

}  // namespace

Handle<Object> objectOf(jobject reference) {
  const Handle<Object> handle = jni::handleOf(reference);
  if (reference == nullptr || reinterpret_cast<uintptr_t>(reference) % sizeof(Object*) != 0) return nullptr;
  const bool isInUse = jni::isLocal(Thread::current(), reference) || isGlobalHandle(handle.slot()) ||
                       isWeakHandle(handle.slot()) || isLocalOfAnyThread(reference);
  return isInUse && handle ? handle : nullptr;
}

Handle<Object> threadObjectOf(jthread reference) {
  const Handle<Object> object = objectOf(reference);
  return object && known::Thread::klass.isInstance(object) ? object : nullptr;
}

Class* classOf(jclass reference) {
  const Handle<Object> object = objectOf(reference);
  return object && &object->type() == coreClasses.classClass ? known::Class::vmType.get(object) : nullptr;
}

Method* methodOf(jmethodID id) {
  const auto bits = reinterpret_cast<uintptr_t>(id);
  auto* method = reinterpret_cast<Method*>(bits & ~kObsoleteBit);
  if (!isReadable(method)) return nullptr;
  if ((bits & kObsoleteBit) == 0) return isIdentity(method) ? &method->current() : nullptr;
  return isIdentity(method) || isBodyOfLaterVersion(method) ? method : nullptr;
}

jmethodID idOfBody(const Method& body) {
  // No class declares the method that stands for a downcall, so its frame goes by the name of its linker.
  if (body.jni.signature != nullptr && !body.jni.signature->isJni)
    return idOf(known::MethodHandle::linkToNative.in(*body.holder));
  return body.isObsolete ? reinterpret_cast<jmethodID>(reinterpret_cast<uintptr_t>(&body) | kObsoleteBit) : idOf(body);
}

Field* fieldOf(jfieldID id) {
  auto* field = reinterpret_cast<Field*>(id);
  const bool isValid = isReadable(field) && isReadable(field->holder.get()) && isAmong(field, field->holder->fields) &&
                       isLoaded(field->holder) && !field->isInjected;
  return isValid ? field : nullptr;
}

jlocation locationOf(const Method& method, int bci) {
  return method.access.isNative() ? -1 : method.bciInClassFile(bci);
}

}  // namespace vm::jvmti
