// Stream sockets that have a name in the file system, for the processes of one user. No child process inherits them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "port/problem.h"

namespace port {

// Owns a file descriptor that a thread can wait on.
class Waitable {
 public:
  Waitable(Waitable&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  Waitable& operator=(Waitable&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~Waitable();

  // Blocks until any of the sources has input, or has been closed by its peer. It may return early.
  static void awaitAny(std::span<const Waitable* const> sources);

 protected:
  explicit Waitable(int descriptor) : descriptor_(descriptor) {}

  int descriptor_;
};

// Lets one thread end another thread's Waitable::awaitAny.
class Doorbell : public Waitable {
 public:
  static OrProblem<Doorbell> create();

  void ring() const;
  // Whether it has rung since the last call.
  [[nodiscard]] bool takeRings() const;

 private:
  using Waitable::Waitable;
};

class LocalConnection : public Waitable {
 public:
  // Asks the kernel whether the peer is root, or has the effective user and group of this process.
  [[nodiscard]] bool isPeerTrusted() const;
  // Does not block. Returns the number of bytes read, which may be 0, or nothing if no more will ever come.
  [[nodiscard]] std::optional<size_t> receive(std::span<char> buffer) const;
  // Gives up, and returns false, if the peer has gone or has not taken all the bytes in time.
  [[nodiscard]] bool send(std::string_view bytes, int64_t timeoutNanos) const;

 private:
  friend class LocalServer;
  using Waitable::Waitable;
};

class LocalServer : public Waitable {
 public:
  // Replaces any file of that name. When the name appears, the socket is listening and only its owner may connect.
  static OrProblem<LocalServer> open(const std::string& path);

  // Does not block. Returns nothing if no client is waiting.
  [[nodiscard]] std::optional<LocalConnection> accept() const;

 private:
  using Waitable::Waitable;
};

// Whether a file of this name exists and belongs to this user or to root. A symbolic link is not followed.
[[nodiscard]] bool isTrustedFile(const std::string& path);

}  // namespace port
