// The core file is an ELF header, the program headers, one note with a thread's registers, and then the pages of each
// segment. It is a sparse file, because the VM reserves gigabytes that it never touches.
#include "port/core_file.h"

#include <elf.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/procfs.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "port/file.h"
#include "port/memory_ledger.h"
#include "port/page_map.h"
#include "port/virtual_memory.h"

namespace port {
namespace {

template <typename T>
std::string_view bytesOf(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof(value)};
}

std::string statusNote(SignalContext* context) {
  elf_prstatus status{};
  status.pr_pid = currentThreadId();
  if (context != nullptr) {
    using enum Register;
    status.pr_cursig = static_cast<int16_t>(context->signal());
    user_regs_struct registers{.r15 = context->reg(R15),
                               .r14 = context->reg(R14),
                               .r13 = context->reg(R13),
                               .r12 = context->reg(R12),
                               .rbp = context->reg(Rbp),
                               .rbx = context->reg(Rbx),
                               .r11 = context->reg(R11),
                               .r10 = context->reg(R10),
                               .r9 = context->reg(R9),
                               .r8 = context->reg(R8),
                               .rax = context->reg(Rax),
                               .rcx = context->reg(Rcx),
                               .rdx = context->reg(Rdx),
                               .rsi = context->reg(Rsi),
                               .rdi = context->reg(Rdi),
                               .rip = context->pc(),
                               .rsp = context->sp()};
    std::memcpy(status.pr_reg, &registers, sizeof(registers));
  }
  // A note's name is padded to a multiple of 4 bytes, but its recorded size is without the padding.
  constexpr char kOwner[8] = "CORE";
  return std::string(bytesOf(Elf64_Nhdr{sizeof("CORE"), sizeof(status), NT_PRSTATUS}))
      .append(bytesOf(kOwner))
      .append(bytesOf(status));
}

// A part of a mapping. The file has it up to `savedEnd`, and the rest is zeros.
struct Segment : AddressRange {
  uintptr_t savedEnd;
  bool isAnonymous;
};

// Finds the pages that are not all zero. Reading every page is slow, but most of the gigabytes that the VM reserves
// would otherwise be written as zeros.
std::vector<bool> pagesWithData(uintptr_t start, size_t pages) {
  static constexpr std::array<char, kPageSize> kZeros{};
  std::array<char, kPageSize> page{};
  std::vector<bool> hasData(pages);
  for (size_t i = 0; i < pages; ++i)
    hasData[i] = readProcessMemory(getpid(), start + i * kPageSize, page.data(), kPageSize) && page != kZeros;
  return hasData;
}

std::vector<bool> pagesToSave(uintptr_t start, uintptr_t end, bool isAnonymous) {
  const size_t pages = (end - start) / kPageSize;
  if (!isAnonymous) return std::vector(pages, true);
  // The page map of a process that is not dumpable belongs to root.
  if (access("/proc/self/pagemap", R_OK) != 0) return pagesWithData(start, pages);
  return touchedPages(reinterpret_cast<void*>(start), pages);
}

// The start addresses, in order, of the mappings that are marked MADV_DONTDUMP, as a library does to protect a key.
std::vector<uintptr_t> mappingsKeptOutOfCores() {
  std::vector<uintptr_t> starts;
  std::string text = readFile("/proc/self/smaps").value_or("");
  std::replace(text.begin(), text.end(), '\n', '\0');
  uintptr_t start = 0;
  for (const char* line = text.c_str(); line < text.data() + text.size(); line += std::strlen(line) + 1) {
    char* rest = nullptr;
    if (const uintptr_t number = std::strtoull(line, &rest, 16); *rest == '-') start = number;
    if (std::string_view(line).starts_with("VmFlags:") && std::strstr(line, " dd") != nullptr) starts.push_back(start);
  }
  return starts;
}

// Splits the writable mappings into segments, each of which ends after a long run of untouched pages. Every segment has
// at least its first page in the file, because a reader takes a segment with no bytes for a mapping that the kernel
// left out.
std::vector<Segment> writableSegments() {
  constexpr size_t kLongestHole = size_t{1} << 20;
  const std::vector<uintptr_t> secret = mappingsKeptOutOfCores();
  std::vector<Segment> segments;
  for (const Mapping& mapping : mappingsOf(getpid())) {
    if (!mapping.isWritable || std::ranges::binary_search(secret, mapping.start)) continue;
#ifdef VM_SANITIZED
    // The sanitizer's shadow memory is terabytes, too much even to ask which pages are in use.
    if (mapping.size() > kWidestHeapRange.end) continue;
#endif
    segments.push_back({mapping, mapping.start + kPageSize, mapping.isAnonymous});
    const std::vector<bool> saved = pagesToSave(mapping.start, mapping.end, mapping.isAnonymous);
    for (size_t i = 0; i < saved.size(); ++i) {
      if (!saved[i]) continue;
      const uintptr_t page = mapping.start + i * kPageSize;
      if (page > segments.back().savedEnd + kLongestHole) {
        segments.back().end = page;
        segments.push_back({{page, mapping.end}, 0, true});
      }
      segments.back().savedEnd = page + kPageSize;
    }
  }
  return segments;
}

// Reads through the kernel, so that a page that another thread has unmapped becomes a hole and not a fault.
void copyPages(DumpFile& file, uint64_t offset, const Segment& segment, std::span<char> buffer) {
  const std::vector<bool> saved = pagesToSave(segment.start, segment.savedEnd, segment.isAnonymous);
  for (size_t first = 0, last = 0; first < saved.size() && file.isGood(); first = std::max(last, first + 1)) {
    for (last = first; last < std::min(saved.size(), first + buffer.size() / kPageSize) && saved[last];) ++last;
    const size_t bytes = (last - first) * kPageSize;
    if (bytes > 0 && readProcessMemory(getpid(), segment.start + first * kPageSize, buffer.data(), bytes))
      file.writeAt(offset + first * kPageSize, {buffer.data(), bytes});
  }
}

}  // namespace

