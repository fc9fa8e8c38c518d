// One of each shape that the scanner must spell.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>

#define SAMPLE_SHIFT 4  // a comment
#define SAMPLE_MASK ((1U << SAMPLE_SHIFT) - 1)
#define SAMPLE_NEGATIVE (-2)
#define SAMPLE_TEXT "text"
#define SAMPLE_FRACTION 0.5
#define SAMPLE_ALIAS SAMPLE_TEXT
#define SAMPLE_FUNCTION(x) 1
#ifdef SAMPLE_NEVER
#define SAMPLE_ABSENT 1
#endif

namespace sample {

constexpr int kLimit = 200;

enum class Colour : int8_t { kRed = -1, kGreen = 100 };
using Count = uint16_t;

struct Base {
  int64_t id;
};

struct Extra {
  int16_t extra;
};

struct Node : Base, Extra {
  static constexpr int kFanOut = -4;
  enum { kNameless = 7 };
  class Inner {
   public:
    double weight;
  };

  Count count;
  const char* text;
  Node* next;
  Node** table;
  void (*callback)();
  int32_t grid[2][3];
  Colour colour;
  Inner inner;
  struct {
    float x;
  } position;
  union {
    bool flag;
    uint8_t raw;
  };
  std::atomic<uint32_t> state;
  std::span<int> items;
};

struct Bits {
  uint32_t before;
  uint32_t a : 3, b : 7, c : 9;
  bool flag : 1;
  Colour colour : 8;
};

}  // namespace sample
