// Usage: hooks-generate AGENT_HEADER TABLE MANUAL AGENT_TEMPLATE EVENT_HEADER...
// Writes the three forms that are made from the events' definitions.
#include <fmt/core.h>

#include <fstream>
#include <sstream>
#include <stdexcept>

#include "hooks/generator/definitions.h"

namespace hooks::generator {
namespace {

using Topics = std::vector<Topic>;

std::string blockComment(const std::string& text, const char* before, const char* after) {
  return text.empty() ? "" : fmt::format("{}/* {} */{}", before, text, after);
}

std::string cDefinition(const Definition& definition) {
  std::string body;
  for (const Member& member : definition.members) {
    const BasicType* basic = findBasicType(member.type);
    body += definition.isEnum()
                ? fmt::format("  Vitrine{}{},", definition.name, member.name)
                : fmt::format("  {} {};", basic != nullptr ? basic->c : "Vitrine" + member.type, member.name);
    body += blockComment(member.comment, " ", "") + "\n";
  }
  return blockComment(definition.comment, "", "\n") +
         (definition.isEnum()
              ? fmt::format("typedef {} Vitrine{};\nenum {{\n{}}};\n\n", definition.underlyingType, definition.name,
                            body)
              : fmt::format("typedef struct Vitrine{0} {{\n{1}}} Vitrine{0};\n\n", definition.name, body));
}

std::string agentHeader(std::string text, const Topics& topics) {
  std::string events;
  for (const Topic& topic : topics) {
    events += "/*\n";
    for (const std::string& line : topic.introduction) events += line.empty() ? " *\n" : " * " + line + "\n";
    events += " */\n\n";
    for (const Definition& definition : topic.definitions) events += cDefinition(definition);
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
                        own != nullptr ? "Enum" : findBasicType(member.type)->kind, member.type, event,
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
        const char* emphasis = member.comment.starts_with("result") ? "**" : "";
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
  constexpr int kFirstHeader = 5;
  if (argc <= kFirstHeader) throw std::runtime_error("it takes three files to write, a template, and headers");
  Topics topics;
  for (int i = kFirstHeader; i < argc; ++i) topics.push_back(readTopic(argv[i]));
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
