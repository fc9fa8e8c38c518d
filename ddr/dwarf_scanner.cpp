// Two passes: the first gives every type its qualified name, the second describes the wanted ones. Entries that
// neither pass knows are skipped, so a new compiler's additions do no harm.
#include "ddr/dwarf_scanner.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include <map>
#include <memory>
#include <unordered_map>

#include "ddr/names.h"

namespace ddr {
namespace {

// A debugging information entry.
class Entry {
 public:
  explicit Entry(Dwarf_Die die) : die_(die) {}

  int tag() const { return dwarf_tag(&die_); }
  const void* identity() const { return die_.addr; }
  bool has(int attribute) const { return dwarf_hasattr(&die_, attribute); }
  bool isRecord() const {
    return tag() == DW_TAG_structure_type || tag() == DW_TAG_class_type || tag() == DW_TAG_union_type;
  }
  bool isRecordOrEnum() const { return isRecord() || tag() == DW_TAG_enumeration_type; }
  bool isDataMember() const { return tag() == DW_TAG_member && !has(DW_AT_declaration) && !has(DW_AT_artificial); }

  std::string name() const {
    const char* name = dwarf_diename(&die_);
    return name ? name : "";
  }

  bool isFromProject() const {
    const char* file = dwarf_decl_file(&die_);
    if (!file) return has(DW_AT_decl_file);  // libdw has no name for file 0, the unit's own source
    std::string_view path = file;
    return path.find("/usr/include/") == path.npos && path.find("/usr/lib/") == path.npos &&
           path.find("/../lib/gcc/") == path.npos && !path.ends_with("<built-in>");
  }

  // Negative values are sign-extended.
  std::optional<uint64_t> number(int attribute) const {
    Dwarf_Attribute value;
    Dwarf_Word word = 0;
    if (!dwarf_attr(&die_, attribute, &value) || dwarf_formudata(&value, &word) != 0) return std::nullopt;
    return word;
  }

  // Empty for void.
  std::optional<Entry> type() const {
    Dwarf_Attribute value;
    Dwarf_Die type;
    if (!dwarf_attr_integrate(&die_, DW_AT_type, &value) || !dwarf_formref_die(&value, &type)) return std::nullopt;
    return Entry(type);
  }

  // The type without typedefs and qualifiers.
  std::optional<Entry> bareType() const {
    std::optional<Entry> bare = type();
    if (bare && dwarf_peel_type(&bare->die_, &bare->die_) != 0) return std::nullopt;
    return bare;
  }

  std::vector<Entry> children() const {
    std::vector<Entry> children;
    Dwarf_Die child;
    for (int end = dwarf_child(&die_, &child); end == 0; end = dwarf_siblingof(&child, &child)) {
      children.emplace_back(child);
    }
    return children;
  }

 private:
  mutable Dwarf_Die die_;  // libdw caches in it
};

std::string spellBaseType(const Entry& type) {
  std::string bits = std::to_string(type.number(DW_AT_byte_size).value_or(0) * 8);
  switch (type.number(DW_AT_encoding).value_or(0)) {
    case DW_ATE_signed:
    case DW_ATE_signed_char:
      return type.name() == "char" ? "U8" : "I" + bits;
    case DW_ATE_unsigned:
    case DW_ATE_unsigned_char:
    case DW_ATE_UTF:
      return "U" + bits;
    default:
      return type.name();
  }
}

class Scanner {
 public:
  void scanUnit(const Entry& unit) {
    index(unit, "");
    while (!wanted_.empty()) {
      Entry type = wanted_.back();
      wanted_.pop_back();
      describe(type);
    }
  }

  std::vector<Structure> finish() {
    // OpenJ9's StructureReader refuses a blob without this.
    addConstant("J9BuildFlags", {"J9VM_OPT_USE_OMR_DDR", 1});
    std::vector<Structure> all;
    for (auto& [name, structure] : structures_) {
      if (!structure.fields.empty() || !structure.constants.empty() || !structure.superclass.empty()) {
        all.push_back(std::move(structure));
      }
    }
    return all;
  }

