#include "vm/recorder/configuration.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "options/option.h"
#include "vm/known/known.h"
#include "vm/recorder/java_texts.h"
#include "vm/recorder/limits.h"
#include "vm/runtime/mirrors.h"
#include "vm/support/text.h"

namespace vm::recorder {
namespace {

// HotSpot's memory is so many buffers of this size. Here only the product counts.
constexpr uint64_t kDefaultBufferCount = 20;
constexpr uint64_t kDefaultBufferBytes = uint64_t{512} << 10;

struct NumberSetting {
  std::string_view name;
  std::string_view nameInCommand;
  std::optional<uint64_t> Configuration::*field;
  options::Range range;
  bool isSize = true;
};

constexpr NumberSetting kNumberSettings[] = {
    {"stackdepth", "stackdepth", &Configuration::stackDepth, Limits::kStackDepths, false},
    {"numglobalbuffers", "globalbuffercount", &Configuration::bufferCount, {2, 1 << 16}, false},
    {"globalbuffersize", "globalbuffersize", &Configuration::bufferBytes, {64 << 10, uint64_t{2} << 30}},
    {"threadbuffersize", "thread_buffer_size", &Configuration::threadBufferBytes, Limits::kThreadBufferSizes},
    {"memorysize", "memorysize", &Configuration::memoryBytes, Limits::kMemorySizes},
    {"maxchunksize", "maxchunksize", &Configuration::chunkBytes, Limits::kChunkSizes},
};

// These tune parts of HotSpot that this VM does not have.
constexpr std::string_view kWithoutEffect[] = {"old-object-queue-size", "retransform", "sampleprotection",
                                               "samplethreads"};

struct Requested {
  std::optional<Configuration> configuration;
  bool isDisabled = false;
};

Problem parseOptions(Requested& requested, std::string_view text) {
  if (text.empty()) return {};
  if (!requested.configuration) requested.configuration.emplace();
  while (!text.empty()) {
    std::string_view value = takeUntil(text, ',');
    const std::string_view name = takeUntil(value, '=');
    if (value.size() > 1 && value.front() == '"' && value.back() == '"') value = value.substr(1, value.size() - 2);
    if (Problem problem = requested.configuration->set(name, value)) return problem;
  }
  return {};
}

Problem setAvailable(Requested& requested, std::string_view sign) {
  requested.isDisabled = sign == "-";
  return {};
}

VM_OPTION options::Declaration kOptions[] = {
    {"-XX", "+FlightRecorder", options::handler<setAvailable>,
     "Flight Recorder needs no flag; with -, programs and tools cannot use it"},
    {"-XX",
     "FlightRecorderOptions=<OPTIONS>",
     options::handler<parseOptions>,
     "set the recorder's sizes and its folder",
     {.notes = "See [Flight Recorder](flight-recorder.md#options)", .mayBeEmpty = true}},
};

constinit const options::Values* theValues = nullptr;

template <typename T>
Result<Handle<Object>> boxOrNull(Thread& thread, Type type, std::optional<T> value) {
  if (!value) return Handle<Object>();
  const Slot slot =
      type == Type::Long ? Slot::of(static_cast<int64_t>(*value)) : Slot::of(static_cast<int32_t>(*value));
  return thread.hold(TRY(box(thread, type, slot)));
}

Result<Handle<Object>> stringOrNull(Thread& thread, const std::optional<std::string>& text) {
  return text ? thread.hold(TRY(newString(thread, *text))) : Handle<Object>();
}

}  // namespace

Problem Configuration::set(std::string_view name, std::string_view value) {
  for (const NumberSetting& setting : kNumberSettings) {
    if (name != setting.name && name != setting.nameInCommand) continue;
    const OrProblem<uint64_t> number =
        (setting.isSize ? options::parseSize : options::parseNumber)(value, setting.range, name);
    if (!number.failed()) this->*setting.field = *number;
    return number.problem();
  }
  if (name == "repository" || name == "repositorypath" || name == "dumppath") {
    (name == "dumppath" ? dumpPath : repository) = value;
    return value.empty() ? fmt::format("{} needs a folder", name) : "";
  }
  if (name == "preserve-repository") {
    preservesRepository = value != "false";
    return value.empty() || value == "true" || value == "false" ? "" : fmt::format("{} must be true or false", name);
  }
  if (std::ranges::count(kWithoutEffect, name) != 0) return {};
  return fmt::format("Flight Recorder has no option '{}'", name);
}

Result<std::string> configure(Thread& thread, Configuration configuration, bool isVerbose) {
  if (!configuration.memoryBytes && (configuration.bufferCount || configuration.bufferBytes)) {
    configuration.memoryBytes = std::max(configuration.bufferCount.value_or(kDefaultBufferCount) *
                                             configuration.bufferBytes.value_or(kDefaultBufferBytes),
                                         Limits::kMemorySizes.least);
  }
  // The first release has another setting in the place of this one.
  if (known::EarlyEventWriter::klass.exists()) configuration.preservesRepository.reset();
  HandleScope scope(thread);
  const Handle<Object> command = scope.hold(TRY(known::DCmdConfigure::constructor.construct(thread)));
  const Handle<Object> arguments[] = {TRY(stringOrNull(thread, configuration.repository)),
                                      TRY(stringOrNull(thread, configuration.dumpPath)),
                                      TRY(boxOrNull(thread, Type::Int, configuration.stackDepth)),
                                      TRY(boxOrNull(thread, Type::Long, configuration.bufferCount)),
                                      TRY(boxOrNull(thread, Type::Long, configuration.bufferBytes)),
                                      TRY(boxOrNull(thread, Type::Long, configuration.threadBufferBytes)),
                                      TRY(boxOrNull(thread, Type::Long, configuration.memoryBytes)),
                                      TRY(boxOrNull(thread, Type::Long, configuration.chunkBytes)),
                                      TRY(boxOrNull(thread, Type::Boolean, configuration.preservesRepository))};
  const auto& [repository, dumpPath, depth, count, buffer, threadBuffer, memory, chunk, preserves] = arguments;
  return linesOf(TRY(known::DCmdConfigure::execute.call<Ref<Array>>(
      thread, command, isVerbose, repository, dumpPath, depth, count, buffer, threadBuffer, memory, chunk, preserves)));
}

void adoptOptions(const options::Values& values) { theValues = &values; }

Result<> applyRecorderOptions(Thread& thread) {
  static constinit std::atomic<bool> isApplied = false;
  const std::optional<Configuration> requested = theValues->get<Requested>().configuration;
  if (!requested || isApplied.exchange(true)) return {};
  TRY(configure(thread, *requested, false));
  return {};
}

bool isDisabled() { return theValues->get<Requested>().isDisabled; }

}  // namespace vm::recorder
