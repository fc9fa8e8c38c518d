// Memory that lives as long as one compilation and is freed at once.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

namespace jit {

class Arena {
 public:
  void* allocate(size_t bytes) {
    bytes = (bytes + 7) & ~size_t{7};
    if (bytes > static_cast<size_t>(end_ - top_)) [[unlikely]]
      grow(bytes);
    return std::exchange(top_, top_ + bytes);
  }

  template <typename T, typename... Arguments>
  T* make(Arguments&&... arguments) {
    static_assert(std::is_trivially_destructible_v<T>);
    return new (allocate(sizeof(T))) T{std::forward<Arguments>(arguments)...};
  }

  // Filled with zeros.
  template <typename T>
  T* makeArray(size_t count) {
    void* memory = allocate(sizeof(T[1]) * count);
    if (count != 0) std::memset(memory, 0, sizeof(T[1]) * count);
    return static_cast<T*>(memory);
  }

  Arena() = default;
  ~Arena();
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;

 private:
  void grow(size_t bytes);

  std::vector<std::unique_ptr<char[]>> chunks_;
  std::vector<std::unique_ptr<char[]>> largeBlocks_;  // each for one allocation that no chunk could hold
  char* top_ = nullptr;
  char* end_ = nullptr;
};

// A growable array in an arena. Copies share their elements.
template <typename T>
class List {
 public:
  void push(Arena& arena, T item) {
    if (size_ == capacity_) {
      capacity_ = capacity_ == 0 ? 2 : capacity_ * 2;
      T* grown = static_cast<T*>(arena.allocate(sizeof(T[1]) * capacity_));
      std::copy_n(items_, size_, grown);
      items_ = grown;
    }
    items_[size_++] = item;
  }
  void erase(size_t index) {
    std::copy(items_ + index + 1, items_ + size_, items_ + index);
    --size_;
  }
  void truncate(size_t size) { size_ = size; }
  [[nodiscard]] size_t indexOf(T item) const { return std::find(begin(), end(), item) - begin(); }

  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  T& operator[](size_t index) const { return items_[index]; }
  [[nodiscard]] T& back() const { return items_[size_ - 1]; }
  [[nodiscard]] T* begin() const { return items_; }
  [[nodiscard]] T* end() const { return items_ + size_; }

 private:
  T* items_ = nullptr;
  uint32_t size_ = 0;
  uint32_t capacity_ = 0;
};

}  // namespace jit
