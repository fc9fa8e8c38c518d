// The address space of the VM under inspection: a core file, or a live process.
#pragma once

#include <cstdint>
#include <cstring>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "port/core_file.h"
#include "port/file.h"

namespace ddr {

// Walks catch this, report it and go on with the next item.
struct CorruptData : std::runtime_error {
  explicit CorruptData(uint64_t address);
};

// Ends one command, or the opening of a core.
struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Memory {
 public:
  struct Region {
    uint64_t start;
    uint64_t end;
    const uint8_t* bytes;  // null in a live process
    bool isWritable;
  };

  struct Registers {
    uint64_t pc;
    uint64_t sp;
  };

  static Memory ofCore(const std::string& path);  // plain or gzipped
  static Memory ofProcess(int process);

  [[nodiscard]] const std::vector<Region>& regions() const { return regions_; }
  [[nodiscard]] std::optional<Registers> registersOf(int threadId) const;
  [[nodiscard]] bool hasRegisters() const { return !registers_.empty(); }
  [[nodiscard]] bool isLive() const { return process_ != 0; }

  // Only to a live process.
  template <typename T>
  [[nodiscard]] bool write(uint64_t address, T value) const {
    return port::writeProcessMemory(process_, address, &value, sizeof value);
  }

  // A live process is read a page at a time, and the last page is cached. This drops that cache.
  void forgetRecent() const { recent_ = previous_ = {}; }
  void read(uint64_t address, void* buffer, size_t bytes) const;
  [[nodiscard]] std::string bytesAt(uint64_t address, size_t count) const;

  template <typename T>
  [[nodiscard, gnu::always_inline]] T at(uint64_t address) const {
    T value;
    if (address < recent_.start || address >= recent_.end || recent_.end - address < sizeof(T)) [[unlikely]] {
      T slow;
      read(address, &slow, sizeof(T));
      return slow;
    }
    std::memcpy(&value, recent_.bytes + (address - recent_.start), sizeof(T));
    return value;
  }

 private:
  void readSegments(std::span<const uint8_t> core);
  void addZeros(uint64_t start, uint64_t end);
  void readNotes(std::span<const uint8_t> notes);
  [[nodiscard]] Region regionAt(uint64_t address) const;

  int process_ = 0;
  std::optional<port::MappedFile> file_;
  std::shared_ptr<uint8_t> inflated_;
  std::shared_ptr<uint8_t> zeros_;
  std::shared_ptr<uint8_t> page_;  // of a live process
  std::vector<Region> regions_;    // rising
  std::map<int, Registers> registers_;
  // The last two regions that were read. A walk of the heap alternates between the objects and their bitmap.
  mutable Region recent_{};
  mutable Region previous_{};
};

}  // namespace ddr
