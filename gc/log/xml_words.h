// Text in the XML log's attributes that its reader (gc/analysis) looks for. Logs of earlier releases must still be
// read, so these must not change.
#pragma once

#include <string_view>

namespace gc::xml {

// Begins the reason of a <compact-info> that is about an evacuation.
constexpr std::string_view kSparseRegions = "sparse regions";
// Begins the warning of a <concurrent-end>. A number of milliseconds follows, and then a space.
constexpr std::string_view kThreadsWaited = "allocating threads waited ";
// The type of a <heap-resize> that may be logged in a pause, but whose time is spent outside.
constexpr std::string_view kReleaseFreePages = "release free pages";

}  // namespace gc::xml
