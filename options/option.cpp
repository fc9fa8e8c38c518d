// The registry, and the parsers of single values.
#include "options/option.h"

#include <fmt/core.h>

#include <charconv>

// The linker defines these at the two ends of the section. They are null in a program that declares no option.
[[gnu::weak]] extern const options::Declaration firstOption[] asm("__start_vm_options");
[[gnu::weak]] extern const options::Declaration endOfOptions[] asm("__stop_vm_options");

namespace options {
namespace {

// Each unit is 1024 times the one before.
constexpr std::string_view kUnits = "kmgt";
constexpr std::string_view kCapitalUnits = "KMGT";
constexpr size_t kBitsPerUnit = 10;

template <typename T, typename... Base>
bool readWhole(std::string_view text, T& number, Base... base) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, base...);
  return error == std::errc() && end == text.end();
}

}  // namespace

std::span<const Declaration> registry() { return {firstOption, endOfOptions}; }

std::string_view Declaration::bareName() const {
  const std::string_view name = spelling.canonicalName();
  return name.substr(0, name.size() - (name.ends_with('=') ? 1 : 0));
}

std::string_view Declaration::subject() const {
  return isSubOption() && place.parent != kHotSpotParent ? bareName() : "it";
}

Problem Declaration::set(Values& values, std::string_view text) const {
  values.recordUse(*this, text);
  return binding.set(*this, values, text);
}

std::string Declaration::valueText(const Values& values) const {
  if (binding.show != nullptr) return binding.show(*this, values);
  const Values::Use* use = values.lastUseOf(*this);
  return use != nullptr ? use->text : "";
}

OrProblem<uint64_t> parseNumber(std::string_view text, Range range, std::string_view subject) {
  uint64_t number = 0;
  if (readWhole(text, number) && range.least <= number && number <= range.most) return number;
  return Problem(fmt::format("{} needs a whole number from {} to {}", subject, range.least, range.most));
}

OrProblem<double> parseFraction(std::string_view text, Range range, std::string_view subject) {
  double number = 0;
  if (readWhole(text, number) && static_cast<double>(range.least) <= number &&
      number <= static_cast<double>(range.most))
    return number;
  return Problem(fmt::format("{} needs a number from {} to {}", subject, range.least, range.most));
}

OrProblem<size_t> parseSize(std::string_view text, Range range, std::string_view subject) {
  const size_t unit = text.empty() ? text.npos : std::min(kUnits.find(text.back()), kCapitalUnits.find(text.back()));
  const size_t shift = unit == text.npos ? 0 : kBitsPerUnit * (unit + 1);
  text.remove_suffix(shift == 0 ? 0 : 1);
  size_t count = 0;
  const bool isHex = text.starts_with("0x") || text.starts_with("0X");
  if (!readWhole(text.substr(isHex ? 2 : 0), count, isHex ? 16 : 10) || count > SIZE_MAX >> shift)
    return Problem(fmt::format("{} needs a size in bytes, which may end in k, m, g or t", subject));
  const size_t bytes = count << shift;
  if (range.least <= bytes && bytes <= range.most) return bytes;
  return Problem(fmt::format("{} needs a size from {} to {}", subject, sizeText(range.least), sizeText(range.most)));
}

std::string sizeText(size_t bytes) {
  constexpr size_t kStep = size_t{1} << kBitsPerUnit;
  size_t steps = 0;
  for (; bytes != 0 && bytes % kStep == 0 && steps < kUnits.size(); ++steps) bytes /= kStep;
  return fmt::format("{}{}", bytes, steps == 0 ? "" : kUnits.substr(steps - 1, 1));
}

std::string internal::numberText(double number) { return fmt::format("{}", number); }

}  // namespace options
