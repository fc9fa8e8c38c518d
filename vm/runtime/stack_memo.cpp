#include "vm/runtime/stack_memo.h"

#include <array>

#include "vm/code/decoded_method.h"
#include "vm/model/thread_list.h"
#include "vm/stack/physical_cursor.h"

namespace vm {
namespace {

constexpr int kMostFrames = 512;
constexpr size_t kEntries = 8;

}  // namespace

struct StackMemo::Entry {
  Fingerprint fingerprint;
  uint64_t stops;
  Object* object;
};

// A return address stands for all the methods that are inlined there, so no debug info is read.
StackMemo::StackMemo(const Thread& thread, const void* subject, uint64_t detail) : stops_(worldStops) {
  add(reinterpret_cast<uintptr_t>(subject));
  add(detail);
  int frames = 0;
  for (PhysicalCursor frame(thread, StackOwner::CurrentThread); frame && !isTooDeep_; frame.next()) {
    if (frame.isCompiled()) {
      add(frame.compiled().pc());
    } else {
      const Frame& record = frame.record();
      add(uint64_t{lowAddress(record.method)} << 32 | (record.ip != nullptr ? record.ip->bci : 0));
    }
    isTooDeep_ = ++frames > kMostFrames;
  }
}

// Each step is one-to-one, and mixes all 128 bits, so two stacks have one fingerprint only by a chance of about 2^-128.
void StackMemo::add(uint64_t word) {
  constexpr Fingerprint kOddFactor = Fingerprint{0x9e37'79b9'7f4a'7c15} << 64 | 0xf39c'c060'5ced'c835;
  const Fingerprint product = (fingerprint_ ^ word) * kOddFactor;
  fingerprint_ = product << 64 | product >> 64;
}

StackMemo::Entry& StackMemo::entry() const {
  static constinit thread_local std::array<Entry, kEntries> entries{};
  return entries[static_cast<uint64_t>(fingerprint_) / (UINT64_MAX / kEntries + 1)];
}

Ref<Object> StackMemo::find() const {
  const Entry& found = entry();
  return Ref<Object>(found.stops == worldStops && found.fingerprint == fingerprint_ ? found.object : nullptr);
}

void StackMemo::remember(Ref<Object> object) const {
  if (!isTooDeep_) entry() = {fingerprint_, stops_, object.get()};
}

}  // namespace vm
