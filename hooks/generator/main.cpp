// Usage: hooks-generate AGENT_HEADER TABLE MANUAL AGENT_TEMPLATE
// Writes the three forms that are made from the events' declarations: the agents' C header, the table of
// hooks/event_types.h and the manual's page.
#include <fmt/core.h>

#include <fstream>
#include <sstream>
#include <stdexcept>

#include "hooks/generator/definitions.inc"

namespace hooks::generator {
namespace {

using Topics = std::vector<Topic>;

// A type that a field may have, besides the parts and enums of its own topic.
struct BasicType {
  const char* cpp;
  const char* c;
  const char* kind;  // a FieldKind
};

constexpr BasicType kBasicTypes[] = {
    {"bool", "bool", "Bool"},
    {"int32_t", "int32_t", "Signed"},
    {"int64_t", "int64_t", "Signed"},
    {"unsigned", "uint32_t", "Unsigned"},
    {"uint32_t", "uint32_t", "Unsigned"},
    {"uint64_t", "uint64_t", "Unsigned"},
    {"size_t", "size_t", "Unsigned"},
    {"uintptr_t", "uintptr_t", "Address"},
    {"void*", "void*", "Address"},
    {"const uint8_t*", "const uint8_t*", "Address"},
    {"const char*", "const char*", "Text"},
    {"vm::JavaStatus", "int32_t", "Signed"},
    {"vm::Thread*", "VitrineThread*", "Thread"},
    {"const vm::Class*", "const VitrineClass*", "Class"},
    {"const vm::Method*", "const VitrineMethod*", "Method"},
};

const BasicType& basicTypeOf(const Member& member) {
  for (const BasicType& type : kBasicTypes) {
    if (type.cpp == member.type) return type;
  }
  throw std::runtime_error(
      fmt::format("the field {} cannot be a '{}'; see kBasicTypes in {}", member.name, member.type, __FILE__));
}

std::string blockComment(const std::string& text, const char* before, const char* after) {
  return text.empty() ? "" : fmt::format("{}/* {} */{}", before, text, after);
}

std::string cDefinition(const Topic& topic, const Definition& definition) {
  std::string body;
  for (const Member& member : definition.members) {
    body += definition.isEnum()
                ? fmt::format("  Vitrine{}{},", definition.name, member.name)
                : fmt::format("  {} {};", topic.find(member.type) ? "Vitrine" + member.type : basicTypeOf(member).c,
                              member.name);
    body += blockComment(member.comment, " ", "") + "\n";
  }
  return blockComment(definition.comment, "", "\n") +
         (definition.isEnum()
              ? fmt::format("typedef uint8_t Vitrine{};\nenum {{\n{}}};\n\n", definition.name, body)
              : fmt::format("typedef struct Vitrine{0} {{\n{1}}} Vitrine{0};\n\n", definition.name, body));
}

std::string agentHeader(std::string text, const Topics& topics) {
  std::string events;
  for (const Topic& topic : topics) {
    events += "/*\n";
    for (const std::string& line : topic.introduction) events += line.empty() ? " *\n" : " * " + line + "\n";
    events += " */\n\n";
    for (const Definition& definition : topic.definitions) events += cDefinition(topic, definition);
  }
  const std::string placeholder = "@EVENTS@\n\n";
  return text.replace(text.find(placeholder), placeholder.size(), events);
}

// The rows for the members of `part`, which lies at `path` in the event. Agents are handed the C++ struct itself, so
// the compiler is made to check that the two forms agree.
void addFields(const Topic& topic, const std::string& event, const Definition& part, const std::string& path,
               std::string& rows, std::string& checks) {
  for (const Member& member : part.members) {
    const std::string name = path + member.name;
    const Definition* own = topic.find(member.type);
    if (own != nullptr && !own->isEnum()) {
      addFields(topic, event, *own, name + ".", rows, checks);
      continue;
    }
    rows += fmt::format("  {{\"{0}\", FieldKind::{1}, sizeof({2}), offsetof({3}, {0}), {4}}},\n", name,
                        own != nullptr ? "Enum" : basicTypeOf(member).kind, member.type, event,
                        own != nullptr ? "k" + own->name : "{}");
    checks += fmt::format("static_assert(offsetof({0}, {1}) == offsetof(Vitrine{0}, {1}));\n", event, name);
  }
}

std::string table(const Topics& topics) {
  std::string includes;
  std::string arrays;
  std::string types;
  for (const Topic& topic : topics) {
    includes += fmt::format("#include \"hooks/{}_events.h\"\n", topic.name);
    for (const Definition& definition : topic.definitions) {
      const std::string& name = definition.name;
      std::string rows;
      if (definition.isEnum()) {
        for (const Member& member : definition.members) rows += fmt::format("\"{}\", ", member.name);
        arrays += fmt::format("constexpr const char* k{}[] = {{{}}};\n", name, rows);
      } else if (definition.isEvent()) {
        arrays += fmt::format("static_assert(sizeof({0}) == sizeof(Vitrine{0}));\n", name);
        addFields(topic, name, definition, "", rows, arrays);
        arrays += fmt::format("constexpr EventField k{}[] = {{\n{}}};\n", name, rows);
        types += fmt::format("  {{\"{0}\", \"{1}\", &Hooks::channel<{0}>, k{0}}},\n", name, topic.name);
      }
    }
  }
  return fmt::format(
      "#include <vitrine/agent.h>\n#include \"hooks/event_types.h\"\n#include \"hooks/hooks.h\"\n{}\n"
      "namespace hooks {{\n{}constexpr EventType kTypes[] = {{\n{}}};\n"
      "std::span<const EventType> eventTypes() {{ return kTypes; }}\n}}\n",
      includes, arrays, types);
}

std::string manual(const Topics& topics) {
  std::string text =
      "# Events\n\n"
      "What [listeners, agents](hooks.md) and [traces](tracing.md) can hear. Each heading is a topic. A listener may "
      "change the members in\n"
      "**bold**. `vitrine/agent.h` has the members' types and meanings.\n\n"
      "<!-- Made from hooks/*_events.h: after a build, copy build/hooks/vitrine/events.md here. -->\n";
  for (const Topic& topic : topics) {
    text += fmt::format("\n## {}\n\n", topic.name);
    for (const std::string& line : topic.introduction) text += (line.starts_with(' ') ? "  " : "") + line + "\n";
    text += "\n| Event | When | Members |\n| --- | --- | --- |\n";
    for (const Definition& definition : topic.definitions) {
      if (!definition.isEvent()) continue;
      std::string members;
      for (const Member& member : definition.members) {
        const char* emphasis = member.isResult ? "**" : "";
        members += fmt::format("{0}{1}{2}{1}", members.empty() ? "" : ", ", emphasis, member.name);
      }
      text += fmt::format("| `{}` | {} | {} |\n", definition.name, definition.comment, members);
    }
  }
  return text;
}

void write(const std::string& path, const std::string& text) {
  if (!(std::ofstream(path) << text << std::flush)) throw std::runtime_error("cannot write " + path);
}

}  // namespace
}  // namespace hooks::generator

int main(int argc, char** argv) try {
  using namespace hooks::generator;
  if (argc != 5) throw std::runtime_error("it takes three files to write, and a template");
  const Topics& topics = declaredTopics;
  std::stringstream agentTemplate;
  agentTemplate << std::ifstream(argv[4]).rdbuf();
  write(argv[1], agentHeader(agentTemplate.str(), topics));
  write(argv[2], table(topics));
  write(argv[3], manual(topics));
  return 0;
} catch (const std::exception& problem) {
  fmt::print(stderr, "error: {}\n", problem.what());
  return 1;
}
