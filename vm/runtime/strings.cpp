// A String keeps its characters in a byte[]: as Latin-1 if they all fit, and otherwise as UTF-16, which is called
// "wide" here (compact strings, JEP 254).
#include "vm/runtime/strings.h"

#include <algorithm>

#include "vm/known/known.h"
#include "vm/model/core_classes.h"
#include "vm/model/young_groups.h"
#include "vm/runtime/allocation.h"
#include "vm/runtime/natives.h"
#include "vm/support/arena.h"
#include "vm/support/persistent.h"

namespace vm {
namespace {

// A string's value and coder. Equal strings have equal Contents, because the JDK uses Latin-1 whenever it can.
struct Contents {
  std::string_view bytes;
  bool isWide;

  bool operator==(const Contents&) const = default;
};

bool isWide(Ref<Object> string) { return known::String::coder.get(string) != 0; }

Contents contentsOf(Ref<Object> string) {
  if (!isConstructed(string)) return {};
  std::span<char> bytes = known::String::value.get(string)->elements<char>();
  return {{bytes.data(), bytes.size()}, isWide(string)};
}

Result<Ref<Object>> newStringOf(Thread& thread, Contents contents) {
  HandleScope scope(thread);
  Handle<Array> value = scope.hold(
      TRY(newByteArray(thread, {reinterpret_cast<const uint8_t*>(contents.bytes.data()), contents.bytes.size()})));
  Ref<Object> string = TRY(newObject(thread, *coreClasses.string));
  known::String::value.set(string, value);
  known::String::coder.set(string, contents.isWide ? 1 : 0);
  return string;
}

// The groups of the table below. It is not in the snapshot, whose objects are all old.
constinit YoungGroups youngStrings;

// Refers to its strings weakly. They are in a dense array in the order of interning, which a collection reads quickly,
// and a hash table with linear probing leads to them. A string that the collector has cleared acts as a tombstone, so
// probing continues past it.
class InternTable {
 public:
  Ref<Object> intern(Ref<Object> string) {
    Contents contents = contentsOf(string);
    uint32_t hash = std::hash<std::string_view>()(contents.bytes) | kUsedBit;
    port::LockGuard guard(lock_);
    if (used_ == strings_.size()) rebuild();
    size_t at = hash & (slots_.size() - 1);
    for (; slots_[at].hash != 0; at = (at + 1) & (slots_.size() - 1)) {
      if (slots_[at].hash != hash) continue;
      Ref<Object> candidate = strings_[slots_[at].index].load();
      if (candidate && contentsOf(candidate) == contents) return candidate;
    }
    slots_[at] = {hash, append(string)};
    return string;
  }

  [[nodiscard]] std::span<Root> strings() const {
    lock_.assertWorldIsStopped();
    return strings_.first(used_);
  }

 private:
  struct HashSlot {
    uint32_t hash;  // zero if the slot was never used
    uint32_t index;
  };
  static constexpr uint32_t kUsedBit = 1U << 31;  // keeps a real hash from being zero
  static constexpr size_t kFewestSlots = 2048;

  uint32_t append(Ref<Object> string) VM_REQUIRES(lock_) {
    strings_[used_].store(string);
    youngStrings.note(used_, string.get());
    return used_++;
  }

  // The array has room for three quarters of the slots, counting tombstones.
  void rebuild() VM_REQUIRES(lock_) {
    const size_t live = std::ranges::count_if(strings_, [](Root root) { return root.bits != 0; });
    const size_t size = std::bit_ceil(std::max(live * 2, kFewestSlots));
    Arena& oldArena = arenas_[current_];
    Arena& arena = *new (&arenas_[current_ ^= 1]) Arena;
    const std::span<HashSlot> oldSlots = std::exchange(slots_, arena.makeArray<HashSlot>(size));
    const std::span<Root> oldStrings = std::exchange(strings_, arena.makeArray<Root>(size / 4 * 3));
    used_ = 0;
    youngStrings.clear();
    // From here on an old entry holds the new index of its string plus one.
    for (Root& old : oldStrings) {
      if (old.bits != 0) old.bits = append(old.load()) + 1;
    }
    for (const auto [hash, index] : oldSlots) {
      if (hash == 0 || oldStrings[index].bits == 0) continue;
      size_t at = hash & (size - 1);
      while (slots_[at].hash != 0) at = (at + 1) & (size - 1);
      slots_[at] = {hash, oldStrings[index].bits - 1};
    }
    oldArena.release();
  }

