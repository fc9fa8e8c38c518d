#include "vm/classes/boot_class_path.h"

#include <fmt/core.h>

#include "port/file.h"
#include "port/library.h"
#include "port/limits.h"
#include "vm/classes/zip_archive.h"
#include "vm/known/tables/releases.h"
#include "vm/model/loader.h"
#include "vm/runtime/modules.h"
#include "vm/runtime/process.h"

namespace vm {
namespace {

// Reads the JDK's image, lib/modules, through the JDK's own libjimage. A run from a snapshot may never need the image,
// so it is opened on first use.
class Image {
 public:
  Problem open(const std::string& javaHome) {
    const OrProblem<port::LibraryHandle> opened = port::openLibrary((javaHome + "/lib/libjimage.so").c_str());
    if (opened.failed()) return opened.problem();
    port::LibraryHandle library = *opened;
    auto openImage = reinterpret_cast<void* (*)(const char*, int32_t*)>(port::findSymbol(library, "JIMAGE_Open"));
    find_ = reinterpret_cast<decltype(find_)>(port::findSymbol(library, "JIMAGE_FindResource"));
    get_ = reinterpret_cast<decltype(get_)>(port::findSymbol(library, "JIMAGE_GetResource"));
    if (openImage == nullptr || find_ == nullptr || get_ == nullptr)
      return "its libjimage.so lacks the JIMAGE functions";
    const std::string path = javaHome + "/lib/modules";
    // libjimage does not notice that it has failed to map the file, and would crash later.
    if (port::addressSpaceLimit() && port::MappedFile::open(path).failed())
      return "cannot map its lib/modules: " + port::mappingErrorText();
    int32_t status = 0;
    image_ = openImage(path.c_str(), &status);
    return image_ == nullptr ? "its lib/modules is missing or damaged" : "";
  }

  // `makeRoom` gives the memory for a file of that size. False if there is no such file.
  bool read(const char* module, const std::string& fileName, FunctionRef<uint8_t*(size_t)> makeRoom) const {
    int64_t size = 0;
    int64_t location = find_(image_, module, std::to_string(runningRelease.number).c_str(), fileName.c_str(), &size);
    if (location != 0) get_(image_, location, makeRoom(size), size);
    return location != 0;
  }

 private:
  void* image_ = nullptr;
  int64_t (*find_)(void* image, const char* module, const char* version, const char* name, int64_t* size) = nullptr;
  int64_t (*get_)(void* image, int64_t location, void* buffer, int64_t size) = nullptr;
};

// A folder or jar from --patch-module or -Xbootclasspath/a.
struct PathEntry {
  std::string path;
  std::string patchedModule;  // empty on the appended path
  std::optional<port::MappedFile> file;
  std::optional<ZipArchive> jar;
  PathEntry* next = nullptr;

  std::optional<BootClassFile> read(const std::string& fileName, TentativeArena& arena) const {
    if (!jar) {
      const OrProblem<port::MappedFile> loose = port::MappedFile::open(path + "/" + fileName);
      if (loose.failed() ||
          !accepts(fileName, loose->bytes().size() > ZipArchive::kMaxEntryBytes ? "it is too large" : ""))
        return std::nullopt;
      return BootClassFile{arena.copy(loose->bytes()), path};
    }
    std::optional<ZipArchive::Contents> contents = jar->read(fileName);
    if (!contents || !accepts(fileName, contents->problem())) return std::nullopt;
    return BootClassFile{arena.copy(Bytes(**contents)), path};
  }

  bool accepts(const std::string& fileName, const Problem& problem) const {
    if (problem) port::warn(fmt::format("cannot read {} in {}: {}", fileName, path, problem.text()));
    return !problem;
  }
};

std::string imageHome;
// An agent may append to this list at any time, so it is read without a lock, and its entries are never freed.
PathEntry* firstPathEntry = nullptr;
port::Mutex sourcesLock{port::LockRank::BootClassPath};
std::unordered_map<PermanentSymbol, std::string, SymbolHash, std::equal_to<>> appendedSources
    VM_GUARDED_BY(sourcesLock);

const Image& image() {
  static const Image opened = [] {
    Image image;
    if (Problem problem = image.open(imageHome)) {
      port::writeError(fmt::format("error: cannot use the JDK in {}: {}\n", imageHome, problem.text()));
      haltVm(1);
    }
    return image;
  }();
  return opened;
}

// False if the path is neither a folder nor a jar.
bool addEntry(const std::string& path, const std::string& patchedModule) {
  PathEntry entry{path, patchedModule};
  if (!port::isDirectory(path)) {
    OrProblem<port::MappedFile> file = port::MappedFile::open(path);
    if (file.failed()) return false;
    entry.file = std::move(*file);
    entry.jar = ZipArchive::open(entry.file->bytes());
    if (!entry.jar) {
      port::warn(fmt::format("{} is not an intact jar", path));
      return false;
    }
  }
  port::LockGuard guard(sourcesLock);
  PathEntry** end = &firstPathEntry;
  while (*end != nullptr) end = &(*end)->next;
  publish(*end, new PathEntry(std::move(entry)));
  return true;
}

// Empty if the package is in none of the boot loader's modules.
const char* moduleOfPackage(std::string_view packageName) {
  if (!isJavaBaseDefined()) return "java.base";
  const KeptSymbol name = findSymbol(packageName);
  const Package* package = name == nullptr ? nullptr : bootLoader().packages.find(name);
  return package == nullptr || package->module == nullptr ? "" : package->module->name->chars();
}

}  // namespace

void openBootClassPath(const BootPaths& paths) {
  for (const BootPaths::Patch& patch : paths.patches) addEntry(patch.path, patch.module);
  for (const std::string& path : paths.appended) addEntry(path, "");
  imageHome = paths.javaHome;
  if (port::addressSpaceLimit()) image();  // later there may be no room for it
}

bool appendToBootClassPath(const std::string& path) { return addEntry(path, ""); }

std::string appendedSourceOf(const SymbolRef& package) {
  port::LockGuard guard(sourcesLock);
  auto found = appendedSources.find(package);
  return found == appendedSources.end() ? "" : found->second;
}

std::optional<BootClassFile> readBootClass(const SymbolRef& name, TentativeArena& arena) {
  if (name->text().find('.') != std::string_view::npos) return std::nullopt;  // so that ".." leads nowhere
  std::string fileName = std::string(name->text()) + ".class";
  std::string_view package = packageOf(name->text());
  const char* module = moduleOfPackage(package);
  for (const PathEntry* entry = acquire(firstPathEntry); entry != nullptr; entry = acquire(entry->next)) {
    if (entry->patchedModule != module) continue;
    if (std::optional<BootClassFile> found = entry->read(fileName, arena)) {
      port::LockGuard guard(sourcesLock);
      appendedSources.try_emplace(intern(package), entry->path);
      return found;
    }
  }
  if (*module == '\0') return std::nullopt;
  std::span<uint8_t> bytes;
  if (!image().read(module, fileName, [&](size_t size) { return (bytes = arena.makeArray<uint8_t>(size)).data(); }))
    return std::nullopt;
  return BootClassFile{bytes, std::string("jrt:/") + module};
}

std::optional<std::vector<uint8_t>> readJdkResource(const char* module, const std::string& name) {
  std::vector<uint8_t> bytes;
  if (!image().read(module, name, [&](size_t size) { return (bytes = std::vector<uint8_t>(size)).data(); }))
    return std::nullopt;
  return bytes;
}

}  // namespace vm
