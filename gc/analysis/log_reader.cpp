// The log is a flat sequence of elements, so each pause is found in the text and parsed on its own. Damage then loses
// only the pause that contains it.
#include "gc/analysis/log_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cmath>
#include <optional>
#include <pugixml.hpp>

#include "gc/log/xml_words.h"
#include "port/file.h"

namespace gc::analysis {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

// A stretch of one run: a file, or one of several documents in a file.
struct Part {
  Run run;
  size_t order = 0;  // its position among the inputs
  uint64_t firstId = 0;
  uint64_t lastId = 0;
  double startSeconds = 0;  // since 1970; the pauses' starts count from here
  double endSeconds = 0;
};

// "2026-01-05T10:00:01.250"
std::optional<double> secondsOf(std::string_view timestamp) {
  if (timestamp.size() < std::size("2026-01-05T10:00:01") - 1) return std::nullopt;
  const auto field = [&](size_t start, size_t length) {
    int value = 0;
    const std::string_view digits = timestamp.substr(std::min(start, timestamp.size()), length);
    std::from_chars(digits.begin(), digits.end(), value);
    return value;
  };
  const std::chrono::year_month_day date{std::chrono::year(field(0, 4)), std::chrono::month(field(5, 2)),
                                         std::chrono::day(field(8, 2))};
  if (!date.ok()) return std::nullopt;
  const auto days = static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count());
  return ((days * 24 + field(11, 2)) * 60 + field(14, 2)) * 60 + field(17, 2) + field(20, 3) / 1000.0;
}

std::optional<double> millisIn(std::string_view text) {
  constexpr double kLongest = 1e13;
  double millis = -1;
  const bool isNumber = std::from_chars(text.begin(), text.end(), millis).ptr == text.end();
  return isNumber && millis >= 0 && millis < kLongest ? std::optional(millis) : std::nullopt;
}

std::optional<double> millisOf(pugi::xml_node node, const char* attribute) {
  return millisIn(node.attribute(attribute).value());
}

uint64_t usedIn(pugi::xml_node info) {
  const uint64_t total = info.attribute("total").as_ullong();
  return total - std::min<uint64_t>(info.attribute("free").as_ullong(), total);
}

void readElement(pugi::xml_node node, Pause& pause) {
  const std::string_view name = node.name();
  const std::string type = node.attribute("type").value();
  if (name == "gc-start") {
    if (pause.kind == PauseKind::Other) pause.usedBefore = usedIn(node.child("mem-info"));
    if (node.attribute("contextid").value() == std::string_view("0")) return;  // the pause held no cycle
    if (pause.kind != PauseKind::Global) pause.kind = type == "scavenge" ? PauseKind::Scavenge : PauseKind::Global;
  } else if (name == "gc-end") {
    pause.usedAfter = usedIn(node.child("mem-info"));
    pause.heapBytes = node.child("mem-info").attribute("total").as_ullong();
  } else if (name == "allocation-stats") {
    pause.allocatedBytes += node.attribute("totalBytes").as_ullong();
  } else if (const std::optional<double> millis = millisOf(node, "timems"); millis && type != xml::kReleaseFreePages) {
    pause.phases.push_back({name == "gc-op" || name == "heap-resize" ? type : std::string(name), *millis});
    pause.promotedBytes +=
        node.find_child_by_attribute("memory-copied", "type", "tenure").attribute("bytes").as_ullong();
  }
}

// A pause that aborts a collection is a full stop, and so is that of a failed allocation which finishes it.
bool isConcurrentStep(const pugi::xml_document& pause) {
  if (!pause.child("concurrent-aborted").empty()) return false;
  const pugi::xml_node failure = pause.child("af-start");
  if (!failure.empty()) return failure.attribute("type").value() == std::string_view("concurrent");
  return pause.child("sys-start").empty() && !pause.child("concurrent-global-final").empty();
}

// Appends the pause to `part`, or returns false if it is damaged. `followsDirectly` says that the pause before it was
// read.
bool readPause(std::string_view text, bool followsDirectly, Part& part) {
  pugi::xml_document elements;
  if (!elements.load_buffer(text.data(), text.size(), pugi::parse_default | pugi::parse_fragment, pugi::encoding_utf8))
    return false;
  const pugi::xml_node start = elements.child("exclusive-start");
  const pugi::xml_node end = elements.child("exclusive-end");
  const std::optional<double> timestamp = secondsOf(start.attribute("timestamp").value());
  const std::optional<double> millis = millisOf(end, "durationms");
  if (!timestamp || !millis) return false;

  std::vector<Pause>& pauses = part.run.pauses;
  if (part.startSeconds == 0) part.startSeconds = *timestamp;
  Pause pause{.startSeconds = std::max(*timestamp - part.startSeconds, 0.0),
              .millis = *millis,
              .millisToStop = millisOf(start.child("response-info"), "timems").value_or(0),
              .kind = PauseKind::Other};
  // Intervals are finer than timestamps, and do not jump when the clock is set.
  const double interval = millisOf(start, "intervalms").value_or(0);
  if (followsDirectly && interval != 0) pause.startSeconds = pauses.back().startSeconds + interval / 1000;
  for (const pugi::xml_node node : elements.children()) readElement(node, pause);
  if (elements.child("allocation-stats").empty() && pause.kind != PauseKind::Other && !pauses.empty()) {
    pause.allocatedBytes = pause.usedBefore - std::min(pauses.back().usedAfter, pause.usedBefore);
  }
  if (isConcurrentStep(elements)) pause.kind = PauseKind::Concurrent;
  pauses.push_back(std::move(pause));
  part.lastId = end.attribute("id").as_ullong();
  part.endSeconds = *timestamp;
  return true;
}

