// The cache is divided into small segments, and a table gives the owner of each, so finding the method for a pc is one
// load. Allocation is first fit among the freed holes, and otherwise bumps a pointer.
#include "vm/code/code_cache.h"

#include <algorithm>
#include <cstring>
#include <map>

#include "gc/client.h"
#include "hooks/hooks.h"
#include "port/address_map.h"
#include "port/inspectable.h"
#include "port/reservation.h"

namespace vm {

const Site* CompiledMethod::safepointAt(uintptr_t pc) const {
  // Stack walks meet the same return addresses again and again, so this remembers where each search ended. A hint is
  // checked before it is used, so it may be stale or belong to another method.
  constexpr size_t kHints = 2048;
  static constinit uint16_t hints[kHints];
  uint16_t& hint = hints[pc % kHints];
  const std::span<const Site> sites = debugInfo.sites();
  size_t index = acquire(hint);
  if (index >= sites.size() || sites[index].offset != offsetOf(pc)) {
    const Site* site = debugInfo.siteFrom(offsetOf(pc));
    if (site == nullptr || site->offset != offsetOf(pc)) return nullptr;
    index = site - sites.data();
    publish(hint, static_cast<uint16_t>(index));
  }
  return sites[index].kind != SiteKind::Position ? &sites[index] : nullptr;
}

void CompiledMethod::visitReferences(gc::SlotVisitor& visitor) {
  for (const uint32_t offset : referenceOffsets) {
    // The operand is unaligned, so the visitor gets a copy. The copy is written back only if the object moved, because
    // a store into code is costly.
    gc::CompressedRef operand{};
    std::memcpy(&operand, &code[offset], sizeof operand);
    const uint32_t before = operand.bits;
    visitor.visit(operand);
    if (operand.bits != before) std::memcpy(&code[offset], &operand, sizeof operand);
  }
  if (constants.size() > 1) visitor.visitRange(constants.data() + 1, constants.size() - 1);
}

namespace code_cache {
namespace {

constexpr size_t kSegmentBytes = 64;
constexpr uintptr_t kStart = port::kCodeCacheRange.start;

CompiledMethod** codeOwners;  // by segment
VM_INSPECTABLE(codeOwners);
constinit port::AddressRange firstCodeSegment{kStart, kStart + kSegmentBytes};
VM_INSPECTABLE(firstCodeSegment);
constinit port::AddressRange codeRange = port::kCodeCacheRange;
VM_INSPECTABLE(codeRange);
uintptr_t top = kStart + kStubBytes;
uintptr_t limit;
size_t used;

// Maps the start of each free block to its size. The map is never destroyed, because the compiler may still be running
// while the process exits.
std::map<uintptr_t, size_t>& holes() {
  static auto* map = new std::map<uintptr_t, size_t>;
  return *map;
}

std::vector<Stub>& knownStubs() {
  static auto* list = new std::vector<Stub>;
  return *list;
}

void setOwner(std::span<uint8_t> code, CompiledMethod* owner) {
  const size_t first = (reinterpret_cast<uintptr_t>(code.data()) - kStart) / kSegmentBytes;
  std::fill_n(codeOwners + first, code.size() / kSegmentBytes, owner);
}

constexpr size_t ownerBytesFor(size_t codeBytes) { return codeBytes / kSegmentBytes * sizeof(void*); }

// Code is committed a huge page at a time. The whole table of owners can be read, so that `find` takes any pc.
constinit port::Reservation codePages(port::kHugePageSize, port::Access::ReadWriteExecute);
constinit port::Reservation ownerPages(ownerBytesFor(port::kHugePageSize));

bool commitUpTo(uintptr_t end) {
  return codePages.commit(end - kStart) && ownerPages.commit(ownerBytesFor(end - kStart));
}

uintptr_t take(size_t bytes) {
  for (auto [start, size] : holes()) {
    if (size < bytes) continue;
    holes().erase(start);
    if (size > bytes) holes().emplace(start + bytes, size - bytes);
    return start;
  }
  if (bytes > limit - top || !commitUpTo(top + bytes)) return 0;
  top += bytes;
  return top - bytes;
}

}  // namespace

bool reserve(size_t mostBytes) {
  constexpr auto kCategory = port::MemoryCategory::CompiledCode;
  const size_t bytes = port::affordableAddresses(port::kCodeCacheRange.size());
  limit = kStart + std::clamp(mostBytes, kStubBytes, bytes);
  if (codeOwners != nullptr) return true;
  if (!codePages.reserve(bytes, port::Access::None, kCategory, kStart) ||
      !ownerPages.reserve(ownerBytesFor(port::kCodeCacheRange.size()), port::Access::Read, kCategory))
    return false;
  // The start of the cache keeps small pages, so that a short program does not pay for a huge page.
  port::adviseHugePages(reinterpret_cast<void*>(kStart + port::kHugePageSize), bytes - port::kHugePageSize);
  codeOwners = static_cast<CompiledMethod**>(ownerPages.start());
  return commitUpTo(top);
}

bool place(CompiledMethod& method, size_t bytes) {
  // With the extra byte, the return address of a final call still lies inside this method's segments.
  bytes = port::alignUp(bytes + 1, kSegmentBytes);
  const uintptr_t start = take(bytes);
  if (start == 0) return false;
  method.code = {reinterpret_cast<uint8_t*>(start), bytes};
  setOwner(method.code, &method);
  used += bytes;
  return true;
}

uint8_t* placeStub(size_t bytes) {
  bytes = port::alignUp(bytes, kSegmentBytes);
  const uintptr_t start = take(bytes);
  if (start != 0) used += bytes;
  return reinterpret_cast<uint8_t*>(start);
}

void addStub(const Stub& stub) {
  knownStubs().push_back(stub);
  hooks::Hooks::fire(stub);
}

void hide(const CompiledMethod& method) { setOwner(method.code, nullptr); }

void release(CompiledMethod& method) {
  used -= method.code.size();
  auto hole = holes().emplace(reinterpret_cast<uintptr_t>(method.code.data()), method.code.size()).first;
  if (auto next = std::next(hole); next != holes().end() && hole->first + hole->second == next->first) {
    hole->second += next->second;
    holes().erase(next);
  }
  if (hole == holes().begin()) return;
  if (auto previous = std::prev(hole); previous->first + previous->second == hole->first) {
    previous->second += hole->second;
    holes().erase(hole);
  }
}

CompiledMethod* find(uintptr_t pc) {
  return codeOwners != nullptr && port::kCodeCacheRange.contains(pc) ? codeOwners[(pc - kStart) / kSegmentBytes]
                                                                     : nullptr;
}

size_t usedBytes() { return used; }
size_t touchedBytes() { return limit == 0 ? 0 : top - kStart; }
size_t limitBytes() { return limit == 0 ? 0 : limit - kStart; }

std::vector<Stub> stubs() { return knownStubs(); }

void forEachMethod(FunctionRef<void(const CompiledMethod&)> visit) {
  for (uintptr_t at = kStart; at < top;) {
    const CompiledMethod* method = find(at);
    if (method != nullptr) visit(*method);
    at += method != nullptr ? method->code.size() : kSegmentBytes;
  }
}

}  // namespace code_cache
}  // namespace vm
