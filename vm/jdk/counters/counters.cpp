#include "vm/jdk/counters/counters.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "hooks/hooks.h"
#include "hooks/process_events.h"
#include "options/option.h"
#include "port/file.h"
#include "port/memory.h"
#include "port/private_folder.h"
#include "port/shared_file.h"
#include "port/sync.h"
#include "port/system.h"
#include "port/thread.h"
#include "port/time.h"
#include "port/virtual_memory.h"
#include "vm/jdk/counters/readings.h"
#include "vm/runtime/process.h"

namespace vm::counters {
namespace {

constexpr auto kFolderPrefix = "hsperfdata_";
// The VM's own counters take 8 KB besides their constant texts. The JDK's, and those of programs, get the rest.
constexpr size_t kBytesBesideTexts = size_t{20} << 10;
constexpr size_t kLongestConstantText = size_t{32} << 10;
constexpr size_t kChangingTextBytes = 160;

VM_OPTION options::Option<bool> kIsOn{"-XX",
                                      "-UsePerfData",
                                      true,
                                      "keep no performance counters, so that jps and jstat do not see the VM",
                                      {.notes = "See [the counters](attach.md#performance-counters)"}};
VM_OPTION options::Option<bool> kIsPrivate{"-XX", "+PerfDisableSharedMem",
                                           "keep the performance counters in memory, and write no file for them"};
VM_OPTION options::Option<int32_t> kPeriodMillis{"-XX",
                                                 "PerfDataSamplingInterval=<MILLIS>",
                                                 50,
                                                 "the time between updates of the performance counters",
                                                 {.least = 1}};

struct Settings {
  bool isPrivate;
  bool isAttachable;
  int64_t periodNanos;
};

class Counters {
 public:
  // A program that cannot have the file runs all the same, and prints nothing: /tmp is often read-only in a container.
  explicit Counters(const Settings& settings) {
    const port::MemoryScope category(port::MemoryCategory::Tools);
    std::vector<Readings::Text> constants = constantTexts(settings.isAttachable);
    size_t bytes = kBytesBesideTexts;
    for (Readings::Text& text : constants) {
      text.value.resize(std::min(text.value.size(), kLongestConstantText));
      bytes += text.value.size();
    }
    bytes = port::alignUp(bytes, port::kPageSize);
    const OrProblem<std::span<uint8_t>> shared =
        settings.isPrivate ? Problem("-XX:+PerfDisableSharedMem is set") : createFile(bytes);
    whyNoFile_ = shared.problem();
    CounterTable& table = table_.emplace(shared.failed() ? std::span(new uint8_t[bytes](), bytes) : *shared);

    for (const auto& [name, value] : constants) table.addText(name, Variability::Constant, value, value.size());
    const Readings readings = takeReadings();
    for (const auto& [name, units, variability, value] : readings.numbers)
      numbers_.push_back(table.addNumber(name, units, variability, value));
    for (const auto& [name, value] : readings.texts)
      texts_.push_back(table.addText(name, Variability::Variable, value, kChangingTextBytes));
    table.openToReaders();
  }

  void update() {
    const port::MemoryScope memory(port::MemoryCategory::Tools);
    const Readings readings = takeReadings();
    const port::LockGuard guard(lock_);
    for (size_t i = 0; i < numbers_.size(); ++i) *numbers_[i] = readings.numbers[i].value;
    for (size_t i = 0; i < texts_.size(); ++i) setText(texts_[i], readings.texts[i].value);
  }

  void withTable(FunctionRef<void(CounterTable&)> use) {
    const port::LockGuard guard(lock_);
    use(*table_);
  }

  void removeFile() const {
    if (whyNoFile_) return;
    const OrProblem<port::PrivateFolder> folder = port::PrivateFolder::open(folderPath_);
    if (!folder.failed()) port::removeSharedFile(*folder);
  }

  [[nodiscard]] std::span<uint8_t> memory() const { return table_->memory(); }
  [[nodiscard]] std::string describeFile() const {
    return whyNoFile_ ? "in no file, because " + whyNoFile_.text()
                      : fmt::format("{}/{}", folderPath_, port::processId());
  }

 private:
  // The tools look in /tmp, whatever java.io.tmpdir says.
  OrProblem<std::span<uint8_t>> createFile(size_t bytes) {
    folderPath_ = fmt::format("/tmp/{}{}", kFolderPrefix, port::userName());
    const OrProblem<port::PrivateFolder> folder = port::PrivateFolder::open(folderPath_);
    if (folder.failed()) return Problem(fmt::format("{} cannot be used: {}", folderPath_, folder.problem().text()));
    port::removeStaleSharedFiles(*folder);
    OrProblem<std::span<uint8_t>> memory = port::createSharedFile(*folder, bytes);
    if (!memory.failed()) return memory;
    return Problem(fmt::format("{}/{} cannot be made: {}", folderPath_, port::processId(), memory.problem().text()));
  }

  // Only the table's contents change, under the lock.
  port::Mutex lock_{port::LockRank::PerfCounters};
  std::string folderPath_;
  Problem whyNoFile_;
  std::optional<CounterTable> table_;
  std::vector<int64_t*> numbers_;  // in the order of Readings
  std::vector<std::span<char>> texts_;
};

constinit std::optional<Settings> settings;  // absent with -XX:-UsePerfData

// The first thread usually gets here first. Any other waits for it, or does the work itself.
Counters& counters() {
  static Counters& made = *new Counters(*settings);
  return made;
}

}  // namespace

void configure(const options::Values& values, bool isAttachable) {
  if (!values[kIsOn]) return;
  const port::MemoryScope memory(port::MemoryCategory::Tools);
  settings = {values[kIsPrivate], isAttachable, values[kPeriodMillis] * port::kNanosPerMilli};
  startListening();
  // A program must find itself among the running VMs from its first line on.
  hooks::Hooks::on<hooks::VmInitialized>([](const auto&) { counters(); }).keepForever();
  hooks::Hooks::on<hooks::VmExiting>([](const auto&) { counters().removeFile(); }).keepForever();
}

void keepUpToDate() {
  if (!settings) return;
  for (Counters& made = counters();; made.update()) port::sleepNanos(settings->periodNanos);
}

void withTable(FunctionRef<void(CounterTable&)> use) {
  if (settings) counters().withTable(use);
}

OrProblem<std::span<uint8_t>> mapTable(int process) {
  if (process != 0 && process != port::processId()) return port::mapSharedFileOf(process, kFolderPrefix);
  if (!settings) return Problem("-XX:-UsePerfData is set");
  counters().update();
  return counters().memory();
}

void unmapTable(std::span<uint8_t> memory) {
  if (!settings || memory.data() != counters().memory().data()) port::unmapSharedFile(memory);
}

std::string describeFile() { return settings ? counters().describeFile() : "none, because -XX:-UsePerfData is set"; }

}  // namespace vm::counters
