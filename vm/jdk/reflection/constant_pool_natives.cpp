// The native methods of jdk.internal.reflect.ConstantPool, through which the JDK reads constants as it parses
// annotations. The object's `constantPoolOop` field holds the mirror of the class that owns the pool.
#include "vm/classes/loading.h"
#include "vm/classes/member_lookup.h"
#include "vm/jdk/builders/builders.h"
#include "vm/jdk/reflection/annotations.h"
#include "vm/jdk/reflection/natives.h"
#include "vm/jdk/reflection/reflection.h"
#include "vm/known/known.h"
#include "vm/linking/resolution.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/mirrors.h"
#include "vm/runtime/strings.h"

namespace vm {
namespace {

constexpr auto kPool = "jdk/internal/reflect/ConstantPool";

struct Entry {
  Class& owner;
  const ConstantPool& pool;
  uint16_t index;
};

// Wraps `Read` as a native method. It checks the index and, if any Tags are given, that the entry has one of them.
template <auto Read, Tag... Tags>
auto readEntry(Thread& thread, Handle<Object> /*self*/, Handle<Object> mirror, int32_t index)
    -> Result<typename binding::Unwrap<std::invoke_result_t<decltype(Read), Thread&, Entry>>::Value> {
  Class& owner = classOf(mirror);
  const ConstantPool pool = annotationPoolOf(owner);
  if (index <= 0 || static_cast<size_t>(index) >= pool.entries.size()) {
    return raise(thread, errors::kIllegalArgument, "Constant pool index out of bounds");
  }
  if (sizeof...(Tags) > 0 && ((pool.tag(index) != Tags) && ...)) {
    return raise(thread, errors::kIllegalArgument, "Wrong type at constant pool index");
  }
  return Read(thread, Entry{owner, pool, static_cast<uint16_t>(index)});
}

Result<Ref<Object>> getConstantPool(Thread& thread, Handle<Object> mirror) {
  if (classOf(mirror).isArray() || classOf(mirror).isPrimitive()) return nullptr;
  Ref<Object> pool = TRY(known::ConstantPool::klass.allocate(thread));
  known::ConstantPool::constantPoolOop.set(pool, mirror);
  return pool;
}

int32_t size(Thread& /*thread*/, Handle<Object> /*self*/, Handle<Object> mirror) {
  return annotationPoolOf(classOf(mirror)).entries.size();
}
int8_t tag(Thread& /*thread*/, Entry at) { return static_cast<int8_t>(at.pool.tag(at.index)); }
int32_t classIndex(Thread& /*thread*/, Entry at) { return at.pool.first(at.index); }
int32_t nameAndTypeIndex(Thread& /*thread*/, Entry at) { return at.pool.second(at.index); }
Result<Ref<Object>> utf8(Thread& thread, Entry at) { return newString(thread, at.pool.text(at.index)); }
Result<Ref<Object>> string(Thread& thread, Entry at) {
  return internString(thread, at.pool.text(at.pool.first(at.index)));
}

template <typename T>
T number(Thread& /*thread*/, Entry at) {
  return Slot{sizeof(T) == 8 ? at.pool.bits64(at.index) : at.pool.bits32(at.index)}.as<T>();
}

Result<Ref<Array>> nameAndType(Thread& thread, Entry at) {
  return buildStringArray(thread, std::array{std::string(at.pool.text(at.pool.first(at.index))),
                                             std::string(at.pool.text(at.pool.second(at.index)))});
}

Result<Ref<Array>> memberNames(Thread& thread, Entry at) {
  return buildStringArray(thread, std::array{std::string(at.pool.className(at.pool.first(at.index))->text()),
                                             std::string(at.pool.memberName(at.index)->text()),
                                             std::string(at.pool.memberDescriptorText(at.index))});
}

template <bool Loads>
Result<Class*> classAt(Thread& thread, Class& owner, uint16_t index) {
  return Loads ? TRY(resolveClass(thread, owner, index)) : peekClass(owner, index);
}

template <bool Loads>
Result<Ref<Object>> mirrorAt(Thread& thread, Entry at) {
  Class* type = TRY(classAt<Loads>(thread, at.owner, at.index));
  return type == nullptr ? nullptr : type->mirror();
}

template <bool Loads, auto LookUp, auto Reflect>
Result<Ref<Object>> memberAt(Thread& thread, Entry at) {
  Class* holder = TRY(classAt<Loads>(thread, at.owner, at.pool.first(at.index)));
  if (holder == nullptr) return nullptr;
  auto* member = LookUp(*holder, at.pool.memberName(at.index), at.pool.memberDescriptor(at.index));
  if (member == nullptr) return raise(thread, {ClassId::RuntimeException}, "Unable to look up member in target class");
  return Reflect(thread, *member);
}

template <auto Read, Tag... Tags>
void bindReader(NativeTable& natives, const char* name) {
  natives.bind<readEntry<Read, Tags...>>(kPool, name);
}

}  // namespace

void bindConstantPoolNatives(NativeTable& natives) {
  using enum Tag;
  natives.bind<getConstantPool>("java/lang/Class", "getConstantPool");
  natives.bind<size>(kPool, "getSize0");
  bindReader<tag>(natives, "getTagAt0");
  bindReader<utf8, Utf8>(natives, "getUTF8At0");
  bindReader<string, String>(natives, "getStringAt0");
  bindReader<number<int32_t>, Integer>(natives, "getIntAt0");
  bindReader<number<int64_t>, Long>(natives, "getLongAt0");
  bindReader<number<float>, Float>(natives, "getFloatAt0");
  bindReader<number<double>, Double>(natives, "getDoubleAt0");
  bindReader<mirrorAt<true>, Class>(natives, "getClassAt0");
  bindReader<mirrorAt<false>, Class>(natives, "getClassAtIfLoaded0");
  bindReader<memberAt<true, lookUpField, reflectField>, Fieldref>(natives, "getFieldAt0");
  bindReader<memberAt<false, lookUpField, reflectField>, Fieldref>(natives, "getFieldAtIfLoaded0");
  bindReader<memberAt<true, lookUpMethod, reflectMethod>, Methodref, InterfaceMethodref>(natives, "getMethodAt0");
  bindReader<memberAt<false, lookUpMethod, reflectMethod>, Methodref, InterfaceMethodref>(natives,
                                                                                          "getMethodAtIfLoaded0");
  bindReader<classIndex, Fieldref, Methodref, InterfaceMethodref>(natives, "getClassRefIndexAt0");
  bindReader<memberNames, Fieldref, Methodref, InterfaceMethodref>(natives, "getMemberRefInfoAt0");
  bindReader<nameAndTypeIndex, Fieldref, Methodref, InterfaceMethodref, InvokeDynamic>(natives,
                                                                                       "getNameAndTypeRefIndexAt0");
  bindReader<nameAndType, NameAndType>(natives, "getNameAndTypeRefInfoAt0");
}

}  // namespace vm
