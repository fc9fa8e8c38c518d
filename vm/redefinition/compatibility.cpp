// Objects keep their layout and classes their supertypes, so only what can be swapped behind a method's identity may
// change.
#include "vm/redefinition/compatibility.h"

#include <fmt/core.h>

#include <algorithm>

#include "vm/classes/member_lookup.h"
#include "vm/classes/method_tables.h"
#include "vm/model/vm.h"

namespace vm {
namespace {

using Kind = Refusal::Kind;
using Names = std::vector<std::string_view>;

bool hasSameSupertypes(const Class& type, const ParsedClass& parsed) {
  const ConstantPool& pool = parsed.type.pool;
  if (type.superclass == nullptr ? parsed.superIndex != 0 : pool.className(parsed.superIndex) != type.superclass->name)
    return false;
  return std::ranges::equal(
      type.directInterfaces, parsed.interfaceIndexes,
      [&](const Class* interface, uint16_t index) { return interface->name == pool.className(index); });
}

// The order of the classes that an attribute lists does not matter.
std::optional<Names> classesIn(const Class& version, std::string_view attribute) {
  const std::optional<Bytes> body = version.attribute(attribute);
  if (!body) return std::nullopt;
  ByteReader in(*body);
  Names names(attribute == "NestHost" ? 1 : in.u2());
  for (std::string_view& name : names) name = version.pool.className(in.u2())->text();
  std::ranges::sort(names);
  return names;
}

// The name and the descriptor of each component.
std::optional<Names> recordComponentsOf(const Class& version) {
  const std::optional<Bytes> body = version.attribute("Record");
  if (!body) return std::nullopt;
  ByteReader in(*body);
  Names names;
  for (int components = in.u2(); components > 0; --components) {
    names.push_back(version.pool.text(in.u2()));
    names.push_back(version.pool.text(in.u2()));
    for (int attributes = in.u2(); attributes > 0; --attributes) {
      in.u2();
      in.skip(in.u4());
    }
  }
  return names;
}

MaybeRefusal compareAttributes(const Class& old, const Class& next) {
  auto changed = [](std::string_view name) {
    return Refusal{Kind::ClassAttributeChanged, fmt::format("its {} attribute differs", name)};
  };
  for (const std::string_view name : {"NestHost", "NestMembers", "PermittedSubclasses"}) {
    // An edit that adds an anonymous class adds a member to the nest.
    if (name == "NestMembers" && theVm.settings.mayChangeMethods) continue;
    if (classesIn(old, name) != classesIn(next, name)) return changed(name);
  }
  return recordComponentsOf(old) != recordComponentsOf(next) ? MaybeRefusal(changed("Record")) : std::nullopt;
}

bool hasSameFields(const Class& old, const Class& next) {
  const auto declared = std::ranges::count_if(old.fields, [](const Field& field) { return !field.isInjected; });
  return std::ranges::equal(old.fields.first(declared), next.fields, [](const Field& first, const Field& second) {
    return first.name == second.name && first.descriptor == second.descriptor &&
           first.access.bits == second.access.bits;
  });
}

// The method of a supertype that `method` overrides or hides, or null.
const Method* inheritedLike(const Class& type, const Method& method) {
  if (method.isConstructor() || method.isClassInitializer()) return nullptr;
  const Method* inherited =
      type.superclass == nullptr ? nullptr : lookUpMethod(*type.superclass, method.name, method.descriptor);
  if (inherited != nullptr && canOverride(type, *inherited)) return inherited;
  return findInSuperinterfaces(type, method.name, method.descriptor).chosen;
}

constexpr const char* kNeedsOption = "that needs -XX:+AllowEnhancedClassRedefinition";

bool mayAddOrRemove(const Method& method) {
  const bool isPrivateAndFixed = method.access.isPrivate() && (method.access.isStatic() || method.access.isFinal());
  return theVm.settings.mayChangeMethods || (theVm.settings.mayChangePrivateMethods && isPrivateAndFixed);
}

// These two return null if there is no obstacle.
const char* obstacleToAdding(const Class& type, const Method& method) {
  if (!mayAddOrRemove(method)) return kNeedsOption;
  if (method.access.isAbstract()) return "it is abstract";
  if (type.isInterface() && method.isVirtual()) return "it is a default method";
  if (method.name->is("finalize") && method.descriptor->is("()V")) return "it is a finalizer";
  const Method* inherited = inheritedLike(type, method);
  if (inherited == nullptr) return nullptr;
  const bool overrides = method.isVirtual() && inherited->isVirtual() && !inherited->access.isFinal();
  if (!overrides) return "it hides an inherited method, or overrides a final one";
  return inherited->access.isPublic() && !method.access.isPublic() ? "it overrides a public method" : nullptr;
}

const char* obstacleToRemoving(const Class& type, const Method& method) {
  if (!mayAddOrRemove(method)) return kNeedsOption;
  return inheritedLike(type, method) != nullptr ? "it overrides or hides an inherited method" : nullptr;
}

}  // namespace

// javac makes a lambda's method static unless it uses `this`, so a small edit changes that modifier.
Method* identityFor(const Class& type, const Method& body) {
  Method* identity = type.declaredMethod(body.name, body.descriptor);
  const bool isAnother = identity != nullptr && theVm.settings.mayChangeMethods && identity->access.isPrivate() &&
                         body.access.isPrivate() && identity->access.isStatic() != body.access.isStatic();
  return isAnother ? nullptr : identity;
}

MaybeRefusal compareMethods(const Class& type, const Class& next) {
  auto refuse = [](Kind kind, const Method& method, std::string_view what, std::string_view why) {
    return Refusal{kind, fmt::format("{}{} {}{}", method.name->text(), method.descriptor->text(), what, why)};
  };
  for (const Method& method : next.methods) {
    if (const Method* identity = identityFor(type, method)) {
      // An agent that wraps a native method gives it bytecode, and moves the native code to a method with a prefix.
      if (((identity->access.bits ^ method.access.bits) & ~AccessFlags::kNative) != 0)
        return refuse(Kind::MethodModifiersChanged, method, "has other modifiers", "");
    } else if (const char* obstacle = obstacleToAdding(type, method)) {
      return refuse(Kind::MethodAdded, method, "cannot be added: ", obstacle);
    }
  }
  for (const Method& method : type.newestVersion().methods) {
    if (next.declaredMethod(method.name, method.descriptor) != nullptr) continue;
    if (const char* obstacle = obstacleToRemoving(type, method))
      return refuse(Kind::MethodRemoved, method, "cannot be removed: ", obstacle);
  }
  return std::nullopt;
}

MaybeRefusal compareWithNewest(const Class& type, const ParsedClass& parsed) {
  const Class& old = type.newestVersion();
  const Class& next = parsed.type;
  if (next.name != type.name) return Refusal{Kind::OtherName, "the class file is that of " + dotted(next.name->text())};
  if (!hasSameSupertypes(type, parsed)) return Refusal{Kind::HierarchyChanged, "its supertypes differ"};
  if (((old.access.bits ^ next.access.bits) & ~AccessFlags::kSuper) != 0)
    return Refusal{Kind::ClassModifiersChanged, "its modifiers differ"};
  if (MaybeRefusal refusal = compareAttributes(old, next)) return refusal;
  if (!hasSameFields(old, next)) return Refusal{Kind::FieldsChanged, "its fields differ"};
  return compareMethods(type, next);
}

}  // namespace vm
