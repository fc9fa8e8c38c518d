// A data-flow analysis finds the source of each stack slot, which is the instruction that produced it. The message then
// follows the sources backwards to spell out the expression that gave the null, in HotSpot's words.
#include "vm/analysis/null_pointer_message.h"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "vm/analysis/control_flow.h"
#include "vm/model/class.h"

namespace vm {
namespace {

constexpr int kUnknown = -1;
// How many levels of an expression such as a.b.c are shown.
constexpr int kMaxDetail = 5;
// Code that duplicates its operands can make an expression far longer than itself. Past this many parts, which is more
// than a method has instructions, the rest is left out.
constexpr int kMostParts = 1 << 16;

// Stores are tracked in a 64-bit mask. A local beyond it is never described as a parameter.
constexpr int kTrackedLocals = 64;

uint64_t bitOf(int local) { return local < kTrackedLocals ? uint64_t{1} << local : 0; }

struct Sources {
  std::vector<int> stack;      // the bci that produced each slot
  uint64_t writtenLocals = 0;  // a mask of the locals that may no longer hold their parameter
};

// The state at one instruction: the bcis that produced its first and last operand slots.
struct Operands {
  int first = kUnknown;
  int last = kUnknown;
  uint64_t writtenLocals = 0;
};

class SourceFlow {
 public:
  explicit SourceFlow(const Method& method) : method_(method), flow_(method), operands_(method.codeLength) {
    merge(0, {});
    for (const ExceptionHandler& handler : method.handlers()) merge(handler.handler, {});
    while (!worklist_.empty()) {
      const BasicBlock& block = flow_.blocks()[worklist_.back()];
      worklist_.pop_back();
      Sources sources = entries_[block.start];
      for (Bytecode at(method.code(), block.start); at.bci() < block.end; at = at.next()) {
        step(at, sources);
        at.forEachTarget([&](int target) { merge(target, sources, target <= at.bci()); });
        if (at.nextBci() == block.end && at.fallsThrough()) merge(block.end, sources);
      }
    }
  }

  [[nodiscard]] const Operands& operandsOf(int bci) const { return operands_[bci]; }

 private:
  void merge(int bci, Sources incoming, bool isBackward = false) {
    int block = flow_.indexOfBlockAt(bci);
    if (!flow_.blocks()[block].isReachable()) return;
    if (flow_.blocks()[block].isHandler) incoming.stack = {kUnknown};
    auto [entry, changed] = entries_.try_emplace(bci, incoming);
    Sources& known = entry->second;
    // Stores do not flow along back edges. As on HotSpot, a parameter that a loop assigns is still described as a
    // parameter in the code before the assignment.
    if (isBackward) incoming.writtenLocals = 0;
    changed |= (incoming.writtenLocals & ~known.writtenLocals) != 0;
    known.writtenLocals |= incoming.writtenLocals;
    for (size_t i = 0; i < known.stack.size(); ++i) {
      if (known.stack[i] != incoming.stack[i]) changed |= std::exchange(known.stack[i], kUnknown) != kUnknown;
    }
    if (changed) worklist_.push_back(block);
  }

  void step(const Bytecode& at, Sources& sources) {
    // A cast leaves its operand in place, so the source stays the same.
    if (at.op() == Op::Checkcast) return;
    auto [pops, pushes] = stackEffectOf(at, method_.pool());
    if (isBetween(at.op(), Op::Istore, Op::Astore)) sources.writtenLocals |= bitOf(at.local());
    std::vector<int> popped(sources.stack.end() - pops, sources.stack.end());
    if (pops > 0) operands_[at.bci()] = {popped.front(), popped.back(), sources.writtenLocals};
    sources.stack.resize(sources.stack.size() - pops);
    if (!isBetween(at.op(), Op::Dup, Op::Swap)) return sources.stack.resize(sources.stack.size() + pushes, at.bci());
    for (char source : stackShuffleOf(at.op())) sources.stack.push_back(popped[source - '0']);
  }

  const Method& method_;
  ControlFlow flow_;
  std::vector<Operands> operands_;  // by bci
  std::map<int, Sources> entries_;
  std::vector<int> worklist_;
};

std::string abbreviated(std::string name) {
  constexpr std::string_view kPackage = "java.lang.";
  bool isCommon = name.starts_with("java.lang.Object") || name.starts_with("java.lang.String");
  return isCommon ? name.substr(kPackage.size()) : name;
}

class Explainer {
 public:
  explicit Explainer(const Method& method) : method_(method), pool_(method.pool()), flow_(method) {}

  std::string explain(int bci) {
    Bytecode at(method_.code(), bci);
    std::string action = failedAction(at);
    if (action.empty()) return action;
    const Operands& operands = flow_.operandsOf(bci);
    std::string expression = describe(operands.first, operands.writtenLocals, kMaxDetail);
    if (expression.empty()) return action;
    bool isResult = isCall(Bytecode(method_.code(), operands.first).op());
    return fmt::format("{} because {}\"{}\" is null", action, isResult ? "the return value of " : "", expression);
  }

 private:
  static bool isCall(Op op) { return isBetween(op, Op::Invokevirtual, Op::Invokeinterface); }

  [[nodiscard]] std::string memberName(const Bytecode& at) const {
    return std::string(pool_.memberName(at.poolIndex())->text());
  }

  [[nodiscard]] std::string qualifiedMemberName(const Bytecode& at) const {
    std::string holder = dotted(pool_.className(pool_.memberClassIndex(at.poolIndex()))->text());
    bool isCommon = holder == "java.lang.Object" || holder == "java.lang.String";
    return fmt::format("{}.{}", isCommon ? abbreviated(holder) : holder, memberName(at));
  }

