// Typed pointers into a VM's memory. Every offset, size and constant comes from the blob that the memory itself holds.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "ddr/blob.h"
#include "ddr/inspect/memory.h"

namespace ddr {

class Target;

// A value of some type at some address: `frame["method"]["holder"]["name"]`.
class Value {
 public:
  Value(const Target& target, std::string type, uint64_t address, unsigned firstBit = 0);

  [[nodiscard]] uint64_t address() const { return address_; }
  [[nodiscard]] const std::string& type() const { return type_; }
  // A pointer or a Low<T>.
  [[nodiscard]] bool isPointer() const;
  [[nodiscard]] bool isScalar() const;

  // The value of an integer, enum or pointer.
  [[nodiscard]] uint64_t number() const;
  // Throws CorruptData if the value is out of range. Use it for a loop's bound: a core has gigabytes of readable zeros,
  // so a walk with a damaged count would run for a long time before it failed.
  [[nodiscard]] uint64_t numberWithin(uint64_t least, uint64_t most) const;
  [[nodiscard]] std::string enumName() const;  // the number, if no enumerator has that value
  [[nodiscard]] Value operator*() const;
  // The named field. If this value is a pointer, it is dereferenced first.
  [[nodiscard]] Value operator[](std::string_view field) const;
  [[nodiscard]] std::vector<std::pair<std::string, Value>> fields() const;
  // For a field that the cores of some releases lack.
  [[nodiscard]] bool has(std::string_view field) const;
  // Treats this value as an element of an array, and returns the element `index` places after it.
  [[nodiscard]] Value operator+(int64_t index) const;

  // Of a std::span or std::vector: where the elements start, and how many there are.
  [[nodiscard]] std::pair<Value, size_t> elements(const std::string& elementType) const;

 private:
  [[nodiscard]] uint64_t size() const;

  const Target* target_;
  std::string type_;  // as in C++, with no keyword or qualifier
  uint64_t address_;
  unsigned firstBit_;
};

class Target {
 public:
  explicit Target(Memory memory);

  [[nodiscard]] const Memory& memory() const { return memory_; }
  [[nodiscard]] const std::map<std::string, Structure, std::less<>>& structures() const { return structures_; }

  // Names are as in C++ or as in the blob. Each throws a Failure that says what this VM lacks.
  [[nodiscard]] const Structure& structure(std::string_view name) const;
  [[nodiscard]] uint64_t constant(std::string_view owner, std::string_view name) const;
  [[nodiscard]] uint64_t offsetOf(const std::string& type, std::string_view field) const {
    return at(type, 0)[field].address();
  }
  [[nodiscard]] bool hasGlobal(const std::string& name) const { return globals_.contains(name); }
  [[nodiscard]] Value global(const std::string& name, const std::string& type) const;
  // A reference is an address shifted right by this, and objects are aligned to match.
  [[nodiscard]] uint64_t referenceShift() const;
  [[nodiscard]] Value at(const std::string& type, uint64_t address) const { return {*this, type, address}; }

 private:
  Memory memory_;
  std::map<std::string, Structure, std::less<>> structures_;
  std::map<std::string, uint64_t> globals_;
};

}  // namespace ddr
