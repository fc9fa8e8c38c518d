// A worklist algorithm. A walk of the project's namespaces puts the wanted types on the list, and describing a type may
// add the types of its members. Entries of an unknown kind are skipped, so a new compiler's additions do no harm.
#include "ddr/generator/dwarf_scanner.h"

#include <elfutils/libdwfl.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <memory>
#include <unordered_map>

#include "ddr/generator/dwarf_entry.h"
#include "ddr/generator/type_names.h"
#include "ddr/names.h"

namespace ddr {
namespace {

using Origin = Entry::Origin;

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

// The qualified names of one compilation unit. They are computed on demand, because most of a unit is the C++ library's
// and is never needed.
class UnitNames {
 public:
  explicit UnitNames(const Entry& unit) : unit_(unit) {
    const std::string path = unit.name();
    for (char letter : path.substr(path.rfind('/') + 1)) privateScope_ += std::isalnum(letter) != 0 ? letter : '_';
    privateScope_ += "::";
  }

  // "monitors_cpp::"
  const std::string& privateScope() const { return privateScope_; }

  enum class Within : uint8_t { Namespace, NamespaceOrType };

  // The entry's scope, such as "vm::Class::". Returns nullopt within a function or a nameless type.
  std::optional<std::string> scopeOf(const Entry& entry, Within allowed = Within::NamespaceOrType) {
    const Dwarf_Off wanted = entry.declaration().offset();
    std::string prefix;
    for (const Entry* scope = &unit_;;) {
      const std::vector<Entry>& inner = childrenOf(*scope);
      auto after =
          std::partition_point(inner.begin(), inner.end(), [&](const Entry& e) { return e.offset() <= wanted; });
      if (after == inner.begin()) return std::nullopt;
      scope = &after[-1];
      if (scope->offset() == wanted) return prefix;
      if (scope->tag() == DW_TAG_namespace) {
        prefix += scope->name().empty() ? privateScope_ : scope->name() + "::";
      } else {
        if (allowed == Within::Namespace || !scope->isRecord() || nameOf(*scope).empty()) return std::nullopt;
        prefix = nameOf(*scope) + "::";
      }
    }
  }

  // Empty if the type has no name, or if the name is too long for a blob.
  const std::string& nameOf(const Entry& type) {
    auto found = names_.find(type.offset());
    return found != names_.end() ? found->second : names_[type.offset()] = qualifiedName(type);
  }

  void nameAfterTypedef(const Entry& alias) {
    std::optional<Entry> target = alias.type();
    if (target && target->isRecordOrEnum() && nameOf(*target).empty() && target->name().empty())
      names_[target->offset()] = qualifiedName(alias);
  }

  const std::vector<Entry>& childrenOf(const Entry& scope) {
    auto [slot, isNew] = children_.try_emplace(scope.offset());
    if (isNew) slot->second = scope.children();
    return slot->second;
  }

 private:
  static constexpr size_t kRoomForDecoration = sizeof "const volatile struct *[][][]";

  std::string qualifiedName(const Entry& entry) {
    const std::optional<std::string> scope = entry.name().empty() ? std::nullopt : scopeOf(entry);
    if (!scope) return {};
    std::string name = *scope + canonicalName(replaced(entry.name(), "(anonymous namespace)::", privateScope_));
    return name.size() + kRoomForDecoration <= kMaxStringLength ? name : "";
  }

  Entry unit_;
  std::string privateScope_;
  std::unordered_map<Dwarf_Off, std::vector<Entry>> children_;
  std::unordered_map<Dwarf_Off, std::string> names_;
};

class UnitScanner {
 public:
  UnitScanner(Dwfl_Module* module, const Entry& unit, std::map<std::string, Structure>& structures)
      : module_(module),
        names_(unit),
        constantsFrom_(unit.name().ends_with("_headers.cpp") ? Origin::Header : Origin::Source),
        structures_(structures) {}

  void scan(const Entry& unit) {
    walk(unit);
    while (!wanted_.empty()) {
      Entry type = wanted_.back();
      wanted_.pop_back();
      describe(type);
    }
  }

