// The commands ManagementAgent.*, which start and stop the JDK's JMX servers. jconsole uses start_local.
#include <fmt/format.h>

#include <array>
#include <string_view>

#include "vm/commands/command.h"
#include "vm/jdk/management/agent.h"
#include "vm/runtime/strings.h"

namespace vm::commands {
namespace {

// Each of these sets the property whose name is its own after "com.sun.management.".
constexpr Parameter kProperties[] = {
    {"config.file", Type::Text, "A file of further properties"},
    {"jmxremote.host", Type::Text, "The address to listen on"},
    {"jmxremote.port", Type::Text, "The port of the RMI registry"},
    {"jmxremote.rmi.port", Type::Text, "The port of the RMI server"},
    {"jmxremote.ssl", Type::Text, "Whether connections use TLS"},
    {"jmxremote.registry.ssl", Type::Text, "Whether the registry uses TLS"},
    {"jmxremote.authenticate", Type::Text, "Whether clients need a password"},
    {"jmxremote.password.file", Type::Text, "The file of users and passwords"},
    {"jmxremote.access.file", Type::Text, "The file of users and their rights"},
    {"jmxremote.login.config", Type::Text, "The JAAS configuration that authenticates clients"},
    {"jmxremote.ssl.enabled.cipher.suites", Type::Text, "The cipher suite of TLS"},
    {"jmxremote.ssl.enabled.protocols", Type::Text, "The version of TLS"},
    {"jmxremote.ssl.need.client.auth", Type::Text, "Whether clients need a certificate"},
    {"jmxremote.ssl.config.file", Type::Text, "A file that names the key store and the trust store"},
    {"jmxremote.autodiscovery", Type::Text, "Whether to announce the server with the Java Discovery Protocol"},
    {"jdp.port", Type::Integer, "The port of those announcements"},
    {"jdp.address", Type::Text, "Their multicast address"},
    {"jdp.source_addr", Type::Text, "Their source address"},
    {"jdp.ttl", Type::Integer, "Their time to live"},
    {"jdp.pause", Type::Integer, "The seconds between them"},
    {"jdp.name", Type::Text, "The name that they give this VM"},
};
constexpr auto kStartParameters = [] {
  std::array<const Parameter*, std::size(kProperties)> all{};
  for (size_t i = 0; i < all.size(); ++i) all[i] = &kProperties[i];
  return all;
}();

Result<Answer> startRemote(Thread& thread, const Arguments& arguments) {
  std::string list;
  for (const Parameter& property : kProperties) {
    if (!arguments.has(property)) continue;
    const std::string value = arguments.text(property);
    if (value.find(',') != std::string::npos) {
      return Answer::refusal(
          fmt::format("The JDK splits these arguments at commas, so put {} in a config.file.", property.name));
    }
    list += fmt::format("{}com.sun.management.{}={}", list.empty() ? "" : ",", property.name, value);
  }
  Method& start = *TRY(managementAgentMethod(thread, known::Agent::startRemote));
  TRY(call(thread, start, thread.hold(TRY(newString(thread, list)))));
  return Answer{};
}

template <const KnownMethod& Action>
Result<Answer> tellAgent(Thread& thread, const Arguments& /*arguments*/) {
  TRY(call(thread, *TRY(managementAgentMethod(thread, Action))));
  return Answer{};
}

Result<Answer> describeAgent(Thread& thread, const Arguments& /*arguments*/) {
  Method& status = *TRY(managementAgentMethod(thread, known::Agent::status));
  return Answer{toModifiedUtf8(TRY(call<Ref<Object>>(thread, status))) + "\n"};
}

// A client of one JMX server must not be able to open another, so none of these is in the bean.
// clang-format off
VM_COMMAND Command kCommands[] = {
    {"ManagementAgent.start", "Start the JMX server for remote clients.", startRemote,
     {.parameters = kStartParameters, .isInBean = false}},
    {"ManagementAgent.start_local", "Start the JMX server for clients on this machine.",
     tellAgent<known::Agent::startLocal>, {.isInBean = false}},
    {"ManagementAgent.stop", "Stop the JMX server for remote clients.", tellAgent<known::Agent::stopRemote>,
     {.isInBean = false}},
    {"ManagementAgent.status", "Say which JMX servers are running.", describeAgent, {.isInBean = false}},
};
// clang-format on

}  // namespace
}  // namespace vm::commands
