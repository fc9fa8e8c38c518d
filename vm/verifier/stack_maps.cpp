// Verification by type checking: one pass, against the frames that the class file declares (JVMS 4.10.1).
#include <algorithm>

#include "vm/analysis/handler_index.h"
#include "vm/verifier/types.h"

namespace vm::verifier {
namespace {

struct DeclaredFrame {
  int bci;
  TypeState state;
};

// The table of JVMS 4.7.4. Each frame is given as a change to the one before.
class StackMapReader {
 public:
  StackMapReader(Context& context, Bytes table) : context_(context), in_(table), state_(context.initialState()) {}

  std::vector<DeclaredFrame> read() {
    std::vector<DeclaredFrame> frames;
    int bci = -1;
    for (int left = in_.u2(); left > 0 && !context_.failed(); --left) {
      // Each frame lies offset_delta + 1 after the previous frame. Starting from -1 puts the first at its offset_delta.
      bci += readFrame() + 1;
      if (in_.overran()) break;
      if (state_.locals.size() > context_.method.maxLocals) malformed("a frame has more locals than the method");
      if (state_.stack.size() > context_.method.maxStack) malformed("a frame has a deeper stack than the method");
      if (!context_.isInstructionStart(bci))
        context_.fail("the stack map has a frame at offset {}, where no instruction starts", bci);
      state_.thisIsUninitialized = std::find(state_.locals.begin(), state_.locals.end(),
                                             ValueType{Kind::UninitializedThis}) != state_.locals.end();
      if (context_.spend(state_.locals.size() + state_.stack.size())) frames.push_back({bci, state_});
    }
    if (!in_.endedExactly()) malformed("its length is wrong");
    return frames;
  }

 private:
  // Where the ranges of frame_type begin. Below 64 is same_frame, 248 to 250 chop locals, and 252 to 254 append them.
  static constexpr int kOneStackItem = 64;
  static constexpr int kFirstReserved = 128;
  static constexpr int kOneStackItemExtended = 247;
  static constexpr int kSameExtended = 251;
  static constexpr int kFull = 255;

  void malformed(std::string_view cause) {
    context_.failWith(errors::kClassFormat, fmt::format("malformed StackMapTable: {}", cause));
  }

  ValueType readType() {
    ValueType type{static_cast<Kind>(in_.u1())};
    if (type.kind > Kind::Uninitialized) malformed("unknown verification type");
    if (type.kind != Kind::Object && type.kind != Kind::Uninitialized) return type;
    type.data = in_.u2();
    if (type.kind == Kind::Object && context_.pool.tag(type.data) == Tag::Class) return context_.classAt(type.data);
    int bci = static_cast<int>(type.data);
    if (type.kind == Kind::Uninitialized && context_.isInstructionStart(bci) &&
        Bytecode(context_.method.code(), bci).op() == Op::New)
      return type;
    malformed(type.kind == Kind::Object ? "a type is not a class constant"
                                        : "an uninitialized type does not name a `new`");
    return {};
  }

  void readTypes(std::vector<ValueType>& slots, int count) {
    for (; count > 0 && !in_.overran(); --count) append(slots, readType());
  }

  void chop() {
    if (state_.locals.empty()) return malformed("a frame drops more locals than there are");
    state_.locals.resize(state_.locals.size() - (state_.locals.back().kind == Kind::UpperHalf ? 2 : 1));
  }

  // Applies the next frame to state_, and returns its offset_delta.
  int readFrame() {
    int form = in_.u1();
    state_.stack.clear();
    if (form >= kFirstReserved && form < kOneStackItemExtended) malformed("reserved frame type");
    int delta = form < kFirstReserved ? form % kOneStackItem : in_.u2();
    if (form == kFull) {
      state_.locals.clear();
      readTypes(state_.locals, in_.u2());
      readTypes(state_.stack, in_.u2());
    } else if (form >= kSameExtended) {
      readTypes(state_.locals, form - kSameExtended);
    } else if (form > kOneStackItemExtended) {
      for (int i = form; i < kSameExtended; ++i) chop();
    } else if (form >= kOneStackItem) {
      readTypes(state_.stack, 1);
    }
    return delta;
  }

