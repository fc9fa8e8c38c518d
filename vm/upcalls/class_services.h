// What the layers below class loading may ask of it. They need classes in order to make exceptions and other objects
// of the JDK, while class loading needs those objects in turn. linking/initialization.cpp implements this.
#pragma once

#include "vm/model/class.h"
#include "vm/model/thread.h"

namespace vm {

class ClassServices {
 public:
  // Returns null, with no exception pending, if the boot loader has no such class.
  virtual Result<Class*> findBootClass(Thread& thread, const SymbolRef& name) = 0;
  virtual Result<> initialize(Thread& thread, Class& type) = 0;
  // Allocates an instance of a class that is already initialised. No constructor runs.
  virtual Result<Ref<Object>> newInstance(Thread& thread, Class& type) = 0;

 protected:
  ~ClassServices() = default;
};

}  // namespace vm
