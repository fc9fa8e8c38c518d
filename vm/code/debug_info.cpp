// Decodes the stream. The formats must match jit/debuginfo/recorder.cpp.
#include "vm/code/debug_info.h"

#include <algorithm>

#include "vm/support/low.h"

namespace vm {

const Site* DebugInfo::siteFrom(uint32_t offset) const {
  auto found =
      std::partition_point(sites_.begin(), sites_.end(), [=](const Site& site) { return site.offset < offset; });
  return found == sites_.end() ? nullptr : &*found;
}

Scope DebugInfo::scope(Chunk chunk) const {
  const uint8_t* at = stream_.data() + chunk;
  auto next = [&] { return static_cast<uint32_t>(readNumber(at)); };
  return {fromLowAddress<Method>(next()), next(), static_cast<uint8_t>(next()), next(), next(), next(), next()};
}

// A value is a tag byte, with the kind above three bits of type, and then a payload. A zero tag means a dead value,
// which has no payload. The payload is zigzag encoded (0, -1, 1, -2, ...), so that small negative numbers stay short.
ValueLocation DebugInfo::readValue(const uint8_t*& at) {
  const uint8_t tag = *at++;
  if (tag == 0) return {};
  const uint64_t zigzag = readNumber(at);
  return {static_cast<ValueLocation::Kind>(tag >> 3), static_cast<ValueType>(tag & 7),
          static_cast<int64_t>(zigzag >> 1 ^ -(zigzag & 1))};
}

std::vector<ValueLocation> DebugInfo::values(Chunk chunk) const {
  const uint8_t* at = stream_.data() + chunk;
  std::vector<ValueLocation> result(readNumber(at));
  for (ValueLocation& value : result) value = readValue(at);
  return result;
}

std::vector<EliminatedObject> DebugInfo::objects(Chunk chunk) const {
  const uint8_t* at = stream_.data() + chunk;
  std::vector<EliminatedObject> result(readNumber(at));
  for (EliminatedObject& object : result) {
    object.classAddress = readNumber(at);
    object.length = static_cast<int32_t>(readNumber(at));
    object.fields.resize(readNumber(at));
    for (EliminatedObject::Field& field : object.fields) {
      // The field's offset, above two bits that give log2 of its size.
      const uint64_t place = readNumber(at);
      field = {static_cast<uint32_t>(place >> 2), static_cast<uint8_t>(place & 3), readValue(at)};
    }
  }
  return result;
}

}  // namespace vm
