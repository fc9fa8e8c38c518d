// A table of the class-file attributes that the VM checks (JVMS 4.7). Each row says where the attribute may appear,
// which class-file version introduced it, and how it is laid out. parser/attribute_checks.cpp applies the rows.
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
  // The layout has one letter for each two-byte item, or is null if this table does not describe the contents.
  //   u, c, n, h   the pool index of a Utf8, Class, NameAndType or MethodHandle; a capital letter also allows zero
  //   l            the pool index of any loadable constant
  //   .            any value
  //   *, +         a two-byte or one-byte count, which says how often the rest of the layout repeats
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
