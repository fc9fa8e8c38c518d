// The native methods through which HotSpotDiagnosticMXBean reads and sets the VM's flags. Every value is handed over as
// a String, so the JDK leaves the parsing of a new value to the VM.
#include "vm/flags/flags.h"

#include "vm/jdk/builders/builders.h"
#include "vm/jdk/management/natives.h"
#include "vm/known/known.h"
#include "vm/model/core_classes.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/strings.h"

namespace vm {
namespace {

// The constants of VMOption.Origin, by flags::Origin.
constexpr std::string_view kOrigins[] = {"DEFAULT",   "VM_CREATION", "ENVIRON_VAR",     "CONFIG_FILE",
                                         "ERGONOMIC", "MANAGEMENT",  "ATTACH_ON_DEMAND"};

int32_t flagCount(Thread& /*thread*/) { return flags::all().size(); }

Result<Ref<Array>> flagNames(Thread& thread) {
  const std::vector<flags::Flag> all = flags::all();
  return buildArray(thread, *coreClasses.string, all.size(), [&](size_t i) { return newString(thread, all[i].name); });
}

Result<Ref<Object>> newFlag(Thread& thread, const flags::Flag& flag) {
  HandleScope scope(thread);
  Handle<Object> name = scope.hold(TRY(newString(thread, flag.name)));
  Handle<Object> value = scope.hold(TRY(newString(thread, flag.value)));
  Handle<Object> origin = scope.hold(TRY(newString(thread, kOrigins[static_cast<int>(flag.origin)])));
  origin = scope.hold(TRY(known::VMOptionOrigin::valueOf.call<Ref<Object>>(thread, origin)));
  return known::Flag::constructor.construct(thread, name, value, flag.kind == flags::Kind::Manageable, true, origin);
}

// The JDK asks either for one flag by name or, with null `names`, for all flags.
Result<int32_t> getFlags(Thread& thread, Handle<Array> names, Handle<Array> found, int32_t capacity) {
  if (names && !names->load(0)) return raiseNullPointer(thread);
  const std::string wanted = names ? toModifiedUtf8(names->load(0)) : "";
  int32_t count = 0;
  for (const flags::Flag& flag : flags::all()) {
    if (count == capacity || (names && flag.name != wanted)) continue;
    Ref<Object> object = TRY(newFlag(thread, flag));
    found->store(count++, object);
  }
  return count;
}

Result<> setFlag(Thread& thread, Handle<Object> name, Handle<Object> value) {
  if (!name || !value) return raiseNullPointer(thread);
  const Problem problem = flags::set(toModifiedUtf8(name), toUtf8(value), flags::Origin::Management);
  return problem ? raiseMessage(thread, errors::kIllegalArgument, problem.text()) : Result<>();
}

}  // namespace

void bindFlagNatives(NativeTable& natives) {
  constexpr auto kFlag = "com/sun/management/internal/Flag";
  natives.bind<flagCount>(kFlag, "getInternalFlagCount");
  natives.bind<flagNames>(kFlag, "getAllFlagNames");
  natives.bind<getFlags>(kFlag, "getFlags");
  natives.bind<setFlag>(kFlag, "setStringValue");
}

}  // namespace vm
