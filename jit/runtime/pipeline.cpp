#include "jit/runtime/pipeline.h"

#include <fmt/core.h>

#include "gc/barrier.h"
#include "jit/ir/checker.h"
#include "jit/ir/text.h"
#include "jit/lowering/lowering.h"
#include "jit/passes/passes.h"
#include "jit/runtime/metering.h"
#include "port/file.h"
#include "port/thread.h"
#include "vm/model/class.h"

namespace jit {

int64_t threadNanos() { return port::threadCpuNanos(port::currentThreadId()); }

void Statistics::addTime(std::string_view step, Tier tier, int64_t nanos) {
  Step* row = std::find_if(steps, steps + kMostSteps - 1,
                           [=](const Step& each) { return each.name.empty() || each.name == step; });
  row->name = step;
  row->nanos[tier == Tier::Quick ? 0 : 1] += nanos;
}

std::string Statistics::report() const {
  std::string text = fmt::format("[jit] {:28}{:>12}{:>12}\n", "", "quick", "optimised");
  auto row = [&](std::string_view name, const auto& values) {
    text += fmt::format("[jit] {:28}{:12}{:12}\n", name, values[0], values[1]);
  };
  row("compilations", methods);
  row("bytecodes, with inlined", bytecodes);
  row("bytes of code", codeBytes);
  for (const Step& step : steps) {
    if (!step.name.empty())
      row(fmt::format("{} (us)", step.name), std::array{step.nanos[0] / 1000, step.nanos[1] / 1000});
  }
  return text +
         fmt::format(
             "[jit] debug info: {} bytes; chunks queried {}, shared {}; sites elided {}\n[jit] deoptimisations: {}\n",
             debugBytes, chunks.chunksQueried, chunks.chunksShared, chunks.sitesElided, deoptimizations.load());
}

Pipeline::Pipeline(Compilation& compilation, const BackEnd& backEnd, Statistics& statistics)
    : compilation_(compilation),
      backEnd_(backEnd),
      graph_(compilation.graph),
      options_(compilation.options),
      statistics_(statistics),
      dumps_(options_.commands.has(Command::Print, compilation.method) ||
             (!options_.dump.empty() && matchesAny(options_.dump, compilation.method.qualifiedName()))) {
  graph_.optionValues = options_.values;
  graph_.barriers = &gc::activeBarriers;
  graph_.vectors = backEnd.vectorUnit(options_.values->get<vm::VectorSettings>());
  graph_.isHot = compilation.isHot();
}

template <typename Step>
void Pipeline::timed(std::string_view name, Step step) {
  if (!options_.statistics) return step();
  const int64_t start = threadNanos();
  step();
  statistics_.addTime(name, compilation_.tier, threadNanos() - start);
}

void Pipeline::inspect(std::string_view after) {
  if (dumps_) {
    const std::string title = fmt::format("{}, tier {}, after {}", compilation_.method.qualifiedName(),
                                          static_cast<int>(compilation_.tier), after);
    port::writeError(options_.graphviz ? printGraphviz(graph_, title)
                                       : fmt::format("; {}\n{}\n", title, printGraph(graph_)));
  }
  if (!options_.verify) return;
  if (const Problem fault = checkGraph(graph_)) {
    port::fatal("{}\nthe graph of {} is broken after {}: {}", printGraph(graph_), compilation_.method.qualifiedName(),
                after, fault.text());
  }
}

void Pipeline::parse() {
  timed("parse", [&] { buildGraph(compilation_); });
  graph_.origin = nullptr;
  graph_.hasAllBarriers = true;
}

void Pipeline::optimize() {
  const bool isQuick = compilation_.tier == Tier::Quick;
  for (const Pass& pass :
       isQuick ? quickPipeline() : (compilation_.isProbing ? probingPipeline() : optimizingPipeline())) {
    if (isDisabled(pass, *options_.values)) continue;
    timed(pass.name, [&] { pass.run(graph_); });
    inspect(pass.name);
  }
  if (!isQuick && !compilation_.isHot() && compilation_.loopBci < 0)
    MethodProfile::of(compilation_.method).cost = estimateCost(graph_);
  if (compilation_.meters != nullptr && !placeMeters(compilation_)) compilation_.meters = nullptr;
}

MachineCode Pipeline::generate(CodeOptions options) {
  timed("analyse", [&] { graph_.analyze(); });
  inspect("parse");
  optimize();
  options.isFinal = options.isOptimized && compilation_.meters == nullptr;
  timed("lower", [&] { lower(graph_, options.isOptimized); });
  inspect("lower");
  timed("instructions", [&] { backEnd_.selectInstructions(graph_, options.isOptimized); });
  inspect("instructions");
  Allocation allocation{backEnd_.registers};
  timed("lifetimes", [&] {
    layOutBlocks(graph_, allocation);
    buildLifetimes(graph_, allocation);
  });
  timed("linear-scan", [&] { scanLinearly(graph_, allocation); });
  timed("resolve-moves", [&] { resolveMoves(graph_, allocation); });
  if (const Problem fault = options_.verify ? checkAllocation(graph_, allocation) : Problem()) {
    port::fatal("{}\nthe registers of {} are wrongly allocated: {}", printGraph(graph_),
                compilation_.method.qualifiedName(), fault.text());
  }
  MachineCode code;
  timed("emit", [&] { code = backEnd_.emitCode(graph_, allocation, options); });
  if (!options_.statistics) return code;
  statistics_.chunks.chunksQueried += code.statistics.chunksQueried;
  statistics_.chunks.chunksShared += code.statistics.chunksShared;
  statistics_.chunks.sitesElided += code.statistics.sitesElided;
  return code;
}

void Pipeline::finish(const vm::CompiledMethod& code) {
  const size_t tier = code.tier == Tier::Quick ? 0 : 1;
  if (tier == 1 && code.round == 0 && code.loopBci < 0)
    MethodProfile::of(*code.method).firstCodeBytes = code.instructionBytes;
  if (dumps_ && !options_.graphviz) port::writeError(backEnd_.disassemble(code));
  if (!options_.statistics) return;
  ++statistics_.methods[tier];
  statistics_.bytecodes[tier] += code.method->codeLength + compilation_.inlinedBytecodes;
  statistics_.codeBytes[tier] += code.instructionBytes;
  statistics_.debugBytes += code.debugInfo.bytes();
}

}  // namespace jit
