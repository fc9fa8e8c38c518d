#include "vm/recorder/constants.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <unordered_map>

#include "port/sync.h"
#include "vm/recorder/encoding.h"

namespace vm::recorder {
namespace {

constexpr size_t kMostCachedBytes = size_t{8} << 20;

// Lets a table of strings be searched without making a string.
struct TextHash : std::hash<std::string_view> {
  using is_transparent = void;  // NOLINT(readability-identifier-naming): the standard library's name
};

struct Cache {
  using Table = std::unordered_map<std::string, ConstantRef, TextHash, std::equal_to<>>;

  Table& tableOf(const Layout& type) {
    tables.resize(std::max<size_t>(tables.size(), type.id + 1));
    return tables[type.id];
  }

  std::vector<Table> tables;  // by the ids of types, which are small
  size_t bytes = 0;
};

constinit port::Mutex cacheLock{port::LockRank::RecorderData};
Cache& cache() VM_REQUIRES(cacheLock) {
  static auto& cache = *new Cache;
  return cache;
}

class Encoder {
 public:
  Encoder(Record& out, Fields fields, Fields fallbacks) : out_(out), fields_(fields), fallbacks_(fallbacks) {}

  void putStruct(const Layout& type, const std::string& prefix) {
    for (const FieldLayout& field : type.fields) {
      if (field.isArray)
        putNumber(out_.bytes, 0);
      else if (field.isConstant)
        putKey(*field.type, find(prefix, field.name));
      else if (field.type->form == Layout::Form::Struct)
        putStruct(*field.type, prefix + field.name + '.');
      else
        putSimple(field.type->form, find(prefix, field.name));
    }
  }

 private:
  using Value = NamedValue::Value;

  // Null if the field was not given, which std::get_if accepts.
  [[nodiscard]] const Value* find(std::string_view prefix, std::string_view name) const {
    for (const Fields list : {fields_, fallbacks_}) {
      for (const NamedValue& each : list) {
        if (each.name.starts_with(prefix) && each.name.substr(prefix.size()) == name) return &each.value;
      }
    }
    return nullptr;
  }

  template <typename T>
  static T valueOrZero(const Value* value) {
    const T* found = std::get_if<T>(value);
    return found == nullptr ? T() : *found;
  }

  void putKey(const Layout& type, const Value* value) {
    ConstantRef constant = valueOrZero<ConstantRef>(value);
    if (const auto* text = std::get_if<std::string_view>(value)) constant = internText(type, *text);
    putNumber(out_.bytes, keyOf(constant));
    if (constant != nullptr) out_.uses.push_back(std::move(constant));
  }

  void putSimple(Layout::Form form, const Value* value) {
    std::string& out = out_.bytes;
    switch (form) {
      case Layout::Form::Byte:
        return putBigEndian(out, valueOrZero<int64_t>(value), 1);
      case Layout::Form::Float:
        return putBigEndian(out, std::bit_cast<uint32_t>(static_cast<float>(valueOrZero<double>(value))),
                            sizeof(float));
      case Layout::Form::Double:
        return putBigEndian(out, std::bit_cast<uint64_t>(valueOrZero<double>(value)), sizeof(double));
      case Layout::Form::String: {
        const auto* text = std::get_if<std::string_view>(value);
        return text == nullptr ? putNullString(out) : putString(out, *text);
      }
      default:
        return putNumber(out, valueOrZero<int64_t>(value));
    }
  }

  Record& out_;
  Fields fields_;
  Fields fallbacks_;
};

}  // namespace

void encodeFields(Record& out, const Layout& type, Fields fields, Fields fallbacks) {
  Encoder(out, fields, fallbacks).putStruct(type, "");
}

Record encodeFields(const Layout& type, Fields fields) {
  Record record;
  encodeFields(record, type, fields);
  return record;
}

ConstantRef makeConstant(const Layout& type, Record value, uint64_t key) {
  static constinit std::atomic<uint64_t> lastKey = 0;
  return std::make_shared<Constant>(Constant{type.id, key != 0 ? key : ++lastKey, std::move(value)});
}

ConstantRef findCached(const Layout& type, std::string_view identity) {
  const port::LockGuard guard(cacheLock);
  const Cache::Table& table = cache().tableOf(type);
  const auto found = table.find(identity);
  return found == table.end() ? nullptr : found->second;
}

// The lock is not held while the constant is made, because it needs other constants. Of two threads that make the
// same one, the first to finish wins.
ConstantRef findOrMake(const Layout& type, std::string_view identity, FunctionRef<ConstantRef()> make) {
  if (ConstantRef known = findCached(type, identity)) return known;
  ConstantRef made = make();
  const port::LockGuard guard(cacheLock);
  if (cache().bytes > kMostCachedBytes) cache() = {};
  cache().bytes += sizeof(Cache::Table::value_type) + identity.size() + made->weight();
  return cache().tableOf(type).try_emplace(std::string(identity), std::move(made)).first->second;
}

ConstantRef intern(const Layout& type, Record value) {
  return findOrMake(type, value.bytes, [&] { return makeConstant(type, value); });
}

ConstantRef internText(const Layout& type, std::string_view text) {
  return findOrMake(type, text, [&] {
    Record value;
    putString(value.bytes, text);
    return makeConstant(type, std::move(value));
  });
}

void emptyConstantCache() {
  const port::LockGuard guard(cacheLock);
  cache() = {};
}

}  // namespace vm::recorder
