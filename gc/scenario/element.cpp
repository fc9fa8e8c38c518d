#include "gc/scenario/element.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace gc::scenario {
namespace {

constexpr std::array<std::pair<std::string_view, std::string_view>, 10> kShortNames = {{
    {"object", "o"},
    {"namePrefix", "n"},
    {"type", "t"},
    {"numOfFields", "f"},
    {"breadth", "b"},
    {"depth", "d"},
    {"garbagePolicy", "gp"},
    {"percentage", "per"},
    {"frequency", "fre"},
    {"structure", "str"},
}};

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

bool equalIgnoringCase(std::string_view a, std::string_view b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); });
}

template <typename Number>
std::optional<Number> numberIn(std::string_view text) {
  text = trimmed(text);
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

}  // namespace

Source::Source(const std::string& text) {
  const pugi::xml_parse_result result = document_.load_buffer(text.data(), text.size());
  // pugixml reports offsets into the text converted to UTF-8. For markup, that has one byte for each two bytes of
  // UTF-16.
  const bool isWide = result.encoding == pugi::encoding_utf16_le || result.encoding == pugi::encoding_utf16_be;
  for (size_t end = text.find('\n'); end != std::string::npos; end = text.find('\n', end + 1)) {
    lineEnds_.push_back(static_cast<ptrdiff_t>(isWide ? end / 2 + 2 : end));
  }
  if (!result)
    throw Diagnostic{lineAt(result.offset), fmt::format("this is not well-formed XML: {}", result.description())};
  usesShortNames_ = Element(*this, root()).choice("style", {"nor", "min"}) == 1;
}

unsigned Source::lineAt(ptrdiff_t offset) const {
  return std::lower_bound(lineEnds_.begin(), lineEnds_.end(), offset) - lineEnds_.begin() + 1;
}

std::string Source::spelling(std::string_view name) const {
  for (const auto& [full, brief] : kShortNames) {
    if (usesShortNames_ && name == full) return std::string(brief);
  }
  return std::string(name);
}

std::vector<Element> Element::children() const {
  std::vector<Element> elements;
  for (const pugi::xml_node child : node_.children()) {
    if (child.type() == pugi::node_element) elements.emplace_back(*source_, child);
  }
  return elements;
}

void Element::fail(const std::string& text) const { throw Diagnostic{line(), fmt::format("<{}>: {}", name(), text)}; }

void Element::failValue(std::string_view attribute, std::string_view expected) const {
  fail(fmt::format("{}=\"{}\" is not {}", source_->spelling(attribute), find(attribute).value(), expected));
}

std::vector<std::string> Element::attributesOtherThan(std::initializer_list<std::string_view> known) const {
  std::vector<std::string> others;
  for (const pugi::xml_attribute attribute : node_.attributes()) {
    const auto matches = [&](std::string_view name) { return source_->spelling(name) == attribute.name(); };
    if (std::none_of(known.begin(), known.end(), matches)) others.emplace_back(attribute.name());
  }
  return others;
}

void Element::allowOnly(std::initializer_list<std::string_view> known) const {
  const std::vector<std::string> others = attributesOtherThan(known);
  if (!others.empty()) fail("unknown attribute " + others.front());
}

pugi::xml_attribute Element::find(std::string_view attribute) const {
  return node_.attribute(source_->spelling(attribute).c_str());
}

std::string Element::text(std::string_view attribute, std::string_view otherwise) const {
  return std::string(has(attribute) ? trimmed(find(attribute).value()) : otherwise);
}

std::string Element::required(std::string_view attribute) const {
  std::string value = text(attribute, "");
  if (value.empty()) fail(fmt::format("the attribute {} is missing", source_->spelling(attribute)));
  return value;
}

uint32_t Element::number(std::string_view attribute, uint32_t otherwise) const {
  const std::vector<uint32_t> all = numbers(attribute, otherwise);
  if (all.size() != 1) failValue(attribute, "a single number");
  return all.front();
}

std::vector<uint32_t> Element::numbers(std::string_view attribute, uint32_t otherwise) const {
  if (!has(attribute)) return {otherwise};
  std::vector<uint32_t> all;
  const std::string_view list = find(attribute).value();
  for (size_t start = 0; start <= list.size();) {
    const size_t end = std::min(list.find(',', start), list.size());
    const std::optional<uint32_t> number = numberIn<uint32_t>(list.substr(start, end - start));
    if (!number || *number > INT32_MAX) failValue(attribute, "made of whole numbers from 0 to 2147483647");
    all.push_back(*number);
    start = end + 1;
  }
  return all;
}

uint64_t Element::size(std::string_view attribute, uint64_t unit) const {
  const std::optional<uint64_t> number = numberIn<uint64_t>(text(attribute, "0"));
  if (!number || *number > INT64_MAX / unit) failValue(attribute, "a size");
  return *number * unit;
}

double Element::decimal(std::string_view attribute, double otherwise) const {
  const std::optional<double> number = has(attribute) ? numberIn<double>(find(attribute).value()) : otherwise;
  if (!number || !std::isfinite(*number) || *number < 0) failValue(attribute, "a number of 0 or more");
  return *number;
}

bool Element::flag(std::string_view attribute) const { return equalIgnoringCase(text(attribute, ""), "true"); }

size_t Element::choice(std::string_view attribute, std::initializer_list<std::string_view> choices) const {
  const std::string value = text(attribute, *choices.begin());
  std::string known;
  for (const std::string_view& each : choices) {
    if (equalIgnoringCase(value, each)) return &each - choices.begin();
    known += fmt::format("{}{}", known.empty() ? "one of " : ", ", each);
  }
  failValue(attribute, known);
}

}  // namespace gc::scenario
