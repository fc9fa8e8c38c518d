#include "vm/support/release_file.h"

#include "port/file.h"

namespace vm {

std::string releaseValue(const std::string& jdk, const std::string& key) {
  std::string release = port::readFile(jdk + "/release").value_or("");
  size_t start = release.find(key + "=\"");
  if (start == release.npos) return {};
  start += key.size() + 2;
  return release.substr(start, release.find('"', start) - start);
}

}  // namespace vm
