// An HPROF file is a header and a series of records, with all numbers big-endian. Each record has a tag, a timestamp, a
// length and a body. The body of a heap segment is a series of items: roots, classes, instances and arrays.
#include "vm/dump/hprof.h"

#include <zlib.h>

#include <algorithm>
#include <map>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "port/core_file.h"
#include "port/time.h"
#include "vm/classes/loading.h"
#include "vm/heap/heap_roots.h"
#include "vm/model/typed_values.h"
#include "vm/runtime/mirrors.h"
#include "vm/stack/frame_cursor.h"

namespace vm {
namespace {

// Records refer to each other by id. An object's id is its address, a class's id is its mirror's address, and a name's
// id is the address of its text.
enum class Record : uint8_t {
  Name = 0x01,
  LoadClass = 0x02,
  Frame = 0x04,
  StackTrace = 0x05,
  HeapSegment = 0x1c,
  HeapEnd = 0x2c
};
enum class Item : uint8_t {
  UnknownRoot = 0xff,
  JniGlobalRoot = 0x01,
  JniLocalRoot = 0x02,
  FrameRoot = 0x03,
  ClassRoot = 0x05,
  MonitorRoot = 0x07,
  ThreadRoot = 0x08,
  ClassDump = 0x20,
  Instance = 0x21,
  ObjectArray = 0x22,
  PrimitiveArray = 0x23
};

constexpr size_t kIdBytes = 8;
constexpr size_t kSegmentBytes = size_t{1} << 20;
// A record's length has 32 bits, so a longer array is cut short.
constexpr size_t kMostArrayBytes = (size_t{1} << 32) - 2 * kSegmentBytes;
// The format wants the stack trace at which each object was allocated. The VM keeps none, so everything refers to this
// empty trace.
constexpr uint32_t kEmptyTrace = 1;

// HPROF's code for a type is the position of the type's letter in this string.
uint8_t codeOf(Type type) { return std::string_view("..L.ZCFDBSIJ").find(static_cast<char>(type)); }
size_t bytesOf(Type type) { return type == Type::Reference ? kIdBytes : size_t{1} << sizeShiftOf(type); }

class Output {
 public:
  Output(const std::string& path, int gzipLevel) : file_(path), isCompressed_(gzipLevel != 0 || path.ends_with(".gz")) {
    constexpr int kGzipWindow = 15 + 16;  // a window of 2^15 bytes; adding 16 asks for a gzip header
    constexpr int kMemoryLevel = 8;       // zlib's default
    if (isCompressed_)
      VM_CHECK(deflateInit2(&stream_, std::max(gzipLevel, Z_BEST_SPEED), Z_DEFLATED, kGzipWindow, kMemoryLevel,
                            Z_DEFAULT_STRATEGY) == Z_OK);
  }

  void write(std::string_view bytes, int flush = Z_NO_FLUSH) {
    if (!isCompressed_) return file_.append(bytes);
    stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
    stream_.avail_in = bytes.size();
    do {
      constexpr size_t kBufferBytes = 16384;
      char buffer[kBufferBytes];
      stream_.next_out = reinterpret_cast<Bytef*>(buffer);
      stream_.avail_out = sizeof(buffer);
      deflate(&stream_, flush);
      file_.append({buffer, sizeof(buffer) - stream_.avail_out});
    } while (stream_.avail_out == 0);
  }

  bool finish() {
    write({}, Z_FINISH);
    if (isCompressed_) deflateEnd(&stream_);
    return file_.isGood();
  }

 private:
  port::DumpFile file_;
  bool isCompressed_;
  z_stream stream_{};
};

class HprofWriter {
 public:
  HprofWriter(const std::string& path, int gzipLevel) : output_(path, gzipLevel) {}

  bool write() {
    body_.assign("JAVA PROFILE 1.0.2").push_back(0);
    put(kIdBytes, 4);
    put(port::wallClockMillis(), 8);
    flush();
    put(kEmptyTrace, 4);
    put(0, 8);  // the trace's thread and its number of frames
    endRecord(Record::StackTrace);
    forEachClass([&](Class& type) { declare(type); });
    forEachStack([&](Ref<Object> thread, FrameCursor newest, bool isParked) { declare(thread, newest, isParked); });
    forEachClass([&](Class& type) { dumpClass(type); });
    dumpRoots();
    forEachHeapObject([&](Ref<Object> object) { dumpObject(object); });
    endRecord(Record::HeapSegment);
    endRecord(Record::HeapEnd);
    return output_.finish();
  }