  Context& context_;
  ByteReader in_;
  TypeState state_;
};

class TypeChecker {
 public:
  explicit TypeChecker(Context& context) : context_(context), state_(context.initialState()) {
    if (std::optional<Bytes> table = context.method.codeAttributes.find(context.pool, "StackMapTable"))
      frames_ = StackMapReader(context, *table).read();
  }

  void run() {
    auto nextFrame = frames_.begin();
    bool fallsThrough = true;
    bool localsChanged = true;
    for (Bytecode at(context_.method.code(), 0); !at.atEnd() && !context_.failed(); at = at.next()) {
      context_.bci = at.bci();
      if (nextFrame != frames_.end() && nextFrame->bci == at.bci()) {
        if (fallsThrough) checkTransfer(state_.stack, at.bci());
        state_ = nextFrame++->state;
        localsChanged = true;
      } else if (!fallsThrough) {
        context_.fail("a stack map frame must follow an unconditional transfer");
      }
      checkHandlers(at.bci(), localsChanged);
      applyInstruction(context_, at, state_);
      localsChanged = isBetween(at.op(), Op::Istore, Op::Astore) || at.op() == Op::Invokespecial || at.op() == Op::New;
      // A constructor may throw after it has initialised the object. The handlers must accept that state too, so that
      // they cannot treat the object as uninitialised and construct it again.
      if (at.op() == Op::Invokespecial) checkHandlers(at.bci(), true);
      at.forEachTarget([&](int target) { checkTransfer(state_.stack, target); });
      fallsThrough = at.fallsThrough();
    }
    if (fallsThrough) context_.fail("control falls off the end of the code");
    checkLocalVariableRanges();
  }

 private:
  void checkLocalVariableRanges() {
    const Method& method = context_.method;
    method.codeAttributes.forEach(context_.pool, [&](std::string_view name, Bytes body) {
      ByteReader in(body);
      for (int left = name == "LocalVariableTable" ? in.u2() : 0; left > 0; --left, in.skip(6)) {
        int start = in.u2();
        int end = start + in.u2();
        if (!context_.isInstructionStart(start) || (end != method.codeLength && !context_.isInstructionStart(end)))
          context_.failWith(errors::kClassFormat, "a local variable's range begins or ends inside an instruction");
      }
    });
  }

  // A handler sees only the locals, so it is checked again only where its range starts or the locals may have changed.
  void checkHandlers(int bci, bool localsChanged) {
    context_.spend(handlers_.near(bci).size() / Context::kCheapStepsPerUnit);
    for (const ExceptionHandler& handler : handlers_.near(bci)) {
      if (handler.covers(bci) && (localsChanged || handler.start == bci))
        checkTransfer({context_.caughtBy(handler)}, handler.handler);
    }
  }

  void checkSlot(const char* where, size_t index, ValueType actual, ValueType declared, int target) {
    if (context_.isAssignable(actual, declared)) return;
    context_.fail("{} {} holds {}, but the stack map frame at offset {} has {}", where, index, actual.describe(),
                  target, declared.describe());
  }

  // Checks that the current locals, with `stack`, are assignable to the frame that is declared at `target`.
  void checkTransfer(const std::vector<ValueType>& stack, int target) {
    auto frame = std::partition_point(frames_.begin(), frames_.end(),
                                      [&](const DeclaredFrame& candidate) { return candidate.bci < target; });
    if (frame == frames_.end() || frame->bci != target)
      return context_.fail("there is no stack map frame at the target {}", target);
    const TypeState& declared = frame->state;
    if (context_.failed() || !context_.spend(declared.locals.size() + stack.size())) return;
    if (stack.size() != declared.stack.size()) {
      return context_.fail("the stack has {} slots, but the stack map frame at offset {} has {}", stack.size(), target,
                           declared.stack.size());
    }
    for (size_t i = 0; i < declared.locals.size(); ++i)
      checkSlot("local", i, state_.local(i), declared.locals[i], target);
    for (size_t i = 0; i < stack.size(); ++i) checkSlot("stack slot", i, stack[i], declared.stack[i], target);
    if (state_.thisIsUninitialized && !declared.thisIsUninitialized)
      context_.fail("the stack map frame at offset {} loses the uninitialized this", target);
  }

  Context& context_;
  HandlerIndex handlers_{context_.method};
  TypeState state_;
  std::vector<DeclaredFrame> frames_;
};

}  // namespace

void checkAgainstStackMaps(Context& context) { TypeChecker(context).run(); }

}  // namespace vm::verifier
