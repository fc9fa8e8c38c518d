// The VM's copy of the module graph (JVMS 5.3.6). The JDK resolves modules and reports the result to the VM, which
// keeps only what access control and class loading need.
#pragma once

#include <string>

#include "port/problem.h"
#include "vm/model/class.h"
#include "vm/model/loader.h"

namespace vm {

struct ModuleList {
  Low<Module> module;
  Low<ModuleList> next;
};

struct Module {
  SymbolRef name;      // null for an unnamed module
  SymbolRef version;   // or null
  SymbolRef location;  // or null
  Low<Loader> loader;
  Low<Root> objectRoot;  // the java.lang.Module
  Low<ModuleList> reads;
  bool readsAllUnnamed;
  bool isOpen;
};

// The record of a java.lang.Module, made on first use.
Module& moduleOf(Ref<Object> moduleObject);
// Gives the module its name and packages.
Problem defineModule(Module& module, std::string_view name, std::span<const KeptSymbol> packages);
void setBootUnnamedModule(Ref<Object> moduleObject);
bool addRead(Module& reader, Module& target);  // false if the edge was there already
void addExport(Package& package, Module& target);
bool isJavaBaseDefined();

// The java.lang.Module that a class belongs to. Null for boot classes until java.base is defined.
Ref<Object> moduleObjectOf(const Class& type);

// Explains why code in `accessor` may not use the public class `target`. There is no problem if access is allowed.
Problem moduleAccessProblem(const Class& accessor, const Class& target);

// Returns text such as "java.lang.String is in module java.base of loader 'bootstrap'". The second function describes
// two classes, as the message of a ClassCastException does.
std::string describeClassOrigin(const Class& type);
std::string describeClassOrigins(const Class& first, const Class& second);
std::string describeLoader(const Loader& loader);  // 'app', or com.example.Loader @1b6d3586

// With the world stopped: forgets reads and exports that name modules of loaders whose isReached is false.
void forgetUnloadedModules();

}  // namespace vm
