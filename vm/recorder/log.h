// The recorder's lines in the log of -Xlog. Most come from the JDK's Java code, which keeps the level of each set of
// tags in a field.
#pragma once

#include <cstdint>
#include <string_view>

#include "vm/logging/logging.h"
#include "vm/model/thread.h"

namespace vm::recorder {

// Each line ends in a line feed.
void logLines(std::string_view tags, logging::Level level, std::string_view lines);
void logError(std::string_view text);
void logWarning(std::string_view text);

// Brings those fields up to date, since the command VM.log may have changed the levels. The thread must be Running.
void refreshLogLevels();

// These take the JDK's numbers for levels and sets of tags.
void subscribeToLog(Handle<Object> logTag, int32_t tagSet);
void logForJdk(int32_t tagSet, int32_t level, std::string_view text);
void logEventForJdk(int32_t level, std::string_view text, bool isSystemEvent);

}  // namespace vm::recorder
