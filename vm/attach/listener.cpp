// One daemon thread serves the socket. It reads from all its clients at once, so a client that sends nothing delays no
// other, and it executes their requests one at a time.
#include "vm/attach/listener.h"

#include <fmt/format.h>

#include <algorithm>
#include <list>

#include "hooks/hooks.h"
#include "hooks/process_events.h"
#include "options/option.h"
#include "port/file.h"
#include "port/local_socket.h"
#include "port/memory.h"
#include "port/system.h"
#include "port/time.h"
#include "vm/attach/commands.h"
#include "vm/jdk/threads/daemon.h"
#include "vm/runtime/process.h"
#include "vm/threads/suspension_scope.h"

namespace vm::attach {
namespace {

// One more client takes the place of the one that has kept the listener waiting longest.
constexpr size_t kMostUnfinishedRequests = 32;
// A client that does not read its reply holds up the others for no longer than this.
constexpr int64_t kReplyTimeout = 10 * port::kNanosPerSecond;

VM_OPTION options::Option<bool> kStartsAtOnce{"-XX", "+StartAttachListener",
                                              "open the socket for tools at start-up, as -Xrs does"};
VM_OPTION options::Option<bool> kIsDisabled{"-XX", "+DisableAttachMechanism", "let no tool attach"};
VM_OPTION options::Option<bool> kAllowsAgents{
    "-XX",
    "-EnableDynamicAgentLoading",
    true,
    "let no tool load an agent into the running VM",
    {.notes = "With `+`, JDK 21 and 25 do not warn of such agents. See [attaching](attach.md)"}};

// The tools look in /tmp, whatever java.io.tmpdir says.
std::string socketPath() { return fmt::format("/tmp/.java_pid{}", port::processId()); }

void warnOfFailure(const Problem& problem) {
  port::warn(fmt::format("tools cannot attach through {}: {}", socketPath(), problem.text()));
}

class Listener {
 public:
  Listener(port::LocalServer server, port::Doorbell doorbell)
      : server_(std::move(server)), doorbell_(std::move(doorbell)) {}

  // A tool that has found no socket signals again. That happens after a cleaner of /tmp has removed the file.
  void askToRenewSocket() const { doorbell_.ring(); }

  [[noreturn]] void serve(Thread& thread) {
    const SuspensionScope servingTools(thread, Suspension::Ignored);
    const SafeRegion outsideCommands(thread);
    while (true) {
      std::vector<const port::Waitable*> sources{&server_, &doorbell_};
      for (const Client& client : clients_) sources.push_back(&client.connection);
      port::Waitable::awaitAny(sources);
      if (doorbell_.takeRings()) renewSocket();
      admitClient();
      clients_.remove_if([&](Client& client) { return advance(thread, client); });
    }
  }

 private:
  struct Client {
    port::LocalConnection connection;
    std::string received;
  };

  void renewSocket() {
    if (port::isTrustedFile(socketPath())) return;
    OrProblem<port::LocalServer> server = port::LocalServer::open(socketPath());
    if (server.failed()) return warnOfFailure(server.problem());
    server_ = std::move(*server);
  }

  void admitClient() {
    std::optional<port::LocalConnection> connection = server_.accept();
    if (!connection || !connection->isPeerTrusted()) return;
    if (clients_.size() == kMostUnfinishedRequests) clients_.pop_front();
    clients_.push_back({std::move(*connection), {}});
  }

  // Reads what the client has sent, and answers if that completes a request. Returns whether the client is done with.
  static bool advance(Thread& thread, Client& client) {
    std::array<char, 4096> buffer;
    const std::optional<size_t> count = client.connection.receive(buffer);
    if (!count) return true;
    if (*count == 0) return false;
    client.received.append(buffer.data(), *count);
    auto parsed = parseRequest(client.received);
    if (const Request* request = std::get_if<Request>(&parsed)) {
      const RunningRegion running(thread);
      parsed = execute(thread, *request);
    }
    const Reply* reply = std::get_if<Reply>(&parsed);
    if (reply != nullptr) static_cast<void>(client.connection.send(reply->encoded(), kReplyTimeout));
    return reply != nullptr;
  }

  port::LocalServer server_;
  port::Doorbell doorbell_;
  std::list<Client> clients_;  // the oldest first
};

// The main thread sets these before the signal dispatcher starts, and only that thread uses them afterwards.
constinit bool isAllowed = false;
constinit Listener* listener = nullptr;

void removeSocket(hooks::VmExiting& /*event*/, void* /*data*/) { port::removeFile(socketPath()); }

Problem startListener(Thread& thread) {
  const port::MemoryScope memory(port::MemoryCategory::Tools);
  if (!hooks::Hooks::add(removeSocket, nullptr)) return "the VM is exiting";
  OrProblem<port::Doorbell> doorbell = port::Doorbell::create();
  if (doorbell.failed()) return doorbell.problem();
  OrProblem<port::LocalServer> server = port::LocalServer::open(socketPath());
  if (server.failed()) return server.problem();
  listener = new Listener(std::move(*server), std::move(*doorbell));
  if (startDaemon(thread, "Attach Listener", [](Thread& daemon) { listener->serve(daemon); })) return {};
  port::removeFile(socketPath());
  delete std::exchange(listener, nullptr);
  return "its thread could not be started";
}

void ensureListening(Thread& thread) {
  if (listener != nullptr) return listener->askToRenewSocket();
  if (Problem problem = startListener(thread)) warnOfFailure(problem);
}

// A tool makes its file just before it signals, and removes it when it has an answer or gives up. An older file was
// left by a tool that was killed, perhaps while another process had this one's id.
bool isRecent(const std::string& path) {
  constexpr int64_t kToolsPatience = 10 * port::kNanosPerSecond;
  constexpr int64_t kFileClockError = port::kNanosPerSecond;
  const int64_t age = port::wallClockNanos() - port::fileStatus(path).value_or(port::FileStatus{}).modifiedNanos;
  return age <= std::min(kToolsPatience, process.uptimeMillis() * port::kNanosPerMilli) + kFileClockError;
}

}  // namespace

bool isEnabled() { return isAllowed; }

void configure(const options::Values& values) {
  isAllowed = !values[kIsDisabled];
  process.allowsDynamicAgents = values[kAllowsAgents];
  process.warnsOfDynamicAgents = values.lastUseOf(kAllowsAgents) == nullptr;
  // A process that was killed may have left a socket under this process's id. A tool that found it would not signal.
  port::removeFile(socketPath());
}

void startIfAsked(Thread& thread, const options::Values& values) {
  // Under -Xrs a tool's SIGQUIT would end the process, so the tool must find the socket and have no need to signal.
  if (isAllowed && (values[kStartsAtOnce] || !process.handlesSignals)) ensureListening(thread);
}

bool answerTool(Thread& thread) {
  // A tool that finds the socket does not signal.
  if (!isAllowed || (listener != nullptr && port::isTrustedFile(socketPath()))) return false;
  const std::string name = fmt::format(".attach_pid{}", port::processId());
  std::vector<std::string> files{name, "/tmp/" + name};
  std::erase_if(files, [](const std::string& path) { return !port::isTrustedFile(path); });
  if (files.empty()) return false;
  // A tool that finds an old file uses it as it is, so the socket is opened for that too.
  ensureListening(thread);
  return std::ranges::any_of(files, isRecent);
}

}  // namespace vm::attach
