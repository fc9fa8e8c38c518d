// Text made safe to stand in XML, HTML or a JSON string.
#pragma once

#include <string>
#include <string_view>

namespace port {

// Takes UTF-8, or the modified UTF-8 of class files. What XML cannot hold becomes U+FFFD. '[' and '+' are escaped as
// well, since GCViewer would take "[GC" or "-XX:+UseG1GC" for the mark of another format.
[[nodiscard]] std::string escapeXml(std::string_view text);
[[nodiscard]] std::string escapeJson(std::string_view text);

}  // namespace port