 private:
  void put(uint64_t value, size_t bytes) {
    uint64_t bigEndian = __builtin_bswap64(value);
    body_.append(reinterpret_cast<const char*>(&bigEndian) + 8 - bytes, bytes);
  }
  void putId(const void* address) { put(reinterpret_cast<uintptr_t>(address), kIdBytes); }
  void putClass(const Class* type) { putId(type == nullptr ? nullptr : type->mirror().get()); }
  void putValue(Ref<Object> holder, size_t offset, Type type) {
    if (type == Type::Reference) return putId(holder->peekReference(offset).get());
    put(loadValue(holder, offset, type).bits, bytesOf(type));
  }

  // Writes a record whose body is `body_`. Its length also covers `bytesToCome`, which the caller writes next.
  void endRecord(Record tag, size_t bytesToCome = 0) {
    std::string body = std::exchange(body_, {});
    put(static_cast<uint8_t>(tag), 1);
    put(0, 4);  // the timestamp
    put(body.size() + bytesToCome, 4);
    flush();
    output_.write(body);
  }
  void flush() { output_.write(std::exchange(body_, {})); }

  void beginItem(Item tag, const void* id) {
    if (body_.size() >= kSegmentBytes) endRecord(Record::HeapSegment);
    put(static_cast<uint8_t>(tag), 1);
    putId(id);
  }

  void declare(const SymbolRef& name) {
    if (!declaredNames_.insert(name->chars()).second) return;
    putId(name->chars());
    body_ += name->text();
    endRecord(Record::Name);
  }

  void declare(const Class& type) {
    if (type.isPrimitive()) return;
    declare(type.name);
    for (const Field& field : type.fields) declare(field.name);
    put(classSerials_.emplace(&type, classSerials_.size() + 1).first->second, 4);
    putClass(&type);
    put(kEmptyTrace, 4);
    putId(type.name->chars());
    endRecord(Record::LoadClass);
  }

  // Returns the id of the frame's record, which all frames at that bytecode share.
  uint64_t declare(const FrameCursor& frame) {
    constexpr int kNativeLine = -3;
    const Method& method = frame.method();
    const auto [entry, isNew] = frameIds_.emplace(std::pair(&method, frame.bci()), frameIds_.size() + 1);
    if (!isNew) return entry->second;
    const SymbolRef& sourceFile = method.version().sourceFile();
    const SymbolRef* names[] = {&method.name, &method.descriptor,
                                sourceFile != nullptr ? &sourceFile : &method.holder->name};
    for (const SymbolRef* name : names) declare(*name);
    put(entry->second, kIdBytes);
    for (const SymbolRef* name : names) putId((*name)->chars());
    put(classSerials_[method.holder], 4);
    put(method.access.isNative() ? kNativeLine : method.lineNumber(frame.bci()), 4);
    endRecord(Record::Frame);
    return entry->second;
  }

  // A thread and its stack trace get the same serial number.
  void declare(Ref<Object> thread, FrameCursor frame, bool isParked) {
    const uint32_t serial = kEmptyTrace + 1 + threadSerials_.size();
    if (!threadSerials_.emplace(thread.get(), serial).second) return;
    if (isParked) parkedThreads_.push_back(thread);
    std::vector<uint64_t> frames;
    for (; frame; frame.next()) frames.push_back(declare(frame));
    put(serial, 4);
    put(serial, 4);
    put(frames.size(), 4);
    for (const uint64_t id : frames) put(id, kIdBytes);
    endRecord(Record::StackTrace);
  }

  // Readers need a thread's own root before those of its frames.
  void dumpRoots() {
    for (const auto& [thread, serial] : threadSerials_) {
      beginItem(Item::ThreadRoot, thread);
      put(serial, 4);
      put(serial, 4);
    }
    const auto dump = [&](const HeapRoot& root) { dumpRoot(root); };
    forEachHeapRoot(dump);
    for (const Ref<Object> thread : parkedThreads_) forEachRootOfParked(thread, dump);
  }

