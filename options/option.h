// Declaring options. An option is one declaration in the source file that uses it. Its parsing, its range errors, its
// line of help and its row in the manual all follow from that declaration:
//
//   VM_OPTION options::Option<int32_t> kStrip{"-Xjit", "strip=<N>", 32768, "the most iterations between two polls",
//                                             {.least = 1, .most = 1 << 24}};
//   int32_t iterations = values[kStrip];
//
// Where many files read a setting, or tests set it directly, it is a field of a plain struct. The declaration then
// names the field, whose initialiser is the default:
//
//   VM_OPTION options::Declaration kOptions[] = {
//       {Topic::Memory, "-Xmx<SIZE>", field<&Settings::maxBytes>, "the largest heap", {.hotspotName = "MaxHeapSize"}},
//   };
//   Settings settings = values.get<Settings>();
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "options/values.h"
#include "port/problem.h"

// The linker gathers the declarations of all files into one constant array, so registering them costs nothing at
// start-up. The explicit alignment keeps the compiler from padding that array. A static library contributes only the
// objects that the program refers to, so declare an option in a file whose code is called.
#define VM_OPTION [[gnu::section("vm_options"), gnu::used, gnu::aligned(alignof(options::Declaration))]] constexpr

namespace options {

// The list that shows an option. -help lists Standard, -X lists the next four, and only the manual lists Compatibility.
enum class Topic : uint8_t { Standard, Memory, Execution, Diagnosis, HotSpot, Compatibility };

// The parent of the flags that have only HotSpot's spelling.
constexpr std::string_view kHotSpotParent = "-XX";

// An option either stands alone under a topic, or is a sub-option: `count=N` in -Xjit:count=N has the parent "-Xjit".
struct Place {
  constexpr Place(Topic topic) : topic(topic) {}
  constexpr Place(const char* parent) : parent(parent) {}

  Topic topic = Topic::Compatibility;
  std::string_view parent;
};

enum class Form : uint8_t {
  Flag,      // "-jar"
  Joined,    // "-Xmx<SIZE>", "count=<N>"
  Optional,  // "-ea[:<CLASS>]", "ring[=<SIZE>]"
  Separate,  // "-cp <PATH>"; a name that starts with two dashes also takes =PATH
};

// How an option is written, taken at compile time from a text like those beside Form. Several names are joined by |,
// and the last is the canonical one.
struct Spelling {
  constexpr Spelling(const char* usage) : names(usage) {
    const size_t open = names.find('<');
    if (open == names.npos) return;
    valueName = names.substr(open + 1, names.rfind('>') - open - 1);
    separator = names[open - 1];
    form = names.ends_with(']') ? Form::Optional : separator == ' ' ? Form::Separate : Form::Joined;
    names = names.substr(0, form == Form::Optional ? open - 2 : form == Form::Separate ? open - 1 : open);
  }

  [[nodiscard]] std::string_view canonicalName() const { return names.substr(names.rfind('|') + 1); }

  std::string_view names;
  std::string_view valueName;
  Form form = Form::Flag;
  char separator = 0;  // between the name and an optional value
};

struct Range {
  uint64_t least = 0;
  uint64_t most = UINT64_MAX;
};

// The optional parts of a declaration.
struct Details {
  uint64_t least = 0;
  uint64_t most = UINT64_MAX;
  // The -XX: flag that does the same. A switch is written with the sign that has this option's effect.
  const char* hotspotName = "";
  const char* aliases = "";      // further names, joined by |, that the help leaves out
  const char* defaultText = "";  // describes a default that is worked out later
  const char* notes = "";        // sentences in Markdown that only the manual shows
  bool mayBeEmpty = false;       // lets a sub-option have nothing after its =
  bool isManageable = false;     // a tool may change this -XX: flag in a running VM: see vm/flags/flags.h
  const char* sameValueAs = "";  // another option that sets this flag's value, in other units or with more effects
};

enum class Type : uint8_t {
  Custom,  // the option has its own function to parse the text
  Switch,  // bool: giving the option changes it from its default
  Number,  // the integer types but size_t, and double
  Size,    // size_t: bytes, which may end in k, m, g or t
  Text,    // std::string; or a vector of them, to which each use adds one
};

// The text that a switch is set with when a -XX: flag turns it back to its default.
constexpr std::string_view kSwitchedBack = "-";

// Says where an option's value is stored. Make a Binding with `field`, `constant` or `handler`, below.
struct Binding {
  Type type;
  Problem (*set)(const Declaration& option, Values& values, std::string_view text);
  std::string (*show)(const Declaration& option, const Values& values) = nullptr;
};

struct Declaration {
  constexpr Declaration(Place place, Spelling spelling, Binding binding, const char* help, Details details = {},
                        const char* file = __builtin_FILE(), int line = __builtin_LINE())
      : place(place), spelling(spelling), binding(binding), help(help), details(details), file(file), line(line) {}

  [[nodiscard]] bool isSubOption() const { return !place.parent.empty(); }
  // The canonical name, without an = at its end.
  [[nodiscard]] std::string_view bareName() const;
  // What an error calls the option: "it" when the whole argument has just been quoted, or else a sub-option's name.
  [[nodiscard]] std::string_view subject() const;

  // Parses the text, and stores the value.
  Problem set(Values& values, std::string_view text) const;
  // The current value as text. For a custom option, it is the text that the option was last given.
  [[nodiscard]] std::string valueText(const Values& values) const;

