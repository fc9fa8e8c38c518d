// A file whose parts are written in any order, and which others may read meanwhile. After a failure, lastErrorText()
// names the cause.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace port {

class RewritableFile {
 public:
  // An existing file is emptied and not replaced, so it keeps its permissions and its readers.
  [[nodiscard]] static std::optional<RewritableFile> create(const std::string& path);

  RewritableFile(RewritableFile&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  RewritableFile& operator=(RewritableFile&&) = delete;
  ~RewritableFile();

  [[nodiscard]] bool writeAt(uint64_t offset, std::string_view bytes) const;
  bool truncate(uint64_t size) const;  // NOLINT(modernize-use-nodiscard): it mostly tidies up after another failure

 private:
  explicit RewritableFile(int descriptor) : descriptor_(descriptor) {}

  int descriptor_;
};

}  // namespace port
