// Fuzzes the inspector. A real core is too large to mutate, and most of it is never read. So an input names a command,
// and the damage to do first to the core in $FUZZ_CORE: words to change, near the places that the inspector reads in
// the undamaged core. An input that starts like an ELF or gzip file is instead taken as a whole core.
#include <elf.h>

#include <fstream>
#include <set>

#include "ddr/inspect/commands.h"
#include "port/check.h"
#include "port/system.h"

namespace {

constexpr const char* kCommands[] = {"threads",        "stack",      "stackslots", "vstackslots",
                                     "monitors",       "deadlock",   "allclasses", "classforname java.util.L*",
                                     "dumpallregions", "cardtable",  "histogram",  "nativememinfo",
                                     "buildflags",     "gccheck",    "object",     "rootpathfind",
                                     "whatis",         "vm::Thread", "vm::Class",  "findmethodfrompc"};
constexpr size_t kFirstWithAddress = 14;           // the commands from this index on take an address
constexpr uint8_t kFirstChoiceThatReopens = 0xf0;  // one input in 16
constexpr uint64_t kBlobPointerOffset = 0x18;      // of ddr::Anchor::blob
constexpr uint64_t kPlaceBytes = 256;

struct Damage {
  uint32_t value;
  uint16_t place;
  uint8_t offset;
  uint8_t isPointer;  // if odd, `value` chooses a place to point to
};

struct Place {
  uint64_t address;
  uint64_t fileOffset;
};

void run(const ddr::Target& target, const std::string& line, std::string* text = nullptr) {
  try {
    ddr::Report report = ddr::runCommand(target, line);
    std::string output = text != nullptr ? report.asText() : report.asJson();
    if (text != nullptr) *text += output;
  } catch (const ddr::Failure&) {
  }
}

void openAndRun(const std::string& path, const std::string& line) {
  std::optional<ddr::Target> target;
  try {
    target.emplace(ddr::Memory::ofCore(path));
  } catch (const std::runtime_error&) {
    return;
  }
  run(*target, line);
}

class DamagedCore {
 public:
  explicit DamagedCore(const std::string& original)
      : pristine_(*port::readFile(original)), path_(original + ".damaged") {
    VM_CHECK(!port::writeFile(path_, pristine_));
    file_.open(path_, std::ios::in | std::ios::out | std::ios::binary);
    target_.emplace(ddr::Memory::ofCore(path_));
    findPlaces();
  }

  void tryInput(uint8_t choice, std::span<const Damage> damages) {
    // Opening the core is slow, and is needed only for damage to the headers or the blob. Other damage shows through
    // the mapping of the file that is already open.
    bool reopens = choice >= kFirstChoiceThatReopens;
    const std::vector<Place>& places = reopens ? openingPlaces_ : places_;
    auto offsetOf = [&](const Damage& damage) {
      return std::min(places[damage.place % places.size()].fileOffset + damage.offset, pristine_.size() - 4);
    };
    for (const Damage& damage : damages) {
      uint32_t value = damage.isPointer % 2 != 0 ? places_[damage.value % places_.size()].address : damage.value;
      write(offsetOf(damage), &value);
    }
    size_t command = (reopens && !damages.empty() ? damages[0].value : choice) % std::size(kCommands);
    std::string line = kCommands[command];
    if (command >= kFirstWithAddress && !damages.empty())
      line += ' ' + ddr::hex(places_[damages[0].place % places_.size()].address);
    reopens ? openAndRun(path_, line) : run(*target_, line);
    for (const Damage& damage : damages) write(offsetOf(damage), &pristine_[offsetOf(damage)]);
  }

 private:
  template <typename T>
  [[nodiscard]] T at(uint64_t fileOffset) const {
    T value{};
    pristine_.copy(reinterpret_cast<char*>(&value), sizeof(T), fileOffset);
    return value;
  }

  [[nodiscard]] std::optional<Place> placeAt(uint64_t address) const {
    auto header = at<Elf64_Ehdr>(0);
    for (size_t i = 0; i < header.e_phnum; ++i) {
      auto segment = at<Elf64_Phdr>(header.e_phoff + i * sizeof(Elf64_Phdr));
      if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz)
        return Place{address, segment.p_offset + address - segment.p_vaddr};
    }
    return std::nullopt;
  }

  void findPlaces() {
    constexpr uint64_t kHeaderBytes = 16384;
    constexpr size_t kMostPerCommand = 60;
    for (uint64_t offset = 0; offset < kHeaderBytes; offset += kPlaceBytes) openingPlaces_.push_back({0, offset});
    uint64_t anchor = pristine_.find(std::string_view("J9VMRAS\0\x55\xAA", 10));
    openingPlaces_.push_back({0, anchor});
    auto word = [&](int index) { return at<uint64_t>(anchor + kBlobPointerOffset + index * sizeof(uint64_t)); };
    for (uint64_t address = word(0); address < word(1); address += kPlaceBytes)
      openingPlaces_.push_back(placeAt(address).value());

    std::set<uint64_t> addresses;
    for (uint64_t address = word(2); address < word(3); address += 8)
      addresses.insert(at<uint64_t>(placeAt(address)->fileOffset));
    for (const char* command : std::span(kCommands, kFirstWithAddress)) {
      std::string text;
      run(*target_, command, &text);
      for (size_t at = 0, left = kMostPerCommand; left > 0 && (at = text.find("0x", at + 1)) != text.npos; --left)
        addresses.insert(std::strtoull(&text[at], nullptr, 16));
    }
    for (uint64_t address : std::set(addresses)) addPointersNear(address, addresses);
    for (uint64_t address : addresses) {
      if (std::optional<Place> place = placeAt(address)) places_.push_back(*place);
    }
  }

  void addPointersNear(uint64_t address, std::set<uint64_t>& addresses) const {
    std::optional<Place> place = placeAt(address);
    for (uint64_t offset = 0; place && offset < kPlaceBytes; offset += 4)
      addresses.insert({at<uint32_t>(place->fileOffset + offset), at<uint64_t>(place->fileOffset + offset)});
  }

  void write(uint64_t offset, const void* word) {
    file_.seekp(static_cast<std::streamoff>(offset)).write(static_cast<const char*>(word), 4).flush();
  }

  std::string pristine_;
  std::string path_;
  std::fstream file_;
  std::optional<ddr::Target> target_;
  std::vector<Place> places_;
  std::vector<Place> openingPlaces_;
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const char* const kOriginal = port::environmentVariable("FUZZ_CORE");
  if (kOriginal == nullptr) port::fatal("FUZZ_CORE must name a core file; tools/fuzz-parsers makes one");
  static DamagedCore core(kOriginal);
  std::string_view bytes(reinterpret_cast<const char*>(data), size);
  if (bytes.starts_with(ELFMAG) || bytes.starts_with("\x1f\x8b")) {
    std::string path = std::string(kOriginal) + ".small";
    VM_CHECK(!port::writeFile(path, bytes));
    openAndRun(path, "threads");
  } else if (size > 0) {
    std::vector<Damage> damages((size - 1) / sizeof(Damage));
    std::copy_n(data + 1, damages.size() * sizeof(Damage), reinterpret_cast<uint8_t*>(damages.data()));
    core.tryInput(data[0], damages);
  }
  return 0;
}
