// What a command finds, as rows of named cells that print as text or as JSON.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace ddr {

struct Cell {
  Cell(std::string name, std::string text) : name(std::move(name)), text(std::move(text)) {}
  Cell(std::string name, std::integral auto number)
      : name(std::move(name)), text(std::to_string(number)), isNumber(true) {}

  std::string name;
  std::string text;
  bool isNumber = false;
};

std::string hex(uint64_t value);

class Report {
 public:
  // A row with a greater depth belongs to the one before.
  void add(const std::vector<Cell>& cells, int depth = 0) { rows_.push_back({cells, depth}); }
  // Runs the step. If it throws CorruptData, adds a row for the error and returns false.
  bool attempt(const std::function<void()>& step);

  [[nodiscard]] std::string asText() const;
  [[nodiscard]] std::string asJson() const;

 private:
  struct Row {
    std::vector<Cell> cells;
    int depth;
  };

  std::vector<Row> rows_;
};

}  // namespace ddr
