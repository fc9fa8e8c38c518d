// A DWARF debugging information entry (DIE), wrapped as a value over libdw.
#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <optional>
#include <string>
#include <vector>

namespace ddr {

class Entry {
 public:
  enum class Origin : uint8_t { Library, Header, Source };

  explicit Entry(Dwarf_Die die) : die_(die) {}

  int tag() const { return dwarf_tag(&die_); }
  // Offsets increase in preorder: an entry, then its children, then its next sibling.
  Dwarf_Off offset() const { return dwarf_dieoffset(&die_); }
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

  Origin origin() const {
    const char* file = dwarf_decl_file(&die_);
    // libdw has no name for file 0, the unit's own source.
    if (!file) return has(DW_AT_decl_file) ? Origin::Source : Origin::Library;
    std::string_view path = file;
    if (path.find("/usr/include/") != path.npos || path.find("/usr/lib/") != path.npos ||
        path.find("/../lib/gcc/") != path.npos || path.ends_with("<built-in>"))
      return Origin::Library;
    return path.ends_with(".cpp") ? Origin::Source : Origin::Header;
  }

  // Negative values are sign-extended.
  std::optional<uint64_t> number(int attribute) const {
    Dwarf_Attribute value;
    Dwarf_Word word = 0;
    if (!dwarf_attr(&die_, attribute, &value) || dwarf_formudata(&value, &word) != 0) return std::nullopt;
    return word;
  }

  // The address of a variable that has static storage.
  std::optional<Dwarf_Addr> address() const {
    Dwarf_Attribute location;
    Dwarf_Op* steps = nullptr;
    size_t count = 0;
    if (!dwarf_attr(&die_, DW_AT_location, &location) || dwarf_getlocation(&location, &steps, &count) != 0 ||
        count != 1)
      return std::nullopt;
    if (steps->atom == DW_OP_addr) return steps->number;
    Dwarf_Attribute indexed;
    Dwarf_Addr address = 0;
    if (steps->atom != DW_OP_addrx || dwarf_getlocation_attr(&location, steps, &indexed) != 0 ||
        dwarf_formaddr(&indexed, &address) != 0)
      return std::nullopt;
    return address;
  }

  // Empty for void.
  std::optional<Entry> type() const { return follow(DW_AT_type); }
  // For an out-of-line definition, the declaration that it completes, which is nested in the proper scope. Otherwise
  // this entry.
  Entry declaration() const { return has(DW_AT_specification) ? follow(DW_AT_specification).value_or(*this) : *this; }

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
  std::optional<Entry> follow(int attribute) const {
    Dwarf_Attribute value;
    Dwarf_Die other;
    if (!dwarf_attr_integrate(&die_, attribute, &value) || !dwarf_formref_die(&value, &other)) return std::nullopt;
    return Entry(other);
  }

  mutable Dwarf_Die die_;  // libdw caches in it
};

}  // namespace ddr
