// The numbers by which a heap walk names fields. The specification counts first the fields of all the interfaces that a
// class implements, then those of java.lang.Object and of each subclass down to the class itself. Static and instance
// fields count alike, in the order of GetClassFields.
#pragma once

#include <unordered_map>
#include <vector>

#include "vm/jvmti/specification.h"
#include "vm/model/class.h"

namespace vm::jvmti {

struct IndexedField {
  uint32_t offset;
  Type type;
  jint index;
};

// A cache for one walk. No class may be unloaded while it exists.
class FieldIndexes {
 public:
  struct OfClass {
    std::vector<IndexedField> instance;  // with the inherited ones
    std::vector<IndexedField> statics;   // only the class's own, which lie in its mirror
    // The offsets of the references that the VM has added to instances. They have no index.
    std::vector<uint32_t> injectedReferences;
  };

  const OfClass& of(const Class& type);

 private:
  std::unordered_map<const Class*, OfClass> known_;
};

// The class that the object is the mirror of. Null for any other object, and for the mirror of a primitive type, which
// a walk treats as an ordinary instance of java.lang.Class.
const Class* classMirroredBy(Ref<Object> object);

}  // namespace vm::jvmti
