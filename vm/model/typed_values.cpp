#include "vm/model/typed_values.h"

namespace vm {

Slot loadValue(Ref<Object> holder, size_t offset, Type type) {
  switch (type) {
    case Type::Boolean:
      return Slot::of(holder->at<uint8_t>(offset));
    case Type::Byte:
      return Slot::of(holder->at<int8_t>(offset));
    case Type::Char:
      return Slot::of(holder->at<uint16_t>(offset));
    case Type::Short:
      return Slot::of(holder->at<int16_t>(offset));
    case Type::Int:
    case Type::Float:
      return Slot::of(holder->at<int32_t>(offset));
    case Type::Reference:
      return Slot::of(holder->loadAnyReference(offset).get());
    default:
      return Slot::of(holder->at<int64_t>(offset));
  }
}

void storeValue(Ref<Object> holder, size_t offset, Type type, Slot value) {
  switch (type) {
    case Type::Boolean:
      // A boolean is narrowed to its lowest bit (JVMS 6.5, putfield).
      holder->at<uint8_t>(offset) = value.bits & 1;
      break;
    case Type::Byte:
      holder->at<int8_t>(offset) = value.as<int8_t>();
      break;
    case Type::Char:
    case Type::Short:
      holder->at<int16_t>(offset) = value.as<int16_t>();
      break;
    case Type::Int:
    case Type::Float:
      holder->at<int32_t>(offset) = value.as<int32_t>();
      break;
    case Type::Reference:
      holder->storeReference(offset, Ref<Object>(value.object()));
      break;
    default:
      holder->at<int64_t>(offset) = value.as<int64_t>();
  }
}

}  // namespace vm