  port::Mutex lock_{port::LockRank::InternedStrings};
  Arena arenas_[2] VM_GUARDED_BY(lock_);  // used in turn, so that rebuilding frees the old arrays
  int current_ VM_GUARDED_BY(lock_) = 0;
  std::span<HashSlot> slots_ VM_GUARDED_BY(lock_);
  std::span<Root> strings_ VM_GUARDED_BY(lock_);
  uint32_t used_ VM_GUARDED_BY(lock_) = 0;
};

VM_PERSISTENT InternTable internTable;

// A string whose constructor never ran is not interned. It compares as empty, so it could become the literal "".
Object* internLeaf(Object* self) {
  Ref<Object> string(self);
  return isConstructed(string) ? internString(string).get() : self;
}

bool isBigEndian() { return std::endian::native == std::endian::big; }

}  // namespace

std::u16string decodeUtf8(std::string_view text) {
  std::u16string chars;
  for (size_t at = 0; at < text.size();) {
    auto lead = static_cast<uint8_t>(text[at]);
    size_t length = std::countl_one(lead);
    uint32_t code = lead & (0x7f >> length);
    bool isValid = length >= 2 && length <= 4 && at + length <= text.size();
    for (size_t i = 1; isValid && i < length; ++i) {
      isValid = (text[at + i] & 0xc0) == 0x80;
      code = code << 6 | (text[at + i] & 0x3f);
    }
    at += isValid ? length : 1;
    if (!isValid) code = lead;
    // A supplementary character becomes a surrogate pair. 0xd7c0 is 0xd800 - (0x10000 >> 10).
    if (code > 0xffff) chars += static_cast<char16_t>(0xd7c0 + (code >> 10));
    chars += static_cast<char16_t>(code > 0xffff ? 0xdc00 | (code & 0x3ff) : code);
  }
  return chars;
}

Result<Ref<Object>> newString(Thread& thread, std::string_view utf8) {
  if (std::all_of(utf8.begin(), utf8.end(), [](char byte) { return byte >= 0; }))
    return newStringOf(thread, {utf8, false});
  return newString(thread, decodeUtf8(utf8));
}

Result<Ref<Object>> newString(Thread& thread, std::u16string_view chars) {
  if (std::all_of(chars.begin(), chars.end(), [](char16_t unit) { return unit <= 0xff; })) {
    return newStringOf(thread, {std::string(chars.begin(), chars.end()), false});
  }
  return newStringOf(thread, {{reinterpret_cast<const char*>(chars.data()), chars.size() * 2}, true});
}

Result<Ref<Object>> internString(Thread& thread, std::string_view utf8) {
  return internString(TRY(newString(thread, utf8)));
}

Ref<Object> internString(Ref<Object> string) { return internTable.intern(string); }

bool isConstructed(Ref<Object> string) { return static_cast<bool>(known::String::value.get(string)); }

int32_t stringLength(Ref<Object> string) {
  return isConstructed(string) ? known::String::value.get(string)->length >> (isWide(string) ? 1 : 0) : 0;
}

std::u16string stringChars(Ref<Object> string, int32_t start, int32_t count) {
  if (count == 0) return {};
  Ref<Array> value = known::String::value.get(string);
  if (isWide(string)) return {value->elements<char16_t>().data() + start, static_cast<size_t>(count)};
  std::span<uint8_t> bytes = value->elements<uint8_t>().subspan(start, count);
  return {bytes.begin(), bytes.end()};
}

std::u16string stringChars(Ref<Object> string) { return stringChars(string, 0, stringLength(string)); }

std::string toModifiedUtf8(std::u16string_view chars) {
  std::string text;
  text.reserve(chars.size());
  for (char16_t unit : chars) {
    // The character 0 takes two bytes, and each half of a surrogate pair is encoded separately (JVMS 4.4.7).
    bool isSingle = unit != 0 && unit < 0x80;
    if (unit >= 0x800) text += static_cast<char>(0xe0 | unit >> 12);
    if (!isSingle) text += static_cast<char>(unit >= 0x800 ? 0x80 | (unit >> 6 & 0x3f) : 0xc0 | unit >> 6);
    text += static_cast<char>(isSingle ? unit : 0x80 | (unit & 0x3f));
  }
  return text;
}

std::string toUtf8(Ref<Object> string) {
  const std::u16string units = stringChars(string);
  std::string text;
  for (size_t i = 0; i < units.size(); ++i) {
    const bool isPair = (units[i] & 0xfc00) == 0xd800 && (units[i + 1] & 0xfc00) == 0xdc00;
    if (!isPair) {
      text += toModifiedUtf8(std::u16string_view(&units[i], 1));
      continue;
    }
    const uint32_t point = 0x10000 + ((units[i] & 0x3ffU) << 10 | (units[i + 1] & 0x3ffU));
    text += static_cast<char>(0xf0 | point >> 18);
    for (const int shift : {12, 6, 0}) text += static_cast<char>(0x80 | (point >> shift & 0x3f));
    ++i;
  }
  return text;
}

std::optional<std::string_view> asciiBytesOf(Ref<Object> string) {
  const Contents contents = contentsOf(string);
  if (contents.isWide || !std::ranges::all_of(contents.bytes, [](char byte) { return byte > 0; })) return std::nullopt;
  return contents.bytes;
}

std::string toModifiedUtf8(Ref<Object> string) {
  const std::optional<std::string_view> ascii = asciiBytesOf(string);
  return ascii ? std::string(*ascii) : toModifiedUtf8(stringChars(string));
}

void visitInternedStrings(gc::SlotVisitor& weakVisitor, gc::RootSet set) {
  const std::span<Root> strings = internTable.strings();
  if (set != gc::RootSet::Young) return weakVisitor.visitRange(strings.data(), strings.size());
  youngStrings.visit(strings, set, [&](Root& string) {
    weakVisitor.visit(string);
    return string.get();
  });
}

void forEachInternedString(FunctionRef<void(Ref<Object>)> visit) {
  for (const Root& slot : internTable.strings()) {
    if (slot.load()) visit(slot.load());
  }
}

void bindStringNatives(NativeTable& natives) {
  natives.bindLeaf<internLeaf>("java/lang/String", "intern");
  natives.bindLeaf<isBigEndian>("java/lang/StringUTF16", "isBigEndian", kUntil21);
}

}  // namespace vm
