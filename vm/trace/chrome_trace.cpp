// An event with a field named `nanos` becomes a slice that ends when the event fires (phase "X"). A method call becomes
// a slice from its entry to its exit (phases "B" and "E"). Any other event becomes an instant (phase "i").
#include "vm/trace/chrome_trace.h"

#include <fmt/core.h>

#include "hooks/gc_events.h"
#include "hooks/method_events.h"
#include "hooks/thread_events.h"
#include "port/escape.h"
#include "port/system.h"
#include "port/thread.h"
#include "vm/runtime/process.h"

namespace vm::trace {
namespace {

using hooks::FieldKind;

std::string micros(int64_t nanos) { return fmt::format("{}.{:03}", nanos / 1000, nanos % 1000); }

std::string metadata(const char* kind, int32_t thread, std::string_view name) {
  return fmt::format(R"({{"ph":"M","pid":{},"tid":{},"name":"{}","args":{{"name":"{}"}}}})", port::processId(), thread,
                     kind, port::escapeJson(name));
}

// The label that the viewer shows. For example, a CompilationEnded gives "Compilation Main.run()V".
std::string titleOf(const Record& record, bool isCall) {
  constexpr std::string_view kEnded = "Ended";
  std::string title = record.type.name;
  if (title.ends_with(kEnded)) title.resize(title.size() - kEnded.size());
  for (const Record::Field& field : record.fields) {
    FieldKind kind = field.type->kind;
    if (kind == FieldKind::Method || kind == FieldKind::Class || kind == FieldKind::Enum)
      return isCall ? field.text : title + " " + field.text;
  }
  return title;
}

std::string argumentsOf(const Record& record) {
  std::string text;
  for (const Record::Field& field : record.fields) {
    FieldKind kind = field.type->kind;
    const char* quote = kind == FieldKind::Bool || kind == FieldKind::Signed || kind == FieldKind::Unsigned ? "" : "\"";
    text += fmt::format(R"({0}"{1}":{2}{3}{2})", text.empty() ? "" : ",", field.type->name, quote,
                        port::escapeJson(field.text));
  }
  return text;
}

}  // namespace

ChromeTrace::ChromeTrace(port::OutputFile file, std::string path) : file_(std::move(file), std::move(path)) {
  file_.append("[\n" + metadata("process_name", 0, "vm " + process.command));
}

// Each slice is recorded a little after it ends, so an inner slice may seem to start before the slice that contains it.
// Viewers need slices to nest, so this moves the outer slice's start back, and returns the new start.
int64_t ChromeTrace::nestedStart(Track& track, Slice slice) {
  constexpr size_t kMostRemembered = 256;
  for (; !track.slices.empty() && track.slices.back().end > slice.start; track.slices.pop_back())
    slice.start = std::min(slice.start, track.slices.back().start);
  if (track.slices.size() == kMostRemembered) track.slices.pop_front();
  track.slices.push_back(slice);
  return slice.start;
}

void ChromeTrace::add(const Record& record) {
  bool isEntry = record.is<hooks::MethodEntered>();
  bool isCall = isEntry || record.is<hooks::MethodExited>();
  std::string phase = !isCall ? R"("i","s":"t")" : isEntry ? R"("B")" : R"("E")";
  int64_t start = record.uptimeNanos;
  // These span pauses, and may end on any thread and within one, so they would not nest among a thread's slices.
  constexpr port::ThreadId kConcurrentTrack = INT32_MAX;
  const bool isConcurrent = record.is<hooks::ConcurrentPhaseEnded>() || record.is<hooks::ConcurrentEnded>() ||
                            record.is<hooks::MemoryReturned>();
  const port::ThreadId trackId = isConcurrent ? kConcurrentTrack : record.osThread;
  const std::string_view trackName = isConcurrent ? "Concurrent collections" : std::string_view(record.threadName);
  {
    port::LockGuard guard(lock_);
    auto [entry, isNew] = tracks_.try_emplace(trackId);
    Track& track = entry->second;
    if (isNew || track.threadName != trackName) {
      track.threadName = trackName;
      file_.append(",\n" + metadata("thread_name", trackId, track.threadName));
    }
    for (const Record::Field& field : record.fields) {
      if (field.type->name != std::string_view("nanos")) continue;
      start = nestedStart(track, {std::max<int64_t>(start - static_cast<int64_t>(field.bits), 0), start});
      phase = R"("X","dur":)" + micros(record.uptimeNanos - start);
    }
    if (record.is<hooks::ThreadEnding>()) tracks_.erase(entry);
  }
  file_.append(
      fmt::format(",\n"
                  R"({{"ph":{},"ts":{},"pid":{},"tid":{},"cat":"{}","name":"{}","args":{{{}}}}})",
                  phase, micros(start), port::processId(), trackId, record.type.topic,
                  port::escapeJson(titleOf(record, isCall)), argumentsOf(record)));
}

}  // namespace vm::trace
