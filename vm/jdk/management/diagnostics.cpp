// The native methods of the DiagnosticCommand bean, whose operations are the diagnostic commands, and the heap dump of
// HotSpotDiagnosticMXBean.
#include <string>
#include <vector>

#include "vm/commands/registry.h"
#include "vm/jdk/builders/builders.h"
#include "vm/jdk/management/natives.h"
#include "vm/known/known.h"
#include "vm/model/core_classes.h"
#include "vm/runtime/exceptions.h"
#include "vm/runtime/strings.h"

namespace vm {
namespace {

using commands::Source;

Result<Ref<Array>> commandNames(Thread& thread, Handle<Object> /*self*/) {
  std::vector<std::string> names;
  for (const commands::Command* command : commands::commandsFor(Source::Bean)) names.emplace_back(command->name);
  return buildStringArray(thread, names);
}

Result<Handle<Object>> holdString(Thread& thread, std::string_view text) {
  return thread.hold(TRY(newString(thread, text)));
}

Result<Ref<Object>> parameterList(Thread& thread, const commands::Command& command) {
  const std::vector<commands::ParameterDescription> parameters = TRY(commands::describeParameters(thread, command));
  int32_t positionals = 0;
  auto infoOf = [&](size_t i) -> Result<Ref<Object>> {
    const commands::ParameterDescription& each = parameters[i];
    const Handle<Object> name = TRY(holdString(thread, each.name));
    const Handle<Object> help = TRY(holdString(thread, each.help));
    const Handle<Object> type = TRY(holdString(thread, each.type));
    const Handle<Object> byDefault =
        each.byDefault.empty() ? Handle<Object>() : TRY(holdString(thread, each.byDefault));
    return known::CommandArgumentInfo::constructor.construct(thread, name, help, type, byDefault, each.isMandatory,
                                                             !each.isPositional, each.mayRepeat,
                                                             each.isPositional ? positionals++ : -1);
  };
  const Handle<Array> infos = thread.hold(TRY(buildArray(thread, *coreClasses.object, parameters.size(), infoOf)));
  return known::ArraysAsList::constructor.construct(thread, infos);
}

struct JavaPermission {
  const char* className;
  const char* name;
  const char* action = nullptr;
};

JavaPermission javaPermissionFor(commands::Permission permission) {
  if (permission == commands::Permission::SystemProperties) return {"java.util.PropertyPermission", "*", "read,write"};
  return {"java.lang.management.ManagementPermission",
          permission == commands::Permission::Monitor ? "monitor" : "control"};
}

Result<Ref<Object>> commandInfo(Thread& thread, const commands::Command& command) {
  const Handle<Object> name = TRY(holdString(thread, command.name));
  const Handle<Object> help = TRY(holdString(thread, command.help));
  const Handle<Object> impact = TRY(holdString(thread, command.details.impact));
  const Handle<Object> parameters = thread.hold(TRY(parameterList(thread, command)));
  if (known::CommandInfo::constructor.exists())
    return known::CommandInfo::constructor.construct(thread, name, help, impact, true, parameters);
  const JavaPermission needed = javaPermissionFor(command.details.permission);
  const Handle<Object> type = TRY(holdString(thread, needed.className));
  const Handle<Object> target = TRY(holdString(thread, needed.name));
  const Handle<Object> action = needed.action == nullptr ? Handle<Object>() : TRY(holdString(thread, needed.action));
  return known::CommandInfo::constructorWithPermission.construct(thread, name, help, impact, type, target, action, true,
                                                                 parameters);
}

Result<Ref<Array>> commandInfos(Thread& thread, Handle<Object> /*self*/, Handle<Array> names) {
  if (!names) return raiseNullPointer(thread);
  Class* component = TRY(known::CommandInfo::klass.load(thread));
  return buildArray(thread, *component, names->length, [&](size_t i) -> Result<Ref<Object>> {
    const Ref<Object> name = names->load(static_cast<int32_t>(i));
    if (!name) return raiseNullPointer(thread);
    const commands::Command* command = commands::findCommand(toModifiedUtf8(name), Source::Bean);
    if (command == nullptr) return raise(thread, errors::kIllegalArgument, "Unknown diagnostic command");
    return commandInfo(thread, *command);
  });
}

Result<Ref<Object>> runCommand(Thread& thread, Handle<Object> /*self*/, Handle<Object> line) {
  if (!line) return raiseNullPointer(thread);
  Result<commands::Answer> result = commands::execute(thread, toUtf8(line), Source::Bean);
  // To a caller of the bean, a SecurityException means that it lacks the permission which the command declares. A
  // security manager may also stop the command's own Java code, or the initialiser of a class that it uses.
  if (result.failed() && (pendingIs(thread, errors::kSecurity) || pendingIs(thread, errors::kLinkage)))
    return raiseWithCause(thread, errors::kIllegalArgument, "The diagnostic command failed");
  const commands::Answer answer = TRY(std::move(result));
  if (answer.isRefusal) return raiseMessage(thread, errors::kIllegalArgument, answer.text);
  return newString(thread, answer.text);
}

// The one notification says that the set of commands has changed, which it never does.
void setNotificationEnabled(Object* /*self*/, bool /*isOn*/) {}

Result<> dumpHeap(Thread& thread, Handle<Object> /*self*/, Handle<Object> path, bool onlyLive) {
  if (!path) return raiseNullPointer(thread);
  const commands::Answer answer = TRY(commands::execute(
      thread, "GC.heap_dump",
      {commands::Word::file("filename", toUtf8(path)), commands::Word::option("-all", onlyLive ? "false" : "true")},
      Source::Bean));
  if (answer.isRefusal) return raiseMessage(thread, ErrorType{ClassId::IOException}, answer.text);
  return {};
}

}  // namespace

void bindDiagnosticNatives(NativeTable& natives) {
  constexpr auto kCommands = "com/sun/management/internal/DiagnosticCommandImpl";
  natives.bind<commandNames>(kCommands, "getDiagnosticCommands");
  natives.bind<commandInfos>(kCommands, "getDiagnosticCommandInfo");
  natives.bind<runCommand>(kCommands, "executeDiagnosticCommand");
  natives.bindLeaf<setNotificationEnabled>(kCommands, "setNotificationEnabled");
  natives.bind<dumpHeap>("com/sun/management/internal/HotSpotDiagnostic", "dumpHeap0");
}

}  // namespace vm
