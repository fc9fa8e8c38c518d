#include "port/local_socket.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <vector>

#include "port/file.h"
#include "port/thread.h"
#include "port/time.h"

namespace port {
namespace {

constexpr int kBacklog = 64;

bool mayRetry() { return errno == EAGAIN || errno == EINTR; }

}  // namespace

Waitable::~Waitable() {
  if (descriptor_ >= 0) close(descriptor_);
}

void Waitable::awaitAny(std::span<const Waitable* const> sources) {
  std::vector<pollfd> requests;
  for (const Waitable* source : sources) requests.push_back({source->descriptor_, POLLIN, 0});
  poll(requests.data(), requests.size(), -1);
}

OrProblem<Doorbell> Doorbell::create() {
  const int descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  if (descriptor < 0) return Problem(lastErrorText());
  return Doorbell(descriptor);
}

void Doorbell::ring() const { eventfd_write(descriptor_, 1); }

bool Doorbell::takeRings() const {
  eventfd_t rings = 0;
  return eventfd_read(descriptor_, &rings) == 0;
}

bool LocalConnection::isPeerTrusted() const {
  ucred peer{};
  socklen_t bytes = sizeof peer;
  if (getsockopt(descriptor_, SOL_SOCKET, SO_PEERCRED, &peer, &bytes) != 0) return false;
  return peer.uid == 0 || (peer.uid == geteuid() && peer.gid == getegid());
}

std::optional<size_t> LocalConnection::receive(std::span<char> buffer) const {
  const ssize_t count = recv(descriptor_, buffer.data(), buffer.size(), 0);
  if (count > 0) return count;
  return count < 0 && mayRetry() ? std::optional<size_t>(0) : std::nullopt;
}

bool LocalConnection::send(std::string_view bytes, int64_t timeoutNanos) const {
  const int64_t deadline = monotonicNanos() + timeoutNanos;
  while (!bytes.empty()) {
    const ssize_t count = ::send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count >= 0) {
      bytes.remove_prefix(count);
      continue;
    }
    if (!mayRetry()) return false;
    const int64_t millisLeft = (deadline - monotonicNanos()) / kNanosPerMilli;
    if (millisLeft <= 0) return false;
    pollfd request{descriptor_, POLLOUT, 0};
    poll(&request, 1, static_cast<int>(millisLeft));
  }
  return true;
}

// The socket is prepared under another name, and then renamed. A client takes the name as the sign that it can connect.
OrProblem<LocalServer> LocalServer::open(const std::string& path) {
  const std::string draft = path + ".tmp";
  sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
  if (draft.size() >= sizeof address.sun_path) return Problem("the name is too long for a socket");
  draft.copy(address.sun_path, draft.size());

  LocalServer server(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (server.descriptor_ < 0) return Problem(lastErrorText());
  unlink(draft.c_str());
  if (bind(server.descriptor_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
    return Problem(lastErrorText());
  // Nobody can connect before `listen`, so the umask does not matter. The group is set because a folder may pass on its
  // own, and the JDK's client checks it.
  if (chmod(draft.c_str(), S_IRUSR | S_IWUSR) == 0 && lchown(draft.c_str(), geteuid(), getegid()) == 0 &&
      listen(server.descriptor_, kBacklog) == 0 && std::rename(draft.c_str(), path.c_str()) == 0)
    return server;
  Problem problem = lastErrorText();
  unlink(draft.c_str());
  return problem;
}

std::optional<LocalConnection> LocalServer::accept() const {
  const int descriptor = accept4(descriptor_, nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK);
  if (descriptor >= 0) return LocalConnection(descriptor);
  // If the process is out of descriptors, the client stays in the queue, and the caller's wait would end at once.
  constexpr int64_t kPauseAfterFailure = 100 * kNanosPerMilli;
  if (!mayRetry()) sleepNanos(kPauseAfterFailure);
  return std::nullopt;
}

bool isTrustedFile(const std::string& path) {
  struct stat status {};
  return lstat(path.c_str(), &status) == 0 && (status.st_uid == geteuid() || status.st_uid == 0);
}

}  // namespace port
