#include "vm/recorder/log.h"

#include <algorithm>
#include <atomic>
#include <string>

#include "vm/known/known.h"
#include "vm/logging/logging.h"
#include "vm/model/global_roots.h"
#include "vm/runtime/strings.h"
#include "vm/support/text.h"

namespace vm::recorder {
namespace {

using logging::Level;

// The JDK's levels have the same order as ours, and count from 1.
Level levelOf(int32_t jdkLevel) {
  return static_cast<Level>(std::clamp(jdkLevel - 1, 0, static_cast<int>(Level::Error)));
}

struct TagSet {
  std::string tags;
  Handle<Object> logTag;

  void tellLevel() const {
    int32_t least = 1;
    while (levelOf(least) < Level::Warning && !logging::isOn(tags, levelOf(least))) ++least;
    known::LogTag::level.set(logTag, least);
  }
};

// By the JDK's numbers. A slot is filled once, by the initialiser of jdk.jfr.internal.JVM.
constexpr size_t kMostTagSets = 64;
constinit std::atomic<const TagSet*> tagSets[kMostTagSets] = {};

// The constant JFR_SYSTEM_EVENT stands for "jfr,system,event".
std::string tagsFromName(std::string name) {
  if (name == "JFR_START") return "jfr,startup";
  std::ranges::replace(name, '_', ',');
  return inLowerCase(name);
}

}  // namespace

void logLines(std::string_view tags, Level level, std::string_view lines) {
  if (!lines.empty()) logging::write(tags, level, lines.substr(0, lines.size() - 1));
}

void logError(std::string_view text) { logging::write("jfr", Level::Error, text); }
void logWarning(std::string_view text) { logging::write("jfr", Level::Warning, text); }

void refreshLogLevels() {
  for (const TagSet* each : tagSets) {
    if (each != nullptr) each->tellLevel();
  }
}

void subscribeToLog(Handle<Object> logTag, int32_t tagSet) {
  if (static_cast<size_t>(tagSet) >= kMostTagSets) return;
  const auto* added = new TagSet{tagsFromName(toModifiedUtf8(known::Enum::name.get(logTag))), newGlobalHandle(logTag)};
  added->tellLevel();
  tagSets[tagSet] = added;
}

void logForJdk(int32_t tagSet, int32_t level, std::string_view text) {
  const TagSet* known = static_cast<size_t>(tagSet) < kMostTagSets ? tagSets[tagSet].load() : nullptr;
  logging::write(known != nullptr ? std::string_view(known->tags) : "jfr", levelOf(level), text);
}

void logEventForJdk(int32_t level, std::string_view text, bool isSystemEvent) {
  logLines(isSystemEvent ? "jfr,system,event" : "jfr,event", levelOf(level), text);
}

}  // namespace vm::recorder