 private:
  void index(const Entry& scope, const std::string& prefix) {
    for (const Entry& entry : scope.children()) {
      std::string name = entry.name();
      if (entry.tag() == DW_TAG_namespace) {
        index(entry, name.empty() ? prefix : prefix + name + "::");
      } else if (entry.isRecordOrEnum() && !name.empty()) {
        nameType(entry, prefix + name);
      } else if (entry.tag() == DW_TAG_typedef) {
        std::optional<Entry> target = entry.type();
        if (target && target->isRecordOrEnum() && target->name().empty()) nameType(*target, prefix + name);
      } else if (entry.tag() == DW_TAG_variable && !scope.isRecord() && entry.isFromProject()) {
        if (std::optional<Constant> constant = constantOf(entry)) {
          addConstant(structureName(prefix + "Constants"), *constant);
        }
      }
    }
  }

  void nameType(const Entry& type, const std::string& name) {
    if (name.size() + kRoomForDecoration <= kMaxStringLength) names_[type.identity()] = name;
    if (type.isFromProject()) wanted_.push_back(type);
    index(type, name + "::");
  }

  const std::string* nameOf(const Entry& type) const {
    auto found = names_.find(type.identity());
    return found == names_.end() ? nullptr : &found->second;
  }

  static std::optional<Constant> constantOf(const Entry& variable) {
    std::optional<Entry> type = variable.bareType();
    std::optional<uint64_t> value = variable.number(DW_AT_const_value);
    if (!type || !value || variable.name().empty()) return std::nullopt;
    bool isInteger = type->tag() == DW_TAG_base_type && type->number(DW_AT_encoding) != DW_ATE_float;
    if (!isInteger && type->tag() != DW_TAG_enumeration_type) return std::nullopt;
    return Constant{variable.name(), *value};
  }

  void addConstant(const std::string& owner, const Constant& constant) {
    Structure& structure = structures_[owner];
    structure.name = owner;
    std::erase(structure.constants, constant);
    structure.constants.push_back(constant);
  }

  void describe(const Entry& type) {
    const std::string* name = nameOf(type);
    if (!name || type.has(DW_AT_declaration)) return;
    auto [slot, isNew] = structures_.try_emplace(structureName(*name));
    if (!isNew) return;
    Structure& structure = slot->second;
    structure.name = slot->first;
    structure.size = type.number(DW_AT_byte_size).value_or(0);
    addMembers(structure, type, "", 0);
  }

  void addMembers(Structure& structure, const Entry& type, const std::string& prefix, uint32_t start) {
    for (const Entry& member : type.children()) {
      uint32_t offset = start + member.number(DW_AT_data_member_location).value_or(0);
      if (member.isDataMember()) {
        addField(structure, member, prefix, offset);
      } else if (member.tag() == DW_TAG_inheritance) {
        addBase(structure, *member.bareType(), prefix, offset);
      } else if (!prefix.empty()) {
        continue;  // the constants of a flattened member's type are not this structure's
      } else if (member.tag() == DW_TAG_enumerator) {
        structure.constants.push_back({member.name(), member.number(DW_AT_const_value).value_or(0)});
      } else if (member.tag() == DW_TAG_enumeration_type && member.name().empty()) {
        addMembers(structure, member, prefix, start);
      } else if (member.tag() == DW_TAG_variable || member.tag() == DW_TAG_member) {
        if (std::optional<Constant> constant = constantOf(member)) structure.constants.push_back(*constant);
      }
    }
  }

  // The format names one base, at offset 0. The fields of any other are listed as the structure's own.
  void addBase(Structure& structure, const Entry& base, const std::string& prefix, uint32_t offset) {
    if (offset == 0 && prefix.empty() && structure.superclass.empty() && nameOf(base)) {
      structure.superclass = structureName(*nameOf(base));
      wanted_.push_back(base);
    } else {
      addMembers(structure, base, prefix, offset);
    }
  }

  void addField(Structure& structure, const Entry& member, const std::string& prefix, uint32_t offset) {
    std::string name = member.name();
    std::optional<Entry> bare = member.bareType();
    if (bare && bare->isRecord() && !nameOf(*bare)) {
      return addMembers(structure, *bare, name.empty() ? prefix : prefix + name + ".", offset);
    }
    std::string type = spell(member.type(), true);
    if (std::optional<uint64_t> width = member.number(DW_AT_bit_size)) {
      type += ":" + std::to_string(*width);
      offset += firstBitOf(member, *width) / 8;
    }
    if (prefix.size() + name.size() <= kMaxStringLength) structure.fields.push_back({prefix + name, type, offset});
  }