 private:
  // An instance of a template is wanted only once a field has it, since compilers differ on which others they keep.
  void walk(const Entry& scope) {
    for (const Entry& entry : names_.childrenOf(scope)) {
      const int tag = entry.tag();
      if (tag == DW_TAG_namespace) {
        if (entry.name() != "std" && entry.name() != "fmt") walk(entry);
      } else if (tag == DW_TAG_typedef && entry.origin() != Origin::Library) {
        names_.nameAfterTypedef(entry);
        if (std::optional<Entry> target = entry.type(); target && target->name().empty()) want(*target);
      } else if (entry.isRecordOrEnum() && entry.name().find('<') == std::string::npos) {
        if (want(entry)) walk(entry);
      } else if (tag == DW_TAG_variable && !scope.isRecord() && entry.origin() == constantsFrom_) {
        addToNamespace(entry);
      }
    }
  }

  // Puts a record or enum on the worklist, unless it is a library's. Returns whether it did.
  bool want(const Entry& type) {
    const bool isWanted = type.isRecordOrEnum() && type.origin() != Origin::Library;
    if (isWanted) wanted_.push_back(type);
    return isWanted;
  }

  const std::string* nameOf(const Entry& type) {
    const std::string* name = type.isRecordOrEnum() ? &names_.nameOf(type) : nullptr;
    return name == nullptr || name->empty() ? nullptr : name;
  }

  // DWARF may omit the value of a constant that has storage. This reads the value from the object file's data.
  std::optional<uint64_t> storedValue(const Entry& variable, const Entry& type) const {
    std::optional<Dwarf_Addr> address = variable.address();
    Dwarf_Addr bias = 0;
    Elf_Scn* section = address ? dwfl_module_address_section(module_, &*address, &bias) : nullptr;
    const Elf_Data* data = section != nullptr ? elf_getdata(section, nullptr) : nullptr;
    const uint64_t bytes = type.number(DW_AT_byte_size).value_or(0);
    if (data == nullptr || data->d_buf == nullptr || bytes == 0 || bytes > 8 || *address + bytes > data->d_size)
      return std::nullopt;
    uint64_t bits = 0;
    std::memcpy(&bits, static_cast<const char*>(data->d_buf) + *address, bytes);
    const uint64_t unused = 64 - bytes * 8;
    return spellBaseType(type.bareType().value_or(type))[0] == 'I' ? static_cast<int64_t>(bits << unused) >> unused
                                                                   : bits;
  }

  std::optional<Constant> constantOf(const Entry& variable) const {
    std::optional<Entry> type = variable.bareType();
    if (!type || variable.name().empty()) return std::nullopt;
    bool isInteger = type->tag() == DW_TAG_base_type && type->number(DW_AT_encoding) != DW_ATE_float;
    if (!isInteger && type->tag() != DW_TAG_enumeration_type) return std::nullopt;
    std::optional<uint64_t> value = variable.number(DW_AT_const_value);
    if (variable.type().value_or(*type).tag() != DW_TAG_const_type) return std::nullopt;
    if (!value) value = storedValue(variable, *type);
    return value ? std::optional(Constant{variable.name(), *value}) : std::nullopt;
  }

