// The JVM_* entry points through which libverify, the JDK's bytecode verifier for old class files, reads a class. The
// VM has its own verifier and never loads that library, but a tool may. A member is named by its index in the class. A
// returned string lasts as long as the class.
#include "vm/classes/loading.h"
#include "vm/jni/entry.h"
#include "vm/linking/initialization.h"

namespace vm::jni {
namespace {

// The thread must be Running only while it reads the mirror. Metadata does not move, so the result stays usable
// afterwards.
const Class& classAt(JNIEnv* env, jclass type) {
  Transition transition(env, "JVM", {});
  return classOf(handleOf(type));
}

const Method& methodAt(JNIEnv* env, jclass type, jint index) { return classAt(env, type).methods[index]; }

ByteReader declaredExceptions(const Method& method) {
  return ByteReader(method.attributes.find(method.pool(), "Exceptions").value_or(Bytes()));
}

// Returns the modifiers of the member that a constant pool entry names, or -1 if `holder` itself does not declare it.
template <auto Find>
jint modifiersIn(const Class& holder, const ConstantPool& pool, jint index) {
  const auto* member = (holder.*Find)(pool.memberName(index), pool.memberDescriptor(index));
  return member == nullptr ? -1 : member->access.bits;
}

Result<Class*> findFromClass(Thread& thread, const char* name, jboolean initialize, Class& user) {
  Class* type = TRY(loadClassFor(thread, user, KeptSymbol(name)));
  if (initialize) TRY(initializeClass(thread, *type));
  return type;
}

const char* memberClassName(const ConstantPool& pool, jint index) {
  return pool.className(pool.memberClassIndex(index))->chars();
}

struct ExceptionTableEntry {
  jint start, end, handler, typeIndex;
};

using Env = JNIEnv*;
using Text = const char*;

}  // namespace

// clang-format off
extern "C" {

jclass JVM_FindClassFromClass(Env env, Text name, jboolean initialize, jclass user) {
  return enter<jclass, findFromClass>(env, __func__, name, initialize, user);
}
jboolean JVM_IsInterface(Env env, jclass type) { return classAt(env, type).isInterface(); }
jboolean JVM_IsSameClassPackage(Env e, jclass a, jclass b) { return classAt(e, a).package == classAt(e, b).package; }
void JVM_ReleaseUTF() {}

Text JVM_GetClassNameUTF(Env env, jclass type) { return classAt(env, type).name->chars(); }
jint JVM_GetClassMethodsCount(Env env, jclass type) { return classAt(env, type).methods.size(); }
jint JVM_GetFieldIxModifiers(Env env, jclass type, jint at) { return classAt(env, type).fields[at].access.bits; }
jint JVM_GetClassFieldsCount(Env env, jclass type) {
  return std::ranges::count_if(classAt(env, type).fields, [](const Field& field) { return !field.isInjected; });
}

jint JVM_GetClassCPEntriesCount(Env env, jclass type) { return classAt(env, type).pool.entries.size(); }
void JVM_GetClassCPTypes(Env env, jclass type, Tag* tags) {
  const ConstantPool& pool = classAt(env, type).pool;
  for (size_t i = 0; i < pool.entries.size(); ++i) tags[i] = pool.tag(i);
}
Text JVM_GetCPClassNameUTF(Env env, jclass type, jint at) { return classAt(env, type).pool.className(at)->chars(); }
Text JVM_GetCPFieldClassNameUTF(Env env, jclass type, jint at) { return memberClassName(classAt(env, type).pool, at); }
Text JVM_GetCPMethodClassNameUTF(Env env, jclass type, jint at) { return memberClassName(classAt(env, type).pool, at); }
Text JVM_GetCPMethodNameUTF(Env env, jclass type, jint at) { return classAt(env, type).pool.memberName(at)->chars(); }
Text JVM_GetCPFieldSignatureUTF(Env e, jclass c, jint at) { return classAt(e, c).pool.memberDescriptor(at)->chars(); }
Text JVM_GetCPMethodSignatureUTF(Env e, jclass c, jint at) { return classAt(e, c).pool.memberDescriptor(at)->chars(); }
jint JVM_GetCPFieldModifiers(Env env, jclass type, jint at, jclass holder) {
  return modifiersIn<&Class::declaredField>(classAt(env, holder), classAt(env, type).pool, at);
}
jint JVM_GetCPMethodModifiers(Env env, jclass type, jint at, jclass holder) {
  return modifiersIn<&Class::declaredMethod>(classAt(env, holder), classAt(env, type).pool, at);
}

Text JVM_GetMethodIxNameUTF(Env env, jclass type, jint at) { return methodAt(env, type, at).name->chars(); }
Text JVM_GetMethodIxSignatureUTF(Env env, jclass type, jint at) { return methodAt(env, type, at).descriptor->chars(); }
jint JVM_GetMethodIxModifiers(Env env, jclass type, jint at) { return methodAt(env, type, at).access.bits; }
jint JVM_GetMethodIxArgsSize(Env env, jclass type, jint at) { return methodAt(env, type, at).argumentSlots; }
jint JVM_GetMethodIxLocalsCount(Env env, jclass type, jint at) { return methodAt(env, type, at).maxLocals; }
jint JVM_GetMethodIxMaxStack(Env env, jclass type, jint at) { return methodAt(env, type, at).maxStack; }
jint JVM_GetMethodIxByteCodeLength(Env env, jclass type, jint at) { return methodAt(env, type, at).codeLength; }
jint JVM_GetMethodIxExceptionTableLength(Env env, jclass type, jint at) { return methodAt(env, type, at).handlerCount; }
jint JVM_GetMethodIxExceptionsCount(Env e, jclass c, jint at) { return declaredExceptions(methodAt(e, c, at)).u2(); }
jboolean JVM_IsConstructorIx(Env env, jclass type, jint at) { return methodAt(env, type, at).isConstructor(); }
jboolean JVM_IsVMGeneratedMethodIx() { return JNI_FALSE; }
void JVM_GetMethodIxByteCode(Env env, jclass type, jint at, uint8_t* code) {
  std::ranges::copy(methodAt(env, type, at).code(), code);
}
void JVM_GetMethodIxExceptionIndexes(Env env, jclass type, jint at, uint16_t* indexes) {
  ByteReader reader = declaredExceptions(methodAt(env, type, at));
  std::generate_n(indexes, reader.u2(), [&] { return reader.u2(); });
}
void JVM_GetMethodIxExceptionTableEntry(Env env, jclass type, jint at, jint index, ExceptionTableEntry* entry) {
  const ExceptionHandler& handler = methodAt(env, type, at).handlers()[index];
  *entry = {handler.start, handler.end, handler.handler, handler.typeIndex};
}

}
// clang-format on

}  // namespace vm::jni
