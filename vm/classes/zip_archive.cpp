// A ZIP file ends with an end record, which locates the central directory. The directory has a header for each entry,
// which locates the entry's local header, and the data follows that.
//
// An archive of over 65,535 entries or 4 GB uses ZIP64. It has a second end record, with fields of 64 bits, and a
// header's field that is all ones stands for a value in the header's extra data.
#include "vm/classes/zip_archive.h"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <cstring>

namespace vm {
namespace {

constexpr uint32_t kEndSignature = 0x0605'4b50;
constexpr uint32_t kDirectorySignature = 0x0201'4b50;
constexpr uint32_t kZip64LocatorSignature = 0x0706'4b50;
constexpr uint32_t kZip64EndSignature = 0x0606'4b50;
constexpr uint16_t kZip64ExtraTag = 1;
constexpr size_t kEndBytes = 22;
constexpr size_t kZip64EndBytes = 56;
constexpr size_t kZip64LocatorBytes = 20;
constexpr size_t kDirectoryHeaderBytes = 46;
constexpr size_t kLocalHeaderBytes = 30;
constexpr size_t kMaxCommentBytes = 0xffff;

// The offsets of fields in the end records, in a header of the central directory, and in a local header.
constexpr size_t kEndDirectoryBytesAt = 12;
constexpr size_t kEndDirectoryOffsetAt = 16;
constexpr size_t kZip64RemainderBytesAt = 4;
constexpr size_t kZip64RemainderAt = 12;
constexpr size_t kZip64DirectoryBytesAt = 40;
constexpr size_t kZip64DirectoryOffsetAt = 48;
constexpr size_t kMethodAt = 10;
constexpr size_t kChecksumAt = 16;
constexpr size_t kStoredBytesAt = 20;
constexpr size_t kFullBytesAt = 24;
constexpr size_t kNameBytesAt = 28;
constexpr size_t kExtraBytesAt = 30;
constexpr size_t kCommentBytesAt = 32;
constexpr size_t kLocalHeaderOffsetAt = 42;
constexpr size_t kLocalNameBytesAt = 26;
constexpr size_t kLocalExtraBytesAt = 28;

constexpr uint16_t kStoredMethod = 0;  // no compression

// Reads a little-endian field. A field outside the file reads as zero.
template <typename T>
T field(Bytes file, size_t offset) {
  T value = 0;
  if (offset <= file.size() && sizeof(T) <= file.size() - offset) std::memcpy(&value, file.data() + offset, sizeof(T));
  return value;
}

// A comment of unknown length follows the end record, so search backwards for its signature.
std::optional<size_t> findEndRecord(Bytes file) {
  for (size_t back = kEndBytes; back <= file.size() && back <= kEndBytes + kMaxCommentBytes; ++back) {
    if (field<uint32_t>(file, file.size() - back) == kEndSignature) return file.size() - back;
  }
  return std::nullopt;
}

// The locator lies just before the end record. The offset in it is wrong if something has been put before the archive,
// so this searches backwards for a record whose own length takes it up to the locator.
std::optional<size_t> findZip64EndRecord(Bytes file, size_t endRecord) {
  const size_t locator = endRecord - kZip64LocatorBytes;
  if (field<uint32_t>(file, locator) != kZip64LocatorSignature) return std::nullopt;
  for (size_t back = kZip64EndBytes; back <= locator && back <= kZip64EndBytes + kMaxCommentBytes; ++back) {
    const size_t at = locator - back;
    if (field<uint32_t>(file, at) == kZip64EndSignature &&
        field<uint64_t>(file, at + kZip64RemainderBytesAt) == back - kZip64RemainderAt)
      return at;
  }
  return std::nullopt;
}

// Extra data is a series of blocks, each with a tag and a length. The ZIP64 block has a value for each field that needs
// one, in the order of `fields`.
void widenFields(Bytes extra, std::initializer_list<size_t*> fields) {
  constexpr size_t kLengthAt = 2;
  constexpr size_t kDataAt = 4;
  size_t at = 0;
  while (at < extra.size() && field<uint16_t>(extra, at) != kZip64ExtraTag)
    at += kDataAt + field<uint16_t>(extra, at + kLengthAt);
  if (at >= extra.size()) return;
  at += kDataAt;
  for (size_t* value : fields) {
    if (*value != UINT32_MAX) continue;
    *value = field<uint64_t>(extra, at);
    at += sizeof(uint64_t);
  }
}

bool inflateExactly(Bytes input, std::vector<uint8_t>& output) {
  uint8_t unused = 0;
  z_stream stream{.next_in = const_cast<uint8_t*>(input.data()),
                  .avail_in = static_cast<uInt>(input.size()),
                  .next_out = output.empty() ? &unused : output.data(),
                  .avail_out = static_cast<uInt>(output.size())};
  // A negative window size tells zlib that the data has no zlib header.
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
  size_t directoryBytes = field<uint32_t>(file, end + kEndDirectoryBytesAt);
  size_t directoryOffset = field<uint32_t>(file, end + kEndDirectoryOffsetAt);
  if (const std::optional<size_t> zip64 = findZip64EndRecord(file, end)) {
    end = *zip64;
    directoryBytes = field<uint64_t>(file, end + kZip64DirectoryBytesAt);
    directoryOffset = field<uint64_t>(file, end + kZip64DirectoryOffsetAt);
  }
  if (directoryBytes > end || directoryOffset > end - directoryBytes) return std::nullopt;
  size_t prefixBytes = end - directoryBytes - directoryOffset;  // such as a script before the archive

  ZipArchive archive;
  archive.file_ = file;
  for (size_t at = end - directoryBytes; at < end;) {
    size_t nameBytes = field<uint16_t>(file, at + kNameBytesAt);
    size_t extraAt = at + kDirectoryHeaderBytes + nameBytes;
    size_t extraBytes = field<uint16_t>(file, at + kExtraBytesAt);
    size_t next = extraAt + extraBytes + field<uint16_t>(file, at + kCommentBytesAt);
    if (field<uint32_t>(file, at) != kDirectorySignature || next > end) return std::nullopt;
    Entry entry{field<uint16_t>(file, at + kMethodAt), field<uint32_t>(file, at + kChecksumAt),
                field<uint32_t>(file, at + kStoredBytesAt), field<uint32_t>(file, at + kFullBytesAt),
                field<uint32_t>(file, at + kLocalHeaderOffsetAt)};
    widenFields(file.subspan(extraAt, extraBytes), {&entry.bytes, &entry.storedBytes, &entry.headerOffset});
    entry.headerOffset = prefixBytes + std::min(entry.headerOffset, file.size());
    archive.entries_[{reinterpret_cast<const char*>(&file[at + kDirectoryHeaderBytes]), nameBytes}] = entry;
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
  size_t start = header + kLocalHeaderBytes + field<uint16_t>(file_, header + kLocalNameBytesAt) +
                 field<uint16_t>(file_, header + kLocalExtraBytesAt);
  if (start > file_.size() || entry.storedBytes > file_.size() - start)
    return Problem("it runs past the end of the file");

  Bytes stored = file_.subspan(start, entry.storedBytes);
  std::vector<uint8_t> bytes(entry.bytes);
  if (entry.method == Z_DEFLATED) {
    if (!inflateExactly(stored, bytes)) return Problem("it does not inflate to its stated size");
  } else if (entry.method == kStoredMethod && stored.size() == bytes.size()) {
    bytes.assign(stored.begin(), stored.end());
  } else {
    return Problem("it is neither stored nor deflated");
  }
  if (crc32(0, bytes.data(), bytes.size()) != entry.checksum) return Problem("its checksum is wrong");
  return Contents(std::move(bytes));
}

}  // namespace vm
