// What one command line has set. Declarations are constant and hold no values, so a process may have many sets of
// values, as the collector's tests do.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace options {

struct Declaration;
template <typename T>
struct Option;

// Reading a value is a short search. Code on a hot path should read its option once, and keep the value.
class Values {
 public:
  // One occurrence of an option.
  struct Use {
    const Declaration* option;
    std::string text;
    std::string origin;
  };

  // A set in which no option is given.
  static const Values& defaults();

  template <typename T>
  [[nodiscard]] T operator[](const Option<T>& option) const {
    const void* value = find(&option);
    return value != nullptr ? *static_cast<const T*>(value) : option.defaultValue();
  }
  template <typename T>
  T& edit(const Option<T>& option) {
    return findOrAdd<T>(&option, [&] { return new T(option.defaultValue()); });
  }

  // The set holds one struct of each type whose fields options are bound to. It starts as a default-constructed one.
  template <typename Settings>
  [[nodiscard]] Settings get() const {
    const void* settings = find(&keyOfType<Settings>);
    return settings != nullptr ? *static_cast<const Settings*>(settings) : Settings();
  }
  // The reference stays good for as long as the set does.
  template <typename Settings>
  Settings& edit() {
    return findOrAdd<Settings>(&keyOfType<Settings>, [] { return new Settings(); });
  }

  // Names where the options that follow come from, such as an environment variable.
  void setOrigin(std::string_view origin) { origin_ = origin; }
  [[nodiscard]] const std::string& origin() const { return origin_; }
  void recordUse(const Declaration& option, std::string_view text);
  // Null if the option has not been given.
  [[nodiscard]] const Use* lastUseOf(const Declaration& option) const;

 private:
  struct Slot {
    const void* key;
    std::unique_ptr<void, void (*)(void*)> value;
  };

  // Its address is a unique key for the type, without run-time type information.
  template <typename Settings>
  static inline char keyOfType;

  [[nodiscard]] void* find(const void* key) const;
  void add(Slot slot);

  template <typename T, typename Make>
  T& findOrAdd(const void* key, Make make) {
    if (find(key) == nullptr) add({key, {make(), [](void* value) { delete static_cast<T*>(value); }}});
    return *static_cast<T*>(find(key));
  }

  std::vector<Slot> slots_;
  std::vector<Use> uses_;
  std::string origin_;
};

}  // namespace options
