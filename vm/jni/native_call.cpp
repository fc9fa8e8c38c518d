#include "vm/jni/native_call.h"

#include <cerrno>
#include <cstring>

#include "port/floating_point.h"
#include "vm/calls/c_calls.h"
#include "vm/jni/checker.h"
#include "vm/jni/environment.h"
#include "vm/jni/native_linking.h"
#include "vm/model/loader.h"
#include "vm/stack/interpreted_frame.h"
#include "vm/threads/monitors.h"
#include "vm/upcalls/jni_services.h"

namespace vm {
namespace {

using Kind = NativePlace::Kind;

// Applies the C calling convention to a JNI method. Two threads may race to do so. Their results are equivalent, so
// either may be kept.
const NativeSignature& makeSignature(Method& method) {
  const bool isStatic = method.access.isStatic();
  Arena& arena = method.holder->loader->arena;
  const auto arguments =
      arena.makeArray<NativeArgument>((isStatic ? 0 : 1) + parameterCount(method.descriptor->text()));
  NativeArgument* next = arguments.data();
  if (!isStatic) *next++ = {Type::Reference, {Kind::Integer, 1}};
  uint16_t integers = 2;  // the JNIEnv*, and the receiver or class
  uint16_t floats = 0;
  uint16_t stackWords = 0;
  for (const std::string_view parameter : Parameters(method.descriptor->text())) {
    const Type type = typeOf(parameter);
    if (isFloating(type) && floats < NativeRegisters::kFloats) {
      *next++ = {type, {Kind::Float, floats++}};
    } else if (!isFloating(type) && integers < NativeRegisters::kIntegers) {
      *next++ = {type, {Kind::Integer, integers++}};
    } else {
      *next++ = {type, {Kind::Stack, stackWords++}};
    }
  }
  const NativeSignature* signature =
      &(*arena.make<NativeSignature>() = {.arguments = arguments,
                                          .result = method.returnType,
                                          .isJni = true,
                                          .passesClass = isStatic,
                                          .isSynchronized = method.access.isSynchronized()});
  publish(method.jni.signature, signature);
  return *signature;
}

// One call of a C function from the interpreter.
class Call {
 public:
  // `stack` needs kLeastStackWords, or a word for each argument if that is more.
  Call(const NativeSignature& signature, void* function, uint64_t* stack) : signature_(signature), function_(function) {
    registers_.stack = stack;
  }

  void takeArguments(Thread& thread, const Method& method, const Slot* slots) {
    auto local = [&](Ref<Object> object) {
      return object ? reinterpret_cast<uint64_t>(thread.hold(object).slot()) : 0;
    };
    if (signature_.isJni) registers_.integers[0] = reinterpret_cast<uint64_t>(jni::environmentOf(thread));
    if (signature_.passesClass) registers_.integers[1] = local(method.holder->mirror());
    for (const auto [type, place] : signature_.arguments) {
      uint64_t bits = slots->bits;
      if (type == Type::Reference) bits = signature_.isJni ? local(Ref<Object>(slots->object())) : bits + slots[1].bits;
      pass(place, bits);
      slots += slotsOf(type);
    }
  }

  // Returns the bits of the result.
  uint64_t run() {
    callC(signature_, stackWords_, function_, registers_);
    if (capturedState_ != nullptr) std::memcpy(capturedState_, &errno, sizeof errno);
    for (const NativePlace place : signature_.bufferedResults) {
      std::memcpy(returnBuffer_, &registers_[place], sizeof(uint64_t));
      returnBuffer_ += place.bufferBytes();
    }
    return isFloating(signature_.result) ? registers_.floats[0] : registers_.integers[0];
  }

 private:
  void pass(NativePlace place, uint64_t bits) {
    if (place.kind <= Kind::Stack) registers_[place] = bits;
    if (place.kind == Kind::Stack) ++stackWords_;
    if (place.kind == Kind::Function) function_ = reinterpret_cast<void*>(bits);
    if (place.kind == Kind::ReturnBuffer) returnBuffer_ = reinterpret_cast<char*>(bits);
    if (place.kind == Kind::CapturedState) capturedState_ = reinterpret_cast<char*>(bits);
  }

