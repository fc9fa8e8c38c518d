// Walks a thread's Java frames in a core file. The inspector may include no header of the VM, so this repeats the walk
// of vm/stack/frame_cursor.h and the decoding of vm/code/debug_info.h, and must change when they do.
#include <fmt/core.h>

#include <utility>

#include "ddr/inspect/held_thread.h"
#include "ddr/inspect/runtime_view.h"

namespace ddr {
namespace {

constexpr size_t kMostFrames = 1'000'000;
constexpr uint64_t kValueCountMask = 0xffff;  // keeps a damaged count from causing a huge loop
constexpr uint64_t kSlotBytes = 8;

// Reads bytes, and numbers in unsigned LEB128: seven bits to a byte, lowest first, with the top bit set on all but the
// last.
class Stream {
 public:
  Stream(const Memory& memory, uint64_t address) : memory_(memory), at_(address) {}

  uint8_t byte() { return memory_.at<uint8_t>(at_++); }
  uint64_t number() {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      uint8_t next = byte();
      value |= uint64_t{next & 0x7fU} << shift;
      if (next < 0x80) return value;
    }
    throw CorruptData(at_);
  }

 private:
  const Memory& memory_;
  uint64_t at_;
};

class FrameReader {
 public:
  explicit FrameReader(const Target& target) : target_(target), memory_(target.memory()) {}

  void readThread(const Value& thread, Report& report) {
    uint64_t exitSp = threadField(thread, "stack", "exitSp").number();
    std::optional<Memory::Registers> registers =
        memory_.registersOf(static_cast<int>(threadField(thread, "identity", "osId").number()));
    report.attempt([&] {
      if (registers && compiledMethodAt(target_, registers->pc))
        readCompiledRun(registers->sp - kSlotBytes, registers->pc);
      else if (exitSp != 0)
        readCompiledRun(exitSp, memory_.at<uint64_t>(exitSp));
    });
    uint64_t oldest = threadField(thread, "stack", "oldestFrame").number();
    if (oldest - threadField(thread, "stack", "frame").number() >
        threadField(thread, "stack", "interpreterBytes", "interpreterStackBytes").number())
      throw CorruptData(threadField(thread, "stack", "frame").address());
    Value record = *threadField(thread, "stack", "frame");
    const uint64_t virtualBase = thread.has("continuations") ? thread["continuations"]["virtualBase"].number() : 0;
    for (size_t count = 0; record.address() < oldest; record = record + 1) {
      if (record.address() == virtualBase) {
        for (JavaFrame& newer : frames) newer.isOfVirtualThread = true;
      }
      if (++count > kMostFrames) throw CorruptData(record.address());
      bool isReadable = report.attempt([&] { static_cast<void>(record["method"].number()); });
      if (!isReadable) return;
      report.attempt([&] { readRecord(record, record["slots"].number(), record["exitSp"].number()); });
    }
  }

  void readImage(const StackImageView& image, Report& report) {
    report.attempt([&] { references_ = image.references(); });
    report.attempt([&] {
      if (uint64_t exitSp = image.newestExitSp()) readCompiledRun(exitSp, memory_.at<uint64_t>(exitSp));
    });
    for (const Value& record : image.records())
      report.attempt([&] { readRecord(record, image.slotsOf(record), image.exitSpOf(record)); });
  }

  std::vector<JavaFrame> frames;

 private:
  [[nodiscard]] uint64_t slotAt(uint64_t address) const {
    auto reference = references_.find(address);
    return reference == references_.end() ? memory_.at<uint64_t>(address) : reference->second;
  }

  void readRecord(const Value& record, uint64_t slots, uint64_t exitSp) {
    // A record with no method is a boundary, where C++ or compiled code called the interpreter.
    if (record["method"].number() == 0) {
      if (exitSp != 0) readCompiledRun(exitSp, memory_.at<uint64_t>(exitSp));
      return;
    }
    Value method = *record["method"];
    bool hasBegun = record["ip"].number() != 0;
    JavaFrame frame{method, hasBegun ? static_cast<int>(record["ip"]["bci"].number()) : 0,
                    method["codeLength"].number() == 0 ? "native" : "interpreted"};
    uint64_t locals = method[hasBegun ? "maxLocals" : "argumentSlots"].number();
    uint64_t monitors = hasBegun ? method["decoded"]["monitorSlots"].number() : 0;
    uint64_t count = locals + monitors + (hasBegun ? method["maxStack"].number() : 0);
    for (uint64_t i = 0; i < count; ++i) {
      std::string name = i < locals              ? fmt::format("local {}", i)
                         : i < locals + monitors ? fmt::format("monitor {}", i - locals)
                                                 : fmt::format("stack {}", i - locals - monitors);
      frame.slots.push_back({name, slotAt(slots + i * kSlotBytes)});
    }
    frames.push_back(frame);
  }

