// Turns allocated nodes into instructions. Private to the emit_*.cpp files.
#pragma once

#include <functional>
#include <map>

#include "jit/codegen/block_order.h"
#include "jit/codegen/site_recorder.h"
#include "jit/ir/views.h"
#include "jit/x64/assembler.h"
#include "jit/x64/back_end.h"
#include "jit/x64/stubs.h"

namespace jit {

constexpr bool isWide(Type type) { return type == Type::I64 || type == Type::Ptr || type == Type::F64; }
// The sign bit of each lane, within 64 bits of a vector.
constexpr uint64_t signBits(bool ofDoubles) { return ofDoubles ? 0x8000'0000'0000'0000 : 0x8000'0000'8000'0000; }

class Emitter : x86::Assembler {
 public:
  Emitter(asmjit::CodeHolder* holder, Graph& graph, const Allocation& allocation, const CodeOptions& options)
      : x86::Assembler(holder), graph_(graph), allocation_(allocation), options_(options) {
    addEncodingOptions(asmjit::EncodingOptions::kOptimizedAlign);
  }

  MachineCode run();

 private:
  using InstId = asmjit::InstId;

  // emit_operands.cpp
  static x86::Gp general(Location location, Type type);
  static Operand registerOperand(Location location, Type type);
  [[nodiscard]] Location locationOf(const Node* value) const {
    return allocation_.locationAt(value, node_->position + kRead);
  }
  [[nodiscard]] Location result() const { return allocation_.locationAt(node_, node_->position + kWrite); }
  [[nodiscard]] x86::Gp out() const { return general(result(), node_->type); }
  [[nodiscard]] x86::Xmm outXmm() const { return x86::xmm(result().index - kFirstXmm); }
  [[nodiscard]] x86::Gp gp(size_t input) const { return general(locationOf(node_->in(input)), node_->in(input)->type); }
  [[nodiscard]] x86::Xmm xmm(size_t input) const { return x86::xmm(locationOf(node_->in(input)).index - kFirstXmm); }
  [[nodiscard]] x86::Gp temporary(size_t index) const;
  // A register, memory or an immediate. May use rax.
  Operand operand(size_t input);
  x86::Gp gpOrScratch(const Node* value);
  void decode(const x86::Gp& address, const x86::Gp& reference);
  // The memory in the object that a compressed reference names, with an index in bytes or none. These three may use
  // `scratch`.
  x86::Mem inObject(const x86::Gp& reference, int32_t offset, uint32_t size, const x86::Gp& scratch);
  x86::Mem inObject(const x86::Gp& reference, const x86::Gp& index, int32_t offset, uint32_t size,
                    const x86::Gp& scratch);
  // Uses rax too if the base is not in a register.
  x86::Mem addressOf(const Node* access, const x86::Gp& scratch = x86::rax);
  x86::Mem pooledWords(const std::vector<uint64_t>& words, uint32_t size);
  x86::Mem pooled(uint64_t bits, uint32_t size) { return pooledWords({bits}, size); }
  x86::Mem pooledMask(uint64_t bits) { return pooledWords({bits, bits}, 0); }
  x86::Mem pooledVector(const Node* constant);
  void loadConstant(Location to, const Node* constant);
  void move(Location to, Location from, Type type, const Node* constant = nullptr);
  void moveAll(std::span<const Move> moves);
  void moveAll(const List<Move>& moves) { moveAll({moves.begin(), moves.size()}); }
  void emitPools();

  // emit_blocks.cpp
  void callFixed(const void* target);
  void jumpFixed(const void* target);
  // Runs after all the blocks, with node_ as it is now.
  Label outOfLine(std::function<void()> write);
  [[nodiscard]] const Block* skipEmpty(const Block* block) const { return jit::skipEmpty(allocation_, block); }
  Label labelOf(const Block* block) { return labels_[skipEmpty(block)->order]; }
  void jumpTo(const Block* block);
  void emitPrologue();
  void emitEpilogue(bool threw);
  void emitBlock(const Block* block);
  void emitNode();

  // emit_calls.cpp
  void recordSite(vm::SiteKind kind, Reason reason = Reason::Uncounted) {
    sites_.recordSite(node_, offset(), kind, reason);
  }
  void emitCall();
  void emitTransfer();
  void parkVectors();
  void callSlowPath(SlowPath path, vm::SiteKind kind);
  void emitSlowCall();
  void emitPoll();
  void emitCountDown();
  void deoptimize(Reason reason);

  // emit_control.cpp
  x86::CondCode emitCompare(Cond cond);
  // Jumps if the condition holds, else falls through.
  void jumpIf(Cond cond, const Label& target);
  void emitBranch();
  void emitGuard();
  void emitSwitch(std::span<const SwitchCase> cases);
  void emitJumpTable(std::span<const SwitchCase> cases);
  Label labelOf(const SwitchCase& each) { return labelOf(node_->block->successors[each.successor]); }
  void emitDeopt();

  // emit_arithmetic.cpp
  void emitIntegerBinary(InstId instruction);
  bool emitProductAsSum(const x86::Gp& value, int64_t factor);
  x86::CondCode emitOverflowTest(Cond cond, Operand left, Operand right);
  void emitShift();
  void emitDivide();
  void emitIntegerOperation();
  void emitFloatOperation();
  void emitFloatExtreme();
  void emitConvert();
  void emitFloatToInteger();
  void emitExtend(const Operand& source, Access access);
  void emitThreeWay();
  void emitSelect();

  // emit_memory.cpp
  void recordFault();
  void emitLoad();
  void emitStore();
  void emitSetFlag();
  void emitMatchBytes();
  void emitAtomic();
  void emitFence(MemoryOrder order);
  void emitProfileClass();

  // emit_vectors.cpp
  void emitMaskRegister(const Node* producer);
  void emitMachine();
  void emitVectorConstant();
  void emitVectorAccess();
  void emitMaskedAccess();
  void emitGather();

  // emit_arrays.cpp
  void emitCopyArray();
  void emitMismatch();

  Graph& graph_;
  const Allocation& allocation_;
  const CodeOptions& options_;
  MachineCode code_;
  SiteRecorder sites_{allocation_, code_};
  const Node* node_ = nullptr;
  const Block* nextBlock_ = nullptr;
  std::vector<Label> labels_;  // by Block::order
  Label entry_;
  Label unwind_;
  struct OutOfLine {
    Label label;
    const Node* node;
    std::function<void()> write;
  };
  std::vector<OutOfLine> outOfLine_;
  std::map<std::pair<size_t, std::vector<uint64_t>>, Label> pool_;  // by size, then contents
  std::vector<std::pair<uint32_t, Label>> addresses_;
  std::vector<Move> pendingMoves_;  // this and the next are members so that their memory is reused
  std::vector<Move> arguments_;
};

}  // namespace jit