  // DWARF 4 counts from the top of the storage unit; DWARF 5 from the start of the record.
  static uint64_t firstBitOf(const Entry& member, uint64_t width) {
    std::optional<uint64_t> fromTop = member.number(DW_AT_bit_offset);
    if (fromTop) return member.number(DW_AT_byte_size).value_or(0) * 8 - *fromTop - width;
    return member.number(DW_AT_data_bit_offset).value_or(0);
  }

  std::string spell(const std::optional<Entry>& type, bool isEmbedded) {
    if (!type) return "void";
    switch (type->tag()) {
      case DW_TAG_base_type:
        return spellBaseType(*type);
      case DW_TAG_const_type:
        return qualify("const ", spell(type->type(), isEmbedded));
      case DW_TAG_volatile_type:
        return qualify("volatile ", spell(type->type(), isEmbedded));
      case DW_TAG_typedef:
      case DW_TAG_restrict_type:
        return spell(type->type(), isEmbedded);
      case DW_TAG_pointer_type:
      case DW_TAG_reference_type:
      case DW_TAG_rvalue_reference_type: {
        std::string target = spell(type->type(), false);
        return target.ends_with('*') ? "void**" : target.ends_with(']') ? "void*" : target + "*";
      }
      case DW_TAG_array_type: {
        std::string text = spell(type->type(), isEmbedded);
        for (const Entry& dimension : type->children()) text += dimension.tag() == DW_TAG_subrange_type ? "[]" : "";
        return text;
      }
      default:
        return spellNamedType(*type, isEmbedded);
    }
  }

  std::string spellNamedType(const Entry& type, bool isEmbedded) {
    const std::string* name = nameOf(type);
    if (!name) return type.tag() == DW_TAG_enumeration_type ? spell(type.type(), isEmbedded) : "void";
    // An atomic is its value, which a reader should not have to dig out of the library's wrappers.
    if (name->starts_with("std::atomic<") && name->ends_with('>')) {
      for (const Entry& child : type.children()) {
        if (child.tag() == DW_TAG_template_type_parameter) return qualify("volatile ", spell(child.type(), isEmbedded));
      }
    }
    if (isEmbedded) wanted_.push_back(type);
    static const std::map<int, std::string> kKeywords = {{DW_TAG_structure_type, "struct "},
                                                         {DW_TAG_class_type, "class "},
                                                         {DW_TAG_enumeration_type, "enum "},
                                                         {DW_TAG_union_type, ""}};
    return kKeywords.at(type.tag()) + *name;
  }

  static std::string qualify(const std::string& qualifier, const std::string& type) {
    return type.starts_with(qualifier) ? type : qualifier + type;
  }

  static constexpr size_t kRoomForDecoration = sizeof "const volatile struct *[][][]";

  std::unordered_map<const void*, std::string> names_;
  std::vector<Entry> wanted_;
  std::map<std::string, Structure> structures_;
};

}  // namespace

std::optional<std::vector<Structure>> scanDwarf(const std::string& path, std::string& error) {
  // libdwfl, unlike plain libdw, applies an object file's relocations.
  static const Dwfl_Callbacks kCallbacks = {
      .find_debuginfo = [](auto...) { return -1; },
      .section_address = dwfl_offline_section_address,
  };
  std::unique_ptr<Dwfl, decltype(&dwfl_end)> session(dwfl_begin(&kCallbacks), dwfl_end);
  Dwfl_Module* module = dwfl_report_offline(session.get(), path.c_str(), path.c_str(), -1);
  Dwarf_Addr bias = 0;
  if (!module || dwfl_report_end(session.get(), nullptr, nullptr) != 0 || !dwfl_module_getdwarf(module, &bias)) {
    error = dwfl_errmsg(-1);
    return std::nullopt;
  }
  Scanner scanner;
  for (Dwarf_Die* unit = nullptr; (unit = dwfl_module_nextcu(module, unit, &bias));) scanner.scanUnit(Entry(*unit));
  return scanner.finish();
}

}  // namespace ddr
