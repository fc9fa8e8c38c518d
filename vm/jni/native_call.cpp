#include "vm/jni/native_call.h"

#include <ffi.h>

#include <array>
#include <tuple>

#include "hooks/hooks.h"
#include "hooks/method_events.h"
#include "port/library.h"
#include "vm/jni/checker.h"
#include "vm/jni/environment.h"
#include "vm/known/known.h"
#include "vm/model/loader.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/process.h"
#include "vm/runtime/strings.h"
#include "vm/upcalls/jni_services.h"

namespace vm {

// How libffi passes the arguments of one method.
struct JniCallInterface : ffi_cif {};

namespace {

// Escapes a name, given in modified UTF-8, as the JNI specification's "Resolving Native Method Names" requires: '/'
// becomes _, '_' becomes _1, ';' becomes _2, '[' becomes _3, and any other character but an ASCII letter or digit
// becomes _0xxxx.
std::string mangle(std::string_view name) {
  std::string mangled;
  for (unsigned c : decodeUtf8(name)) {
    bool isPlain = (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
    size_t escape = c < 0x80 ? std::string_view("/_;[").find(static_cast<char>(c)) : std::string_view::npos;
    if (isPlain) {
      mangled += static_cast<char>(c);
    } else if (escape != std::string_view::npos) {
      mangled += escape == 0 ? "_" : fmt::format("_{}", escape);
    } else {
      mangled += fmt::format("_0{:04x}", c);
    }
  }
  return mangled;
}

Result<void*> findInLibraries(Thread& thread, const Method& method, const std::string& symbol) {
  const Loader& loader = *method.holder->loader;
  // ClassLoader.findNative cannot search libjava, because the VM loaded that library itself. It cannot search any
  // library until the JDK has booted.
  if (loader.isBoot()) {
    if (void* function = port::findSymbol(process.javaLibrary, symbol.c_str())) return function;
    if (!process.hasBooted && symbol.starts_with("Java_java_lang_")) return nullptr;
  }
  Handle<Object> name = thread.hold(TRY(newString(thread, symbol)));
  Handle<Object> classLoader = thread.hold(loader.object());
  if (known::ClassLoader::findNative.exists())
    return reinterpret_cast<void*>(TRY(known::ClassLoader::findNative.call<int64_t>(thread, classLoader, name)));
  // This form also checks that the method's module may use native code (JEP 472).
  Handle<Object> javaName = thread.hold(TRY(newString(thread, method.name->text())));
  return reinterpret_cast<void*>(TRY(known::ClassLoader::findNativeFor.call<int64_t>(
      thread, classLoader, thread.hold(method.holder->mirror()), name, javaName)));
}

Result<void*> linkNative(Thread& thread, Method& method) {
  if (method.isSignaturePolymorphic) {
    return raise(thread, errors::kUnsupportedOperation, "{}.{} cannot be invoked reflectively",
                 method.holder->externalName().substr(method.holder->package->name->length + 1), method.name->text());
  }
  std::string_view descriptor = method.descriptor->text();
  std::string shortName = "Java_" + mangle(method.holder->name->text()) + "_" + mangle(method.name->text());
  // JNI tries the short name first, and then the long name, which adds the parameter types to tell overloads apart.
  for (const std::string& symbol :
       {shortName, shortName + "__" + mangle(descriptor.substr(1, descriptor.find(')') - 1))}) {
    if (void* function = TRY(findInLibraries(thread, method, symbol))) {
      return bindJniFunction(method, function);
    }
  }
  return raise(thread, errors::kUnsatisfiedLink, "'{}'", method.sourceSignature());
}

ffi_type* ffiTypeOf(Type type) {
  switch (type) {
    case Type::Void:
      return &ffi_type_void;
    case Type::Float:
      return &ffi_type_float;
    case Type::Double:
      return &ffi_type_double;
    case Type::Long:
      return &ffi_type_sint64;
    case Type::Reference:
      return &ffi_type_pointer;
    default:
      return &ffi_type_sint32;  // a slot holds the narrower types extended already, and slotOf narrows a result
  }
}

// Two threads may race to make a method's interface. Their results are equivalent, so either may be kept.
ffi_cif& callInterfaceOf(Method& method) {
  if (JniCallInterface* known = acquire(method.jni.callInterface)) return *known;
  constexpr size_t kImplicitArguments = 2;  // the JNIEnv*, and the receiver or class
  Arena& arena = method.holder->loader->arena;
  std::span<ffi_type*> types =
      arena.makeArray<ffi_type*>(kImplicitArguments + parameterCount(method.descriptor->text()));
  ffi_type** next = std::fill_n(types.data(), kImplicitArguments, &ffi_type_pointer);
  for (std::string_view parameter : Parameters(method.descriptor->text())) *next++ = ffiTypeOf(typeOf(parameter));
  auto* interface = arena.make<JniCallInterface>();
  VM_CHECK(ffi_prep_cif(interface, FFI_DEFAULT_ABI, types.size(), ffiTypeOf(method.returnType), types.data()) ==
           FFI_OK);
  publish(method.jni.callInterface, interface);
  return *interface;
}

bool isFloating(const ffi_type* type) { return type == &ffi_type_float || type == &ffi_type_double; }

jvalue callThroughFfi(ffi_cif& interface, void* function, jvalue* values) {
  auto** addresses = static_cast<void**>(__builtin_alloca(interface.nargs * sizeof(void*)));
  for (unsigned i = 0; i < interface.nargs; ++i) addresses[i] = &values[i];
  jvalue result{};
  ffi_call(&interface, FFI_FN(function), &result, addresses);
  return result;
}

// libffi classifies the arguments again at every call, which costs more than most natives do. The System V calling
// convention assigns integer and floating-point registers independently, and a callee ignores the registers that it
// does not need. So if all the arguments fit in registers, a single prototype that fills every argument register serves
// for any signature.
jvalue callFunction(ffi_cif& interface, void* function, jvalue* values) {
  constexpr size_t kIntegerRegisters = 6;
  constexpr size_t kFloatRegisters = 8;
  std::array<jlong, kIntegerRegisters> integers{};
  std::array<jdouble, kFloatRegisters> floats{};
  size_t integerCount = 0;
  size_t floatCount = 0;
  for (unsigned i = 0; i < interface.nargs; ++i) {
    if (isFloating(interface.arg_types[i])) {
      floats[floatCount++ % floats.size()] = values[i].d;
    } else {
      integers[integerCount++ % integers.size()] = values[i].j;
    }
  }
  if (integerCount > integers.size() || floatCount > floats.size()) return callThroughFfi(interface, function, values);

  // The convention returns this struct in rax and xmm0, so it captures a result of either kind.
  struct ResultRegisters {
    jlong rax;
    jdouble xmm0;
  };
  auto call = [&](auto... registers) {
    return reinterpret_cast<ResultRegisters (*)(decltype(registers)...)>(function)(registers...);
  };
  ResultRegisters result = std::apply(call, std::tuple_cat(integers, floats));
  return isFloating(interface.rtype) ? jvalue{.d = result.xmm0} : jvalue{.j = result.rax};
}

void checkReturn(Thread& thread, const Method& method, jvalue result, size_t outerPins) {
  thread.jni.state->function = "on return";
  thread.jni.state->uncheckedCall = nullptr;  // the Java caller gets the exception
  jni::checkLocalCount(thread);
  if (thread.jni.state->pinnedArrays.size() > outerPins) jni::warn(thread, "it returned inside a critical region");
  if (method.returnType == Type::Reference && !thread.hasException()) jni::checkReference(thread, result.l);
}

class Services final : public JniServices {
 public:
  Slot callMethod(Thread& thread, Slot* arguments) override;
  void forgetThread(Thread& thread) override { delete std::exchange(thread.jni.state, nullptr); }
};

Slot Services::callMethod(Thread& thread, Slot* arguments) {
  Method& method = *thread.stack.frame->method;
  void* function = acquire(method.jni.function);
  if (function == nullptr) function = linkNative(thread, method).value();
  if (function == nullptr) return {};
  ffi_cif& interface = callInterfaceOf(method);
  if (jni::checkRoomForLocals(thread, interface.nargs).failed()) return {};
  JNIEnv* env = jni::environmentOf(thread);
  size_t outerFrames = thread.jni.state->frames.size();
  size_t outerPins = thread.jni.state->pinnedArrays.size();
  jni::pushLocalFrame(thread, false);

  auto* values = static_cast<jvalue*>(__builtin_alloca(interface.nargs * sizeof(jvalue)));
  values[0].j = reinterpret_cast<jlong>(env);
  for (unsigned i = 1; i < interface.nargs; ++i) {
    const ffi_type* type = interface.arg_types[i];
    Slot argument = i == 1 && method.access.isStatic() ? toSlot(method.holder->mirror()) : *arguments++;
    if (type == &ffi_type_sint64 || type == &ffi_type_double) ++arguments;
    values[i] = jni::valueOf(thread, type == &ffi_type_pointer ? Type::Reference : Type::Long, argument);
  }

  if (jni::isChecking) jni::allowLocals(thread, 0);
  jvalue result{};
  {
    SafeRegion inNative(thread);
    result = callFunction(interface, function, values);
  }
  if (jni::isChecking) checkReturn(thread, method, result, outerPins);
  // Read the result before popping the frames, because it may be a local reference.
  Slot slot = thread.hasException() ? Slot{} : jni::slotOf(method.returnType, result);
  while (thread.jni.state->frames.size() > outerFrames) jni::popLocalFrame(thread);
  return slot;
}

}  // namespace

void* bindJniFunction(Method& method, void* function) {
  function = hooks::Hooks::fire(hooks::NativeBound{&method, function}).function;
  publish(method.jni.function, function);
  return function;
}

JniServices& jniServices() {
  static constinit Services services;
  return services;
}

}  // namespace vm
