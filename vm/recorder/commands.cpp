#include "vm/recorder/commands.h"

#include "vm/known/known.h"
#include "vm/recorder/configuration.h"
#include "vm/recorder/java_texts.h"
#include "vm/recorder/log.h"
#include "vm/runtime/exceptions.h"

namespace vm::recorder {
namespace {

using commands::Answer;
using commands::Arguments;
using commands::Command;
using commands::Parameter;
using commands::ParameterDescription;
using commands::Source;

// A modular application need not have resolved jdk.jfr, and an image from jlink may lack it.
Problem loadModule(Thread& thread) {
  const Result<> loaded = [&]() -> Result<> {
    TRY(known::Modules::loadModule.call<Ref<Object>>(thread, thread.hold(TRY(newString(thread, "jdk.jfr")))));
    return {};
  }();
  return loaded.failed() ? "Flight Recorder needs the module jdk.jfr: " + describeThrowable(thread.takeException())
                         : "";
}

// The JDK explains a mistake of the user's in a DCmdException.
Result<Answer> runInJdk(Thread& thread, FunctionRef<Result<std::string>()> run) {
  if (isDisabled()) return Answer::refusal(std::string(kDisabledMessage));
  if (const Problem problem = loadModule(thread)) return Answer::refusal(problem);
  refreshLogLevels();
  Result<std::string> text = applyRecorderOptions(thread).failed() ? Thrown{} : run();
  if (!text.failed()) return Answer{text.value()};
  if (!pendingIs(thread, {ClassId::DCmdException})) return Thrown{};
  return Answer::refusal(textOf(known::Throwable::detailMessage.get(thread.takeException())));
}

Result<Answer> execute(Thread& thread, KnownMethod constructor, const char* source, std::string_view text,
                       uint16_t separator) {
  return runInJdk(thread, [&]() -> Result<std::string> {
    const Handle<Object> command = thread.hold(TRY(constructor.construct(thread)));
    const Handle<Object> sourceName = thread.hold(TRY(newString(thread, source)));
    const Handle<Object> parameters = thread.hold(TRY(newString(thread, text)));
    return linesOf(
        TRY(known::AbstractDCmd::execute.call<Ref<Array>>(thread, command, sourceName, parameters, separator)));
  });
}

// As on HotSpot, the JDK's complaint is the ordinary output of a command, and no failure of it.
Result<Answer> asOutput(Result<Answer> outcome) {
  Answer answer = TRY(std::move(outcome));
  return Answer{answer.isRefusal ? answer.text + '\n' : answer.text};
}

template <const KnownMethod& Constructor>
Result<Answer> run(Thread& thread, const Arguments& arguments) {
  const char* source = arguments.source() == Source::Bean ? "mbean" : "attach";
  return asOutput(execute(thread, Constructor, source, arguments.rawText(), ' '));
}

template <const KnownMethod& Constructor>
Result<std::vector<ParameterDescription>> describe(Thread& thread, const Command& /*command*/) {
  namespace argument = known::DCmdArgument;
  std::vector<ParameterDescription> descriptions;
  if (loadModule(thread)) return descriptions;
  const Handle<Object> command = thread.hold(TRY(Constructor.construct(thread)));
  const Ref<Array> all = TRY(known::AbstractDCmd::getArgumentInfos.callVirtual<Ref<Array>>(thread, command));
  for (int32_t i = 0; i < all->length; ++i) {
    const Ref<Object> each = all->load(i);
    descriptions.push_back({textOf(argument::name.get(each)), textOf(argument::description.get(each)),
                            textOf(argument::type.get(each)), textOf(argument::defaultValue.get(each)),
                            argument::option.exists() && !argument::option.get(each), argument::mandatory.get(each),
                            argument::allowMultiple.get(each)});
  }
  return descriptions;
}

template <const KnownMethod& Constructor>
Result<std::string> help(Thread& thread, const Command& /*command*/) {
  if (const Problem problem = loadModule(thread)) return problem.text() + '\n';
  const KnownMethod lines =
      known::AbstractDCmd::getHelp.exists() ? known::AbstractDCmd::getHelp : known::AbstractDCmd::printHelp;
  return linesOf(TRY(lines.callVirtual<Ref<Array>>(thread, thread.hold(TRY(Constructor.construct(thread))))));
}

template <const KnownMethod& Constructor>
constexpr Command inJdk(const char* name, const char* summary, const char* impact, Releases releases = kSince17) {
  return {name,
          summary,
          run<Constructor>,
          {.ownSyntax = {describe<Constructor>, help<Constructor>}, .impact = impact, .releases = releases}};
}

using enum commands::Type;
constexpr Parameter kRepository{"repositorypath", Text, "the folder for the chunks of recordings"};
constexpr Parameter kDumpPath{"dumppath", Text, "has no effect, because the VM writes no recording as it crashes"};
constexpr Parameter kStackDepth{"stackdepth", Integer, "the most frames in a stack trace", {.byDefault = "64"}};
constexpr Parameter kBufferCount{
    "globalbuffercount", Integer, "with globalbuffersize, gives memorysize", {.byDefault = "20"}};
constexpr Parameter kBufferSize{
    "globalbuffersize", Size, "with globalbuffercount, gives memorysize", {.byDefault = "512k"}};
constexpr Parameter kThreadBuffer{"thread_buffer_size", Size, "each thread's buffer for events", {.byDefault = "8k"}};
constexpr Parameter kMemory{"memorysize", Size, "the memory for events that are not on disk", {.byDefault = "10m"}};
constexpr Parameter kChunk{"maxchunksize", Size, "the size at which a chunk ends", {.byDefault = "12m"}};
constexpr Parameter kSampleThreads{"samplethreads", Boolean, "has no effect", {.byDefault = "true"}};
constexpr Parameter kPreserve{
    "preserve-repository", Boolean, "keep the chunks at exit; since JDK 21", {.byDefault = "false"}};
constexpr const Parameter* kConfigureParameters[] = {&kRepository,    &kDumpPath,     &kStackDepth, &kBufferCount,
                                                     &kBufferSize,    &kThreadBuffer, &kMemory,     &kChunk,
                                                     &kSampleThreads, &kPreserve};

Result<Answer> runConfigure(Thread& thread, const Arguments& arguments) {
  Configuration configuration;
  for (const Parameter* parameter : kConfigureParameters) {
    if (!arguments.has(*parameter)) continue;
    const std::string value = parameter->type != Boolean   ? arguments.text(*parameter)
                              : arguments.isOn(*parameter) ? "true"
                                                           : "false";
    if (const Problem problem = configuration.set(parameter->name, value)) return Answer::refusal(problem);
  }
  return asOutput(runInJdk(thread, [&] { return configure(thread, configuration, true); }));
}

constexpr const char* kDependsOnSettings = "Medium: depends on the settings of the recording";

VM_COMMAND Command kCommands[] = {
    inJdk<known::DCmdStart::constructor>("JFR.start", "Start a flight recording.", kDependsOnSettings),
    inJdk<known::DCmdStop::constructor>("JFR.stop", "Stop a flight recording.", "Low"),
    inJdk<known::DCmdDump::constructor>("JFR.dump", "Write what a flight recording holds to a file.", "Low"),
    inJdk<known::DCmdCheck::constructor>("JFR.check", "List the flight recordings.", "Low"),
    inJdk<known::DCmdView::constructor>("JFR.view", "Show recent events as a table.", "Medium", kSince21),
    {"JFR.configure",
     "Show or change the sizes and the folder of Flight Recorder.",
     runConfigure,
     {.parameters = kConfigureParameters}},
};

}  // namespace

Result<Answer> startAtLaunch(Thread& thread, std::string_view parameters) {
  return execute(thread, known::DCmdStart::constructor, "internal", parameters, ',');
}

}  // namespace vm::recorder
