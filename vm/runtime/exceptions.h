// Creates and throws the exceptions that the VM itself raises. Write `return raise(...)`: the result converts to a
// failed Result.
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

// Each of these replaces any pending exception. If creating the new exception fails, that failure is thrown instead.
Thrown raise(Thread& thread, ErrorType type);
Thrown raiseMessage(Thread& thread, ErrorType type, std::string_view message);  // in either kind of UTF-8
// The exception that was pending becomes the cause of the new one.
Thrown raiseWithCause(Thread& thread, ErrorType type, std::string_view message);

template <typename... Args>
Thrown raise(Thread& thread, ErrorType type, fmt::format_string<Args...> format, Args&&... args) {
  return raiseMessage(thread, type, fmt::vformat(format, fmt::make_format_args(args...)));
}

// These throw the exceptions of individual bytecodes. The messages match HotSpot's, because programs depend on them.
Thrown raiseNullPointer(Thread& thread);
Thrown raiseDivisionByZero(Thread& thread);
Thrown raiseArrayIndex(Thread& thread, int32_t index, int32_t length);
Thrown raiseArrayStore(Thread& thread, const Class& value);
Thrown raiseClassCast(Thread& thread, const Class& actual, const Class& wanted);
Thrown raiseMissingInterface(Thread& thread, const Class& receiver, const Class& interface);

constexpr std::string_view kHeapSpaceMessage = "Java heap space";

// These two run no Java code, because there may be no stack or heap left to run it with.
Thrown raiseStackOverflow(Thread& thread);
Thrown raiseOutOfMemory(Thread& thread, std::string_view message);

// Does what Throwable's constructor would, but runs no Java code and records no stack trace.
Result<Ref<Object>> assembleThrowable(Thread& thread, Class& type, std::string_view message);

// Whether the pending exception is an instance of the type. Never loads a class.
bool pendingIs(const Thread& thread, ErrorType type);

// Returns text such as "java.lang.Error: message", without running Java code.
std::string describeThrowable(Ref<Object> throwable);

// Called during boot to load and preallocate what raiseStackOverflow and raiseOutOfMemory need.
Result<> prepareResourceErrors(Thread& thread);

}  // namespace vm
