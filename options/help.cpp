// The help and the manual share their words: both show an option's usage, help, range and default.
#include "options/help.h"

#include <fmt/core.h>

#include <cctype>
#include <set>

#include "options/parsing.h"
#include "port/text.h"

namespace options {
namespace {

constexpr std::string_view kTopicNames[] = {"standard", "memory", "execution", "diagnosis", "hotspot", "compatibility"};
constexpr std::string_view kMarkerStart = "<!-- options: ";
constexpr std::string_view kMarkerEnd = " -->";
constexpr size_t kHelpColumn = 30;
constexpr size_t kHelpWidth = 120;

using Declarations = std::vector<const Declaration*>;

// Compilers and linkers order the registry as they like, so it is sorted by where the declarations are written.
template <typename Predicate>
Declarations inSourceOrder(Predicate isWanted) {
  Declarations found;
  for (const Declaration& option : registry()) {
    if (isWanted(option)) found.push_back(&option);
  }
  std::ranges::stable_sort(
      found, {}, [](const Declaration* option) { return std::pair(std::string_view(option->file), option->line); });
  return found;
}

std::string replaced(std::string_view text, char old, std::string_view replacement) {
  std::string result;
  for (const char& c : text) result += c == old ? replacement : std::string_view(&c, 1);
  return result;
}

std::string valueUsageOf(const Spelling& spelling) {
  if (spelling.form == Form::Optional) return fmt::format("[{}{}]", spelling.separator, spelling.valueName);
  return fmt::format("{}{}", spelling.form == Form::Separate ? " " : "", spelling.valueName);
}

// The name under which an option's sub-options are declared: "-Xgc" for -Xgc:OPTION.
std::string_view nameAsParent(const Declaration& option) {
  const std::string_view name = option.spelling.canonicalName();
  return name.substr(0, name.size() - (name.ends_with(':') ? 1 : 0));
}

// What a user types before a sub-option: "-Xjit:", or "-Xdump:KIND:" for a parent that is "-Xdump:<KIND[:OPTION]>".
std::string prefixOf(const Declaration& option) {
  if (!option.isSubOption()) return "";
  std::string_view between;
  for (const Declaration& parent : registry()) {
    const size_t list = parent.spelling.valueName.find("[:");
    if (nameAsParent(parent) == option.place.parent && list != between.npos)
      between = parent.spelling.valueName.substr(0, list);
  }
  return fmt::format("{}:{}{}", option.place.parent, between, between.empty() ? "" : ":");
}

// The help, and then what the declaration says of the range and the default: "... (1 to 14; default 6)".
std::string summaryOf(const Declaration& option) {
  const Details& details = option.details;
  const Type type = option.binding.type;
  const auto limitText = [&](uint64_t limit) {
    return option.spelling.valueName == "SIZE" ? sizeText(limit) : std::to_string(limit);
  };
  std::string facts;
  if (details.most != UINT64_MAX) facts = fmt::format("{} to {}", limitText(details.least), limitText(details.most));
  std::string byDefault = details.defaultText;
  if (byDefault.empty() && type != Type::Switch) byDefault = option.valueText(Values::defaults());
  if (!byDefault.empty()) facts += fmt::format("{}default: {}", facts.empty() ? "" : "; ", byDefault);
  return facts.empty() ? option.help : fmt::format("{} ({})", option.help, facts);
}

std::string helpLinesOf(const Declaration& option) {
  std::string text;
  std::string line = "  " + prefixOf(option) + replaced(option.spelling.names, '|', ", " + prefixOf(option)) +
                     valueUsageOf(option.spelling);
  const auto endLine = [&] { text += std::exchange(line, "") + "\n"; };
  if (line.size() + 2 > kHelpColumn) endLine();
  const std::string summary = summaryOf(option);
  for (std::string_view rest = summary; !rest.empty();) {
    const std::string_view word = port::takeUntil(rest, ' ');
    if (line.size() + 1 + word.size() > kHelpWidth) endLine();
    line.resize(std::max(line.size() + 1, kHelpColumn), ' ');
    line += word;
  }
  endLine();
  return text;
}

// "`-a`, `-b`" for the names "-a|-b".
std::string codeList(std::string_view names, std::string_view before, std::string_view after) {
  std::string text;
  while (!names.empty())
    text += fmt::format("{}`{}{}{}`", text.empty() ? "" : ", ", before, port::takeUntil(names, '|'), after);
  return text;
}

std::string manualRowOf(const Declaration& option) {
  const std::string value = valueUsageOf(option.spelling);
  std::string meaning = replaced(summaryOf(option), '*', "\\*");
  meaning[0] = static_cast<char>(std::toupper(meaning[0]));
  if (option.details.isManageable) meaning += ". Manageable";
  if (*option.details.notes != '\0') meaning += fmt::format(". {}", option.details.notes);
  const std::string aliases = codeList(option.details.aliases, "", "");
  const std::string flags = codeList(option.details.hotspotName, "-XX:", "");
  if (!aliases.empty() || !flags.empty())
    meaning += fmt::format(". Also {}{}{}", aliases, aliases.empty() || flags.empty() ? "" : ", ", flags);
  return fmt::format("| {} | {} |\n", replaced(codeList(option.spelling.names, prefixOf(option), value), '|', "\\|"),
                     replaced(meaning, '|', "\\|"));
}

OrProblem<std::string> manualTable(std::string_view selectors, std::span<const NamedTable> others) {
  if (const auto other = std::ranges::find(others, selectors, &NamedTable::name); other != others.end())
    return other->markdown;
  std::string table = "| Option | Meaning |\n| --- | --- |\n";
  while (!selectors.empty()) {
    const std::string_view selector = port::takeUntil(selectors, ' ');
    const auto* topic = std::ranges::find(kTopicNames, selector);
    const Declarations options =
        topic != std::end(kTopicNames) ? optionsOf({static_cast<Topic>(topic - kTopicNames)}) : subOptionsOf(selector);
    if (options.empty()) return Problem(fmt::format("'{}' is neither a topic nor a parent of options", selector));
    for (const Declaration* option : options) table += manualRowOf(*option);
  }
  return table;
}

}  // namespace

Declarations optionsOf(std::initializer_list<Topic> topics) {
  Declarations all;
  for (const Topic topic : topics) {
    const Declarations found =
        inSourceOrder([&](const Declaration& option) { return !option.isSubOption() && option.place.topic == topic; });
    all.insert(all.end(), found.begin(), found.end());
  }
  return all;
}

Declarations subOptionsOf(std::string_view parent) {
  return inSourceOrder(
      [&](const Declaration& option) { return option.isSubOption() && option.place.parent == parent; });
}

std::string usageOf(const Spelling& spelling) { return replaced(spelling.names, '|', ", ") + valueUsageOf(spelling); }

std::string helpText(std::initializer_list<Topic> topics) {
  std::string text;
  for (const Declaration* option : optionsOf(topics)) {
    text += helpLinesOf(*option);
    for (const Declaration* subOption : subOptionsOf(nameAsParent(*option))) text += helpLinesOf(*subOption);
  }
  return text;
}

OrProblem<std::string> refreshManual(std::string_view page, std::span<const NamedTable> others) {
  std::string text;
  while (!page.empty()) {
    std::string_view line = port::takeUntil(page, '\n');
    text.append(line).append("\n");
    if (!line.starts_with(kMarkerStart) || !line.ends_with(kMarkerEnd)) continue;
    line.remove_suffix(kMarkerEnd.size());
    const OrProblem<std::string> table = manualTable(line.substr(std::min(kMarkerStart.size(), line.size())), others);
    if (table.failed()) return table.problem();
    text += *table;
    while (page.starts_with('|')) port::takeUntil(page, '\n');
  }
  return text;
}

Problem checkDeclarations(std::span<const Declaration> options) {
  std::set<std::string> spellings;
  for (const Declaration& option : options) {
    const auto isParent = [&](const Declaration& other) { return nameAsParent(other) == option.place.parent; };
    if (option.isSubOption() && std::ranges::none_of(options, isParent))
      return fmt::format("{}:{}: there is no option {}", option.file, option.line, option.place.parent);
    const std::string own = prefixOf(option);
    using Names = std::pair<std::string_view, std::string_view>;
    for (auto [prefix, names] : {Names{own, option.spelling.names}, Names{own, option.details.aliases},
                                 Names{"-XX:", option.details.hotspotName}}) {
      while (!names.empty()) {
        std::string_view name = port::takeUntil(names, '|');
        if (prefix == "-XX:") name.remove_prefix(name.find_first_not_of("+-"));
        const std::string spelling = fmt::format("{}{}", prefix, name.substr(0, name.size() - name.ends_with('=')));
        if (!spellings.insert(spelling).second)
          return fmt::format("{}:{}: {} is declared twice", option.file, option.line, spelling);
      }
    }
  }
  return {};
}

}  // namespace options
