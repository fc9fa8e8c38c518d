// The one physical recording, which serves all of the JDK's Recording objects. The JDK decides when a chunk ends and
// what the next is called, and it copies chunks to the user's files. The VM has no thread of its own for any of this:
// the JDK's periodic thread calls in at least once a second, and a thread that writes many events writes them to disk.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "vm/model/thread.h"

namespace vm::recorder {

bool isRecording();
void beginRecording(Thread& thread);
void endRecording(Thread& thread);

// Ends the current chunk, if there is one. Later events go to a chunk at this path, or else stay in memory. So do those
// that are in memory now.
void setOutput(Thread& thread, std::optional<std::string> path);
// Tells streams that no chunk will follow the current one in its folder.
void markChunkFinal(Thread& thread);
void setMetadata(Thread& thread, std::string bytes);
int64_t chunkStartNanos();  // since 1970

// Writes the waiting events to the chunk, if there is one. Returns whether the chunk is then due to end.
bool writeEvents(Thread& thread);
// The same, and lets streams read them.
void flush(Thread& thread);

}  // namespace vm::recorder
