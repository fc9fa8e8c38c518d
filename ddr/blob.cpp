#include "ddr/blob.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <map>

namespace ddr {
namespace {

constexpr uint32_t kNoString = 0xFFFF'FFFF;

template <class T>
void append(std::string& bytes, T value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

class StringTable {
 public:
  uint32_t offsetOf(const std::string& text) {
    auto [entry, isNew] = offsets_.try_emplace(text, bytes_.size());
    if (isNew) {
      append<uint16_t>(bytes_, text.size());
      bytes_.append(text).append(text.size() % 2, '\0');
    }
    return entry->second;
  }
  const std::string& bytes() const { return bytes_; }

 private:
  std::map<std::string, uint32_t> offsets_;
  std::string bytes_;
};

// Reading past the end returns zeros and sets a flag, so that a caller needs only one check after several reads.
class Cursor {
 public:
  explicit Cursor(std::string_view bytes) : rest_(bytes) {}
  std::string_view take(size_t count) {
    overran_ |= count > rest_.size();
    std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  template <class T>
  T read() {
    T value{};
    std::string_view bytes = take(sizeof value);
    if (!overran_) std::memcpy(&value, bytes.data(), sizeof value);
    return value;
  }
  size_t remaining() const { return rest_.size(); }
  bool overran() const { return overran_; }

 private:
  std::string_view rest_;
  bool overran_ = false;
};

class Decoder {
 public:
  OrProblem<Blob> decode(std::string_view bytes) {
    Cursor file(bytes);
    const BlobHeader& header = blob_.header = file.read<BlobHeader>();
    if (file.overran()) {
      fail(fmt::format("{} bytes are too few for the header", bytes.size()));
    } else if (header.coreVersion != 1) {
      fail(fmt::format("its version is {:#x}, and only 1 is known", header.coreVersion));
    } else if (uint64_t{header.structDataSize} + header.stringTableDataSize != file.remaining()) {
      fail(fmt::format("the header announces {} + {} bytes, but {} follow", header.structDataSize,
                       header.stringTableDataSize, file.remaining()));
    } else {
      Cursor records(file.take(header.structDataSize));
      readStrings(Cursor(file.take(header.stringTableDataSize)));
      for (uint32_t i = 0; i < header.structureCount && !problem_; ++i) readStructure(records);
      if (records.remaining() != 0) fail(fmt::format("{} bytes follow the last structure", records.remaining()));
    }
    if (problem_) return problem_;
    return std::move(blob_);
  }

 private:
  void fail(std::string why) {
    if (!problem_) problem_ = std::move(why);
  }

  void readStrings(Cursor table) {
    while (table.remaining() != 0 && !problem_) {
      uint32_t offset = blob_.header.stringTableDataSize - table.remaining();
      auto length = table.read<uint16_t>();
      blob_.strings.push_back({offset, std::string(table.take(length + length % 2).substr(0, length))});
      if (table.overran()) fail(fmt::format("the string at {:#x} runs past the table", offset));
      if (length > kMaxStringLength)
        fail(fmt::format("the string at {:#x} is over {} bytes", offset, kMaxStringLength));
    }
  }

  std::string stringAt(uint32_t offset) {
    auto found = std::ranges::lower_bound(blob_.strings, offset, {}, &TableString::offset);
    if (found != blob_.strings.end() && found->offset == offset) return found->text;
    fail(fmt::format("no string starts at {:#x}", offset));
    return {};
  }

  void readStructure(Cursor& records) {
    struct Record {
      uint32_t name, superclass, size, fieldCount, constantCount;
    };
    constexpr uint64_t kMemberSize = 12;  // of a field's record, and of a constant's
    auto record = records.read<Record>();
    if (records.overran() || (uint64_t{record.fieldCount} + record.constantCount) * kMemberSize > records.remaining()) {
      return fail(fmt::format("structure {} runs past the structure data", blob_.structures.size() + 1));
    }
    Structure structure{stringAt(record.name), record.superclass == kNoString ? "" : stringAt(record.superclass),
                        record.size};
    auto readString = [&] { return stringAt(records.read<uint32_t>()); };
    for (uint32_t i = 0; i < record.fieldCount; ++i) {
      structure.fields.push_back({readString(), readString(), records.read<uint32_t>()});
    }
    for (uint32_t i = 0; i < record.constantCount; ++i) {
      structure.constants.push_back({readString(), records.read<uint64_t>()});
    }
    blob_.structures.push_back(std::move(structure));
  }

  Blob blob_;
  Problem problem_;
};

std::string printable(std::string_view text) {
  std::string result;
  for (unsigned char c : text) result += c < ' ' || c == 0x7F ? fmt::format("\\x{:02x}", c) : std::string(1, c);
  return result;
}

std::string formatStructure(const Structure& structure) {
  std::string text =
      fmt::format("\nStruct name: {}\n {}\n sizeOf: {}\n fieldCount: {}\n constCount: {}\n", printable(structure.name),
                  structure.superclass.empty() ? "no superName" : "superName: " + printable(structure.superclass),
                  structure.size, structure.fields.size(), structure.constants.size());
  for (const Field& field : structure.fields) {
    text += fmt::format(" Field declaredName: {}\n  declaredType: {}\n  offset: {}\n", printable(field.name),
                        printable(field.type), field.offset);
  }
  for (const Constant& constant : structure.constants) {
    text += fmt::format(" Constant name: {}\n  value: {}\n", printable(constant.name), constant.value);
  }
  return text;
}

}  // namespace

std::string encodeBlob(const std::vector<Structure>& structures) {
  StringTable strings;
  std::string records;
  for (const Structure& structure : structures) {
    std::string members;
    for (const Field& field : structure.fields) {
      append(members, strings.offsetOf(field.name));
      append(members, strings.offsetOf(field.type));
      append(members, field.offset);
    }
    for (const Constant& constant : structure.constants) {
      append(members, strings.offsetOf(constant.name));
      append(members, constant.value);
    }
    append(records, strings.offsetOf(structure.name));
    append(records, structure.superclass.empty() ? kNoString : strings.offsetOf(structure.superclass));
    append(records, structure.size);
    append<uint32_t>(records, structure.fields.size());
    append<uint32_t>(records, structure.constants.size());
    records += members;
  }
  BlobHeader header;
  header.structDataSize = records.size();
  header.stringTableDataSize = strings.bytes().size();
  header.structureCount = structures.size();
  std::string bytes;
  append(bytes, header);
  return bytes + records + strings.bytes();
}

OrProblem<Blob> decodeBlob(std::string_view bytes) { return Decoder().decode(bytes); }

std::string formatBlob(const Blob& blob) {
  const BlobHeader& header = blob.header;
  std::string text = fmt::format(
      "Blob Header:\n coreVersion: {}\n sizeofBool: {}\n sizeofUDATA: {}\n bitfieldFormat: {}\n structDataSize: {}\n"
      " stringTableDataSize: {}\n structureCount: {}\n\n== STRINGS ==\n",
      header.coreVersion, header.sizeofBool, header.sizeofUdata, header.bitfieldFormat, header.structDataSize,
      header.stringTableDataSize, header.structureCount);
  size_t number = 0;
  for (const TableString& string : blob.strings) {
    text += fmt::format("{:5}: {:8x} [{}] {}\n", ++number, string.offset, string.text.size(), printable(string.text));
  }
  text += "\n== STRUCTS ==\n";
  std::map<std::string_view, const Structure*> byName;  // of two with one name, the later wins
  for (const Structure& structure : blob.structures) byName[structure.name] = &structure;
  for (const auto& [name, structure] : byName) text += formatStructure(*structure);
  return text;
}

}  // namespace ddr
