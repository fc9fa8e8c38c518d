// The headers are formatted by clang-format and hold only plain structs and enums, so they can be read line by line.
#include "hooks/generator/definitions.h"

#include <fmt/core.h>

#include <fstream>
#include <sstream>
#include <stdexcept>
#include <utility>

namespace hooks::generator {
namespace {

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

std::string trimmed(const std::string& text) {
  const size_t start = text.find_first_not_of(" \r");
  return start == text.npos ? "" : text.substr(start, text.find_last_not_of(" \r") - start + 1);
}

class Reader {
 public:
  explicit Reader(const std::string& path) : path_(path), file_(path) {
    const size_t start = path.rfind('/') + 1;
    topic_.name = path.substr(start, path.rfind("_events.h") - start);
  }

  Topic read() && {
    while (nextLine() && code_.empty()) topic_.introduction.push_back(comment_);
    std::string preceding;
    while (nextLine()) {
      if (code_.starts_with("struct ")) readStruct(preceding);
      if (code_.starts_with("enum class ")) readEnum(preceding);
      preceding = code_.empty() && !comment_.empty() ? trimmed(preceding + " " + comment_) : "";
    }
    if (topic_.definitions.empty()) fail("it defines no event");
    for (const Definition& definition : topic_.definitions) {
      if (definition.isEvent() && definition.comment.empty()) fail(definition.name + " does not say when it fires");
    }
    return std::move(topic_);
  }

 private:
  [[noreturn]] void fail(const std::string& problem) const {
    throw std::runtime_error(fmt::format("{}:{}: {}", path_, lineNumber_, problem));
  }

  bool nextLine() {
    std::string line;
    if (!std::getline(file_, line)) return false;
    ++lineNumber_;
    const size_t slashes = line.find("//");
    code_ = trimmed(line.substr(0, slashes));
    comment_ = slashes == line.npos ? "" : line.substr(std::min(slashes + 3, line.size()));
    return true;
  }

  void readStruct(const std::string& comment) {
    Definition definition{.comment = comment};
    std::string keyword;
    std::istringstream(code_) >> keyword >> definition.name;
    if (!code_.ends_with("{")) fail("C needs a struct to have members, and this reader needs them one on a line");
    while (nextLine() && code_ != "};") {
      if (code_.find("kLastAgentFirst") != code_.npos) definition.comment += " Agents hear it in falling order.";
      if (code_.find("kTimedEvery") != code_.npos) definition.comment += " Its listeners are timed by sample.";
      if (code_.empty() || code_.starts_with("static ") || code_.find('(') != code_.npos) continue;
      const size_t space = code_.rfind(' ');
      const Member member{code_.substr(0, space), code_.substr(space + 1, code_.size() - space - 2), comment_};
      if (const Definition* part = topic_.find(member.type)) {
        const_cast<Definition*>(part)->isPart = true;
      } else if (findBasicType(member.type) == nullptr) {
        fail(fmt::format("an event cannot hold a '{}'; see kBasicTypes in {}", member.type, __FILE__));
      }
      definition.members.push_back(member);
    }
    topic_.definitions.push_back(definition);
  }

  void readEnum(const std::string& comment) {
    Definition definition{.comment = comment};
    std::string skipped;
    std::istringstream(code_) >> skipped >> skipped >> definition.name >> skipped >> definition.underlyingType;
    code_.erase(0, code_.find('{') + 1);
    do {
      if (code_.find('=') != code_.npos) fail("enumerators must count up from zero");
      std::istringstream names(code_.substr(0, code_.find('}')));
      for (std::string name; std::getline(names, name, ',');)
        definition.members.push_back({"", trimmed(name), comment_});
    } while (!code_.ends_with("};") && nextLine());
    topic_.definitions.push_back(definition);
  }

  std::string path_;
  std::ifstream file_;
  int lineNumber_ = 0;
  std::string code_;
  std::string comment_;
  Topic topic_;
};

}  // namespace

const Definition* Topic::find(const std::string& type) const {
  for (const Definition& definition : definitions) {
    if (definition.name == type) return &definition;
  }
  return nullptr;
}

const BasicType* findBasicType(const std::string& cpp) {
  for (const BasicType& type : kBasicTypes) {
    if (type.cpp == cpp) return &type;
  }
  return nullptr;
}

Topic readTopic(const std::string& path) { return Reader(path).read(); }

}  // namespace hooks::generator
