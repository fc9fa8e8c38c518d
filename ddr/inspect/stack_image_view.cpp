#include "ddr/inspect/stack_image_view.h"

#include <algorithm>

namespace ddr {
namespace {

constexpr uint64_t kWordBytes = 8;
constexpr uint64_t kCompressedBit = 1;              // of a link
constexpr uint64_t kMostItems = uint64_t{1} << 22;  // keeps a damaged count from causing a huge loop

uint64_t elementsOf(const Target& target, uint64_t array) {
  return array + target.constant("gc::Array", "kElementsOffset");
}

uint64_t lengthOf(const Target& target, uint64_t array) {
  return target.at("gc::Array", array)["length"].numberWithin(0, INT32_MAX);
}

}  // namespace

StackImageView::StackImageView(const Target& target, uint64_t words, uint64_t objects)
    : target_(&target),
      header_(target.at("vm::StackImage::Header", elementsOf(target, words))),
      bytes_(lengthOf(target, words) * kWordBytes),
      firstObject_(elementsOf(target, objects)),
      objectCount_(header_["objectCount"].numberWithin(0, std::min(lengthOf(target, objects), kMostItems))),
      referenceShift_(target.referenceShift()),
      firstRecord_(target.at("vm::Frame", (header_ + 1).address())),
      recordCount_(static_cast<int64_t>(header_["recordCount"].numberWithin(
          1, std::min(bytes_ / std::max<uint64_t>(target.structure("vm::Frame").size, 1), kMostItems)))) {}

std::vector<Value> StackImageView::records() const {
  std::vector<Value> all;
  all.reserve(recordCount_);
  for (int64_t i = 0; i < recordCount_ - 1; ++i) all.push_back(firstRecord_ + i);
  return all;
}

uint64_t StackImageView::slotsOf(const Value& record) const {
  return (firstRecord_ + recordCount_).address() + record["slots"].number() * kWordBytes;
}

uint64_t StackImageView::exitSpOfRun(uint64_t offset) const {
  if (offset == 0) return 0;
  if (offset >= bytes_) throw CorruptData(header_.address());
  const Value run = target_->at("vm::StackImage::Run", header_.address() + offset);
  return (run + 1).address() + (run["hasRegisters"].number() != 0 ? target_->structure("vm::SavedRegisters").size : 0);
}

uint64_t StackImageView::compressedObjectAt(uint64_t index) const {
  return target_->memory().at<uint32_t>(firstObject_ + index * sizeof(uint32_t));
}

// The chain of links starts at the last root and ends at the first.
std::map<uint64_t, uint64_t> StackImageView::references() const {
  std::map<uint64_t, uint64_t> bitsByAddress;
  uint64_t link = header_["lastRootLink"].number();
  const uint64_t firstRoot = header_["lockCount"].number();
  for (uint64_t index = header_["rootsEnd"].numberWithin(0, objectCount_); index-- > firstRoot;) {
    if (link == 0 || link >= bytes_) throw CorruptData(header_.address());
    const uint64_t place = header_.address() + (link & ~kCompressedBit);
    bitsByAddress[place] = compressedObjectAt(index) << ((link & kCompressedBit) != 0 ? 0 : referenceShift_);
    link = target_->memory().at<uint32_t>(place);
  }
  return bitsByAddress;
}

std::vector<uint64_t> StackImageView::lockedObjects() const {
  std::vector<uint64_t> locked;
  for (uint64_t index = 0; index < header_["lockCount"].numberWithin(0, objectCount_); ++index)
    locked.push_back(compressedObjectAt(index) << referenceShift_);
  return locked;
}

}  // namespace ddr
