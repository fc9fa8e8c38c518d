#include "vm/recorder/schema.h"

#include <algorithm>
#include <map>
#include <optional>

#include "port/check.h"
#include "vm/classes/boot_class_path.h"
#include "vm/classfile/bytes.h"

namespace vm::recorder {
namespace {

using Layouts = std::map<std::string, Layout, std::less<>>;

constinit const Layouts* theLayouts = nullptr;

// What later releases have added to the record of each type.
struct Dialect {
  bool hasLevels;
  bool hasInternalFlag;
};
constexpr Dialect kDialects[] = {{false, false}, {false, true}, {true, true}};

Layout::Form formOf(std::string_view typeName) {
  using enum Layout::Form;
  if (typeName == "boolean" || typeName == "byte") return Byte;
  if (typeName == "float") return Float;
  if (typeName == "double") return Double;
  if (typeName == "java.lang.String") return String;
  return typeName.find('.') == std::string_view::npos ? Number : Struct;
}

// The resource is a list of types, written with java.io.DataOutput.
class Parser {
 public:
  Parser(Bytes resource, Dialect dialect) : in_(resource), dialect_(dialect) {}

  std::optional<Layouts> parse() {
    for (uint32_t left = in_.u4(); left > 0 && !in_.overran(); --left) readType();
    return in_.endedExactly() ? std::optional(std::move(layouts_)) : std::nullopt;
  }

 private:
  std::string text() {
    const Bytes bytes = in_.take(in_.u2());
    return {bytes.begin(), bytes.end()};
  }
  bool flag() { return in_.u1() != 0; }
  void skipTexts(int count) {
    while (count-- > 0) in_.skip(in_.u2());
  }

  FieldLayout readField() {
    FieldLayout field{text(), &layouts_[text()]};
    skipTexts(2);  // the label and the description
    field.isConstant = flag();
    field.isArray = flag();
    in_.skip(1);   // whether it is unsigned
    skipTexts(3);  // the annotations, the transition and the relation
    in_.skip(1);   // whether it is experimental
    return field;
  }

  void readType() {
    std::vector<FieldLayout> declared;
    for (uint32_t left = in_.u4(); left > 0 && !in_.overran(); --left) declared.push_back(readField());
    const std::string name = text();
    skipTexts(3);  // the label, the description and the category
    const bool hasThread = flag();
    const bool hasStackTrace = flag();
    const bool hasDuration = flag();
    const bool isPeriodic = !text().empty();
    const bool hasCutoff = flag();
    in_.skip(1);  // whether it can be throttled
    skipTexts(dialect_.hasLevels ? 1 : 0);
    in_.skip(dialect_.hasInternalFlag ? 2 : 1);  // whether it is experimental, and whether it is internal
    const Bytes id = in_.take(sizeof(int64_t));
    const bool isEvent = flag();
    in_.skip(1);  // whether it is a relation
    if (in_.overran()) return;

    Layout& type = layouts_[name];
    type = {
        name, static_cast<int64_t>(readU8(id.data())), formOf(name), isEvent, hasThread, hasStackTrace && !isPeriodic};
    auto addIf = [&](bool isPresent, const char* fieldName, const char* typeName, bool isConstant) {
      if (isEvent && isPresent) type.fields.push_back({fieldName, &layouts_[typeName], isConstant, false});
    };
    addIf(true, "startTime", "long", false);
    addIf((hasDuration && !isPeriodic) || hasCutoff, "duration", "long", false);
    addIf(type.hasThread, "eventThread", "java.lang.Thread", true);
    addIf(type.hasStackTrace, "stackTrace", "jdk.types.StackTrace", true);
    type.fields.insert(type.fields.end(), declared.begin(), declared.end());
  }

  ByteReader in_;
  Dialect dialect_;
  Layouts layouts_;
};

Problem readSchema() {
  const std::optional<std::vector<uint8_t>> resource =
      readJdkResource("jdk.jfr", "jdk/jfr/internal/types/metadata.bin");
  if (!resource) return "this JDK does not have the types of Flight Recorder's events";
  // The resource has no version number, but only the right dialect reads it to its last byte.
  for (const Dialect dialect : kDialects) {
    if (std::optional<Layouts> layouts = Parser(*resource, dialect).parse()) {
      theLayouts = new Layouts(std::move(*layouts));
      return {};
    }
  }
  return "this JDK has the types of Flight Recorder's events in a format that the VM does not know";
}

}  // namespace

Problem loadSchema() {
  static const Problem& outcome = *new Problem(readSchema());
  return outcome;
}

const Layout* findLayout(std::string_view name) {
  const auto found = theLayouts->find(name);
  return found == theLayouts->end() ? nullptr : &found->second;
}

bool isEventOfJdksVm(int64_t id) {
  return std::ranges::any_of(*theLayouts,
                             [&](const auto& entry) { return entry.second.id == id && entry.second.isEvent; });
}

const Layout& layoutOf(std::string_view name) {
  const Layout* layout = findLayout(name);
  VM_CHECK(layout != nullptr);
  return *layout;
}

}  // namespace vm::recorder
