// Checks the attributes that the VM reads (JVMS 4.7), so that their readers need no checks of their own. As JVMS 4.8
// allows, the contents of annotations are left to the JDK, and those of stack maps to the verifier.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "vm/classfile/attribute_rules.h"
#include "vm/classfile/versions.h"
#include "vm/known/tables/members.h"
#include "vm/parser/format_checks.h"

namespace vm {
namespace {

class AttributeChecker {
 public:
  explicit AttributeChecker(const Class& type) : type_(type), pool_(type.pool) {}

  Problem check() {
    checkTable(type_.attributes, InClass);
    for (const Field& field : type_.fields) {
      checkTable(field.attributes, InField);
      if (field.access.isStatic()) checkConstantValue(field);
    }
    for (const Method& method : type_.methods) {
      checkTable(method.attributes, InMethod);
      checkTable(method.codeAttributes, InCode);
      if (!problem_ && method.codeLength > 0) checkCode(method);
    }
    if (!problem_) checkClassRelations();
    return problem_;
  }

 private:
  void require(bool condition, std::string_view what, std::string_view subject) {
    if (!condition && !problem_) problem_ = fmt::format("{} {}", what, subject);
  }

  // Whether `index` fits one letter of a layout. classfile/attribute_rules.h explains the letters.
  [[nodiscard]] bool isItem(char letter, uint16_t index) const {
    Tag tag = pool_.tag(index);
    switch (letter) {
      case '.':
        return true;
      case 'u':
        return tag == Tag::Utf8;
      case 'c':
        return tag == Tag::Class;
      case 'n':
        return tag == Tag::NameAndType;
      case 'h':
        return tag == Tag::MethodHandle;
      case 'l':
        return (tag >= Tag::Integer && tag <= Tag::String) || (tag >= Tag::MethodHandle && tag <= Tag::Dynamic);
      default:
        return index == 0 || isItem(static_cast<char>(letter - 'A' + 'a'), index);
    }
  }

  bool matchesLayout(ByteReader& in, const char* layout) const {
    for (; *layout != 0; ++layout) {
      if (*layout != '*' && *layout != '+') {
        if (!isItem(*layout, in.u2())) return false;
        continue;
      }
      for (int left = *layout == '*' ? in.u2() : in.u1(); left > 0; --left) {
        if (in.overran() || !matchesLayout(in, layout + 1)) return false;
      }
      break;
    }
    return true;
  }

  void checkTable(Attributes attributes, AttributePlace place) {
    uint32_t seen = 0;
    attributes.forEach(pool_, [&](std::string_view name, Bytes body) {
      for (const AttributeRule& rule : kAttributeRules) {
        if ((rule.places & place) == 0 || rule.name != name || type_.majorVersion < rule.sinceVersion) continue;
        uint32_t bit = 1U << (&rule - kAttributeRules);
        if (!rule.mayRepeat && (seen & bit) != 0 && !problem_) problem_ = fmt::format("Multiple {} attributes", name);
        seen |= bit;
        ByteReader in(body);
        require(rule.layout == nullptr || (matchesLayout(in, rule.layout) && in.endedExactly()),
                "Wrong length or constant pool index in attribute", name);
        if (name == "Record") checkRecord(body);
      }
    });
  }

  void checkRecord(Bytes body) {
    ByteReader in(body);
    for (int left = in.u2(); left > 0 && !problem_; --left) {
      uint16_t name = in.u2();
      uint16_t descriptor = in.u2();
      bool isValid = isItem('u', name) && isItem('u', descriptor) && isValidFieldName(pool_.text(name)) &&
                     isValidFieldDescriptor(pool_.text(descriptor));
      Attributes attributes{in.position()};
      for (int count = in.u2(); count > 0 && isValid; --count) {
        isValid = isItem('u', in.u2());
        in.skip(in.u4());
      }
      require(isValid && !in.overran(), "Malformed component in attribute", "Record");
      if (!problem_) checkTable(attributes, InComponent);
    }
    require(in.endedExactly(), "Wrong length of attribute", "Record");
  }

  void checkConstantValue(const Field& field) {
    Tag wanted = field.type == Type::Long        ? Tag::Long
                 : field.type == Type::Float     ? Tag::Float
                 : field.type == Type::Double    ? Tag::Double
                 : field.type == Type::Reference ? Tag::String
                                                 : Tag::Integer;
    int count = 0;
    field.attributes.forEach(pool_, [&](std::string_view name, Bytes body) {
      if (name != "ConstantValue") return;
      bool fitsField = field.type != Type::Reference || rowOf(ClassId::String).hasDescriptor(field.descriptor->text());
      require(++count == 1 && body.size() == 2 && fitsField && pool_.tag(readU2(body.data())) == wanted,
              "Invalid ConstantValue attribute of field", field.name->text());
    });
  }

