#include "gc/phases/heap_checker.h"

#include <fmt/core.h>

#include <array>

#include "port/file.h"

namespace gc {

size_t HeapChecker::check(const Scope& scope) {
  scope_ = scope;
  faults_ = 0;
  referentOffset_ = client_.referenceLayout().referentOffset;
  for (Space* space : scope.spaces) {
    if (Object* broken = space->indexObjects()) {
      report(fmt::format("{:#x} in {} has the bad header {:#018x}, so what follows it cannot be walked",
                         addressOf(broken), space->name(), headerOf(broken)));
    }
  }
  checkRoots();

  size_t oldObjects = 0;
  for (const Space* space : scope.spaces) {
    const bool isOldSpace = space->extent().start < youngStart;
    if (isOldSpace && scope.skipsOldObjects) continue;
    previousEnd_ = 0;
    space->bitmap().forEachObject(space->extent(), [&](Object* object) {
      checkObject(object, *space);
      oldObjects += isOldSpace ? 1 : 0;
    });
  }
  if (!scope.skipsOldObjects) oldObjects_ = oldObjects;
  return finishCheck();
}

size_t HeapChecker::checkMarks(std::span<Space* const> spaces, const ObjectBitmap& marks) {
  scope_ = {.spaces = spaces, .occasion = "after concurrent marking"};
  faults_ = 0;
  for (const Space* space : spaces) {
    marks.forEachObject(space->extent(), [&](Object* holder) {
      forEachStrongSlot(holder, [&](const CompressedRef& slot) {
        if (slot.bits == 0 || marks.test(addressOf(slot.get()))) return;
        report(fmt::format("{} holds {:#x}, which is not marked though its holder is: a write barrier is missing",
                           describeSlot(holder, slot), addressOf(slot.get())));
      });
    });
  }
  return finishCheck();
}

size_t HeapChecker::finishCheck() const {
  if (faults_ != 0 && settings_.abortOnBadHeap) port::fatal("-Xcheck:gc found {} faults in the heap", faults_);
  return faults_;
}

void HeapChecker::checkRoots() {
  const char* kind = "root";
  size_t index = 0;
  UpdatingVisitor visitor([&](Object* target) {
    if (const char* fault = faultOf(target)) {
      report(fmt::format("{} number {} holds {:#x}, which {}", kind, index, addressOf(target), fault));
    }
    ++index;
    return target;
  });
  client_.visitRoots(visitor, RootSet::All);
  kind = "weak root";
  index = 0;
  client_.visitWeakRoots(visitor, RootSet::All);
}

void HeapChecker::checkObject(Object* object, const Space& space) {
  const uintptr_t address = addressOf(object);
  if (!hasValidHeader(object, space.extent().end)) {
    return report(fmt::format("{:#x} in {} has the bad header {:#018x}", address, space.name(), headerOf(object)));
  }
  if (address < previousEnd_) report(fmt::format("{:#x} in {} overlaps the object before it", address, space.name()));
  previousEnd_ = address + heapSize(object);
  forEachSlot(object, referentOffset_, [&](const CompressedRef& slot) {
    if (slot.bits != 0) checkSlot(object, slot);
  });
}

void HeapChecker::checkSlot(Object* holder, const CompressedRef& slot) {
  const char* fault = faultOf(slot.get());
  if (fault == nullptr && scope_.needsCard(holder, slot.get()) && *cardOf(&slot) == 0) {
    fault = "is young, but the slot's card is clean: a write barrier is missing";
  }
  if (fault == nullptr) return;
  report(fmt::format("{} holds {:#x}, which {}", describeSlot(holder, slot), addressOf(slot.get()), fault));
}

const char* HeapChecker::faultOf(const Object* target) const {
  const uintptr_t address = addressOf(target);
  if (address % objectAlignment != 0) return "is not aligned";
  for (const Space* space : scope_.spaces) {
    if (space->extent().contains(address))
      return space->bitmap().test(address) ? nullptr : "is not the start of an object";
  }
  return heapRange().contains(address) ? "is in an empty part of the heap" : "is outside the heap";
}

std::string HeapChecker::describeSlot(Object* holder, const CompressedRef& slot) const {
  const Shape& shape = holder->shape();
  const size_t offset = addressOf(&slot) - addressOf(holder);
  std::array<char, 256> name{};
  client_.nameOf(shape, isArray(shape) ? 0 : offset, name.data(), name.size());
  if (!isArray(shape)) return fmt::format("{} (offset {}) of {:#x}", name.data(), offset, addressOf(holder));
  return fmt::format("element {} of {} {:#x}", (offset - Array::kElementsOffset) / sizeof slot, name.data(),
                     addressOf(holder));
}

void HeapChecker::report(const std::string& fault) {
  ++faults_;
  if (++reported_ <= settings_.maxErrors) port::writeError(fmt::format("gc check, {}: {}\n", scope_.occasion, fault));
  if (reported_ == size_t{settings_.maxErrors} + 1) {
    port::writeError("gc check: further faults are not shown; -Xcheck:gc:maxerrors=N raises the limit\n");
  }
}

}  // namespace gc
