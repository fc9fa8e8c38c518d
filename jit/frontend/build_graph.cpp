// The front end's entry points: whether a method can be compiled, and parsing it, more than once if need be.
#include "jit/frontend/inlining.h"
#include "jit/frontend/parser.h"
#include "vm/interpreter/interpreter.h"
#include "vm/model/core_classes.h"

namespace jit {
namespace {

// Any bytecode may need a frame state, which copies every slot.
constexpr size_t kMostCodeTimesSlots = size_t{1} << 25;
constexpr uint8_t kMostProbingRounds = 3;
constexpr float kMostUnprobedShare = 0.25F;

Arguments makeParameters(Builder& builder, const vm::Method& method) {
  Arguments parameters;
  auto add = [&](Type type, Stamp stamp) {
    Node* parameter = builder.add(builder.graph.newParameter(type));
    parameter->stamp = stamp;
    parameters.push_back(parameter);
  };
  if (!method.access.isStatic()) {
    Stamp stamp = builder.declaredStamp(method.holder);
    stamp.nonNull = true;
    add(Type::Ref, stamp);
  }
  for (const std::string_view parameter : vm::Parameters(method.descriptor->text())) {
    add(typeOf(vm::typeOf(parameter)), builder.declaredStamp(*method.holder, parameter));
  }
  return parameters;
}

}  // namespace

bool isCompilable(const vm::Method& method, const Options& options) {
  if (method.codeLength == 0 || method.holder->state == vm::ClassState::Loaded) return false;
  // A watched leaf is called as a native method. Its bytecode would fire other events, and may not even work.
  if (method.entry == vm::MethodEntry::Native) return false;
  // A redefined constructor of Object must be reached through the native one, which registers finalizers.
  if (method.laterVersion != nullptr && &method.identity() == vm::coreClasses.objectConstructor) return false;
  if (options.commands.has(Command::Exclude, method)) return false;
  return options.exclude.empty() || !matchesAny(options.exclude, method.qualifiedName());
}

static void parse(Compilation& compilation, InliningPolicy& inlining) {
  Builder builder(compilation, inlining);
  vm::Method& method = compilation.method;
  if (method.entry == vm::MethodEntry::Leaf) {
    Node* result = callNativeLeaf(builder, method, makeParameters(builder, method));
    return result != nullptr ? builder.terminate(Op::Return, {result}) : builder.terminate(Op::Return);
  }
  if (size_t{method.codeLength} * (method.maxLocals + method.maxStack) > kMostCodeTimesSlots) {
    compilation.failure = "its frame is too large for its length";
    return;
  }
  if (builder.shapeOf(method).interpreterBytes() > vm::kDeoptimizationReserve) {
    compilation.failure = "its frame is too large to deoptimise";
    return;
  }
  if (!builder.shapeOf(method).flow().hasStructuredLocking()) {
    compilation.failure = "its locking is not structured";
    return;
  }
  Parser parser(builder, method, nullptr);
  if (compilation.loopBci < 0) return parser.parseMethod(makeParameters(builder, method));
  parser.parseFromLoop(compilation.loopBci, builder.add(builder.graph.newParameter(Type::I64)));
}

// Hot code is first probed. What that shows may have more methods inlined, which are then worth probing in their turn.
void buildGraph(Compilation& compilation) {
  InliningPolicy inlining(compilation);
  compilation.isProbing = compilation.round == kFirstHotRound;
  Meters* meters = compilation.meters;
  if (compilation.isHot() && !compilation.isProbing) compilation.meters = nullptr;
  for (parse(compilation, inlining); !compilation.hasStopped(); parse(compilation, inlining)) {
    if (!inlining.tighten()) {
      const bool knowsTooLittle = compilation.unprobedWeight > compilation.profiledWeight * kMostUnprobedShare;
      if (compilation.isProbing || !knowsTooLittle || compilation.round > kMostProbingRounds) return;
      compilation.isProbing = true;
      compilation.meters = meters;
    }
    compilation.startOver();
  }
}

}  // namespace jit
