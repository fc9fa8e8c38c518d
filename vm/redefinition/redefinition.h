// Gives loaded classes new class files, while their code is running. docs/redefinition.md has the rules, and
// model/class_versions.h the data.
#pragma once

#include <span>
#include <vector>

#include "vm/model/class.h"
#include "vm/model/thread.h"
#include "vm/redefinition/refusal.h"

namespace vm {

struct Redefinition {
  Class* type;  // the caller keeps it loaded
  Bytes classFile;
  bool isTrusted = false;  // the JDK has made the file for one of its own classes, so it needs no verification
};

bool isModifiable(const Class& type);

// Keeps other threads from redefining these classes, from before their transformers run until their new versions are
// installed. Otherwise a slow thread could undo the work of one that started later. A thread may nest turns.
class RedefinitionTurn {
 public:
  RedefinitionTurn(Thread& thread, std::span<const Redefinition> requests);
  ~RedefinitionTurn();
  RedefinitionTurn(const RedefinitionTurn&) = delete;
  RedefinitionTurn& operator=(const RedefinitionTurn&) = delete;

 private:
  [[nodiscard]] bool conflictsWith(const RedefinitionTurn& other) const;

  const Thread& thread_;
  std::vector<const Class*> classes_;
};

// Redefines all the classes in one pause, or none of them. No exception is left pending.
MaybeRefusal redefineClasses(Thread& thread, std::span<const Redefinition> requests);

// An event: the class has a new version. The world is stopped.
struct ClassRedefined {
  Class* type;
};

}  // namespace vm
