// The inspector's commands for the Java heap.
#include <fmt/core.h>
#include <unordered_set>

#include <algorithm>
#include <bit>
#include <deque>

#include "ddr/inspect/commands.h"
#include "ddr/inspect/concurrent_view.h"

namespace ddr {
namespace {

std::string nameOfSpace(const Target& target, const Value& space) {
  std::string name = target.memory().bytesAt(space["name_"].address(), 16);
  return name.substr(0, name.find('\0'));
}

std::string formatValue(const HeapView& heap, char type, uint64_t bits) {
  switch (type) {
    case 'L':
      return bits == 0 ? "null" : heap.describe(bits);
    case 'Z':
      return bits == 0 ? "false" : "true";
    case 'B':
      return std::to_string(static_cast<int8_t>(bits));
    case 'S':
      return std::to_string(static_cast<int16_t>(bits));
    case 'I':
      return std::to_string(static_cast<int32_t>(bits));
    case 'F':
      return fmt::format("{}", std::bit_cast<float>(static_cast<uint32_t>(bits)));
    case 'D':
      return fmt::format("{}", std::bit_cast<double>(bits));
    default:
      return std::to_string(static_cast<int64_t>(bits));
  }
}

// Says where objects start.
class ObjectIndex {
 public:
  explicit ObjectIndex(const HeapView& heap) : heap_(heap), unknown_(heap.unknownExtents()) {
    heap.forEachObject([&](uint64_t object, const HeapView::Type& /*type*/, uint64_t /*bytes*/) {
      if (!isInUnknownSpace(object)) known_.push_back(object);
    });
    std::sort(known_.begin(), known_.end());
  }

  // Those in the spaces whose layout is known.
  [[nodiscard]] const std::vector<uint64_t>& known() const { return known_; }
  [[nodiscard]] bool hasUnknownSpaces() const { return !unknown_.empty(); }
  [[nodiscard]] bool isInUnknownSpace(uint64_t address) const {
    return std::ranges::any_of(unknown_, [&](const auto& in) { return in.first <= address && address < in.second; });
  }
  [[nodiscard]] bool contains(uint64_t address) const {
    return isInUnknownSpace(address) ? address % heap_.alignment() == 0 && heap_.typeAt(address) != nullptr
                                     : std::binary_search(known_.begin(), known_.end(), address);
  }

