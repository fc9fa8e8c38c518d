// The functions that describe a method. They read its class file, because the VM's own copy of the code may have had
// its subroutines inlined or its locals renumbered.
#include "vm/jvmti/attributes.h"
#include "vm/jvmti/entry.h"

namespace vm::jvmti {
namespace {

struct CodeAttribute {
  uint16_t maxLocals = 0;
  Bytes code;  // empty for an abstract method
};

CodeAttribute codeOf(const Method& body) {
  const Method& method = body.declaration();
  ByteReader in(method.attributes.find(method.pool(), "Code").value_or(Bytes()));
  in.skip(sizeof(uint16_t));  // max_stack
  const uint16_t maxLocals = in.u2();
  return {maxLocals, in.take(in.u4())};
}

jvmtiError checkNotNative(const Method& method) {
  return method.access.isNative() ? JVMTI_ERROR_NATIVE_METHOD : JVMTI_ERROR_NONE;
}

// Calls `readRow` for each row of each table of this name. Returns false if there is no such table.
bool forEachRow(const Method& method, std::string_view table, FunctionRef<void(ByteReader&)> readRow) {
  bool isFound = false;
  if (!isCheckedAttribute(table, method.version().majorVersion)) return false;
  method.codeAttributes.forEach(method.pool(), [&](std::string_view name, Bytes body) {
    if (name != table) return;
    isFound = true;
    ByteReader in(body);
    for (int left = in.u2(); left > 0; --left) readRow(in);
  });
  return isFound;
}

jvmtiError getName(Call& /*call*/, Method& method, char** name, char** signature, char** generic) {
  if (name != nullptr) *name = copyString(method.name->text());
  giveSignatures(method.descriptor->text(), method.declaration().attributes, method.declaration().version(), signature,
                 generic);
  return JVMTI_ERROR_NONE;
}

jvmtiError getHolder(Call& call, Method& method, jclass& holder) {
  call.giveLocal(holder, *method.holder);
  return JVMTI_ERROR_NONE;
}

jvmtiError getModifiers(Call& /*call*/, Method& method, jint& modifiers) {
  modifiers = method.access.bits;
  return JVMTI_ERROR_NONE;
}

jvmtiError getMaxLocals(Call& /*call*/, Method& method, jint& count) {
  JVMTI_TRY(checkNotNative(method));
  count = codeOf(method).maxLocals;
  return JVMTI_ERROR_NONE;
}

jvmtiError getArgumentSlots(Call& /*call*/, Method& method, jint& count) {
  JVMTI_TRY(checkNotNative(method));
  count = method.argumentSlots;
  return JVMTI_ERROR_NONE;
}

jvmtiError getLines(Call& /*call*/, Method& method, jint& count, jvmtiLineNumberEntry*& table) {
  JVMTI_TRY(checkNotNative(method));
  std::vector<jvmtiLineNumberEntry> lines;
  forEachRow(method.declaration(), "LineNumberTable", [&](ByteReader& in) { lines.push_back({in.u2(), in.u2()}); });
  if (lines.empty()) return JVMTI_ERROR_ABSENT_INFORMATION;
  giveArray(count, table, lines);
  return JVMTI_ERROR_NONE;
}

jvmtiError getLocation(Call& /*call*/, Method& method, jlocation& first, jlocation& last) {
  JVMTI_TRY(checkNotNative(method));
  last = std::ssize(codeOf(method).code) - 1;
  first = last < 0 ? -1 : 0;
  return JVMTI_ERROR_NONE;
}

jvmtiError getVariables(Call& /*call*/, Method& body, jint& count, jvmtiLocalVariableEntry*& table) {
  const Method& method = body.declaration();
  JVMTI_TRY(checkNotNative(method));
  std::vector<jvmtiLocalVariableEntry> variables;
  auto text = [&](uint16_t index) { return copyString(method.pool().text(index)); };
  const bool hasTable = forEachRow(method, "LocalVariableTable", [&](ByteReader& in) {
    variables.push_back({in.u2(), in.u2(), text(in.u2()), text(in.u2()), nullptr, in.u2()});
  });
  if (!hasTable) return JVMTI_ERROR_ABSENT_INFORMATION;
  // The second table has a row for each variable whose type is generic.
  forEachRow(method, "LocalVariableTypeTable", [&](ByteReader& in) {
    const uint16_t start = in.u2();
    in.skip(2 * sizeof(uint16_t));  // the length and the name
    const uint16_t signature = in.u2();
    const uint16_t slot = in.u2();
    for (jvmtiLocalVariableEntry& variable : variables) {
      if (variable.start_location == start && variable.slot == slot && variable.generic_signature == nullptr)
        variable.generic_signature = text(signature);
    }
  });
  giveArray(count, table, variables);
  return JVMTI_ERROR_NONE;
}

jvmtiError getBytecodes(Call& /*call*/, Method& method, jint& count, unsigned char*& bytes) {
  JVMTI_TRY(checkNotNative(method));
  giveArray(count, bytes, codeOf(method).code);
  return JVMTI_ERROR_NONE;
}

jvmtiError isNative(Call& /*call*/, Method& method, jboolean& result) {
  result = method.access.isNative();
  return JVMTI_ERROR_NONE;
}

jvmtiError isMethodSynthetic(Call& /*call*/, Method& method, jboolean& result) {
  result = isSynthetic(method.access, method.attributes, method.pool());
  return JVMTI_ERROR_NONE;
}

}  // namespace

void addMethodFunctions(Registry& registry) {
  using enum Capability;
  registry.offer(GetLineNumbers);
  registry.offer(GetBytecodes);
  JVMTI_ENTRY(registry, GetMethodName, getName, kStartOrLive);
  JVMTI_ENTRY(registry, GetMethodDeclaringClass, getHolder, kStartOrLive);
  JVMTI_ENTRY(registry, GetMethodModifiers, getModifiers, kStartOrLive);
  JVMTI_ENTRY(registry, GetMaxLocals, getMaxLocals, kStartOrLive);
  JVMTI_ENTRY(registry, GetArgumentsSize, getArgumentSlots, kStartOrLive);
  JVMTI_ENTRY(registry, GetLineNumberTable, getLines, kStartOrLive, GetLineNumbers);
  JVMTI_ENTRY(registry, GetMethodLocation, getLocation, kStartOrLive);
  JVMTI_ENTRY(registry, GetLocalVariableTable, getVariables, kLive, AccessLocalVariables);
  JVMTI_ENTRY(registry, GetBytecodes, getBytecodes, kStartOrLive, GetBytecodes);
  JVMTI_ENTRY(registry, IsMethodNative, isNative, kStartOrLive);
  JVMTI_ENTRY(registry, IsMethodSynthetic, isMethodSynthetic, kStartOrLive, GetSyntheticAttribute);
}

}  // namespace vm::jvmti
