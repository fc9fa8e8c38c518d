// Several rules apply only from some class-file version on, because older compilers wrote files that break them.
#include "vm/parser/format_checks.h"
#include "vm/known/tables/members.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "vm/classfile/versions.h"

namespace vm {
namespace {

using Flags = AccessFlags;
constexpr uint16_t kVisibility = Flags::kPublic | Flags::kPrivate | Flags::kProtected;

// Modified UTF-8 (JVMS 4.4.7) has no zero byte and no four-byte form, and writes the character 0 in two bytes.
// `allowOverlong` is for early compilers, which wrote some characters in more bytes than they need.
bool isModifiedUtf8(std::string_view text, bool allowOverlong) {
  for (size_t at = 0; at < text.size();) {
    auto lead = static_cast<uint8_t>(text[at++]);
    if (lead - 1U < 0x7f) continue;  // 0x01 to 0x7f stand for themselves
    size_t length = std::countl_one(lead);
    if (length < 2 || length > 3 || at + length - 1 > text.size()) return false;
    uint32_t code = lead & (0x7f >> length);
    for (size_t i = 1; i < length; ++i, ++at) {
      if ((text[at] & 0xc0) != 0x80) return false;
      code = code << 6 | (text[at] & 0x3f);
    }
    bool isShortest = length == 2 ? code == 0 || code >= 0x80 : code >= 0x800;
    if (!isShortest && !allowOverlong) return false;
  }
  return true;
}

// Whether each index in the entry leads to an entry of the right kind (JVMS 4.4).
bool hasValidOperands(const ConstantPool& pool, size_t index, int version) {
  switch (pool.tag(index)) {
    case Tag::Class:
    case Tag::String:
    case Tag::MethodType:
      return pool.tag(pool.first(index)) == Tag::Utf8;
    case Tag::NameAndType:
      return pool.tag(pool.first(index)) == Tag::Utf8 && pool.tag(pool.second(index)) == Tag::Utf8;
    case Tag::Fieldref:
    case Tag::Methodref:
    case Tag::InterfaceMethodref:
      return pool.tag(pool.first(index)) == Tag::Class && pool.tag(pool.second(index)) == Tag::NameAndType;
    case Tag::Dynamic:
    case Tag::InvokeDynamic:
      return pool.tag(pool.second(index)) == Tag::NameAndType;
    case Tag::MethodHandle: {
      ReferenceKind kind = pool.handleKind(index);
      Tag member = pool.tag(pool.handleMemberIndex(index));
      if (kind < ReferenceKind::GetField || kind > ReferenceKind::InvokeInterface) return false;
      if (kind <= ReferenceKind::PutStatic) return member == Tag::Fieldref;
      if (kind == ReferenceKind::InvokeInterface) return member == Tag::InterfaceMethodref;
      bool mayBeInInterface =
          version >= kJava8 && (kind == ReferenceKind::InvokeStatic || kind == ReferenceKind::InvokeSpecial);
      return member == Tag::Methodref || (mayBeInInterface && member == Tag::InterfaceMethodref);
    }
    default:
      return true;
  }
}

Problem checkNameAndType(std::string_view name, std::string_view descriptor, int version) {
  bool isMethod = descriptor.starts_with('(');
  if (!(isMethod ? isValidMethodName(name) : isValidFieldName(name)))
    return fmt::format("Illegal {} name \"{}\"", isMethod ? "method" : "field", name);
  bool isValid = isMethod
                     ? isValidMethodDescriptor(descriptor) && (name[0] != '<' || returnDescriptor(descriptor) == "V")
                     : isValidFieldDescriptor(descriptor);
  if (isMethod && name == "<clinit>" && version >= kJava7) isValid = descriptor == "()V";
  if (!isValid)
    return fmt::format("{} \"{}\" has illegal signature \"{}\"", isMethod ? "Method" : "Field", name, descriptor);
  return {};
}

// Checks the names and descriptors that the entry leads to. This follows chains of indexes, so hasValidOperands must
// already have accepted every entry of the pool.
Problem checkNamesAndDescriptors(const ConstantPool& pool, size_t index, int version) {
  auto nameOf = [&](size_t member) { return pool.text(pool.first(pool.second(member))); };
  switch (Tag tag = pool.tag(index)) {
    case Tag::Class:
      if (isValidClassName(pool.text(pool.first(index)))) return {};
      return fmt::format("Illegal class name \"{}\"", pool.text(pool.first(index)));
    case Tag::MethodType:
      if (isValidMethodDescriptor(pool.text(pool.first(index)))) return {};
      return fmt::format("Method type has illegal signature \"{}\"", pool.text(pool.first(index)));
    case Tag::NameAndType:
      return checkNameAndType(pool.text(pool.first(index)), pool.text(pool.second(index)), version);
    case Tag::MethodHandle: {
      std::string_view name = nameOf(pool.handleMemberIndex(index));
      ReferenceKind kind = pool.handleKind(index);
      bool isAllowed = kind == ReferenceKind::NewInvokeSpecial ? name == "<init>" : !name.starts_with('<');
      if (kind <= ReferenceKind::PutStatic || isAllowed) return {};
      return fmt::format("Method handle at constant pool index {} cannot name \"{}\"", index, name);
    }
    case Tag::Fieldref:
    case Tag::Dynamic:
    case Tag::Methodref:
    case Tag::InterfaceMethodref:
    case Tag::InvokeDynamic: {
      bool wantsMethod = tag != Tag::Fieldref && tag != Tag::Dynamic;
      std::string_view descriptor = pool.memberDescriptorText(index);
      if (descriptor.starts_with('(') == wantsMethod && (tag != Tag::Methodref || nameOf(index) != "<clinit>"))
        return {};
      return fmt::format("Constant pool index {} cannot refer to \"{}\" with signature \"{}\"", index, nameOf(index),
                         descriptor);
    }
    default:
      return {};
  }
}

bool hasOneVisibility(Flags access) { return std::popcount(static_cast<unsigned>(access.bits & kVisibility)) <= 1; }

// JVMS 4.5.
bool areLegalFlags(const Class& type, const Field& field) {
  Flags access = field.access;
  if (!type.isInterface()) return hasOneVisibility(access) && !(access.isFinal() && access.isVolatile());
  uint16_t optional = Flags::kSynthetic | (type.majorVersion < kJava5 ? Flags::kEnum : 0);
  return (access.bits & ~optional) == (Flags::kPublic | Flags::kStatic | Flags::kFinal);
}

// JVMS 4.6.
bool areLegalFlags(const Class& type, const Method& method) {
  Flags access = method.access;
  int version = type.majorVersion;
  if (method.isClassInitializer()) return true;
  uint16_t forbidden = 0;
  if (access.isAbstract()) {
    forbidden |= Flags::kFinal | Flags::kNative | Flags::kPrivate | Flags::kStatic;
    if (version >= kJava5) forbidden |= Flags::kSynchronized | (version < kJava17 ? Flags::kStrict : 0);
  }
  if (method.isConstructor()) {
    forbidden |= Flags::kStatic | Flags::kFinal | Flags::kSynchronized | Flags::kNative | Flags::kAbstract |
                 (version >= kJava5 ? Flags::kBridge : 0);
  }
  if (!type.isInterface()) return hasOneVisibility(access) && !access.hasAny(forbidden);
  if (version >= kJava5) forbidden |= Flags::kProtected | Flags::kFinal | Flags::kNative | Flags::kSynchronized;
  bool hasRequired =
      version >= kJava8 ? access.isPublic() != access.isPrivate() : access.isPublic() && access.isAbstract();
  return hasRequired && !access.hasAny(forbidden);
}

template <typename Member>
Problem checkMembers(const Class& type, std::span<Member> members, const MemberIndex& index, const char* kind) {
  for (const Member& member : members) {
    if (Problem found = checkNameAndType(member.name->text(), member.descriptor->text(), type.majorVersion))
      return found;
    if (!areLegalFlags(type, member))
      return fmt::format("Illegal modifiers {:#x} of {} {}", member.access.bits, kind, member.name->text());
    // The index finds only one member for each name and descriptor, so any other is a duplicate.
    if (index.find(members, member.name, member.descriptor) != &member)
      return fmt::format("Duplicate {} name \"{}\" with signature \"{}\"", kind, member.name->text(),
                         member.descriptor->text());
  }
  return {};
}

Problem checkSupertypes(const ParsedClass& parsed) {
  const Class& type = parsed.type;
  if (type.isInterface() &&
      (parsed.superIndex == 0 || !type.pool.className(parsed.superIndex)->is(rowOf(ClassId::Object).name))) {
    return "An interface must have java.lang.Object as its superclass";
  }
  std::vector<std::string_view> names;
  for (uint16_t index : parsed.interfaceIndexes) names.push_back(type.pool.className(index)->text());
  std::sort(names.begin(), names.end());
  auto twin = std::adjacent_find(names.begin(), names.end());
  return twin == names.end() ? Problem() : fmt::format("Duplicate interface name \"{}\"", *twin);
}

}  // namespace

bool areLegalClassFlags(Flags access, int version) {
  if (access.isAbstract() && access.isFinal()) return false;
  if (!access.isInterface()) return version < kJava5 || !access.hasAny(Flags::kAnnotation);
  return access.isAbstract() && (version < kJava5 || !access.hasAny(Flags::kSuper | Flags::kEnum));
}

Problem checkConstantPool(const ConstantPool& pool, int version) {
  for (size_t index = 1; index < pool.entries.size(); ++index) {
    if (pool.tag(index) == Tag::Utf8 && !isModifiedUtf8(pool.text(index), version <= kJava1Point3))
      return fmt::format("Illegal UTF8 string at constant pool index {}", index);
    if (!hasValidOperands(pool, index, version))
      return fmt::format("Constant pool index {} refers to an entry of the wrong kind", index);
  }
  for (size_t index = 1; index < pool.entries.size(); ++index) {
    if (Problem found = checkNamesAndDescriptors(pool, index, version)) return found;
  }
  return {};
}

Problem checkDeclarations(const ParsedClass& parsed) {
  const Class& type = parsed.type;
  if (!areLegalClassFlags(type.access, type.majorVersion))
    return fmt::format("Illegal class modifiers {:#x}", type.access.bits);
  if (Problem found = checkSupertypes(parsed)) return found;
  if (Problem found = checkMembers(type, type.fields, type.fieldIndex, "field")) return found;
  if (type.isInterface() && std::ranges::any_of(type.methods, &Method::isConstructor))
    return "Interface cannot have a method named <init>";
  if (Problem found = checkMembers(type, type.methods, type.methodIndex, "method")) return found;
  return checkAttributes(type);
}

}  // namespace vm