  Place place;
  Spelling spelling;
  Binding binding;
  const char* help;  // a phrase in plain text, with no capital and no full stop
  Details details;
  const char* file;  // with `line`, puts the help in the order of the source
  int line;
  uint64_t defaultNumber = 0;  // of an Option<T>
};

// Every option of the program, in no particular order.
std::span<const Declaration> registry();

// The parsers of values. A custom option may use them too. `subject` starts the sentence that says what is wrong.
OrProblem<uint64_t> parseNumber(std::string_view text, Range range, std::string_view subject = "it");
OrProblem<double> parseFraction(std::string_view text, Range range, std::string_view subject = "it");
OrProblem<size_t> parseSize(std::string_view text, Range range = {}, std::string_view subject = "it");

// With the largest unit that divides it, such as 64m.
std::string sizeText(size_t bytes);

namespace internal {

std::string numberText(double number);

template <typename T>
constexpr Type kTypeOf = std::is_same_v<T, bool>     ? Type::Switch
                         : std::is_same_v<T, size_t> ? Type::Size
                         : std::is_arithmetic_v<T>   ? Type::Number
                                                     : Type::Text;

template <typename T, typename Parsed>
Problem store(T& value, const OrProblem<Parsed>& parsed) {
  if (!parsed.failed()) value = static_cast<T>(*parsed);
  return parsed.problem();
}

template <typename T>
Problem parseInto(T& value, const T& defaultValue, const Declaration& option, std::string_view text) {
  const Range range{option.details.least, option.details.most};
  if constexpr (std::is_same_v<T, bool>) {
    value = text == kSwitchedBack ? defaultValue : !defaultValue;
  } else if constexpr (std::is_same_v<T, size_t>) {
    return store(value, parseSize(text, range, option.subject()));
  } else if constexpr (std::is_floating_point_v<T>) {
    return store(value, parseFraction(text, range, option.subject()));
  } else if constexpr (std::is_integral_v<T>) {
    const uint64_t most = std::min<uint64_t>(range.most, std::numeric_limits<T>::max());
    return store(value, parseNumber(text, {range.least, most}, option.subject()));
  } else if constexpr (std::is_same_v<T, std::string>) {
    value = text;
  } else {
    value.emplace_back(text);
  }
  return {};
}

template <typename T>
std::string textOf(const T& value) {
  if constexpr (std::is_same_v<T, bool>) {
    return value ? "true" : "false";
  } else if constexpr (std::is_same_v<T, size_t>) {
    return sizeText(value);
  } else if constexpr (std::is_arithmetic_v<T>) {
    return numberText(value);
  } else if constexpr (std::is_same_v<T, std::string>) {
    return value;
  } else {
    std::string text;
    for (const std::string& each : value) text.append(text.empty() ? "" : ",").append(each);
    return text;
  }
}

template <auto Member, auto Check, typename Settings, typename T>
constexpr Binding bindField(T Settings::* /*deduced*/) {
  return {kTypeOf<T>,
          [](const Declaration& option, Values& values, std::string_view text) -> Problem {
            T& value = values.edit<Settings>().*Member;
            if (Problem problem = parseInto(value, Settings().*Member, option, text)) return problem;
            if constexpr (!std::is_null_pointer_v<decltype(Check)>) return Check(value);
            return {};
          },
          [](const Declaration&, const Values& values) { return textOf(values.get<Settings>().*Member); }};
}

template <auto Member, auto Value, typename Settings, typename T>
constexpr Binding bindConstant(T Settings::* /*deduced*/) {
  return {Type::Custom, [](const Declaration&, Values& values, std::string_view) -> Problem {
            values.edit<Settings>().*Member = Value;
            return {};
          }};
}

template <auto Function, typename Target>
constexpr Binding bindHandler(Problem (* /*deduced*/)(Target&, std::string_view)) {
  return {Type::Custom, [](const Declaration&, Values& values, std::string_view text) {
            if constexpr (std::is_same_v<Target, Values>) {
              return Function(values, text);
            } else {
              return Function(values.edit<Target>(), text);
            }
          }};
}

}  // namespace internal

// Parses the value into a field, by the field's type. `Problem Check(T&)` may then refuse or adjust it.
template <auto Member, auto Check = nullptr>
constexpr Binding field = internal::bindField<Member, Check>(Member);

// Gives a field a fixed value.
template <auto Member, auto Value>
constexpr Binding constant = internal::bindConstant<Member, Value>(Member);

// Calls `Problem Function(Target&, std::string_view text)`. The target is a struct of settings, or the Values.
template <auto Function>
constexpr Binding handler = internal::bindHandler<Function>(Function);

// An option that has a value of its own, which `values[option]` reads.
template <typename T>
struct Option : Declaration {
  constexpr Option(Place place, Spelling spelling, uint64_t byDefault, const char* help, Details details = {},
                   const char* file = __builtin_FILE(), int line = __builtin_LINE()) requires std::is_arithmetic_v<T>
      : Option(place, spelling, help, details, file, line) {
    defaultNumber = byDefault;
  }
  // For a switch that is off, and a text or list that is empty, by default.
  constexpr Option(Place place, Spelling spelling, const char* help, Details details = {},
                   const char* file = __builtin_FILE(), int line = __builtin_LINE())
      : Declaration(place, spelling, {internal::kTypeOf<T>, setOwn, showOwn}, help, details, file, line) {
    static_assert(sizeof(Option) == sizeof(Declaration), "the registry is an array of Declaration");
  }

  [[nodiscard]] T defaultValue() const {
    if constexpr (std::is_arithmetic_v<T>) return static_cast<T>(defaultNumber);
    return T();
  }

 private:
  static Problem setOwn(const Declaration& declaration, Values& values, std::string_view text) {
    const auto& option = static_cast<const Option&>(declaration);
    return internal::parseInto(values.edit(option), option.defaultValue(), option, text);
  }
  static std::string showOwn(const Declaration& declaration, const Values& values) {
    return internal::textOf(values[static_cast<const Option&>(declaration)]);
  }
};

}  // namespace options
