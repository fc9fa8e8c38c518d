// Reads the big-endian numbers of which a class file is made.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace vm {

using Bytes = std::span<const uint8_t>;

inline uint16_t readU2(const uint8_t* at) { return static_cast<uint16_t>(at[0] << 8 | at[1]); }
inline uint32_t readU4(const uint8_t* at) { return uint32_t{readU2(at)} << 16 | readU2(at + 2); }
inline uint64_t readU8(const uint8_t* at) { return uint64_t{readU4(at)} << 32 | readU4(at + 4); }
inline int16_t readS2(const uint8_t* at) { return static_cast<int16_t>(readU2(at)); }
inline int32_t readS4(const uint8_t* at) { return static_cast<int32_t>(readU4(at)); }

// Reads a span in order. A read past the end returns zero and sets overran(), so a parser needs only one bounds check
// at the end of each structure.
class ByteReader {
 public:
  explicit ByteReader(Bytes bytes) : at_(bytes.data()), end_(bytes.data() + bytes.size()) {}

  uint8_t u1() { return advance(1) ? at_[-1] : 0; }
  uint16_t u2() { return advance(2) ? readU2(at_ - 2) : 0; }
  uint32_t u4() { return advance(4) ? readU4(at_ - 4) : 0; }
  Bytes take(size_t count) { return advance(count) ? Bytes(at_ - count, count) : Bytes(); }
  void skip(size_t count) { advance(count); }

  [[nodiscard]] const uint8_t* position() const { return at_; }
  [[nodiscard]] size_t remaining() const { return end_ - at_; }
  [[nodiscard]] bool overran() const { return overran_; }
  [[nodiscard]] bool endedExactly() const { return !overran_ && at_ == end_; }

 private:
  bool advance(size_t count) {
    bool fits = count <= remaining();
    overran_ |= !fits;
    at_ = fits ? at_ + count : end_;
    return fits;
  }

  const uint8_t* at_;
  const uint8_t* end_;
  bool overran_ = false;
};

}  // namespace vm