  void addToNamespace(const Entry& variable) {
    constexpr std::string_view kMacroPrefix = "macro_";  // see include-headers
    std::optional<Constant> constant = constantOf(variable);
    if (!constant || constant->name.ends_with('>')) return;
    std::optional<std::string> scope = names_.scopeOf(variable, UnitNames::Within::Namespace);
    if (!scope) return;
    if (constant->name.starts_with(kMacroPrefix)) constant->name.erase(0, kMacroPrefix.size());
    if (variable.origin() == Origin::Source && scope->find(names_.privateScope()) == std::string::npos)
      *scope += names_.privateScope();
    const std::string owner = structureName(*scope + "Constants");
    Structure& structure = structures_[owner];
    structure.name = owner;
    std::erase(structure.constants, *constant);
    structure.constants.push_back(*constant);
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
        if (type.origin() != Origin::Library) addMembers(structure, member, prefix, start);
      } else if (member.tag() == DW_TAG_template_type_parameter) {
        if (std::optional<Entry> argument = member.bareType()) want(*argument);
      } else if ((member.tag() == DW_TAG_variable || member.tag() == DW_TAG_member) &&
                 type.origin() != Origin::Library) {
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
    std::string type = spell(member.type(), true);
    std::optional<Entry> bare = member.bareType();
    if (bare && bare->isRecord() && !nameOf(*bare)) {
      return addMembers(structure, *bare, name.empty() ? prefix : prefix + name + ".", offset);
    }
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
        names_.nameAfterTypedef(*type);
        return spell(type->type(), isEmbedded);
      case DW_TAG_restrict_type:
        return spell(type->type(), isEmbedded);
      case DW_TAG_pointer_type:
      case DW_TAG_reference_type:
      case DW_TAG_rvalue_reference_type: {
        std::string target = spell(type->type(), false);
        return target.ends_with('*') ? "void**" : target.ends_with(']') ? "void*" : target + "*";
      }
      case DW_TAG_ptr_to_member_type:
        return "U8[]";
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
    if (!want(type) && isEmbedded) wanted_.push_back(type);
    static const std::map<int, std::string> kKeywords = {{DW_TAG_structure_type, "struct "},
                                                         {DW_TAG_class_type, "class "},
                                                         {DW_TAG_enumeration_type, "enum "},
                                                         {DW_TAG_union_type, ""}};
    return kKeywords.at(type.tag()) + *name;
  }

  // "const" comes first, whichever the compiler applied first.
  static std::string qualify(const std::string& qualifier, const std::string& type) {
    constexpr std::string_view kConst = "const ";
    if (type.starts_with(kConst) && qualifier != kConst)
      return std::string(kConst) + qualify(qualifier, type.substr(kConst.size()));
    return type.starts_with(qualifier) ? type : qualifier + type;
  }

  Dwfl_Module* module_;
  UnitNames names_;
  // g++ makes an instance of a variable template look like a constant, and each unit has other instances. So a header's
  // constants are taken only from the unit that include-headers writes.
  Origin constantsFrom_;
  std::vector<Entry> wanted_;
  std::map<std::string, Structure>& structures_;
};

// Drops constants that share a name but differ in value, as the instances of a variable template do.
void removeAmbiguous(std::vector<Constant>& constants) {
  std::map<std::string, int> uses;
  for (const Constant& constant : constants) ++uses[constant.name];
  std::erase_if(constants, [&](const Constant& constant) { return uses[constant.name] > 1; });
}

}  // namespace

OrProblem<std::vector<Structure>> scanDwarf(const std::string& path) {
  // libdwfl, unlike plain libdw, applies an object file's relocations.
  static const Dwfl_Callbacks kCallbacks = {
      .find_debuginfo = [](auto...) { return -1; },
      .section_address = dwfl_offline_section_address,
  };
  std::unique_ptr<Dwfl, decltype(&dwfl_end)> session(dwfl_begin(&kCallbacks), dwfl_end);
  Dwfl_Module* module = dwfl_report_offline(session.get(), path.c_str(), path.c_str(), -1);
  if (!module || dwfl_report_end(session.get(), nullptr, nullptr) != 0) return Problem(dwfl_errmsg(-1));
  std::map<std::string, Structure> structures;
  Dwarf_Addr bias = 0;
  for (Dwarf_Die* unit = nullptr; (unit = dwfl_module_nextcu(module, unit, &bias));)
    UnitScanner(module, Entry(*unit), structures).scan(Entry(*unit));
  std::vector<Structure> all;
  for (auto& [name, structure] : structures) {
    removeAmbiguous(structure.constants);
    if (!structure.fields.empty() || !structure.constants.empty() || !structure.superclass.empty())
      all.push_back(std::move(structure));
  }
  return all;
}

}  // namespace ddr
