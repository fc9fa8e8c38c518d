// The tags that each environment gives to objects, and the ObjectFree events for them.
#pragma once

#include "vm/heap/object_tags.h"
#include "vm/jvmti/environment.h"

namespace vm::jvmti {

inline ObjectTags& tagsOf(const Environment& env) { return ObjectTags::of(&env); }

// An object's tag, for a callback that gets a pointer to it. A change is stored when this goes out of scope.
class EditableTag {
 public:
  EditableTag(ObjectTags& tags, Ref<Object> object)
      : tags_(tags), object_(object), original_(object ? tags.get(object) : 0), value_(original_) {}
  ~EditableTag() {
    if (value_ != original_) tags_.set(object_, value_);
  }
  EditableTag(const EditableTag&) = delete;
  EditableTag& operator=(const EditableTag&) = delete;

  [[nodiscard]] jlong* pointer() { return object_ ? &value_ : nullptr; }

 private:
  ObjectTags& tags_;
  Ref<Object> object_;
  jlong original_;
  jlong value_;
};

// ObjectFree is normally sent by the service thread, soon after the collection. This sends what is still outstanding
// now. Agents rely on that before they look at the heap, before they disable the event, and before VMDeath.
void sendOutstandingFrees(Environment& env, Thread& thread);

}  // namespace vm::jvmti
