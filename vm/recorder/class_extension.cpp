#include "vm/recorder/class_extension.h"

#include <fmt/core.h>

#include <algorithm>

#include "vm/classfile/bytecode.h"
#include "vm/known/known.h"
#include "vm/recorder/encoding.h"

namespace vm::recorder {
namespace {

using Flags = AccessFlags;

struct AddedMember {
  std::string_view name;
  std::string_view descriptor;
  uint16_t flags;
};

// The JDK records every field that is neither static nor transient.
constexpr uint16_t kTransient = 0x0080;
constexpr uint16_t kFieldFlags = Flags::kPrivate | Flags::kSynthetic | kTransient;
constexpr AddedMember kTimeFields[] = {{"startTime", "J", kFieldFlags}, {"duration", "J", kFieldFlags}};

constexpr uint16_t kMethodFlags = Flags::kPublic | Flags::kSynthetic;
constexpr AddedMember kIsEnabled{"isEnabled", "()Z", kMethodFlags};
constexpr AddedMember kMethods[] = {{"begin", "()V", kMethodFlags},
                                    {"end", "()V", kMethodFlags},
                                    {"commit", "()V", kMethodFlags},
                                    kIsEnabled,
                                    {"shouldCommit", "()Z", kMethodFlags}};

constexpr char kReturn[] = {static_cast<char>(Op::Return)};
constexpr char kReturnFalse[] = {static_cast<char>(Op::Iconst0), static_cast<char>(Op::Ireturn)};

AddedMember configurationField() {
  constexpr uint16_t kFlags = Flags::kPrivate | Flags::kSynthetic | Flags::kStatic;
  if (known::EarlyEventWriter::klass.exists())
    return {"eventHandler", "Ljdk/jfr/internal/handlers/EventHandler;", kFlags};
  return {"eventConfiguration", "Ljdk/jfr/internal/event/EventConfiguration;", kFlags};
}

template <typename Member>
const Member* findIn(std::span<Member> members, const AddedMember& wanted) {
  const auto found = std::ranges::find_if(members, [&](const Member& member) {
    return member.name->is(wanted.name) && member.descriptor->is(wanted.descriptor);
  });
  return found == members.end() ? nullptr : &*found;
}

// The parser keeps where each table of attributes is. A member's flags, name and descriptor come just before its table.
template <typename Member>
const uint8_t* startOf(const Member& member) {
  return member.attributes.table.get() - 3 * sizeof(uint16_t);
}
template <typename Member>
const uint8_t* countBefore(std::span<Member> members, const uint8_t* end) {
  return (members.empty() ? end : startOf(members.front())) - sizeof(uint16_t);
}

void putU2(std::string& out, size_t number) { putBigEndian(out, number, sizeof(uint16_t)); }

// Gathers what is to be appended to the constant pool, the fields and the methods.
struct Additions {
  size_t poolCount;
  std::string constants = {};
  std::string fields = {};
  std::string methods = {};

  void putText(std::string& out, std::string_view text) {
    constants += static_cast<char>(Tag::Utf8);
    putU2(constants, text.size());
    constants += text;
    putU2(out, poolCount++);
  }

  void putMember(std::string& out, const AddedMember& member, size_t attributeCount) {
    putU2(out, member.flags);
    putText(out, member.name);
    putText(out, member.descriptor);
    putU2(out, attributeCount);
  }

  void addMethod(const AddedMember& method) {
    const std::string_view code = method.descriptor.ends_with('V')
                                      ? std::string_view(kReturn, sizeof(kReturn))
                                      : std::string_view(kReturnFalse, sizeof(kReturnFalse));
    std::string body;
    putU2(body, 1);  // max_stack
    putU2(body, 1);  // max_locals
    putBigEndian(body, code.size(), sizeof(uint32_t));
    body += code;
    putU2(body, 0);  // handlers
    putU2(body, 0);  // attributes
    putMember(methods, method, 1);
    putText(methods, "Code");
    putBigEndian(methods, body.size(), sizeof(uint32_t));
    methods += body;
  }
};

}  // namespace

OrProblem<std::vector<uint8_t>> withEventMembers(const ParsedClass& parsed) {
  const Class& type = parsed.type;
  const Bytes file = type.classFile();
  Additions added{type.pool.entries.size()};
  const AddedMember fields[] = {configurationField(), kTimeFields[0], kTimeFields[1]};
  for (const AddedMember& field : fields) {
    if (findIn(type.fields, field) != nullptr) return Problem(fmt::format("its field {} is reserved", field.name));
    added.putMember(added.fields, field, 0);
  }
  for (const AddedMember& method : kMethods) {
    if (findIn(type.methods, method) != nullptr) return Problem(fmt::format("it overrides {}", method.name));
    added.addMethod(method);
  }
  const size_t fieldCount = type.fields.size() + std::size(fields);
  const size_t methodCount = type.methods.size() + std::size(kMethods);
  if (std::max({added.poolCount, fieldCount, methodCount}) > UINT16_MAX) return Problem("its class file is full");

  const uint8_t* poolCountAt = type.pool.entries[1].data.get() - sizeof(uint16_t);
  const uint8_t* methodsEnd = type.attributes.table.get();
  const uint8_t* methodCountAt = countBefore(type.methods, methodsEnd);
  const uint8_t* fieldCountAt = countBefore(type.fields, methodCountAt);
  // The flags, the class, the superclass and the count of interfaces come between the pool and the interfaces.
  const uint8_t* poolEnd = fieldCountAt - (4 + parsed.interfaceIndexes.size()) * sizeof(uint16_t);

  std::string out;
  const uint8_t* copied = file.data();
  auto copyUpTo = [&](const uint8_t* end) { out.append(std::exchange(copied, end), end); };
  auto extendTable = [&](const uint8_t* countAt, size_t count, const uint8_t* end, const std::string& entries) {
    copyUpTo(countAt);
    putU2(out, count);
    copied += sizeof(uint16_t);
    copyUpTo(end);
    out += entries;
  };
  extendTable(poolCountAt, added.poolCount, poolEnd, added.constants);
  extendTable(fieldCountAt, fieldCount, methodCountAt, added.fields);
  extendTable(methodCountAt, methodCount, methodsEnd, added.methods);
  copyUpTo(file.data() + file.size());
  return std::vector<uint8_t>(out.begin(), out.end());
}

std::vector<uint8_t> withoutFinalMethods(const Class& parsed) {
  const Bytes file = parsed.classFile();
  std::vector<uint8_t> out(file.begin(), file.end());
  // The flag is in the low byte, which comes second.
  for (const Method& method : parsed.methods) out[startOf(method) - file.data() + 1] &= ~Flags::kFinal;
  return out;
}

const Field* configurationFieldOf(const Class& type) {
  const Field* field = findIn(type.fields, configurationField());
  return field != nullptr && field->access.bits == configurationField().flags ? field : nullptr;
}

bool isInstrumented(const Class& version) {
  const Method* isEnabled = findIn(version.methods, kIsEnabled);
  return isEnabled != nullptr && isEnabled->codeLength > sizeof(kReturnFalse);
}

}  // namespace vm::recorder
