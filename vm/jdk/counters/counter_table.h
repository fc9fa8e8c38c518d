// The format of performance counters that the JDK's module jdk.internal.jvmstat reads, version 2.0: a header, and then
// one entry after another. An entry has a header, a name, and a 64-bit number or a text of fixed capacity. Other
// processes read the table while it changes, and stop at the first entry whose length is still zero.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace vm::counters {

// The JDK knows these numbers.
enum class Units : uint8_t { None = 1, Bytes, Ticks, Events, String, Hertz };
enum class Variability : uint8_t { Constant = 1, Monotonic, Variable };

// Its user must keep two threads from adding entries at once.
class CounterTable {
 public:
  // The memory must be zeroed, and aligned for a number.
  explicit CounterTable(std::span<uint8_t> memory);

  // These return null, or an empty span, if the table is full.
  int64_t* addNumber(std::string_view name, Units units, Variability variability, int64_t value);
  std::span<char> addText(std::string_view name, Variability variability, std::string_view text, size_t capacity);
  [[nodiscard]] bool has(std::string_view name) const;

  // Readers wait for this, so that they find all of the VM's own counters.
  void openToReaders();

  [[nodiscard]] std::span<uint8_t> memory() const { return memory_; }

 private:
  struct Header;
  struct Entry;

  [[nodiscard]] Header& header() const;
  uint8_t* add(std::string_view name, Entry entry, std::string_view value, size_t valueBytes);

  std::span<uint8_t> memory_;
};

// Cuts the text short if need be, so that it ends in a zero byte.
void setText(std::span<char> counter, std::string_view text);

}  // namespace vm::counters
