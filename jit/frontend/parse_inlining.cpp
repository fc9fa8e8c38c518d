// Inlining: whether a call can be inlined, and parsing the callee in a scope of its own. frontend/inlining.h decides
// what is worth it.
#include "jit/frontend/inlining.h"
#include "jit/frontend/parser.h"
#include "vm/interpreter/interpreter.h"

namespace jit {
namespace {

constexpr int kMostForcedDepth = 60;  // the JDK forces the long chains of calls that make up a method handle

// The quick tier inlines only straight-line code, and less of it at each level.
constexpr int kMostQuickDepth = 4;
constexpr int kLeastQuickSize = 5;
constexpr int kMostQuickSize = 35;

constexpr uint32_t kMostNodesToInline = 32'000;  // past this, not even what the JDK forces is inlined

bool isStraightLine(const vm::Method& method) {
  for (vm::Bytecode at(method.code(), 0); !at.atEnd(); at = at.next()) {
    if (at.info().flow != (at.next().atEnd() ? vm::Flow::Exit : vm::Flow::Next)) return false;
  }
  return method.handlerCount == 0 && !method.access.isSynchronized();
}

}  // namespace

bool Parser::mayInline(vm::Method& method) const {
  const Options& options = builder_.compilation.options;
  if (method.dontInline || depth_ >= kMostForcedDepth || !isCompilable(method, options)) return false;
  if (options.commands.has(Command::DontInline, method) && !options.commands.has(Command::Inline, method)) return false;
  if (method.changesCurrentThread && !builder_.compilation.method.changesCurrentThread) return false;
  if (builder_.isOptimizing()) return graph_.nodeCount() <= kMostNodesToInline;
  return method.codeLength <= kMostQuickSize / (depth_ + 1) + kLeastQuickSize && depth_ < kMostQuickDepth &&
         isStraightLine(method) && !method.isCompiledLambdaForm;
}

void Parser::tryInlining(vm::Method& method, const Arguments& arguments, Outcomes& outcomes) {
  if (!mayInline(method)) return;
  if (!builder_.isOptimizing()) return inlineCall(method, arguments, outcomes);
  int recursions = 0;
  int depth = 0;  // the scopes that make up a method handle or lambda do not count
  for (const Parser* scope = this; scope != nullptr; scope = scope->caller_) {
    if (&scope->method_ == &method) ++recursions;
    if (!scope->method_.forceInline && !scope->method_.isHidden) ++depth;
  }
  auto hasUsualShape = [&] {
    const MethodShape& shape = builder_.shapeOf(method);
    return shape.flow().hasStructuredLocking() && !shape.isIrreducible() &&
           interpreterBytes_ + shape.interpreterBytes() <= vm::kDeoptimizationReserve;
  };
  Arguments known(arguments.size());
  std::ranges::transform(arguments, known.begin(), [&](Node* each) { return builder_.refine(each); });
  const ScopeProfile profile = profile_.ofCallee(bci_, method);
  const CallToInline call{method, profile, known, builder_.block->frequency, depth, recursions};
  const bool isAskedFor = recursions == 0 && builder_.compilation.options.commands.has(Command::Inline, method);
  if (method.forceInline || isAskedFor || builder_.inlining.accepts(call)) {
    if (hasUsualShape()) inlineCall(method, arguments, outcomes);
  } else if (const std::optional<EarlyReturns> early = builder_.inlining.acceptsInPart(call);
             early && hasUsualShape()) {
    inlineCall(method, arguments, outcomes, &early->blocks);
  }
}

void Parser::inlineCall(vm::Method& method, const Arguments& arguments, Outcomes& outcomes,
                        const std::vector<bool>* blocks) {
  builder_.compilation.inlinedBytecodes += method.codeLength;
  Parser callee(builder_, method, this);
  callee.inlinedBlocks_ = blocks;
  callee.parseMethod(arguments);
  graph_.origin = callee.callerOrigin_;
  builder_.block = nullptr;
  if (builder_.compilation.hasStopped()) return;
  if (!callee.throws_.empty()) {
    Node* exception = joinOutcomes(callee.throws_);
    // Only a throw can resume at this checkpoint, so only the state's locals and locks matter.
    if (builder_.isOptimizing()) checkpoint(callee.callerState_);
    throwException(exception);
  }
  for (const Outcome& outcome : callee.returns_) {
    // The callee's last state may show a lock that is gone, or a handler that no longer applies.
    builder_.block = outcome.block;
    if (builder_.isOptimizing() && (method.access.isSynchronized() || method.handlerCount != 0))
      checkpoint(callee.callerState_);
    outcomes.push_back({std::exchange(builder_.block, nullptr), outcome.value});
  }
  if (callee.unfinished_.empty()) return;
  builder_.join(callee.unfinished_);
  checkpoint(callee.callerState_);
}

}  // namespace jit
