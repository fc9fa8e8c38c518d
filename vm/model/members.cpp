#include "vm/model/members.h"

#include "port/address_map.h"
#include "vm/known/tables/members.h"
#include "vm/model/class.h"
#include "vm/model/loader.h"

namespace vm {

bool Field::isTrustedFinal() const {
  return access.isFinal() && (access.isStatic() || holder->isHidden || holder->isRecord);
}

bool Field::isReferent() const {
  // Subclasses inherit the shape kind, so the class whose superclass lacks it is java.lang.ref.Reference itself.
  return holder->kind == gc::ShapeKind::Reference && holder->superclass->kind != gc::ShapeKind::Reference &&
         name->is(rowOf(FieldId::Reference_referent).name);
}

bool Method::canBeOverridden() const {
  return tableIndex != kNoTableIndex && !access.isFinal() && !holder->access.isFinal();
}

Arena& Method::arena() const { return version().loader->arena; }

const Method& Method::declaration() const {
  if (holder->versions == nullptr || isObsolete) return *this;
  const Method* newest = holder->newestVersion().declaredMethod(name, descriptor);
  return newest != nullptr && newest->bodyOf == &identity() ? *newest : *this;
}

int Method::lineNumber(int bci) const {
  if (access.isNative()) return -2;
  bci = bciInClassFile(bci);
  int line = -1;
  int nearestStart = -1;
  const Method& declared = declaration();
  declared.codeAttributes.forEach(declared.pool(), [&](std::string_view attribute, Bytes body) {
    if (attribute != "LineNumberTable") return;
    ByteReader in(body);
    for (int left = in.u2(); left > 0; --left) {
      int start = in.u2();
      int candidate = in.u2();
      // The table need not be sorted. If several entries start at one instruction, the first gives that instruction's
      // line and the last gives the line of the instructions after it.
      if (start > bci || start < nearestStart || nearestStart == bci) continue;
      nearestStart = start;
      line = candidate;
    }
  });
  return line;
}

uint64_t Method::learnLetters() const {
  uint64_t letters = 0;
  unsigned shift = 0;
  for (std::string_view parameter : Parameters(descriptor->text())) {
    letters |= shift < 64 ? uint64_t{static_cast<uint8_t>(typeOf(parameter))} << shift : kTooManyLetters;
    shift += 8;
  }
  publish(knownLetters, letters);
  return letters;
}

std::string Method::qualifiedName() const {
  return holder->externalName().append(".").append(name->text()).append(descriptor->text());
}

std::string Method::sourceSignature() const {
  return fmt::format("{} {}.{}({})", sourceTypeName(returnDescriptor(descriptor->text())), holder->externalName(),
                     name->text(), sourceParameterList(descriptor->text()));
}

void Method::useCompiledCode(const void* code) {
  if (isObsolete) return;
  publish(compiledEntry, code);
  publish(identity().compiledEntry, code);
  publish(entry, MethodEntry::Compiled);
}

void Method::useInterpreter() {
  if (isObsolete) return;
  publish(entry, MethodEntry::Undecoded);
  // The code cache starts with the stub that calls the interpreter.
  publish(compiledEntry, reinterpret_cast<const void*>(port::kCodeCacheRange.start));
  publish(identity().compiledEntry, compiledEntry);
}

}  // namespace vm
