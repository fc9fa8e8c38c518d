// VM.class_hierarchy: the loaded classes as a tree.
#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "vm/commands/command.h"
#include "vm/model/class.h"
#include "vm/model/loader.h"
#include "vm/model/thread_list.h"

namespace vm::commands {
namespace {

constexpr Parameter kInterfaces{"-i", Type::Boolean, "Also list each class's interfaces", {.byDefault = "false"}};
constexpr Parameter kSubclasses{
    "-s", Type::Boolean, "Also list the subclasses of the named class", {.byDefault = "false"}};
constexpr Parameter kName{"classname", Type::Text, "List only this class and its superclasses", {.isPositional = true}};
constexpr const Parameter* kParameters[] = {&kInterfaces, &kSubclasses, &kName};

// Two loaders may each have a class of one name, so the name is followed by the address of the Loader.
std::string labelOf(const Class& type) {
  if (type.loader->host->isBoot()) return type.externalName() + "/null";
  return fmt::format("{}/{:#018x}", type.externalName(), reinterpret_cast<uintptr_t>(type.loader->host.get()));
}

std::string interfacesOf(const Class& type, const std::string& indent) {
  std::string text;
  for (const Class* declared : type.directInterfaces)
    text += fmt::format("{}implements {} (declared intf)\n", indent, labelOf(*declared));
  std::set<std::string> inherited;  // sorted, since the table's own order is that of a hash
  for (const InterfaceEntry& entry : type.interfaceSlots()) {
    const Class* each = entry.interface;
    if (each != nullptr && each != &type && std::ranges::count(type.directInterfaces, each) == 0)
      inherited.insert(labelOf(*each));
  }
  for (const std::string& label : inherited) text += fmt::format("{}implements {} (inherited intf)\n", indent, label);
  return text;
}

// The chosen classes, with all their superclasses.
std::unordered_set<const Class*> chooseClasses(const Arguments& arguments) {
  const std::string name = arguments.text(kName);
  const bool withSubclasses = arguments.isOn(kSubclasses);
  std::unordered_set<const Class*> named;
  forEachClass([&](const Class& type) {
    if (!type.isArray() && !type.isPrimitive() && (name.empty() || type.externalName() == name)) named.insert(&type);
  });
  std::unordered_set<const Class*> chosen;
  forEachClass([&](const Class& type) {
    const Class* match = type.isArray() ? nullptr : &type;
    while (match != nullptr && !named.contains(match)) match = withSubclasses ? match->superclass.get() : nullptr;
    if (match == nullptr) return;
    for (const Class* above = &type; above != nullptr && chosen.insert(above).second;) above = above->superclass;
  });
  return chosen;
}

Result<Answer> printHierarchy(Thread& thread, const Arguments& arguments) {
  const StoppedWorld stopped(thread);
  std::unordered_map<const Class*, std::vector<const Class*>> subclassesOf;
  for (const Class* type : chooseClasses(arguments)) subclassesOf[type->superclass].push_back(type);
  if (subclassesOf.empty()) return Answer{fmt::format("No class named {} is loaded.\n", arguments.text(kName))};

  // The walk keeps a stack of its own, because a hierarchy may be thousands of classes deep.
  std::string text;
  for (std::vector<const Class*> pending = subclassesOf[nullptr]; !pending.empty();) {
    const Class& type = *pending.back();
    pending.pop_back();
    std::string indent;
    for (const Class* above = type.superclass; above != nullptr; above = above->superclass) indent += "|  ";
    text += indent.empty() ? "" : indent.substr(0, indent.size() - 2) + "--";
    text += labelOf(type) + (type.isInterface() ? " (intf)\n" : "\n");
    if (arguments.isOn(kInterfaces)) text += interfacesOf(type, indent);
    std::vector<const Class*>& subclasses = subclassesOf[&type];
    std::ranges::sort(subclasses, std::greater(), [](const Class* each) { return each->name->text(); });
    pending.insert(pending.end(), subclasses.begin(), subclasses.end());
  }
  return Answer{text};
}

// clang-format off
VM_COMMAND Command kHierarchy{
    "VM.class_hierarchy", "Print the loaded classes as a tree, each with the address of its loader.", printHierarchy,
    {.parameters = kParameters, .impact = "Medium: Grows with the number of classes.", .suspension = Suspension::Ignored}};
// clang-format on

}  // namespace
}  // namespace vm::commands
