// Traverses the graph of objects, depth first, for FollowReferences and for its forerunners in JVMTI 1.0. A subclass is
// shown each reference, and decides whether the walk follows it. The heap must be stopped.
#pragma once

#include <unordered_set>
#include <vector>

#include "vm/heap/heap_roots.h"
#include "vm/jvmti/field_indexes.h"

namespace vm::jvmti {

struct Reference {
  static constexpr jint kNoIndex = -1;

  jvmtiHeapReferenceKind kind;
  Ref<Object> referrer;  // null for a root
  Ref<Object> target;
  jint index = kNoIndex;           // of a field, an element or a constant
  const HeapRoot* root = nullptr;  // null unless it is one
};

class ReferenceWalk {
 public:
  void walkFromRoots();
  void walkFrom(Ref<Object> start);

 protected:
  enum class Step : uint8_t { Follow, Skip, Abort };

  ~ReferenceWalk() = default;

  virtual Step onReference(const Reference& reference) = 0;
  // An object that only the VM's own data keeps alive, through a reference for which the specification has no kind.
  // These come last, and only in a walk from the roots.
  virtual Step onHidden(const Reference& asRoot) { return onReference(asRoot); }
  // Runs once for each object that is reached, after its references. Returning false aborts the walk.
  virtual bool onVisit(Ref<Object> /*object*/) { return true; }

  FieldIndexes fieldIndexes;

 private:
  // One bit for each possible object, in pieces that are made as they are needed.
  class Marks {
   public:
    std::vector<bool>::reference operator[](Ref<Object> object);

   private:
    std::vector<std::vector<bool>> pieces_;
  };

  void take(Step step, Ref<Object> target);
  void report(const Reference& reference);
  void reportRoot(const HeapRoot& root);
  void noteHidden(Ref<Object> target);
  void drain();
  void visit(Ref<Object> object);
  void visitFields(Ref<Object> holder, jvmtiHeapReferenceKind kind, const std::vector<IndexedField>& fields);
  void visitClass(Ref<Object> mirror, const Class& type);
  void visitConstants(Ref<Object> mirror, const Class& type);

  Marks isReached_;
  std::vector<Object*> unvisited_;
  std::vector<Object*> hidden_;
  std::unordered_set<const Loader*> visitedLoaders_;
  bool startsAtRoots_ = false;
  bool isAborted_ = false;
};

}  // namespace vm::jvmti