  const NativeSignature& signature_;
  void* function_;
  NativeRegisters registers_{};
  size_t stackWords_ = 0;
  char* returnBuffer_ = nullptr;
  char* capturedState_ = nullptr;
};

// Reads the result before it frees the call's local references, because the result may be one of them.
Slot endCall(Thread& thread, Type type, uint64_t bits) {
  const Slot result = thread.hasException() ? Slot{} : jni::slotOf(type, {.j = static_cast<jlong>(bits)});
  jni::popCallFrames(thread);
  return result;
}

void checkReturn(Thread& thread, const Method& method, jvalue result, size_t outerPins) {
  thread.jni.state->function = "on return";
  thread.jni.state->uncheckedCall = nullptr;  // the Java caller gets the exception
  jni::checkLocalCount(thread);
  if (thread.jni.state->pinnedArrays.size() > outerPins) jni::warn(thread, "it returned inside a critical region");
  if (!port::isDefaultFloatingPoint()) {
    port::useDefaultFloatingPoint();
    jni::warn(thread, "it has changed the floating-point mode; -XX:+RestoreMXCSROnJNICalls undoes such changes");
  }
  if (method.returnType == Type::Reference && !thread.hasException()) jni::checkReference(thread, result.l);
}

class Services final : public JniServices {
 public:
  Slot callMethod(Thread& thread, Slot* arguments) override;
  Thread* attachUntilThreadEnds() override { return jni::attachUntilThreadEnds(); }
  void forgetThread(Thread& thread) override { delete std::exchange(thread.jni.state, nullptr); }
};

Slot Services::callMethod(Thread& thread, Slot* arguments) {
  Method& method = *thread.stack.frame->method;
  const NativeSignature* signature = acquire(method.jni.signature);
  void* function = acquire(method.jni.function);
  if (signature == nullptr || signature->isJni) {
    if (function == nullptr && bindRenamedBuiltIn(method))
      return reinterpret_cast<NativeFunction>(method.native.get())(thread, arguments);
    if (function == nullptr) function = linkNative(thread, method).value();
    if (function == nullptr || jni::checkRoomForLocals(thread, method.argumentSlots + 1).failed()) return {};
    if (signature == nullptr) signature = &makeSignature(method);
  }
  Object** outerCallBase = std::exchange(thread.jni.callBase, thread.handles.top);
  const size_t stackWords = std::max(signature->arguments.size(), kLeastStackWords);
  Call call(*signature, function, static_cast<uint64_t*>(__builtin_alloca(stackWords * sizeof(uint64_t))));
  call.takeArguments(thread, method, arguments);

  const bool isChecked = jni::isChecking && signature->isJni;
  const size_t outerPins = isChecked ? thread.jni.state->pinnedArrays.size() : 0;
  if (isChecked) jni::allowLocals(thread, 0);
  if (!signature->isCritical) thread.becomeSafe();
  const uint64_t bits = call.run();
  if (restoresFloatingPoint) port::useDefaultFloatingPoint();
  if (!signature->isCritical) thread.becomeRunning();
  if (isChecked) checkReturn(thread, method, {.j = static_cast<jlong>(bits)}, outerPins);

  const Slot result = endCall(thread, method.returnType, bits);
  thread.jni.callBase = outerCallBase;
  return result;
}

}  // namespace

bool mayUseStub(const Method& method) { return !method.isWatched && !(jni::isChecking && method.jni.signature->isJni); }

void lockForStubCall(Thread& thread) { enterMonitor(thread, lockOfNative(*thread.stack.frame)); }

Slot finishStubCall(Thread& thread, uint64_t bits) {
  thread.pollSafepoint();
  const Frame& record = *thread.stack.frame;
  if (record.method->access.isSynchronized()) releaseMonitor(thread, lockOfNative(record));
  return endCall(thread, record.method->returnType, bits);
}

JniServices& jniServices() {
  static constinit Services services;
  return services;
}

}  // namespace vm
