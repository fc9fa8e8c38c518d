// Parses field and method descriptors (JVMS 4.3) and checks names (JVMS 4.2). Only the isValid functions may be given
// malformed text; the others do no bounds checks.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace vm {

// The value of each enumerator is the type's letter in a descriptor. An array's type is Reference.
enum class Type : char {
  Boolean = 'Z',
  Byte = 'B',
  Char = 'C',
  Short = 'S',
  Int = 'I',
  Long = 'J',
  Float = 'F',
  Double = 'D',
  Reference = 'L',
  Void = 'V',
};

constexpr Type kPrimitiveTypes[] = {Type::Boolean, Type::Byte,  Type::Char,   Type::Short, Type::Int,
                                    Type::Long,    Type::Float, Type::Double, Type::Void};
constexpr int kMaxArrayDimensions = 255;
constexpr int kMaxArgumentSlots = 255;

constexpr Type typeOf(std::string_view descriptor) {
  return descriptor[0] == '[' ? Type::Reference : static_cast<Type>(descriptor[0]);
}

constexpr int slotsOf(Type type) {
  if (type == Type::Void) return 0;
  return type == Type::Long || type == Type::Double ? 2 : 1;
}

// log2 of the size of a field or array element.
constexpr unsigned sizeShiftOf(Type type) {
  if (type == Type::Boolean || type == Type::Byte) return 0;
  if (type == Type::Char || type == Type::Short) return 1;
  return slotsOf(type) == 2 ? 3 : 2;
}

std::string_view keywordOf(Type primitive);  // "int"

// The field descriptor that `text` starts with.
constexpr std::string_view firstDescriptor(std::string_view text) {
  size_t end = 0;
  while (text[end] == '[') ++end;
  if (text[end] == 'L') {
    while (text[end] != ';') ++end;
  }
  return {text.data(), end + 1};
}

// Iterates over the parameters of a method descriptor:
//   for (std::string_view parameter : Parameters(descriptor)) ...
class Parameters {
 public:
  struct End {};

  explicit Parameters(std::string_view methodDescriptor) : rest_(methodDescriptor.substr(1)) {}
  [[nodiscard]] Parameters begin() const { return *this; }
  [[nodiscard]] static End end() { return {}; }
  bool operator==(End /*end*/) const { return rest_[0] == ')'; }
  std::string_view operator*() const { return firstDescriptor(rest_); }
  void operator++() { rest_.remove_prefix(firstDescriptor(rest_).size()); }
  [[nodiscard]] std::string_view rest() const { return rest_; }

 private:
  std::string_view rest_;
};

std::string_view returnDescriptor(std::string_view methodDescriptor);
int parameterSlots(std::string_view methodDescriptor);  // without a receiver
int parameterCount(std::string_view methodDescriptor);

// "Ljava/lang/String;" gives "java/lang/String"; an array's descriptor is its name already.
constexpr std::string_view classNameOf(std::string_view descriptor) {
  return descriptor[0] == 'L' ? descriptor.substr(1, descriptor.size() - 2) : descriptor;
}
std::string descriptorOfClassName(std::string_view name);
std::string_view packageOf(std::string_view className);  // empty for the unnamed package

// As in source code: "java.lang.String[]", and "int, long" for a method's parameters.
std::string sourceTypeName(std::string_view descriptor);
std::string sourceParameterList(std::string_view methodDescriptor);

bool isValidFieldName(std::string_view name);
bool isValidMethodName(std::string_view name);
bool isValidClassName(std::string_view name);  // or an array's descriptor
bool isValidFieldDescriptor(std::string_view descriptor);
bool isValidMethodDescriptor(std::string_view descriptor);

}  // namespace vm
