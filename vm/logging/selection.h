// Which lines an output takes: the WHAT of -Xlog, such as "gc*,class+load=debug".
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "vm/logging/logging.h"
#include "vm/support/text.h"

namespace vm::logging {

constexpr std::string_view kLevelNames[] = {"trace", "debug", "info", "warning", "error", "off"};

// One item of a selection, such as "gc+heap*=debug".
struct Selector {
  Words tags;  // none for "all"
  bool allowsMoreTags = false;
  Level level = Level::Info;

  [[nodiscard]] bool matches(std::string_view lineTags) const;
  [[nodiscard]] std::string tagsText() const;
};

// Of the selectors that match a line, the last decides.
class Selection {
 public:
  static OrProblem<Selection> parse(std::string_view text);

  void add(const Selection& later);
  // The least level that such a line must have.
  [[nodiscard]] Level levelFor(std::string_view lineTags) const;
  [[nodiscard]] const std::vector<Selector>& selectors() const { return selectors_; }
  [[nodiscard]] std::string text() const;

 private:
  std::vector<Selector> selectors_;
};

}  // namespace vm::logging
