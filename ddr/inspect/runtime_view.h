// The VM's classes, threads and frames, in terms of typed pointers.
#pragma once

#include "ddr/inspect/report.h"
#include "ddr/inspect/stack_image_view.h"
#include "ddr/inspect/target.h"

namespace ddr {

// Follows `link` from a pointer. A cycle or a bad pointer is reported, and ends the list.
std::vector<Value> linkedList(const Value& head, std::string_view link, Report& report);
std::vector<Value> arrayOf(const Value& spanOrVector, const std::string& elementType);

std::vector<Value> allLoaders(const Target& target, Report& report);
std::vector<Value> allClasses(const Target& target, Report& report);
// The vm::Class of each class file that a redefinition has brought and that is still loaded, oldest first.
std::vector<Value> allLaterVersions(const Target& target, Report& report);
bool isObsolete(const Value& method);  // a redefinition has replaced this body
std::vector<Value> allThreads(const Target& target, Report& report);

// A field in one of the parts of a vm::Thread. In the cores of releases whose Thread had no parts, it is a field of the
// Thread itself, named `flatName` if that is given.
Value threadField(const Value& thread, std::string_view part, std::string_view name, std::string_view flatName = {});

std::string symbolText(const Target& target, const Value& symbolPointer);
std::string className(const Target& target, const Value& type);
std::string methodName(const Target& target, const Value& method);
// Negative if unknown.
int lineNumber(const Target& target, const Value& method, int bci);
// The vm::CompiledMethod whose code holds the address.
std::optional<Value> compiledMethodAt(const Target& target, uint64_t pc);

struct FrameSlot {
  std::string name;
  std::optional<uint64_t> bits;  // nullopt if the slot is dead or has no value in memory
};

struct JavaFrame {
  Value method;
  int bci;
  const char* kind;  // interpreted, native, compiled or inlined
  std::vector<FrameSlot> slots;
  bool isOfVirtualThread = false;  // set on a carrier's stack, in the frames of the virtual thread that it carries
};

// Newest first.
std::vector<JavaFrame> framesOf(const Target& target, const Value& thread, Report& report);
std::vector<JavaFrame> framesOf(const Target& target, const StackImageView& image, Report& report);

}  // namespace ddr
