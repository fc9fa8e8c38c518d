#include "ddr/inspect/memory.h"

#include <elf.h>
#include <fmt/core.h>
#include <sys/procfs.h>
#include <zlib.h>

#include <algorithm>

#include "port/core_file.h"
#include "port/virtual_memory.h"

namespace ddr {
namespace {

constexpr size_t kLargestInflatedCore = size_t{1} << 37;
constexpr size_t kLongestZeros = size_t{1} << 36;

template <typename T>
std::optional<T> structAt(std::span<const uint8_t> bytes, uint64_t offset) {
  if (offset > bytes.size() || bytes.size() - offset < sizeof(T)) return std::nullopt;
  T value;
  std::memcpy(&value, bytes.data() + offset, sizeof(T));
  return value;
}

std::shared_ptr<uint8_t> reservePages(size_t bytes, port::Access access) {
  auto* start = static_cast<uint8_t*>(port::reserve(bytes, access, port::MemoryCategory::Tools));
  if (start == nullptr) throw Failure("there is no address space to read it in");
  return {start, [bytes](uint8_t* pages) { port::release(pages, bytes); }};
}

// Returns the inflated size. Most of a core is zeros, and such pages of `destination` are left untouched, so that they
// take no memory. Inflation stops at damaged input.
size_t inflateInto(std::span<const uint8_t> input, uint8_t* destination) {
  constexpr int kGzipWindow = 15 + 16;  // for zlib: a window of 2^15 bytes, and 16 to expect a gzip header
  constexpr size_t kMostInputAtOnce = size_t{1} << 30;
  static const uint8_t kZeros[port::kPageSize] = {};
  z_stream stream{};
  int status = inflateInit2(&stream, kGzipWindow);
  const std::unique_ptr<z_stream, int (*)(z_stream*)> ending(&stream, inflateEnd);
  std::vector<uint8_t> buffer(size_t{1} << 20);
  size_t size = 0;
  while (status == Z_OK) {
    stream.next_in = const_cast<uint8_t*>(input.data());
    stream.avail_in = std::min(input.size(), kMostInputAtOnce);
    stream.next_out = buffer.data();
    stream.avail_out = buffer.size();
    status = inflate(&stream, Z_NO_FLUSH);
    input = input.subspan(stream.next_in - input.data());
    const size_t count = buffer.size() - stream.avail_out;
    if (size + count > kLargestInflatedCore)
      throw Failure(fmt::format("it inflates to more than {} GiB", kLargestInflatedCore >> 30));
    for (size_t at = 0; at < count; at += port::kPageSize) {
      const size_t bytes = std::min(port::kPageSize, count - at);
      if (std::memcmp(&buffer[at], kZeros, bytes) != 0) std::memcpy(destination + size + at, &buffer[at], bytes);
    }
    size += count;
    if (status == Z_STREAM_END) status = inflateReset(&stream);  // another member may follow
  }
  return size;
}

}  // namespace

CorruptData::CorruptData(uint64_t address) : std::runtime_error(fmt::format("corrupt data at {:#x}", address)) {}

Memory Memory::ofCore(const std::string& path) {
  Memory memory;
  OrProblem<port::MappedFile> file = port::MappedFile::open(path);
  if (file.failed()) throw Failure(file.problem().text());
  memory.file_ = std::move(*file);
  std::span<const uint8_t> core = memory.file_->bytes();
  constexpr uint8_t kGzipMagic[] = {0x1f, 0x8b};
  if (core.size() > 2 && core[0] == kGzipMagic[0] && core[1] == kGzipMagic[1]) {
    memory.inflated_ = reservePages(kLargestInflatedCore, port::Access::ReadWrite);
    core = {memory.inflated_.get(), inflateInto(core, memory.inflated_.get())};
  }
  memory.readSegments(core);
  return memory;
}

Memory Memory::ofProcess(int process) {
  Memory memory;
  memory.process_ = process;
  memory.page_ = reservePages(port::kPageSize, port::Access::ReadWrite);
  for (const port::Mapping& mapping : port::mappingsOf(process))
    memory.regions_.push_back({mapping.start, mapping.end, nullptr, mapping.isWritable});
  if (memory.regions_.empty()) throw Failure("there is no such process, or it belongs to another user");
  return memory;
}

void Memory::readSegments(std::span<const uint8_t> core) {
  std::optional<Elf64_Ehdr> header = structAt<Elf64_Ehdr>(core, 0);
  if (!header || std::memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 || header->e_type != ET_CORE ||
      header->e_machine != EM_X86_64) {
    throw Failure("it is not an x86-64 core file");
  }
  for (size_t i = 0; i < header->e_phnum; ++i) {
    std::optional<Elf64_Phdr> segment = structAt<Elf64_Phdr>(core, header->e_phoff + i * sizeof(Elf64_Phdr));
    if (!segment || segment->p_offset >= core.size()) continue;
    std::span<const uint8_t> bytes =
        core.subspan(segment->p_offset, std::min(segment->p_filesz, core.size() - segment->p_offset));
    if (segment->p_type == PT_NOTE) readNotes(bytes);
    if (segment->p_type != PT_LOAD || bytes.size() < sizeof(uint64_t) || segment->p_vaddr + bytes.size() < bytes.size())
      continue;
    const bool isWritable = (segment->p_flags & PF_W) != 0;
    regions_.push_back({segment->p_vaddr, segment->p_vaddr + bytes.size(), bytes.data(), isWritable});
    // A segment may be longer in memory than in the file. In the VM's own cores the rest is untouched, and so zero. The
    // kernel also leaves out read-only mappings of files, which are not zero.
    if (isWritable) addZeros(segment->p_vaddr + segment->p_filesz, segment->p_vaddr + segment->p_memsz);
  }
  std::sort(regions_.begin(), regions_.end(), [](const Region& a, const Region& b) { return a.start < b.start; });
}

void Memory::addZeros(uint64_t start, uint64_t end) {
  if (end <= start || end - start < sizeof(uint64_t) || end - start > kLongestZeros) return;
  if (zeros_ == nullptr) zeros_ = reservePages(kLongestZeros, port::Access::Read);
  regions_.push_back({start, end, zeros_.get(), false});
}

void Memory::readNotes(std::span<const uint8_t> notes) {
  for (uint64_t at = 0; std::optional<Elf64_Nhdr> note = structAt<Elf64_Nhdr>(notes, at);) {
    at += sizeof(Elf64_Nhdr) + port::alignUp(note->n_namesz, 4);
    if (std::optional<elf_prstatus> status =
            note->n_type == NT_PRSTATUS ? structAt<elf_prstatus>(notes, at) : std::nullopt) {
      user_regs_struct registers{};
      std::memcpy(&registers, status->pr_reg, sizeof(registers));
      registers_[status->pr_pid] = {registers.rip, registers.rsp};
    }
    at += port::alignUp(note->n_descsz, 4);
  }
}

std::optional<Memory::Registers> Memory::registersOf(int threadId) const {
  auto found = registers_.find(threadId);
  return found == registers_.end() ? std::nullopt : std::optional(found->second);
}

Memory::Region Memory::regionAt(uint64_t address) const {
  if (process_ != 0) {
    const uint64_t start = port::alignDown(address, port::kPageSize);
    forgetRecent();
    if (!port::readProcessMemory(process_, start, page_.get(), port::kPageSize)) throw CorruptData(address);
    return {start, start + port::kPageSize, page_.get()};
  }
  auto after = std::partition_point(regions_.begin(), regions_.end(),
                                    [&](const Region& region) { return region.start <= address; });
  if (after == regions_.begin() || address >= after[-1].end) throw CorruptData(address);
  return after[-1];
}

void Memory::read(uint64_t address, void* buffer, size_t bytes) const {
  auto isIn = [&](const Region& region) { return region.start <= address && address < region.end; };
  for (auto* to = static_cast<uint8_t*>(buffer); bytes > 0;) {
    if (!isIn(recent_)) std::swap(recent_, previous_);
    if (!isIn(recent_)) recent_ = regionAt(address);
    size_t count = std::min(bytes, recent_.end - address);
    to = std::copy_n(recent_.bytes + (address - recent_.start), count, to);
    address += count;
    bytes -= count;
  }
}

std::string Memory::bytesAt(uint64_t address, size_t count) const {
  constexpr size_t kLongestText = size_t{64} << 20;
  if (count > kLongestText) throw CorruptData(address);
  std::string text(count, 0);
  read(address, text.data(), count);
  return text;
}

}  // namespace ddr
