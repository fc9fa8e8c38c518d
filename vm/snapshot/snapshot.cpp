// The file holds a Header, the parts that restoring reads, and then two page-aligned parts that restoring maps: the
// metadata and the heap. The file is only a cache for one executable, so its layout has no version number.
#include "vm/snapshot/snapshot.h"

#include "gc/policies/heap_image.h"
#include "port/file.h"
#include "port/image_file.h"
#include "port/output_file.h"
#include "port/sanitizer.h"
#include "port/virtual_memory.h"
#include "vm/model/class.h"
#include "vm/model/loader.h"
#include "vm/model/thread_list.h"
#include "vm/model/vm.h"
#include "vm/snapshot/resumption.h"

// The linker defines these for a section whose name is an identifier.
extern char persistentStart[] asm("__start_vm_persistent");
extern char persistentEnd[] asm("__stop_vm_persistent");

namespace vm {
namespace {

enum Part : uint8_t { Identity, PropertyNames, Globals, HeapIndex, Metadata, Heap, PartCount };

struct Header {
  struct Extent {
    uint64_t offset;
    uint64_t bytes;
  };

  uint64_t fileBytes;
  Extent parts[PartCount];
};

// Identifies the VM's build, the alignment of objects and the JDK. A snapshot is used only if all are the same.
std::string identityOf(const std::string& javaHome) {
  std::string identity = fmt::format("vitrine {} {} {}", port::executableBuildId(), gc::objectAlignment, javaHome);
  for (const char* file : {"/lib/modules", "/lib/libjava.so"}) {
    port::FileStatus status = port::fileStatus(javaHome + file).value_or(port::FileStatus{});
    identity += fmt::format(" {} {}", status.size, status.modifiedNanos);
  }
  return identity;
}

// Clears the state that is valid only in this process: the addresses of native functions, and each method's entry,
// which depends on whether calls are counted for a compiler.
void forgetProcessState(Class& type) {
  for (Method& method : type.methods) {
    method.jni = {};
    if (method.entry != MethodEntry::Interpreted) continue;
    method.entry = MethodEntry::Undecoded;
    method.firstInstruction = nullptr;
  }
}

}  // namespace

Problem saveSnapshot(Thread& thread, const std::string& javaHome, const std::string& path) {
  theVm.heap->collect(thread, gc::CollectionReason::Dump);
  StoppedWorld stopped(thread);
  forEachClass([](Class& type) { forgetProcessState(type); });
  port::unpoison(reinterpret_cast<void*>(port::kMetadataRange.start), metadataBytesTouched());
  std::string identity = identityOf(javaHome);
  std::string propertyNames = propertyNamesInUse();
  gc::HeapImage heap = gc::takeHeapImage(*theVm.heap);
  const std::string_view parts[PartCount] = {identity,
                                             propertyNames,
                                             {persistentStart, persistentEnd},
                                             heap.index,
                                             {reinterpret_cast<const char*>(port::kMetadataRange.start),
                                              port::alignUp(metadataBytesTouched(), port::kPageSize)},
                                             heap.objects};

  Header header{};
  std::string contents(sizeof(header), 0);
  for (int part = 0; part < PartCount; ++part) {
    if (part >= Metadata) contents.resize(port::alignUp(contents.size(), port::kPageSize));
    header.parts[part] = {contents.size(), parts[part].size()};
    contents += parts[part];
  }
  header.fileBytes = contents.size();
  std::memcpy(contents.data(), &header, sizeof(header));
  if (port::replaceFile(path, contents)) return {};
  return fmt::format("cannot write {}: {}", path, port::lastErrorText());
}

RestoreOutcome restoreSnapshot(const std::string& javaHome, std::span<const Property> properties,
                               const OrProblem<port::ImageFile>& file, const std::string& path) {
  auto refuseFile = [&](std::string_view fault) { return RestoreOutcome{fmt::format("{}: {}", path, fault), true}; };
  if (file.failed()) return refuseFile(file.problem().text());
  if (!file->isTrustworthy()) return refuseFile("another user can write to it");
  Header header{};
  bool isWhole = file->read(0, &header, sizeof(header)) && header.fileBytes == file->size();
  for (Header::Extent extent : header.parts)
    isWhole &= extent.offset <= header.fileBytes && extent.bytes <= header.fileBytes - extent.offset;
  std::string description(isWhole ? header.parts[Metadata].offset : 0, 0);
  if (!isWhole || !file->read(0, description.data(), description.size()))
    return refuseFile("it is cut short or damaged");
  auto textOf = [&](Part part) {
    return std::string_view(description)
        .substr(std::min(header.parts[part].offset, description.size()), header.parts[part].bytes);
  };
  if (textOf(Identity) != identityOf(javaHome))
    return refuseFile("it was made by another build of the VM, or for another JDK or alignment of objects");

  for (const Property& property : properties) {
    if (needsColdBoot(property.name, textOf(PropertyNames)))
      return {fmt::format("the JDK reads the property {} as it boots", property.name)};
  }
  if (!gc::adoptHeapImage(*theVm.heap, header.parts[Heap].bytes, textOf(HeapIndex)))
    return {"this heap's policy or size has no place for it"};

  reserveMetadataRange(header.parts[Metadata].bytes);
  if (!file->mapAt(port::kMetadataRange.start, header.parts[Metadata].offset, header.parts[Metadata].bytes) ||
      !file->mapAt(port::kWidestHeapRange.start, header.parts[Heap].offset, header.parts[Heap].bytes)) {
    port::exhausted("cannot map {}: {}; -Xshare:off runs without it", path, port::lastErrorText());
  }
  textOf(Globals).copy(persistentStart, persistentEnd - persistentStart);
  return {};
}

}  // namespace vm