  void checkCode(const Method& method) {
    std::string_view name = method.name->text();
    require(method.argumentSlots <= method.maxLocals, "Arguments do not fit into the locals of method", name);
    for (const ExceptionHandler& handler : method.handlers()) {
      require(handler.start < handler.end && handler.end <= method.codeLength && handler.handler < method.codeLength,
              "Illegal exception table range in method", name);
      require(isItem('C', handler.typeIndex), "Illegal catch type in method", name);
    }
    method.codeAttributes.forEach(pool_, [&](std::string_view attribute, Bytes body) {
      ByteReader in(body);
      for (int left = attribute == "LineNumberTable" ? in.u2() : 0; left > 0; --left, in.skip(2)) {
        require(in.u2() < method.codeLength, "Invalid offset in the LineNumberTable of method", name);
      }
    });
    std::set<uint64_t> variables = checkVariables(method, "LocalVariableTable");
    if (type_.majorVersion < kJava5) return;
    for (uint64_t typed : checkVariables(method, "LocalVariableTypeTable")) {
      require(variables.empty() || variables.contains(typed),
              "The LocalVariableTypeTable has a variable that the LocalVariableTable lacks in method", name);
    }
  }

  // Checks a LocalVariableTable or LocalVariableTypeTable. Returns a key for each variable, which packs its start,
  // length, name and slot, so that the two tables can be compared.
  std::set<uint64_t> checkVariables(const Method& method, std::string_view table) {
    std::set<uint64_t> variables;
    bool hasDescriptors = table == "LocalVariableTable";
    std::string_view subject = method.name->text();
    method.codeAttributes.forEach(pool_, [&](std::string_view attribute, Bytes body) {
      ByteReader in(body);
      for (int left = attribute == table ? in.u2() : 0; left > 0 && !problem_; --left) {
        uint64_t start = in.u2();
        uint64_t length = in.u2();
        uint64_t name = in.u2();
        std::string_view descriptor = pool_.text(in.u2());
        uint16_t slot = in.u2();
        require(start < method.codeLength && start + length <= method.codeLength,
                "Invalid range of a local variable in method", subject);
        require(isValidFieldName(pool_.text(name)) && (!hasDescriptors || isValidFieldDescriptor(descriptor)) &&
                    slot + (hasDescriptors ? slotsOf(typeOf(descriptor)) : 1) <= method.maxLocals,
                "Invalid local variable in method", subject);
        bool isNew = variables.insert(start << 48 | length << 32 | name << 16 | slot).second;
        if (!isNew && type_.majorVersion >= kJava5 && !problem_)
          problem_ = fmt::format("Duplicated {} attribute entry for '{}'", table, pool_.text(name));
      }
    });
    return variables;
  }

  void checkClassRelations() {
    int version = type_.majorVersion;
    require(!type_.attribute("NestHost") || !type_.attribute("NestMembers"), "NestMembers conflicts with attribute",
            "NestHost");
    require(!type_.access.isFinal() || !type_.attribute("PermittedSubclasses"), "A final class cannot have attribute",
            "PermittedSubclasses");
    ByteReader inner(type_.attribute("InnerClasses").value_or(Bytes()));
    std::set<uint64_t> rows;
    for (int left = inner.u2(); left > 0; --left) {
      // A row has four two-byte items: the inner class, the outer class, the simple name and the flags (JVMS 4.7.6).
      const uint8_t* row = inner.take(8).data();
      require(readU2(row) != readU2(row + 2), "A class is its own outer class in attribute", "InnerClasses");
      AccessFlags flags{readU2(row + 6)};
      if (flags.isInterface() && version < kJava6) flags.bits |= AccessFlags::kAbstract;
      require(areLegalClassFlags(flags, version), "Illegal class modifiers in attribute", "InnerClasses");
      require(rows.insert(readU8(row)).second || version < kJava5, "Duplicate entry in attribute", "InnerClasses");
    }
    int bootstraps = ByteReader(type_.attribute("BootstrapMethods").value_or(Bytes())).u2();
    for (size_t index = 1; index < pool_.entries.size(); ++index) {
      bool isDynamic = pool_.tag(index) == Tag::Dynamic || pool_.tag(index) == Tag::InvokeDynamic;
      require(!isDynamic || pool_.first(index) < bootstraps,
              "A dynamic constant or call site has no entry in attribute", "BootstrapMethods");
    }
  }

  const Class& type_;
  const ConstantPool& pool_;
  Problem problem_;
};

}  // namespace

Problem checkAttributes(const Class& type) { return AttributeChecker(type).check(); }

}  // namespace vm