std::vector<Mapping> mappingsOf(int process) {
  std::vector<Mapping> mappings;
  std::string text = readFile(fmt::format("/proc/{}/maps", process)).value_or("");
  std::replace(text.begin(), text.end(), '\n', '\0');
  for (const char* line = text.c_str(); line < text.data() + text.size(); line += std::strlen(line) + 1) {
    AddressRange range{};
    char access[5] = {};
    uint64_t inode = 0;
    bool isParsed = std::sscanf(line, "%" SCNxPTR "-%" SCNxPTR " %4s %*x %*s %" SCNu64, &range.start, &range.end,
                                access, &inode) == 4;
    if (isParsed && access[0] == 'r' && access[3] == 'p') mappings.push_back({range, access[1] == 'w', inode == 0});
  }
  return mappings;
}

bool readProcessMemory(int process, uintptr_t address, void* buffer, size_t bytes) {
  iovec local{buffer, bytes};
  iovec remote{reinterpret_cast<void*>(address), bytes};
  return process_vm_readv(process, &local, 1, &remote, 1, 0) == static_cast<ssize_t>(bytes);
}

bool writeProcessMemory(int process, uintptr_t address, const void* buffer, size_t bytes) {
  iovec local{const_cast<void*>(buffer), bytes};
  iovec remote{reinterpret_cast<void*>(address), bytes};
  return process_vm_writev(process, &local, 1, &remote, 1, 0) == static_cast<ssize_t>(bytes);
}

void removeEarlierDump(const std::string& path) {
  struct stat status {};
  if (lstat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode)) unlink(path.c_str());
}

Problem checkCoreFileAllowed() {
  constexpr unsigned long kPrivateAnonymousMemory = 1;
  if (prctl(PR_GET_DUMPABLE) != 1) return "the process is marked as not dumpable";
  const OrProblem<std::string> filter = readFile("/proc/self/coredump_filter");
  if (!filter.failed() && (std::strtoul(filter->c_str(), nullptr, 16) & kPrivateAnonymousMemory) == 0)
    return "the process's coredump_filter leaves out its own memory";
  rlimit limit{};
  if (getrlimit(RLIMIT_CORE, &limit) != 0 || limit.rlim_cur == 0) return "ulimit -c is 0";
  if (limit.rlim_cur == RLIM_INFINITY) return {};
  // Room for the headers, and for pages that are touched between now and the writing.
  uint64_t bytes = 2 * kHugePageSize;
  for (const Segment& segment : writableSegments()) bytes += segment.savedEnd - segment.start;
  if (bytes <= limit.rlim_cur) return {};
  return fmt::format("it needs {} bytes, and ulimit -c allows {}", bytes, limit.rlim_cur);
}

// Setting RLIMIT_CORE to 0 is not enough, since the kernel ignores it when core_pattern names a program.
void forbidKernelCoreFile() { prctl(PR_SET_DUMPABLE, 0); }

bool writeCoreFile(const std::string& path, SignalContext* context) {
  // Stopping the world does not stop a thread that is just starting. That thread's MemoryLedger could lie in memory
  // that is mapped after the segments are listed, and the core would then hold a dangling pointer to it. After a crash
  // (when there is a context) the lock is skipped, because the crashed thread may hold it.
  std::optional<LockGuard<SpinLock>> noNewLedgers;
  if (context == nullptr) noNewLedgers.emplace(ledgerListLock());
  std::vector<Segment> segments = writableSegments();
  // e_phnum must stay below PN_XNUM, and the note takes one program header.
  segments.resize(std::min<size_t>(segments.size(), PN_XNUM - 2));
  Elf64_Ehdr header{.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                    .e_type = ET_CORE,
                    .e_machine = EM_X86_64,
                    .e_version = EV_CURRENT,
                    .e_phoff = sizeof(Elf64_Ehdr),
                    .e_ehsize = sizeof(Elf64_Ehdr),
                    .e_phentsize = sizeof(Elf64_Phdr),
                    .e_phnum = static_cast<uint16_t>(segments.size() + 1)};
  std::string note = statusNote(context);
  uint64_t offset = sizeof(header) + header.e_phnum * sizeof(Elf64_Phdr);
  std::string front(bytesOf(header));
  front += bytesOf(Elf64_Phdr{.p_type = PT_NOTE, .p_offset = offset, .p_filesz = note.size(), .p_align = 4});
  offset = alignUp(offset + note.size(), kPageSize);

  DumpFile file(path);
  std::vector<char> buffer(kHugePageSize);
  for (const Segment& segment : segments) {
    const size_t bytes = segment.savedEnd - segment.start;
    front += bytesOf(Elf64_Phdr{PT_LOAD, PF_R | PF_W, offset, segment.start, 0, bytes, segment.size(), kPageSize});
    copyPages(file, offset, segment, buffer);
    offset += bytes;
  }
  file.writeAt(offset, bytesOf(uint8_t{0}));  // extends the file over a hole at its end
  file.writeAt(0, front + note);
  return file.isGood();
}

}  // namespace port