  void dumpRoot(const HeapRoot& root) {
    using Kind = HeapRoot::Kind;
    const auto thread = threadSerials_.find(root.javaThread.get());
    if (thread != threadSerials_.end()) {
      beginItem(root.kind == Kind::JniLocal ? Item::JniLocalRoot : Item::FrameRoot, root.object.get());
      put(thread->second, 4);
      put(root.method != nullptr ? root.depth : -1, 4);
    } else if (root.kind == Kind::JniGlobal) {
      beginItem(Item::JniGlobalRoot, root.object.get());
      putId(root.object.get());  // in place of the reference's own id
    } else if (root.kind != Kind::Thread && root.kind != Kind::PermanentClass) {
      beginItem(root.kind == Kind::Monitor ? Item::MonitorRoot : Item::UnknownRoot, root.object.get());
    }
  }

  void dumpClass(const Class& type) {
    if (type.isPrimitive()) return;
    if (type.loader->isPermanent) beginItem(Item::ClassRoot, type.mirror().get());
    beginItem(Item::ClassDump, type.mirror().get());
    put(kEmptyTrace, 4);
    putClass(type.superclass);
    putId(type.loader->object().get());
    body_.append(4 * kIdBytes, 0);  // signers, protection domain, and two that are reserved
    put(type.isArray() ? 0 : type.instanceSize, 4);
    put(0, 2);  // the number of constant pool entries
    for (bool statics : {true, false}) {
      auto isListed = [&](const Field& field) { return field.access.isStatic() == statics; };
      put(std::count_if(type.fields.begin(), type.fields.end(), isListed), 2);
      for (const Field& field : type.fields) {
        if (!isListed(field)) continue;
        putId(field.name->chars());
        put(codeOf(field.type), 1);
        if (statics) putValue(type.mirror(), field.offset, field.type);
      }
    }
  }

  void dumpObject(Ref<Object> object) {
    const Class& type = object->type();
    if (type.isArray()) return dumpArray(object.as<Array>());
    // dumpClass has already written the mirror of each class that is not primitive.
    if (&type == coreClasses.classClass && !classOf(object).isPrimitive()) return;
    beginItem(Item::Instance, object.get());
    put(kEmptyTrace, 4);
    putClass(&type);
    size_t lengthAt = body_.size();
    put(0, 4);
    forEachInstanceField(type, [&](const Field& field) { putValue(object, field.offset, field.type); });
    uint32_t length = __builtin_bswap32(body_.size() - lengthAt - 4);
    std::memcpy(&body_[lengthAt], &length, sizeof(length));
  }

  void dumpArray(Ref<Array> array) {
    Type element = array->type().elementType();
    size_t length = std::min<size_t>(array->length, kMostArrayBytes / bytesOf(element));
    beginItem(element == Type::Reference ? Item::ObjectArray : Item::PrimitiveArray, array.get());
    put(kEmptyTrace, 4);
    put(length, 4);
    if (element == Type::Reference)
      putClass(&array->type());
    else
      put(codeOf(element), 1);
    // Memory may be scarce, so a large array ends its segment and is written in pieces.
    const bool isLarge = length * bytesOf(element) > kSegmentBytes;
    if (isLarge) endRecord(Record::HeapSegment, length * bytesOf(element));
    for (size_t i = 0; i < length; ++i) {
      putValue(array, Array::kElementsOffset + (i << sizeShiftOf(element)), element);
      if (isLarge && (body_.size() >= kSegmentBytes || i + 1 == length)) flush();
    }
  }

  Output output_;
  std::string body_;                               // the body of the record being built
  std::unordered_set<const char*> declaredNames_;  // keyed by address, since no symbol is freed during a dump
  std::unordered_map<const Class*, uint32_t> classSerials_;
  std::map<std::pair<const Method*, int>, uint64_t> frameIds_;
  std::map<const Object*, uint32_t> threadSerials_;
  std::vector<Ref<Object>> parkedThreads_;
};

}  // namespace

bool writeHprof(const std::string& path, int gzipLevel) { return HprofWriter(path, gzipLevel).write(); }

}  // namespace vm
