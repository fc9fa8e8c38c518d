// Expands the tokens in the names of logs and dumps.
#pragma once

#include <string>
#include <string_view>

namespace port {

// Replaces %pid or %p, the date's %Y, %y, %m, %d, %H, %M and %S, %t with the date and time, %hn with the host's
// name, %seq with `sequence`, and %% with %.
[[nodiscard]] std::string expandFileName(std::string_view pattern, std::string_view sequence);

}  // namespace port
