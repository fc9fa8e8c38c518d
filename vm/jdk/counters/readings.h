// The VM's own performance counters: their names, which are those that jps, jstat and VisualVM look for, and their
// values.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "vm/jdk/counters/counter_table.h"

namespace vm::counters {

// The values of all the counters that change, at one moment. Every call gives the same names in the same order.
struct Readings {
  struct Number {
    const char* name;
    Units units;
    Variability variability;
    int64_t value;
  };
  struct Text {
    const char* name;
    std::string value;
  };

  std::vector<Number> numbers;
  std::vector<Text> texts;
};

// Adds the listeners that keep what the subsystems do not. Call it before any Java code runs.
void startListening();
// Any thread may call this, with or without a Thread.
Readings takeReadings();

// What describes the process, and never changes.
std::vector<Readings::Text> constantTexts(bool isAttachable);

}  // namespace vm::counters
