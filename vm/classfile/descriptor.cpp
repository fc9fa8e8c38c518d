#include "vm/classfile/descriptor.h"

#include "vm/classfile/symbol.h"

namespace vm {
namespace {

constexpr size_t kNotFound = std::string_view::npos;

// A name in internal form (JVMS 4.2.1): one or more non-empty parts, separated by slashes.
bool isValidBinaryName(std::string_view name) {
  char previous = '/';
  for (char letter : name) {
    if (letter == '.' || letter == ';' || letter == '[' || (letter == '/' && previous == '/')) return false;
    previous = letter;
  }
  return previous != '/';
}

// The length of the field descriptor that `text` starts with, or 0 if it does not start with one.
size_t validDescriptorLength(std::string_view text) {
  size_t dimensions = text.find_first_not_of('[');
  if (dimensions > kMaxArrayDimensions) return 0;  // also if the text is empty or all brackets
  if (text[dimensions] != 'L')
    return std::string_view("ZBCSIJFD").find(text[dimensions]) == kNotFound ? 0 : dimensions + 1;
  size_t end = text.find(';');
  return end != kNotFound && isValidBinaryName(text.substr(dimensions + 1, end - dimensions - 1)) ? end + 1 : 0;
}

}  // namespace

std::string_view keywordOf(Type primitive) {
  constexpr std::string_view kKeywords[] = {"boolean", "byte",  "char",   "short", "int",
                                            "long",    "float", "double", "void"};
  for (size_t i = 0; i < std::size(kKeywords); ++i) {
    if (kPrimitiveTypes[i] == primitive) return kKeywords[i];
  }
  return "object";
}

std::string_view returnDescriptor(std::string_view methodDescriptor) {
  // A class name may hold a ')', so the parameters are stepped over.
  Parameters parameters(methodDescriptor);
  while (parameters != Parameters::end()) ++parameters;
  return parameters.rest().substr(1);
}

int parameterSlots(std::string_view methodDescriptor) {
  int slots = 0;
  for (std::string_view parameter : Parameters(methodDescriptor)) slots += slotsOf(typeOf(parameter));
  return slots;
}

int parameterCount(std::string_view methodDescriptor) {
  int count = 0;
  for (Parameters parameters(methodDescriptor); parameters != Parameters::end(); ++parameters) ++count;
  return count;
}

std::string descriptorOfClassName(std::string_view name) {
  return name[0] == '[' ? std::string(name) : std::string("L").append(name).append(";");
}

std::string_view packageOf(std::string_view className) {
  size_t slash = className.rfind('/');
  return className.substr(0, slash == kNotFound ? 0 : slash);
}

std::string sourceTypeName(std::string_view descriptor) {
  size_t dimensions = descriptor.find_first_not_of('[');
  std::string_view element = descriptor.substr(dimensions);
  std::string name = element[0] == 'L' ? dotted(classNameOf(element)) : std::string(keywordOf(typeOf(element)));
  for (size_t i = 0; i < dimensions; ++i) name += "[]";
  return name;
}

std::string sourceParameterList(std::string_view methodDescriptor) {
  std::string list;
  for (std::string_view parameter : Parameters(methodDescriptor)) {
    if (!list.empty()) list += ", ";
    list += sourceTypeName(parameter);
  }
  return list;
}

bool isValidFieldName(std::string_view name) { return isValidBinaryName(name) && name.find('/') == kNotFound; }

bool isValidMethodName(std::string_view name) {
  return name == "<init>" || name == "<clinit>" || (isValidFieldName(name) && name.find_first_of("<>") == kNotFound);
}

bool isValidClassName(std::string_view name) {
  return name.starts_with('[') ? isValidFieldDescriptor(name) : isValidBinaryName(name);
}

bool isValidFieldDescriptor(std::string_view descriptor) {
  return !descriptor.empty() && validDescriptorLength(descriptor) == descriptor.size();
}

bool isValidMethodDescriptor(std::string_view descriptor) {
  if (!descriptor.starts_with('(')) return false;
  descriptor.remove_prefix(1);
  while (size_t length = validDescriptorLength(descriptor)) descriptor.remove_prefix(length);
  return descriptor == ")V" || (descriptor.starts_with(')') && isValidFieldDescriptor(descriptor.substr(1)));
}

}  // namespace vm
