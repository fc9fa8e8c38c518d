#include "vm/classes/zip_archive.h"

#include <fmt/core.h>
#include <zlib.h>

#include <cstring>

namespace vm {
namespace {

constexpr uint32_t kEndSignature = 0x0605'4b50;
constexpr uint32_t kDirectorySignature = 0x0201'4b50;
constexpr uint32_t kZip64LocatorSignature = 0x0706'4b50;
constexpr size_t kEndBytes = 22;
constexpr size_t kZip64EndBytes = 56;
constexpr size_t kZip64LocatorBytes = 20;
constexpr size_t kDirectoryHeaderBytes = 46;
constexpr size_t kLocalHeaderBytes = 30;
constexpr size_t kMaxCommentBytes = 0xffff;

// Little-endian; zero outside the file.
template <typename T>
T field(Bytes file, size_t offset) {
  T value = 0;
  if (offset <= file.size() && sizeof(T) <= file.size() - offset) std::memcpy(&value, file.data() + offset, sizeof(T));
  return value;
}

std::optional<size_t> findEndRecord(Bytes file) {
  for (size_t back = kEndBytes; back <= file.size() && back <= kEndBytes + kMaxCommentBytes; ++back) {
    if (field<uint32_t>(file, file.size() - back) == kEndSignature) return file.size() - back;
  }
  return std::nullopt;
}

bool inflateExactly(Bytes input, std::vector<uint8_t>& output) {
  uint8_t unused = 0;
  z_stream stream{.next_in = const_cast<uint8_t*>(input.data()),
                  .avail_in = static_cast<uInt>(input.size()),
                  .next_out = output.empty() ? &unused : output.data(),
                  .avail_out = static_cast<uInt>(output.size())};
  bool isExact =
      inflateInit2(&stream, -MAX_WBITS) == Z_OK && inflate(&stream, Z_FINISH) == Z_STREAM_END && stream.avail_out == 0;
  inflateEnd(&stream);
  return isExact;
}

}  // namespace

bool ZipArchive::hasEndRecord(Bytes file) { return findEndRecord(file).has_value(); }

std::optional<ZipArchive> ZipArchive::open(Bytes file) {
  std::optional<size_t> endRecord = findEndRecord(file);
  if (!endRecord) return std::nullopt;
  size_t end = *endRecord;
  size_t directoryBytes = field<uint32_t>(file, end + 12);
  size_t directoryOffset = field<uint32_t>(file, end + 16);
  if (field<uint32_t>(file, end - kZip64LocatorBytes) == kZip64LocatorSignature)
    end -= kZip64LocatorBytes + kZip64EndBytes;
  if (end > file.size() || directoryBytes + directoryOffset > end) return std::nullopt;
  size_t prefixBytes = end - directoryBytes - directoryOffset;  // such as a script before the archive

  ZipArchive archive;
  archive.file_ = file;
  for (size_t at = end - directoryBytes; at < end;) {
    size_t nameBytes = field<uint16_t>(file, at + 28);
    size_t next =
        at + kDirectoryHeaderBytes + nameBytes + field<uint16_t>(file, at + 30) + field<uint16_t>(file, at + 32);
    if (field<uint32_t>(file, at) != kDirectorySignature || next > end) return std::nullopt;
    std::string_view name(reinterpret_cast<const char*>(&file[at + kDirectoryHeaderBytes]), nameBytes);
    archive.entries_[name] = {field<uint16_t>(file, at + 10), field<uint32_t>(file, at + 16),
                              field<uint32_t>(file, at + 20), field<uint32_t>(file, at + 24),
                              prefixBytes + field<uint32_t>(file, at + 42)};
    at = next;
  }
  return archive;
}

std::optional<ZipArchive::Contents> ZipArchive::read(std::string_view name) const {
  auto found = entries_.find(name);
  if (found == entries_.end()) return std::nullopt;
  const Entry& entry = found->second;
  if (entry.bytes > kMaxEntryBytes) return Problem(fmt::format("it is over the limit of {} MiB", kMaxEntryBytes >> 20));
  size_t header = entry.headerOffset;
  size_t start = header + kLocalHeaderBytes + field<uint16_t>(file_, header + 26) + field<uint16_t>(file_, header + 28);
  if (start + entry.storedBytes > file_.size()) return Problem("it runs past the end of the file");

  Bytes stored = file_.subspan(start, entry.storedBytes);
  std::vector<uint8_t> bytes(entry.bytes);
  if (entry.method == Z_DEFLATED) {
    if (!inflateExactly(stored, bytes)) return Problem("it does not inflate to its stated size");
  } else if (entry.method == 0 && stored.size() == bytes.size()) {
    bytes.assign(stored.begin(), stored.end());
  } else {
    return Problem("it is neither stored nor deflated");
  }
  if (crc32(0, bytes.data(), bytes.size()) != entry.checksum) return Problem("its checksum is wrong");
  return Contents(std::move(bytes));
}

}  // namespace vm