 private:
  const HeapView& heap_;
  std::vector<std::pair<uint64_t, uint64_t>> unknown_;
  std::vector<uint64_t> known_;
};

// Frames are scanned conservatively: any slot that holds an object's address counts, so a dead slot may pass for a
// root.
void forEachRoot(const Invocation& call, const HeapView& heap,
                 const std::function<void(uint64_t, const std::string&)>& visit) {
  constexpr uint64_t kMostRoots = uint64_t{1} << 24;
  auto visitHandles = [&](uint64_t start, uint64_t end, const std::string& name) {
    for (uint64_t handle = start; handle < end; handle += sizeof(uint64_t)) {
      if (auto object = call.target.memory().at<uint64_t>(handle)) visit(object, name);
    }
  };
  for (const Value& loader : allLoaders(call.target, call.report)) {
    if (loader["isPermanent"].number() == 0) continue;
    std::string name = "loader " + hex(loader.address());
    for (const Value& block : linkedList(loader["rootBlocks"], "next", call.report)) {
      call.report.attempt([&] {
        uint64_t slot = (block + 1).address();
        uint64_t count = block["used"].numberWithin(0, std::min(block["capacity"].number(), kMostRoots));
        for (uint64_t i = 0; i < count; ++i) visit(heap.referenceAt(slot + i * sizeof(uint32_t)), name);
      });
    }
  }
  call.report.attempt([&] {
    auto [first, count] = call.target.global("globalHandles", "std::span").elements("void*");
    visitHandles(first.address(), first.address() + count * sizeof(uint64_t), "global reference");
  });
  for (const Value& thread : allThreads(call.target, call.report)) {
    call.report.attempt([&] {
      std::string name = "thread " + heap.threadName(thread);
      for (const char* field : {"javaThread", "pendingException"}) visit(thread[field].number(), name);
      if (thread.has("continuations")) {
        visit(thread["currentThread"].number(), name);
        visit(thread["continuations"]["scopedValueCache"].number(), name);
      }
      uint64_t base = threadField(thread, "handles", "base", "handleBase").number();
      const Value top = threadField(thread, "handles", "top", "handleTop");
      if (thread.has("handles") && thread["handles"].has("overflow") && thread["handles"]["overflow"].number() != 0) {
        const uint64_t firstBytes = call.target.constant("vm::HandlesPart", "kFirstSlots") * sizeof(uint64_t);
        if (top.number() - base > firstBytes) {
          visitHandles(base, base + firstBytes, name);
          base = thread["handles"]["overflow"].number();
        }
      }
      visitHandles(base, top.numberWithin(base, base + kMostRoots * sizeof(uint64_t)), name);
      const Value jni = threadField(thread, "jni", "state", "jni");
      if (jni.number() != 0 && (*jni).has("pinnedArrays")) {
        for (const Value& array : arrayOf(jni["pinnedArrays"], "vm::Object*"))
          visit(array.number(), name + ", pinned by a JNI critical region");
      }
      for (const JavaFrame& frame : framesOf(call.target, thread, call.report)) {
        for (const FrameSlot& slot : frame.slots)
          visit(slot.bits.value_or(0),
                fmt::format("{}, {} of {}", name, slot.name, methodName(call.target, frame.method)));
      }
    });
  }
}

}  // namespace

void showRegions(const Invocation& call) {
  for (const Value& space : HeapView(call.target, call.report).spaces()) {
    call.report.attempt([&] {
      uint64_t start = space["reserved_"]["start"].number();
      call.report.add({{"space", nameOfSpace(call.target, space)},
                       {"start", hex(start)},
                       {"top", hex(space["top_"].number())},
                       {"bytes", space["top_"].number() - start},
                       {"capacity", space["capacity_"].number()},
                       {"address", hex(space.address())}});
    });
  }
}

void showConcurrentCollection(const Invocation& call) {
  const HeapView heap(call.target, call.report);
  const ConcurrentView concurrent(call.target, heap);
  call.report.add({{"phase", concurrent.phase()}});
  if (concurrent.phase() == "Marking") {
    uint64_t bytesByMark[2] = {};
    heap.forEachObject([&](uint64_t object, const HeapView::Type& /*type*/, uint64_t bytes) {
      if (const std::optional<bool> isMarked = concurrent.isMarked(object)) bytesByMark[*isMarked ? 1 : 0] += bytes;
    });
    call.report.add({{"marked-bytes", bytesByMark[1]}, {"unmarked-bytes", bytesByMark[0]}}, 1);
  } else if (concurrent.phase() == "Sweeping") {
    const auto [start, end] = concurrent.unswept();
    call.report.add({{"unswept", hex(start)}, {"end", hex(end)}}, 1);
  }
  for (const ConcurrentView::Region& region : concurrent.regions()) {
    call.report.add({{"region", hex(region.start)},
                     {"end", hex(region.end)},
                     {"live-bytes", region.liveBytes},
                     {"state", region.state}},
                    1);
  }
}

void showCardTable(const Invocation& call) {
  uint64_t table = call.target.global("cardTable", "port::AddressRange")["start"].number();
  uint64_t shift = call.target.constant("gc::Constants", "kCardShift");
  const HeapView heap(call.target, call.report);
  for (const Value& space : heap.spaces()) {
    // The barrier marks cards in every space, but no collector reads those of a space that it empties.
    if (heap.layoutOf(space) == HeapView::Layout::Bump) continue;
    uint64_t end = HeapView::topOf(space) >> shift;
    for (uint64_t card = space["reserved_"]["start"].number() >> shift; card < end; ++card) {
      uint64_t first = card;
      while (card < end && call.target.memory().at<uint8_t>(table + card) != 0) ++card;
      if (card > first)
        call.report.add({{"dirty", hex(first << shift)}, {"end", hex(card << shift)}, {"cards", card - first}});
    }
  }
}

void showHistogram(const Invocation& call) {
  struct Tally {
    const HeapView::Type* type;
    uint64_t instances;
    uint64_t bytes;
  };
  HeapView heap(call.target, call.report);
  std::vector<Tally> rows(heap.typeCount());
  heap.forEachObject([&](uint64_t /*object*/, const HeapView::Type& type, uint64_t bytes) {
    Tally& tally = rows[type.index];
    tally = {&type, tally.instances + 1, tally.bytes + bytes};
  });
  std::erase_if(rows, [&](const Tally& row) { return row.type == nullptr || !call.selects(row.type->name); });
  std::sort(rows.begin(), rows.end(), [](const Tally& a, const Tally& b) {
    return std::tie(b.bytes, a.type->name) < std::tie(a.bytes, b.type->name);
  });
  for (const Tally& row : rows)
    call.report.add({{"instances", row.instances}, {"bytes", row.bytes}, {"class", row.type->name}});
}

void showObject(const Invocation& call) {
  constexpr size_t kElementsShown = 100;
  uint64_t object = call.addressArgument();
  HeapView heap(call.target, call.report);
  Value header = call.target.at("gc::Array", object);
  std::vector<Cell> cells{{"object", heap.describe(object)},
                          {"bytes", heap.sizeOf(object, heap.typeOf(object))},
                          {"flags", hex(header["flags"].number())},
                          {"lock-owner", header["lockOwner"].number()}};
  if (heap.typeOf(object).isArray) cells.emplace_back("length", header["length"].number());
  call.report.attempt([&] {
    const ConcurrentView concurrent(call.target, heap);
    if (const std::optional<bool> isMarked = concurrent.isMarked(object))
      cells.emplace_back("marked", *isMarked ? "true" : "false");
    for (const ConcurrentView::Region& region : concurrent.regions()) {
      if (region.start <= object && object < region.end) cells.emplace_back("region", region.state);
    }
  });
  call.report.add(cells);
  for (const HeapView::JavaField& field : heap.fieldsOf(object, kElementsShown)) {
    call.report.add({{"field", field.name},
                     {"offset", field.offset},
                     {"value", formatValue(heap, field.type, heap.valueOf(object, field))}},
                    1);
  }
}

// A breadth-first search from the roots, so the path is a shortest one.
void findRootPath(const Invocation& call) {
  struct Step {
    uint64_t holder;  // 0 for a root
    uint64_t offset;  // of the slot in the holder; for a root, an index into rootNames
  };
  uint64_t wanted = call.addressArgument();
  HeapView heap(call.target, call.report);
  const ObjectIndex objects(heap);
  std::unordered_map<uint64_t, Step> steps;
  std::deque<uint64_t> queue;
  std::vector<std::string> rootNames;
  auto reach = [&](uint64_t object, Step step) {
    bool isNew = objects.contains(object) && steps.emplace(object, step).second;
    if (isNew) queue.push_back(object);
    return isNew;
  };
  call.report.attempt([&] {
    forEachRoot(call, heap, [&](uint64_t object, const std::string& name) {
      if (reach(object, {0, rootNames.size()})) rootNames.push_back(name);
    });
  });
  for (; !queue.empty() && !steps.contains(wanted); queue.pop_front()) {
    uint64_t holder = queue.front();
    call.report.attempt([&] {
      heap.forEachReference(holder, [&](uint64_t offset, uint64_t referent) { reach(referent, {holder, offset}); });
    });
  }
  if (!steps.contains(wanted)) return call.report.add({{"root", "none"}});
  std::deque<uint64_t> path{wanted};
  while (steps[path.front()].holder != 0) path.push_front(steps[path.front()].holder);
  for (uint64_t object : path) {
    Step step = steps[object];
    if (step.holder == 0)
      call.report.add({{"root", rootNames[step.offset]}, {"object", heap.describe(object)}});
    else
      call.report.add({{"field", heap.slotName(step.holder, step.offset)}, {"object", heap.describe(object)}}, 1);
  }
}

// In a space of unknown layout only a reference can tell an object from the remains of one. So there the objects are
// those that can be reached from a root or from a known space.
void checkHeap(const Invocation& call) {
  HeapView heap(call.target, call.report);
  const ObjectIndex index(heap);
  std::vector<uint64_t> objects = index.known();
  std::unordered_set<uint64_t> reached;
  const auto reach = [&](uint64_t object) {
    if (!index.contains(object)) return false;
    if (index.isInUnknownSpace(object) && reached.insert(object).second) objects.push_back(object);
    return true;
  };
  if (index.hasUnknownSpaces())
    call.report.attempt([&] { forEachRoot(call, heap, [&](uint64_t object, const std::string&) { reach(object); }); });
  uint64_t faults = 0;
  for (size_t next = 0; next < objects.size();) {
    const uint64_t object = objects[next++];
    call.report.attempt([&] {
      heap.forEachReference(object, [&](uint64_t offset, uint64_t referent) {
        if (reach(referent)) return;
        ++faults;
        call.report.add({{"holder", heap.describe(object)},
                         {"field", heap.slotName(object, offset)},
                         {"bad-reference", hex(referent)}});
      });
    });
  }
  call.report.add({{"objects", objects.size()}, {"bad-references", faults}});
}

}  // namespace ddr
