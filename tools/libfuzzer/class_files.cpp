// Fuzzes class loading: each input is parsed, laid out and verified as a class file in a running VM. The decoder and
// the reference maps trust the verifier, so they are run on whatever it accepts. None of the class's code runs.
#include "gc/heap.h"
#include "hooks/hooks.h"
#include "hooks/process_events.h"
#include "vm/classes/definition.h"
#include "vm/classes/loading.h"
#include "vm/interpreter/decoder.h"
#include "vm/launcher/launcher.h"
#include "vm/linking/initialization.h"
#include "vm/model/vm.h"
#include "vm/upcalls/interpreter_services.h"

extern "C" int LLVMFuzzerRunDriver(int* count, char*** words, int (*tryInput)(const uint8_t*, size_t));
// LeakSanitizer does not look for pointers in the VM's own mappings.
extern "C" int __lsan_is_turned_off() { return 1; }  // NOLINT(readability-identifier-naming)

namespace vm {
namespace {

Result<> defineAndDecode(Thread& thread, Bytes bytes) {
  HandleScope scope(thread);
  // Hidden, so that a name can be used again and the class is soon unloaded.
  Class& type = *TRY(defineClass(
      thread, {.loader = &bootLoader(), .name = nullptr, .bytes = bytes, .isHidden = true, .unloadsAlone = true}));
  TRY(linkClass(thread, type));
  for (Method& method : type.methods) {
    if (method.codeLength == 0) continue;
    TRY(prepareToInterpret(thread, method));
    DecodedMethod& code = plainCodeOf(method);
    theVm.interpreter->makeFrameMap(method, code, code.body);
  }
  return {};
}

int tryInput(const uint8_t* data, size_t size) {
  Thread& thread = *Thread::currentOrNull();
  if (defineAndDecode(thread, {data, size}).failed()) thread.takeException();
  return 0;
}

}  // namespace
}  // namespace vm

// The fuzzer takes over a VM that has booted, printed its version and is about to exit.
int main(int count, char** words) {
  hooks::Subscription takeOver = hooks::Hooks::on<hooks::VmExiting>([&](const hooks::VmExiting&) {
    vm::theVm.settings.verification = vm::Verification::All;
    LLVMFuzzerRunDriver(&count, &words, vm::tryInput);
  });
  const char* command[] = {words[0], "-Xint", "-Xshare:off", "-Xmx256m", "-Xrs", "-version"};
  vm::launch(std::size(command), const_cast<char**>(command), nullptr, {});
}