void readOpening(std::string_view text, Part& part) {
  const size_t start = text.find("<initialized");
  if (start == kNowhere) return;
  pugi::xml_document document;
  const std::string_view stanza = text.substr(start);
  document.load_buffer(stanza.data(), stanza.size(), pugi::parse_default, pugi::encoding_utf8);  // what parses is kept
  const pugi::xml_node initialized = document.child("initialized");
  part.firstId = part.lastId = initialized.attribute("id").as_ullong();
  part.startSeconds = part.endSeconds = secondsOf(initialized.attribute("timestamp").value()).value_or(0);
  const std::string policy =
      initialized.find_child_by_attribute("attribute", "name", "gcPolicy").attribute("value").value();
  part.run.policy = policy.substr(policy.find(':') + 1);
}

// Parses each element of that name on its own, in a pause or outside one. A damaged element is left out.
template <typename Reader>
void forEachElement(std::string_view text, const std::string& name, Reader read) {
  const std::string opening = '<' + name + ' ';
  const std::string closing = "</" + name + '>';
  for (size_t start = text.find(opening); start != kNowhere;) {
    const size_t next = text.find(opening, start + 1);
    const std::string_view element = text.substr(start, next - start);
    const size_t tagEnd = element.find('>');
    const bool isEmpty = tagEnd != kNowhere && element[tagEnd - 1] == '/';
    const size_t end = isEmpty ? tagEnd : element.find('>', element.find(closing));
    pugi::xml_document document;
    if (end != kNowhere && document.load_buffer(element.data(), end + 1, pugi::parse_default, pugi::encoding_utf8))
      read(document.first_child());
    start = next;
  }
}

void readConcurrentEnd(pugi::xml_node end, Part& part) {
  const pugi::xml_node operation = end.child("gc-op");
  const std::optional<double> millis = millisOf(operation, "timems");
  const std::optional<double> timestamp = secondsOf(end.attribute("timestamp").value());
  if (!millis || !timestamp) return;
  const std::string type = operation.attribute("type").value();
  if (type != "collection") return part.run.background.phases.push_back({type, *millis});
  const std::string_view warning = end.child("warning").attribute("details").value();
  const std::string_view waited =
      warning.starts_with(xml::kThreadsWaited) ? warning.substr(xml::kThreadsWaited.size()) : "";
  if (part.startSeconds == 0) part.startSeconds = *timestamp;
  part.run.background.collections.push_back({*timestamp - *millis / 1000 - part.startSeconds, *millis,
                                             millisIn(waited.substr(0, waited.find(' '))).value_or(0)});
}

void readBackground(std::string_view text, Part& part) {
  Background& background = part.run.background;
  forEachElement(text, "concurrent-end", [&](pugi::xml_node end) { readConcurrentEnd(end, part); });
  forEachElement(text, "concurrent-halted", [&](pugi::xml_node halted) {
    background.haltReasons.emplace_back(halted.child("halted").attribute("status").value());
  });
  forEachElement(text, "concurrent-aborted", [&](pugi::xml_node aborted) {
    background.haltReasons.emplace_back(aborted.child("reason").attribute("value").value());
  });
  forEachElement(text, "compact-info", [&](pugi::xml_node info) {
    if (std::string_view(info.attribute("reason").value()).starts_with(xml::kSparseRegions))
      background.evacuatedBytes += info.attribute("movebytes").as_ullong();
  });
  forEachElement(text, "heap-resize", [&](pugi::xml_node resize) {
    if (resize.attribute("type").value() == xml::kReleaseFreePages)
      background.returnedBytes += resize.attribute("amount").as_ullong();
  });
}

