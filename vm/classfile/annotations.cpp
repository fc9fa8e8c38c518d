#include "vm/classfile/annotations.h"

namespace vm {
namespace {

// These two skip the parts of an annotation (JVMS 4.7.16.1). Nesting that is too deep is treated as an overrun.
void skipElementValue(ByteReader& in, int depthLeft);

void skipElementPairs(ByteReader& in, int depthLeft) {
  for (int left = in.u2(); left > 0 && !in.overran(); --left) {
    in.skip(2);
    skipElementValue(in, depthLeft);
  }
}

void skipElementValue(ByteReader& in, int depthLeft) {
  if (depthLeft == 0) return in.skip(in.remaining() + 1);
  uint8_t kind = in.u1();
  uint16_t first = in.u2();
  if (kind == 'e') in.skip(2);
  if (kind == '@') skipElementPairs(in, depthLeft - 1);
  for (int i = 0; kind == '[' && i < first && !in.overran(); ++i) skipElementValue(in, depthLeft - 1);
}

}  // namespace

void forEachAnnotation(const ConstantPool& pool, Bytes attribute,
                       FunctionRef<void(std::string_view type, ByteReader elements)> visit) {
  constexpr int kMaxNesting = 16;
  ByteReader in(attribute);
  for (int left = in.u2(); left > 0 && !in.overran(); --left) {
    if (uint16_t type = in.u2(); pool.tag(type) == Tag::Utf8) visit(pool.text(type), in);
    skipElementPairs(in, kMaxNesting);
  }
}

}  // namespace vm
