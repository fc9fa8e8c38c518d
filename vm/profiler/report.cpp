#include "vm/profiler/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "port/output_file.h"
#include "vm/model/class.h"

namespace vm::profiler {
namespace {

constexpr size_t kRowsShown = 20;

struct WorkName {
  std::string_view inSummary;
  std::string_view asFrame;  // the pseudo-frame to show; empty if the newest method itself did the work
};
constexpr WorkName kWorkNames[kWorkCount] = {
    {"optimised code", ""},     {"quick code", ""},
    {"interpreter", ""},        {"native code", ""},
    {"runtime", "[runtime]"},   {"collector", "[collector]"},
    {"compiler", "[compiler]"}, {"other threads", "[other threads]"},
};

const WorkName& nameOf(Work work) { return kWorkNames[static_cast<size_t>(work)]; }

// A class file may put nearly any character in a name, but line ends and semicolons are separators in the output.
std::string printable(std::string text) {
  std::replace_if(
      text.begin(), text.end(), [](unsigned char c) { return c < ' ' || c == ';'; }, '?');
  return text;
}

int lineAt(const Method& method, uint32_t position) {
  const int bci = bciAt(method, position);
  return bci < 0 ? -1 : method.lineNumber(bci);
}

// `own` counts the samples in which a method was the newest frame, and `total` those in which it was anywhere on the
// stack.
struct Row {
  uint64_t own = 0;
  uint64_t total = 0;
};

template <typename Key>
std::vector<std::pair<Key, Row>> hottest(const std::map<Key, Row>& table) {
  std::vector<std::pair<Key, Row>> rows(table.begin(), table.end());
  std::erase_if(rows, [](const auto& row) { return row.second.own == 0; });
  std::stable_sort(rows.begin(), rows.end(), [](const auto& a, const auto& b) { return a.second.own > b.second.own; });
  rows.resize(std::min(rows.size(), kRowsShown));
  return rows;
}

}  // namespace

void Report::indexNewNodes() {
  for (const CallTree::Node& node : tree_.nodes().subspan(labels_.size())) {
    if (node.method == 0) return;
    unnamed_[node.method].push_back(labels_.size());
    labels_.emplace_back();
  }
}

void Report::nameFramesOf(const Class& type) {
  for (const Method& method : type.methods) nameFramesOf(method);
}

void Report::nameFramesOf(const Method& method) {
  indexNewNodes();
  const auto sampled = unnamed_.extract(lowAddress(&method));
  if (sampled.empty()) return;
  const Class& type = *method.holder;
  const std::string text = printable(fmt::format("{}.{}", type.externalName(), method.name->text()));
  const SymbolRef& file = type.sourceFile();
  const Name& name =
      names_.try_emplace(text, text, file != nullptr ? printable(std::string(file->text())) : "").first->second;
  for (const uint32_t node : sampled.mapped()) {
    labels_[node] = {&name, lineAt(method, tree_.nodes()[node].position)};
    tree_.close(node);
  }
}

std::string_view Report::methodOf(uint32_t node) const {
  if (labels_[node].name != nullptr) return labels_[node].name->method;
  const CallTree::Node& unnamed = tree_.nodes()[node];
  if (unnamed.method == kNoMethod) return nameOf(unnamed.work).asFrame;
  return unnamed.method == kLostFrames ? "[more frames]" : "[unknown]";
}

std::string Report::lineOf(uint32_t node) const {
  const auto [name, line] = labels_[node];
  return line < 0 ? std::string(methodOf(node)) : fmt::format("{}({}:{})", name->method, name->sourceFile, line);
}

std::vector<std::string_view> Report::framesOf(uint32_t node) const {
  std::vector<std::string_view> frames;
  const CallTree::Node& newest = tree_.nodes()[node];
  if (newest.method != kNoMethod && !nameOf(newest.work).asFrame.empty()) frames.push_back(nameOf(newest.work).asFrame);
  for (; node != 0; node = tree_.nodes()[node].parent) frames.push_back(methodOf(node));
  std::reverse(frames.begin(), frames.end());
  return frames;
}

std::string Report::summary() const {
  uint64_t all = 0;
  uint64_t byWork[kWorkCount] = {};
  std::map<std::string_view, Row> methods;
  std::map<std::string, Row> lines;
  for (uint32_t node = 1; node < labels_.size(); ++node) {
    const uint32_t samples = tree_.nodes()[node].samples;
    const Work work = tree_.nodes()[node].work;
    if (samples == 0) continue;
    all += samples;
    byWork[static_cast<size_t>(work)] += samples;
    // All allocation causes a collection, so its time is not charged to the method that happened to fill the heap.
    if (work < Work::Collector) lines[lineOf(node)].own += samples;
    methods[work < Work::Collector ? methodOf(node) : nameOf(work).asFrame].own += samples;
    std::vector<std::string_view> frames = framesOf(node);
    // A recursive method counts only once towards its total.
    std::sort(frames.begin(), frames.end());
    frames.erase(std::unique(frames.begin(), frames.end()), frames.end());
    for (const std::string_view frame : frames) methods[frame].total += samples;
  }

  auto share = [=](uint64_t samples) {
    return fmt::format("{:6.1f}%", 100.0 * static_cast<double>(samples) / static_cast<double>(all));
  };
  std::string text = fmt::format("Profile: {} samples\n", all);
  if (const uint32_t dropped = tree_.droppedSamples(); dropped != 0)
    text += fmt::format("warning: {} more were dropped, because the profile holds at most {} frames\n", dropped,
                        CallTree::kMostNodes);
  if (all == 0) return text;
  for (size_t work = 0; work < kWorkCount; ++work) {
    if (byWork[work] != 0) text += fmt::format("{}  {}\n", share(byWork[work]), kWorkNames[work].inSummary);
  }
  text += "\n    own   total  method\n";
  for (const auto& [method, row] : hottest(methods))
    text += fmt::format("{} {}  {}\n", share(row.own), share(row.total), method);
  text += "\n    own  line\n";
  for (const auto& [line, row] : hottest(lines)) text += fmt::format("{}  {}\n", share(row.own), line);
  return text;
}

bool Report::writeCollapsedStacks(const port::OutputFile& file) const {
  std::map<std::vector<std::string_view>, uint64_t> stacks;
  for (uint32_t node = 1; node < labels_.size(); ++node) {
    if (const uint32_t samples = tree_.nodes()[node].samples; samples != 0) stacks[framesOf(node)] += samples;
  }
  constexpr size_t kBufferBytes = size_t{64} << 10;
  std::string text;
  for (const auto& [frames, samples] : stacks) {
    for (const std::string_view frame : frames) text.append(frame).push_back(';');
    text.back() = ' ';
    text += fmt::format("{}\n", samples);
    if (text.size() < kBufferBytes) continue;
    if (!file.write(text)) return false;
    text.clear();
  }
  return file.write(text);
}

}  // namespace vm::profiler