Part readDocument(std::string_view text) {
  constexpr std::string_view kStart = "<exclusive-start";
  Part part;
  part.run.isCutOff = text.rfind("</verbosegc>") == kNowhere;
  readOpening(text.substr(0, text.find(kStart)), part);
  bool followsDirectly = false;
  for (size_t start = text.find(kStart); start != kNowhere;) {
    const size_t next = text.find(kStart, start + 1);
    const std::string_view stanza = text.substr(start, next - start);
    const size_t end = stanza.find('>', stanza.find("<exclusive-end"));
    followsDirectly = end != kNowhere && readPause(stanza.substr(0, end + 1), followsDirectly, part);
    const bool isWhereItWasCut = end == kNowhere && next == kNowhere && part.run.isCutOff;
    if (!followsDirectly && !isWhereItWasCut) ++part.run.damagedPauses;
    start = next;
  }
  readBackground(text, part);
  return part;
}

Problem readFile(const std::string& path, std::vector<Part>& parts) {
  constexpr std::string_view kRoot = "<verbosegc";
  OrProblem<std::string> contents = port::readFile(path);
  if (contents.failed()) return fmt::format("cannot read {}: {}", path, contents.problem().text());
  // All that is read of a log is ASCII, so this is enough for one that was saved as UTF-16.
  if (contents->starts_with("\xff\xfe") || contents->starts_with("\xfe\xff")) std::erase(*contents, '\0');
  const std::string_view text = *contents;
  if (text.empty()) return path + " is empty";
  if (text.find(kRoot) == kNowhere)
    return path + " has no <verbosegc>: it is not a log from -Xverbose:gc or -Xverbosegclog";
  for (size_t start = text.find(kRoot); start != kNowhere;) {
    const size_t next = text.find(kRoot, start + 1);
    parts.push_back(readDocument(text.substr(start, next - start)));
    parts.back().run.files = {path};
    parts.back().order = parts.size();
    start = next;
  }
  return {};
}

std::vector<std::string> filesFor(const std::string& path) {
  std::vector<std::string> rotated;
  while (!port::fileExists(path)) {
    std::string next = fmt::format("{}.{:03}", path, rotated.size() + 1);
    if (!port::fileExists(next)) break;
    rotated.push_back(std::move(next));
  }
  return rotated.empty() ? std::vector{path} : rotated;
}

void append(Background& whole, const Background& next, double secondsLater) {
  for (ConcurrentCollection collection : next.collections) {
    collection.startSeconds += secondsLater;
    whole.collections.push_back(collection);
  }
  whole.phases.insert(whole.phases.end(), next.phases.begin(), next.phases.end());
  whole.haltReasons.insert(whole.haltReasons.end(), next.haltReasons.begin(), next.haltReasons.end());
  whole.evacuatedBytes += next.evacuatedBytes;
  whole.returnedBytes += next.returnedBytes;
}

void append(Part& whole, Part& next) {
  const double secondsLater = std::max(next.startSeconds - whole.startSeconds, 0.0);
  append(whole.run.background, next.run.background, secondsLater);
  for (Pause& pause : next.run.pauses) {
    pause.startSeconds += secondsLater;
    whole.run.pauses.push_back(std::move(pause));
  }
  if (whole.run.files.back() != next.run.files.front()) whole.run.files.push_back(next.run.files.front());
  whole.run.isCutOff = next.run.isCutOff;
  whole.run.damagedPauses += next.run.damagedPauses;
  whole.order = std::min(whole.order, next.order);
  whole.lastId = next.lastId;
  whole.endSeconds = next.endSeconds;
}

// A process numbers its elements with one counter, so a file continues the one whose last id is just below its first.
std::vector<Run> joinRotated(std::vector<Part> parts) {
  std::stable_sort(parts.begin(), parts.end(), [](const Part& a, const Part& b) { return a.firstId < b.firstId; });
  std::vector<Part> joined;
  for (Part& part : parts) {
    const auto gapTo = [&](const Part& earlier) {
      return earlier.lastId + 1 == part.firstId && part.firstId > 1 ? std::abs(part.startSeconds - earlier.endSeconds)
                                                                    : HUGE_VAL;
    };
    const auto nearest =
        std::min_element(joined.begin(), joined.end(), [&](auto& a, auto& b) { return gapTo(a) < gapTo(b); });
    nearest != joined.end() && std::isfinite(gapTo(*nearest)) ? append(*nearest, part)
                                                              : joined.push_back(std::move(part));
  }
  std::sort(joined.begin(), joined.end(), [](const Part& a, const Part& b) { return a.order < b.order; });
  std::vector<Run> runs;
  runs.reserve(joined.size());
  for (Part& part : joined) runs.push_back(std::move(part.run));
  return runs;
}

}  // namespace

std::string Run::name() const {
  return files.size() == 1 ? files.front() : fmt::format("{} and {} more", files.front(), files.size() - 1);
}

OrProblem<std::vector<Run>> readLogs(const std::vector<std::string>& paths) {
  std::vector<Part> parts;
  for (const std::string& path : paths) {
    for (const std::string& file : filesFor(path)) {
      if (Problem problem = readFile(file, parts)) return problem;
    }
  }
  return joinRotated(std::move(parts));
}

}  // namespace gc::analysis
