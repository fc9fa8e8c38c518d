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

template <typename T>
std::optional<T> structAt(std::span<const uint8_t> bytes, uint64_t offset) {
  if (offset > bytes.size() || bytes.size() - offset < sizeof(T)) return std::nullopt;
  T value;
  std::memcpy(&value, bytes.data() + offset, sizeof(T));
  return value;
}

// Most of a core is zeros, and those pages are left untouched. What follows damage is left out.
size_t inflateInto(const std::string& path, uint8_t* destination) {
  std::unique_ptr<gzFile_s, int (*)(gzFile)> in(gzopen(path.c_str(), "rb"), gzclose);
  static const uint8_t kZeros[port::kPageSize] = {};
  uint8_t page[port::kPageSize];
  size_t size = 0;
  for (int count = 0; in != nullptr && (count = gzread(in.get(), page, sizeof(page))) > 0; size += count) {
    if (size + count > kLargestInflatedCore)
      throw Failure(fmt::format("it inflates to more than {} GiB", kLargestInflatedCore >> 30));
    if (std::memcmp(page, kZeros, count) != 0) std::memcpy(destination + size, page, count);
  }
  return size;
}

}  // namespace

CorruptData::CorruptData(uint64_t address) : std::runtime_error(fmt::format("corrupt data at {:#x}", address)) {}

Memory Memory::ofCore(const std::string& path) {
  Memory memory;
  memory.file_ = port::MappedFile::open(path);
  if (!memory.file_) throw Failure(port::lastErrorText());
  std::span<const uint8_t> core = memory.file_->bytes();
  if (core.size() > 2 && core[0] == 0x1f && core[1] == 0x8b) {
    auto* space = static_cast<uint8_t*>(port::reserve(kLargestInflatedCore, port::Access::ReadWrite));
    if (space == nullptr) throw Failure("there is no address space to inflate it in");
    memory.inflated_.reset(space, [](uint8_t* start) { port::release(start, kLargestInflatedCore); });
    core = {space, inflateInto(path, space)};
  }
  memory.readSegments(core);
  return memory;
}

Memory Memory::ofProcess(int process) {
  Memory memory;
  memory.process_ = process;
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
    regions_.push_back(
        {segment->p_vaddr, segment->p_vaddr + bytes.size(), bytes.data(), (segment->p_flags & PF_W) != 0});
  }
  std::sort(regions_.begin(), regions_.end(), [](const Region& a, const Region& b) { return a.start < b.start; });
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

void Memory::read(uint64_t address, void* buffer, size_t bytes) const {
  if (process_ != 0) {
    if (!port::readProcessMemory(process_, address, buffer, bytes)) throw CorruptData(address);
    return;
  }
  for (auto* to = static_cast<uint8_t*>(buffer); bytes > 0;) {
    auto after = std::partition_point(regions_.begin(), regions_.end(),
                                      [&](const Region& region) { return region.start <= address; });
    if (after == regions_.begin() || address >= after[-1].end) throw CorruptData(address);
    recent_ = after[-1];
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
