// Creates and throws the exceptions that the VM itself raises. Write `return raise(...)`: the result converts to a
// failed Result.
#pragma once

#include <fmt/core.h>

#include <string_view>

#include "vm/known/tables/members.h"
#include "vm/model/thread.h"

namespace vm {

// A throwable class of the boot loader.
struct ErrorType {
  ClassId id;

  [[nodiscard]] const char* className() const { return rowOf(id).name.data(); }
};

namespace errors {
constexpr ErrorType kAbstractMethod{ClassId::AbstractMethodError};
constexpr ErrorType kArithmetic{ClassId::ArithmeticException};
constexpr ErrorType kArrayIndex{ClassId::ArrayIndexOutOfBoundsException};
constexpr ErrorType kArrayStore{ClassId::ArrayStoreException};
constexpr ErrorType kClassCast{ClassId::ClassCastException};
constexpr ErrorType kClassCircularity{ClassId::ClassCircularityError};
constexpr ErrorType kClassFormat{ClassId::ClassFormatError};
constexpr ErrorType kClassNotFound{ClassId::ClassNotFoundException};
constexpr ErrorType kCloneNotSupported{ClassId::CloneNotSupportedException};
constexpr ErrorType kError{ClassId::Error};
constexpr ErrorType kIllegalAccess{ClassId::IllegalAccessError};
constexpr ErrorType kIllegalArgument{ClassId::IllegalArgumentException};
constexpr ErrorType kIllegalMonitorState{ClassId::IllegalMonitorStateException};
constexpr ErrorType kIllegalState{ClassId::IllegalStateException};
constexpr ErrorType kIncompatibleClassChange{ClassId::IncompatibleClassChangeError};
constexpr ErrorType kIndexOutOfBounds{ClassId::IndexOutOfBoundsException};
constexpr ErrorType kInitializer{ClassId::ExceptionInInitializerError};
constexpr ErrorType kInstantiation{ClassId::InstantiationError};
constexpr ErrorType kInstantiationException{ClassId::InstantiationException};
constexpr ErrorType kInternal{ClassId::InternalError};
constexpr ErrorType kInterrupted{ClassId::InterruptedException};
constexpr ErrorType kLinkage{ClassId::LinkageError};
constexpr ErrorType kNegativeArraySize{ClassId::NegativeArraySizeException};
constexpr ErrorType kNoClassDefFound{ClassId::NoClassDefFoundError};
constexpr ErrorType kNoSuchField{ClassId::NoSuchFieldError};
constexpr ErrorType kNoSuchMethod{ClassId::NoSuchMethodError};
constexpr ErrorType kNullPointer{ClassId::NullPointerException};
constexpr ErrorType kSecurity{ClassId::SecurityException};
constexpr ErrorType kUnsatisfiedLink{ClassId::UnsatisfiedLinkError};
constexpr ErrorType kUnsupportedClassVersion{ClassId::UnsupportedClassVersionError};
constexpr ErrorType kUnsupportedOperation{ClassId::UnsupportedOperationException};
constexpr ErrorType kVerify{ClassId::VerifyError};
constexpr ErrorType kVirtualMachine{ClassId::VirtualMachineError};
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
using ArrayIndexText = std::array<char, 64>;
std::string_view describeArrayIndex(int32_t index, int32_t length, ArrayIndexText& text);  // that exception's message
Thrown raiseArrayStore(Thread& thread, const Class& value);
Thrown raiseClassCast(Thread& thread, const Class& actual, const Class& wanted);
Thrown raiseMissingInterface(Thread& thread, const Class& receiver, const Class& interface);

constexpr std::string_view kHeapSpaceMessage = "Java heap space";
constexpr std::string_view kArraySizeMessage = "Requested array size exceeds VM limit";
constexpr std::string_view kMetaspaceMessage = "Metaspace";
constexpr std::string_view kNoThreadMessage =
    "unable to create native thread: possibly out of memory or process/resource limits reached";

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