  // Reads consecutive compiled frames, until a return address lies outside compiled code.
  void readCompiledRun(uint64_t exitSp, uint64_t pc) {
    while (std::optional<Value> code = compiledMethodAt(target_, pc)) {
      if (frames.size() > kMostFrames) throw CorruptData(exitSp);
      readScopes(*code, exitSp, pc);
      exitSp += kSlotBytes + (*code)["frameBytes"].number();
      pc = memory_.at<uint64_t>(exitSp);
    }
  }

  // Reads the Java frames of one compiled frame, innermost inlined method first. If the pc lies between two sites, the
  // next site gives the methods and bcis, but the locations of values are unknown.
  void readScopes(const Value& code, uint64_t exitSp, uint64_t pc) {
    uint64_t offset = pc - code["code"].elements("U8").first.address();
    auto [site, count] = code["debugInfo"]["sites_"].elements("vm::Site");
    // Code has no more sites than bytes.
    if (count > code["code"].elements("U8").second) throw CorruptData(code.address());
    for (; count > 0 && site["offset"].number() < offset; --count) site = site + 1;
    if (count == 0 || site["scope"].number() == 0) return frames.push_back({*code["method"], 0, "compiled"});
    uint64_t stream = code["debugInfo"]["stream_"].elements("U8").first.address();
    for (uint64_t chunk = site["scope"].number(); chunk != 0;) {
      Stream scope(memory_, stream + chunk);
      Value method = target_.at("vm::Method", scope.number());
      int bci = static_cast<int>(scope.number());
      scope.number();  // flags
      // A caller's scope is written before its callee's, so an offset that does not decrease means corruption.
      if (uint64_t callee = std::exchange(chunk, scope.number()); chunk >= callee) throw CorruptData(stream + callee);
      JavaFrame frame{method, bci, chunk == 0 ? "compiled" : "inlined"};
      for (const char* part : {"local", "stack", "monitor"}) {
        Stream values(memory_, stream + scope.number());
        for (uint64_t i = 0, size = site["offset"].number() == offset ? values.number() & kValueCountMask : 0; i < size;
             ++i) {
          frame.slots.push_back({fmt::format("{} {}", part, i), readValue(values, code, exitSp)});
        }
      }
      frames.push_back(frame);
    }
  }

  // Decodes a vm::ValueLocation, and fetches the value. It starts with a byte that holds the kind above the type, and
  // is 0 for a dead value. For any other, a zigzag-encoded payload follows.
  std::optional<uint64_t> readValue(Stream& values, const Value& code, uint64_t exitSp) const {
    constexpr unsigned kTypeBits = 3;
    constexpr unsigned kTypeMask = (1U << kTypeBits) - 1;
    uint8_t tag = values.byte();
    if (tag == 0) return std::nullopt;
    uint64_t zigzag = values.number();
    uint64_t payload = zigzag >> 1 ^ -(zigzag & 1);
    auto isKind = [&](const char* name) {
      return uint64_t{tag} >> kTypeBits == target_.constant("vm::ValueLocation::Kind", name);
    };
    auto isType = [&](const char* name) { return (tag & kTypeMask) == target_.constant("vm::ValueType", name); };
    if (isKind("Eliminated")) return std::nullopt;
    uint64_t saved =
        exitSp - target_.structure("vm::SavedRegisters").size + target_.offsetOf("vm::SavedRegisters", "values");
    uint64_t bits = isKind("Register") ? slotAt(saved + payload * kSlotBytes)
                    : isKind("Stack")  ? slotAt(exitSp + kSlotBytes + payload)
                    : isType("Reference")
                        ? (code["constants"].elements("U32").first + static_cast<int64_t>(payload)).number()
                        : payload;
    if (isType("Long") || isType("Double")) return bits;
    return (bits & UINT32_MAX) << (isType("Reference") ? target_.referenceShift() : 0);
  }

  const Target& target_;
  const Memory& memory_;
  std::map<uint64_t, uint64_t> references_;  // of a stack image
};

}  // namespace

std::vector<JavaFrame> framesOf(const Target& target, const Value& thread, Report& report) {
  FrameReader reader(target);
  report.attempt([&] {
    const HeldThread held(target, thread);
    const bool wasStill = held.isStill();
    reader.readThread(thread, report);
    if (!wasStill || !held.isStill())
      report.add({{"warning", "the thread was running, so its newest frames may be missing or out of date"}}, 1);
  });
  return reader.frames;
}

std::vector<JavaFrame> framesOf(const Target& target, const StackImageView& image, Report& report) {
  FrameReader reader(target);
  reader.readImage(image, report);
  return reader.frames;
}

}  // namespace ddr
