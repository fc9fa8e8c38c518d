// Exceptions that the VM throws.
#pragma once

#include <fmt/core.h>

#include <string_view>

#include "vm/model/thread.h"

namespace vm {

// A throwable class of the boot loader.
struct ErrorType {
  const char* className;
};

namespace errors {
constexpr ErrorType kAbstractMethod{"java/lang/AbstractMethodError"};
constexpr ErrorType kArithmetic{"java/lang/ArithmeticException"};
constexpr ErrorType kArrayIndex{"java/lang/ArrayIndexOutOfBoundsException"};
constexpr ErrorType kArrayStore{"java/lang/ArrayStoreException"};
constexpr ErrorType kClassCast{"java/lang/ClassCastException"};
constexpr ErrorType kClassCircularity{"java/lang/ClassCircularityError"};
constexpr ErrorType kClassFormat{"java/lang/ClassFormatError"};
constexpr ErrorType kClassNotFound{"java/lang/ClassNotFoundException"};
constexpr ErrorType kCloneNotSupported{"java/lang/CloneNotSupportedException"};
constexpr ErrorType kError{"java/lang/Error"};
constexpr ErrorType kIllegalAccess{"java/lang/IllegalAccessError"};
constexpr ErrorType kIllegalArgument{"java/lang/IllegalArgumentException"};
constexpr ErrorType kIllegalMonitorState{"java/lang/IllegalMonitorStateException"};
constexpr ErrorType kIllegalState{"java/lang/IllegalStateException"};
constexpr ErrorType kIncompatibleClassChange{"java/lang/IncompatibleClassChangeError"};
constexpr ErrorType kIndexOutOfBounds{"java/lang/IndexOutOfBoundsException"};
constexpr ErrorType kInitializer{"java/lang/ExceptionInInitializerError"};
constexpr ErrorType kInstantiation{"java/lang/InstantiationError"};
constexpr ErrorType kInstantiationException{"java/lang/InstantiationException"};
constexpr ErrorType kInternal{"java/lang/InternalError"};
constexpr ErrorType kInterrupted{"java/lang/InterruptedException"};
constexpr ErrorType kLinkage{"java/lang/LinkageError"};
constexpr ErrorType kNegativeArraySize{"java/lang/NegativeArraySizeException"};
constexpr ErrorType kNoClassDefFound{"java/lang/NoClassDefFoundError"};
constexpr ErrorType kNoSuchField{"java/lang/NoSuchFieldError"};
constexpr ErrorType kNoSuchMethod{"java/lang/NoSuchMethodError"};
constexpr ErrorType kNullPointer{"java/lang/NullPointerException"};
constexpr ErrorType kSecurity{"java/lang/SecurityException"};
constexpr ErrorType kUnsatisfiedLink{"java/lang/UnsatisfiedLinkError"};
constexpr ErrorType kUnsupportedClassVersion{"java/lang/UnsupportedClassVersionError"};
constexpr ErrorType kUnsupportedOperation{"java/lang/UnsupportedOperationException"};
constexpr ErrorType kVerify{"java/lang/VerifyError"};
constexpr ErrorType kVirtualMachine{"java/lang/VirtualMachineError"};
}  // namespace errors

// Each replaces whatever was pending. If making the exception fails, that failure is pending in its place.
Thrown raise(Thread& thread, ErrorType type);
Thrown raiseMessage(Thread& thread, ErrorType type, std::string_view message);  // in either kind of UTF-8
// With the pending exception as the cause.
Thrown raiseWithCause(Thread& thread, ErrorType type, std::string_view message);

template <typename... Args>
Thrown raise(Thread& thread, ErrorType type, fmt::format_string<Args...> format, Args&&... args) {
  return raiseMessage(thread, type, fmt::vformat(format, fmt::make_format_args(args...)));
}

// The exceptions of bytecodes, in the wording that programs know.
Thrown raiseNullPointer(Thread& thread);
Thrown raiseDivisionByZero(Thread& thread);
Thrown raiseArrayIndex(Thread& thread, int32_t index, int32_t length);
Thrown raiseArrayStore(Thread& thread, const Class& value);
Thrown raiseClassCast(Thread& thread, const Class& actual, const Class& wanted);
Thrown raiseMissingInterface(Thread& thread, const Class& receiver, const Class& interface);

constexpr std::string_view kHeapSpaceMessage = "Java heap space";

// These two run no Java code.
Thrown raiseStackOverflow(Thread& thread);
Thrown raiseOutOfMemory(Thread& thread, std::string_view message);

// Does what Throwable's constructor would, but runs no Java code and records no stack trace.
Result<Ref<Object>> assembleThrowable(Thread& thread, Class& type, std::string_view message);

// Whether the pending exception is an instance of the type. Never loads a class.
bool pendingIs(const Thread& thread, ErrorType type);

// "java.lang.Error: message", without running Java code.
std::string describeThrowable(Ref<Object> throwable);

// At boot: makes what the two above need.
Result<> prepareResourceErrors(Thread& thread);

}  // namespace vm
