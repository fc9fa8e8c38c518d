#include "jit/debuginfo/recorder.h"

#include <cstring>
#include <string_view>
#include <utility>

#include "port/check.h"
#include "vm/support/low.h"

namespace jit {

// The vectors start with room for a typical method, because growing them step by step would cost more than filling
// them.
Recorder::Recorder() {
  constexpr size_t kTypicalSites = 32;
  constexpr size_t kTypicalBytes = 1000;
  sites_.reserve(kTypicalSites);
  stream_.reserve(kTypicalBytes);
}

inline void Recorder::write(uint64_t number) {
  for (; number >= 0x80; number >>= 7) stream_.push_back(number | 0x80);
  stream_.push_back(number);
}

inline void Recorder::write(const vm::ValueLocation& value) {
  if (value.kind == vm::ValueLocation::Kind::Dead) return stream_.push_back(0);
  stream_.push_back(static_cast<uint8_t>(value.kind) << 3 | static_cast<uint8_t>(value.type));
  write(static_cast<uint64_t>(value.payload) << 1 ^ static_cast<uint64_t>(value.payload >> 63));
}

Recorder::Known& Recorder::slotFor(const Known& chunk) {
  for (size_t index = chunk.hash;; ++index) {
    Known& slot = known_[index & (known_.size() - 1)];
    if (slot.size == 0) return slot;
    if (slot.hash == chunk.hash && slot.size == chunk.size &&
        std::memcmp(&stream_[slot.start], &stream_[chunk.start], chunk.size) == 0) {
      return slot;
    }
  }
}

vm::Chunk Recorder::share(size_t start) {
  ++statistics_.chunksQueried;
  if (knownCount_ * 2 > known_.size()) {
    for (const Known& each : std::exchange(known_, std::vector<Known>(known_.size() * 4))) {
      if (each.size != 0) slotFor(each) = each;
    }
  }
  const std::string_view bytes(reinterpret_cast<const char*>(&stream_[start]), stream_.size() - start);
  const Known chunk{static_cast<vm::Chunk>(start), static_cast<uint32_t>(bytes.size()),
                    static_cast<uint32_t>(std::hash<std::string_view>()(bytes))};
  Known& slot = slotFor(chunk);
  if (slot.size == 0) {
    slot = chunk;
    ++knownCount_;
  } else {
    stream_.resize(start);
    ++statistics_.chunksShared;
  }
  return slot.start;
}

vm::Chunk Recorder::writeValues(Values values) {
  if (values.empty()) return 0;
  const size_t start = stream_.size();
  write(values.size());
  for (const vm::ValueLocation& value : values) write(value);
  return share(start);
}

vm::Chunk Recorder::writeScope(const vm::Scope& scope) {
  const size_t start = stream_.size();
  for (const uint32_t field : {vm::lowAddress(scope.method), scope.bci, uint32_t{scope.flags}, scope.caller,
                               scope.locals, scope.stack, scope.monitors})
    write(field);
  return share(start);
}

void Recorder::beginSite(uint32_t offset, vm::SiteKind kind, uint8_t reason) {
  VM_CHECK(!finished_ && !inSite_);
  // A position that ends where a site lies says nothing more than the site does.
  if (!sites_.empty() && sites_.back().offset == offset && sites_.back().kind == vm::SiteKind::Position) {
    sites_.pop_back();
    ++statistics_.sitesElided;
  }
  VM_CHECK(sites_.empty() || sites_.back().offset < offset);
  sites_.push_back({offset, 0, 0, 0, kind, false, reason});
  inSite_ = true;
}

void Recorder::addScope(vm::Method* method, uint32_t bci, uint8_t flags, Values locals, Values stack, Values monitors) {
  VM_CHECK(inSite_);
  sites_.back().holdsLocks |= !monitors.empty();
  sites_.back().scope = writeScope(
      {method, bci, flags, sites_.back().scope, writeValues(locals), writeValues(stack), writeValues(monitors)});
}

vm::Chunk Recorder::writePosition(vm::Method* method, uint32_t bci, vm::Chunk caller) {
  VM_CHECK(!finished_);
  return writeScope({method, bci, 0, caller, 0, 0, 0});
}

void Recorder::addPosition(uint32_t offset, vm::Chunk scope) {
  beginSite(offset, vm::SiteKind::Position);
  sites_.back().scope = scope;
  endSite();
}

void Recorder::setObjects(std::span<const vm::EliminatedObject> objects) {
  VM_CHECK(inSite_);
  if (objects.empty()) return;
  const size_t start = stream_.size();
  write(objects.size());
  for (const vm::EliminatedObject& object : objects) {
    write(object.classAddress);
    write(object.length);
    write(object.fields.size());
    for (const vm::EliminatedObject::Field& field : object.fields) {
      write(uint64_t{field.offset} << 2 | field.sizeShift);
      write(field.value);
    }
  }
  sites_.back().objects = share(start);
}

void Recorder::setRoots(std::span<const vm::FrameRoot> roots) {
  VM_CHECK(inSite_);
  if (roots.empty()) return;
  const size_t start = stream_.size();
  write(roots.size());
  for (const vm::FrameRoot& root : roots)
    write(uint64_t{root.index} << 2 | (root.inRegister ? 2 : 0) | (root.compressed ? 1 : 0));
  sites_.back().roots = share(start);
}

void Recorder::endSite() {
  VM_CHECK(inSite_ && sites_.back().scope != 0);
  inSite_ = false;
  if (sites_.size() < 2) return;
  vm::Site& previous = sites_[sites_.size() - 2];
  const vm::Site& last = sites_.back();
  if (previous.kind == vm::SiteKind::Position && last.kind == vm::SiteKind::Position && previous.scope == last.scope) {
    previous.offset = last.offset;
    sites_.pop_back();
    ++statistics_.sitesElided;
  }
}

vm::DebugInfo Recorder::finish() {
  VM_CHECK(!finished_ && !inSite_);
  finished_ = true;
  return {sites_, stream_};  // copies have no spare capacity
}

}  // namespace jit