  [[nodiscard]] std::string methodName(const Bytecode& at) const {
    std::string parameters;
    for (std::string_view parameter : Parameters(pool_.memberDescriptorText(at.poolIndex()))) {
      parameters.append(parameters.empty() ? "" : ", ").append(abbreviated(sourceTypeName(parameter)));
    }
    return fmt::format("{}({})", qualifiedMemberName(at), parameters);
  }

  [[nodiscard]] std::string failedAction(const Bytecode& at) const {
    Op op = at.op();
    auto element = [&](Op first) {
      // baload and bastore serve both byte and boolean arrays.
      return op == offsetOp(first, distance(Op::Iaload, Op::Baload)) ? "byte/boolean"
                                                                     : keywordOf(kOpcodeTypes[distance(first, op)]);
    };
    if (isBetween(op, Op::Iaload, Op::Saload)) return fmt::format("Cannot load from {} array", element(Op::Iaload));
    if (isBetween(op, Op::Iastore, Op::Sastore)) return fmt::format("Cannot store to {} array", element(Op::Iastore));
    if (isCall(op) && op != Op::Invokestatic && memberName(at) != "<init>")
      return fmt::format("Cannot invoke \"{}\"", methodName(at));
    switch (op) {
      case Op::Getfield:
        return fmt::format("Cannot read field \"{}\"", memberName(at));
      case Op::Putfield:
        return fmt::format("Cannot assign field \"{}\"", memberName(at));
      case Op::Arraylength:
        return "Cannot read the array length";
      case Op::Athrow:
        return "Cannot throw exception";
      case Op::Monitorenter:
        return "Cannot enter synchronized block";
      case Op::Monitorexit:
        return "Cannot exit synchronized block";
      default:
        return {};
    }
  }

  [[nodiscard]] std::string declaredName(int local, int bci) const {
    if (method_.originalBcis != nullptr) bci = method_.originalBcis.get()[bci];
    ByteReader in(method_.codeAttributes.find(pool_, "LocalVariableTable").value_or(Bytes()));
    for (int left = in.u2(); left > 0; --left) {
      // A row has five two-byte items: start, length, name, descriptor and slot (JVMS 4.7.13).
      const uint8_t* row = in.take(10).data();
      if (readU2(row + 8) == local && readU2(row) <= bci && bci <= readU2(row) + readU2(row + 2))
        return std::string(pool_.text(readU2(row + 4)));
    }
    return {};
  }

  [[nodiscard]] std::string localName(const Bytecode& load, uint64_t writtenLocals) const {
    int local = method_.originalLocals == nullptr ? load.local() : method_.originalLocals.get()[load.local()];
    if (std::string name = declaredName(local, load.bci()); !name.empty()) return name;
    if (local >= kTrackedLocals || (writtenLocals & bitOf(local)) != 0) return fmt::format("<local{}>", local);
    int slot = method_.access.isStatic() ? 0 : 1;
    if (local < slot) return "this";
    int number = 1;
    for (std::string_view parameter : Parameters(method_.descriptor->text())) {
      slot += slotsOf(typeOf(parameter));
      if (local < slot) return fmt::format("<parameter{}>", number);
      ++number;
    }
    return fmt::format("<local{}>", local);
  }

  [[nodiscard]] bool isElementLoad(int source) const {
    if (source == kUnknown) return false;
    Op op = Bytecode(method_.code(), source).op();
    return op == Op::Iaload || op == Op::Aaload;
  }

  // Describes the value that the instruction at `source` produced. The result is empty if that is not possible.
  std::string describe(int source, uint64_t writtenLocals, int detail) {
    if (detail == 0 || source == kUnknown || --partsLeft_ < 0) return {};
    if (isElementLoad(source)) return describeElement(source, detail);
    Bytecode at(method_.code(), source);
    Op op = at.op();
    if (op == Op::AconstNull) return "null";
    if (isBetween(op, Op::IconstM1, Op::Iconst5) || op == Op::Bipush || op == Op::Sipush)
      return std::to_string(at.constant());
    if (op == Op::Iload || op == Op::Aload) return localName(at, writtenLocals);
    if (op == Op::Getstatic) return qualifiedMemberName(at);
    if (isCall(op)) return methodName(at);
    if (op != Op::Getfield) return {};
    const Operands& operands = flow_.operandsOf(source);
    std::string object = describe(operands.first, operands.writtenLocals, detail - 1);
    return object.append(object.empty() ? "" : ".").append(memberName(at));
  }

  // An index does not count against `detail`, so a[b[c[...]]] may be nested thousands deep. Recursion could overflow
  // the native stack, so a loop follows the indexes.
  std::string describeElement(int source, int detail) {
    std::string text;
    size_t depth = 0;
    Operands operands;
    do {
      operands = flow_.operandsOf(source);
      std::string array = describe(operands.first, operands.writtenLocals, detail - 1);
      text.append(array.empty() ? "<array>" : array).append("[");
      source = operands.last;
      ++depth;
    } while (isElementLoad(source) && --partsLeft_ > 0);
    std::string index = describe(source, operands.writtenLocals, detail);
    return text.append(index.empty() ? "..." : index).append(depth, ']');
  }

  const Method& method_;
  const ConstantPool& pool_;
  SourceFlow flow_;
  int partsLeft_ = kMostParts;
};

}  // namespace

std::string explainNullPointer(const Method& method, int bci) { return Explainer(method).explain(bci); }

}  // namespace vm
