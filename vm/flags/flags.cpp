#include "vm/flags/flags.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "options/parsing.h"
#include "port/sync.h"
#include "vm/flags/fixed_flags.h"
#include "vm/flags/parsing.h"
#include "vm/support/text.h"

namespace vm::flags {
namespace {

using options::Declaration;
using options::Values;

constexpr std::string_view kOriginNames[] = {"default",   "command line", "environment", "config file",
                                             "ergonomic", "management",   "attach"};
constexpr std::string_view kKindNames[] = {"product", "manageable", "fixed", "ignored"};

// The collector and the compiler read the launcher's values without a lock, so tools' changes go to a second set.
constinit const Values* atLaunch = nullptr;
constinit port::Mutex changesLock{port::LockRank::Flags};
constinit Values* changes VM_GUARDED_BY(changesLock) = nullptr;

// `source` is what Values records of where an option came from.
Origin originNamed(std::string_view source) {
  if (source.ends_with("JAVA_TOOL_OPTIONS") || source == "_JAVA_OPTIONS") return Origin::Environment;
  if (source.starts_with("-XX:Flags")) return Origin::ConfigFile;
  const auto* named = std::ranges::find(kOriginNames, source);
  return named != std::end(kOriginNames) ? static_cast<Origin>(named - kOriginNames) : Origin::CommandLine;
}

Origin originOf(const Declaration& option, const Values& values) {
  const Values::Use* use = values.lastUseOf(option);
  if (const Declaration* other = options::findOption(option.details.sameValueAs).option; other != nullptr && !use)
    use = values.lastUseOf(*other);
  if (use != nullptr) return originNamed(use->origin);
  return option.valueText(values) == option.valueText(Values::defaults()) ? Origin::Default : Origin::Ergonomic;
}

std::string_view typeOfValue(std::string_view value) {
  if (value == "true" || value == "false") return "bool";
  return options::parseSize(value).failed() ? "ccstr" : "intx";
}

std::string_view typeOf(const Declaration& option) {
  if (options::isHotSpotSwitch(option)) return "bool";
  if (option.binding.type == options::Type::Size) return "size_t";
  if (option.binding.type != options::Type::Number) return "ccstr";
  return option.spelling.valueName == "PERCENT" ? "double" : "intx";
}

Flag describe(std::string_view name, const Declaration& option) {
  Flag flag{std::string(name), typeOf(option)};
  flag.kind = option.details.isManageable ? Kind::Manageable : Kind::Honoured;
  internal::withValuesOf(option, [&](const Values& values) {
    flag.value = options::hotSpotValueOf(option, values);
    flag.origin = originOf(option, values);
  });
  if (flag.type == "double") flag.value = fmt::format("{:f}", *options::parseFraction(flag.value, {}));
  return flag;
}

}  // namespace

std::string Flag::asOption() const {
  return type == "bool" ? fmt::format("-XX:{}{}", value == "true" ? '+' : '-', name)
                        : fmt::format("-XX:{}={}", name, value);
}

void adopt(const Values& values) { atLaunch = &values; }

void internal::withValuesOf(const Declaration& option, FunctionRef<void(const Values&)> read) {
  const port::LockGuard guard(changesLock);
  const bool isChanged = changes != nullptr && changes->lastUseOf(option) != nullptr;
  read(isChanged ? *changes : *atLaunch);
}

std::vector<Flag> all() {
  // Of two flags with one name, the first to be added stays.
  std::map<std::string, Flag> byName;
  auto add = [&](const Flag& flag) { byName.emplace(flag.name, flag); };
  for (const std::string_view name : options::hotSpotFlagNames()) add(describe(name, *options::findHotSpotFlag(name)));
  const auto given = atLaunch->get<ForeignUses>().byName;
  for (const FixedFlag& fixed : fixedFlags()) {
    const auto use = given.find(fixed.name);
    const Origin origin = use == given.end()                 ? Origin::Default
                          : use->second.value == fixed.value ? originNamed(use->second.origin)
                                                             : Origin::Ergonomic;
    add({std::string(fixed.name), typeOfValue(fixed.value), std::string(fixed.value), origin, Kind::Fixed});
  }
  for (const auto& [name, use] : given)
    add({name, typeOfValue(use.value), use.value, originNamed(use.origin), Kind::Ignored});

  std::vector<Flag> flags;
  flags.reserve(byName.size());
  for (auto& [name, flag] : byName) flags.push_back(std::move(flag));
  return flags;
}

std::optional<Flag> find(std::string_view name) {
  const std::vector<Flag> flags = all();
  const auto found = std::ranges::find(flags, name, &Flag::name);
  return found != flags.end() ? std::optional(*found) : std::nullopt;
}

Problem set(std::string_view name, std::string_view value, Origin origin) {
  const Declaration* option = options::findHotSpotFlag(name);
  if (option == nullptr || !option->details.isManageable)
    return fmt::format("flag '{}' {}", name, find(name) ? "cannot be changed" : "does not exist");
  if (options::isHotSpotSwitch(*option)) {
    const std::string word = inLowerCase(value);
    if (word != "true" && word != "false" && word != "1" && word != "0")
      return fmt::format("flag '{}' needs true or false", name);
    value = word == "true" || word == "1" ? "+" : "-";
  }
  // A value that is refused must leave no trace, so it is tried on a scratch set first.
  Values scratch;
  if (Problem problem = options::setAsHotSpotFlag(*option, scratch, value))
    return fmt::format("flag '{}': {}", name, problem.text());
  const port::LockGuard guard(changesLock);
  if (changes == nullptr) changes = new Values();
  changes->setOrigin(kOriginNames[static_cast<int>(origin)]);
  return options::setAsHotSpotFlag(*option, *changes, value);
}

std::string formatTable() {
  std::string text = "[Global flags]\n";
  for (const Flag& flag : all()) {
    text += fmt::format("{:>9} {:<40} = {:<30} {:>20} {{{}}}\n", flag.type, flag.name, flag.value,
                        fmt::format("{{{}}}", kKindNames[static_cast<int>(flag.kind)]),
                        kOriginNames[static_cast<int>(flag.origin)]);
  }
  return text;
}

std::string formatChanged() {
  std::string text;
  for (const Flag& flag : all()) {
    if (flag.origin != Origin::Default) text += flag.asOption() + " ";
  }
  return text + "\n";
}

}  // namespace vm::flags
