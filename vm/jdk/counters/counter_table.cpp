#include "vm/jdk/counters/counter_table.h"

#include <algorithm>
#include <cstring>
#include <new>

#include "port/time.h"
#include "port/virtual_memory.h"
#include "vm/runtime/process.h"
#include "vm/support/atomics.h"

namespace vm::counters {

struct CounterTable::Header {
  uint8_t magic[4] = {0xca, 0xfe, 0xc0, 0xc0};
  bool isLittleEndian = true;
  uint8_t majorVersion = 2;
  uint8_t minorVersion = 0;
  bool isAccessible = false;
  uint32_t usedBytes = sizeof(Header);
  uint32_t overflowBytes = 0;  // of the entries that did not fit
  int64_t ticksAtLastAddition = 0;
  uint32_t firstEntry = sizeof(Header);
  uint32_t entryCount = 0;
};

struct CounterTable::Entry {
  uint32_t bytes = 0;
  uint32_t nameOffset = sizeof(Entry);
  uint32_t vectorLength = 0;  // 0 for a number
  char type;                  // as in a descriptor
  bool isSupported = false;   // a promise that the name will not change
  Units units;
  Variability variability;
  uint32_t valueOffset = 0;
};

CounterTable::CounterTable(std::span<uint8_t> memory) : memory_(memory) { new (memory.data()) Header; }

CounterTable::Header& CounterTable::header() const { return *reinterpret_cast<Header*>(memory_.data()); }

uint8_t* CounterTable::add(std::string_view name, Entry entry, std::string_view value, size_t valueBytes) {
  Header& table = header();
  const size_t valueOffset = port::alignUp(sizeof(Entry) + name.size() + 1, sizeof(int64_t));
  const size_t bytes = port::alignUp(valueOffset + valueBytes, sizeof(int64_t));
  if (bytes > memory_.size() - table.usedBytes) {
    table.overflowBytes += bytes;
    return nullptr;
  }
  uint8_t* start = memory_.data() + table.usedBytes;
  entry.isSupported = name.starts_with("java.") || name.starts_with("com.sun.");
  entry.valueOffset = valueOffset;
  Entry& placed = *new (start) Entry(entry);
  std::ranges::copy(name, start + sizeof(Entry));
  std::ranges::copy(value, start + valueOffset);
  publish(placed.bytes, static_cast<uint32_t>(bytes));
  table.usedBytes += bytes;
  table.ticksAtLastAddition = process.uptimeNanos();
  publish(table.entryCount, table.entryCount + 1);
  return start + valueOffset;
}

int64_t* CounterTable::addNumber(std::string_view name, Units units, Variability variability, int64_t value) {
  const std::string_view bytes(reinterpret_cast<const char*>(&value), sizeof value);
  return reinterpret_cast<int64_t*>(
      add(name, {.type = 'J', .units = units, .variability = variability}, bytes, sizeof value));
}

std::span<char> CounterTable::addText(std::string_view name, Variability variability, std::string_view text,
                                      size_t capacity) {
  const Entry entry{.vectorLength = static_cast<uint32_t>(capacity + 1),
                    .type = 'B',
                    .units = Units::String,
                    .variability = variability};
  auto* start = reinterpret_cast<char*>(add(name, entry, text.substr(0, capacity), capacity + 1));
  return {start, start == nullptr ? 0 : capacity + 1};
}

bool CounterTable::has(std::string_view name) const {
  for (size_t offset = header().firstEntry; offset < header().usedBytes;) {
    const auto* entry = reinterpret_cast<const Entry*>(&memory_[offset]);
    if (name == reinterpret_cast<const char*>(entry + 1)) return true;
    offset += entry->bytes;
  }
  return false;
}

void CounterTable::openToReaders() { publish(header().isAccessible, true); }

void setText(std::span<char> counter, std::string_view text) {
  if (!counter.empty()) counter[text.copy(counter.data(), counter.size() - 1)] = '\0';
}

}  // namespace vm::counters
