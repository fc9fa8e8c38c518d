// The attributes that the VM reads: where each may stand, since which version, and its layout.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

namespace vm {

enum AttributePlace : uint8_t { InClass = 1, InField = 2, InMethod = 4, InCode = 8, InComponent = 16 };
constexpr uint8_t kInDeclarations = InClass | InField | InMethod | InComponent;

struct AttributeRule {
  std::string_view name;
  uint8_t places;
  uint16_t sinceVersion;
  // One letter for each two-byte item: u for a Utf8 entry, c a Class, n a NameAndType, h a MethodHandle, l anything
  // loadable, and . any value; a capital also allows zero. * is a count of repeats of the rest, and + a one-byte one.
  // Null if the contents are not checked here.
  const char* layout;
  bool mayRepeat = false;
};

inline constexpr AttributeRule kAttributeRules[] = {
    {"LineNumberTable", InCode, 45, "*..", true},
    {"LocalVariableTable", InCode, 45, "*..uu.", true},
    {"LocalVariableTypeTable", InCode, 49, "*..uu.", true},
    {"StackMapTable", InCode, 50, nullptr},
    {"Signature", kInDeclarations, 49, "u"},
    {"Exceptions", InMethod, 45, "*c", true},
    {"MethodParameters", InMethod, 45, "+.."},
    {"AnnotationDefault", InMethod, 49, nullptr},
    {"SourceFile", InClass, 45, "u"},
    {"SourceDebugExtension", InClass, 45, nullptr},
    {"InnerClasses", InClass, 45, "*cCU."},
    {"EnclosingMethod", InClass, 49, "cN"},
    {"BootstrapMethods", InClass, 51, "*h*l"},
    {"NestHost", InClass, 55, "c"},
    {"NestMembers", InClass, 55, "*c"},
    {"Record", InClass, 60, nullptr},
    {"PermittedSubclasses", InClass, 61, "*c"},
    {"Synthetic", InClass | InField | InMethod, 45, "", true},
    {"Deprecated", InClass | InField | InMethod, 45, "", true},
    {"RuntimeVisibleAnnotations", kInDeclarations, 49, nullptr},
    {"RuntimeInvisibleAnnotations", kInDeclarations, 49, nullptr},
    {"RuntimeVisibleTypeAnnotations", kInDeclarations, 49, nullptr},
    {"RuntimeInvisibleTypeAnnotations", kInDeclarations, 49, nullptr},
    {"RuntimeVisibleParameterAnnotations", InMethod, 49, nullptr},
    {"RuntimeInvisibleParameterAnnotations", InMethod, 49, nullptr},
};

// In a class file older than an attribute, its name means nothing and its contents are not checked.
inline bool isCheckedAttribute(std::string_view name, int version) {
  return std::any_of(std::begin(kAttributeRules), std::end(kAttributeRules),
                     [&](const AttributeRule& rule) { return rule.name == name && rule.sinceVersion <= version; });
}

}  // namespace vm
