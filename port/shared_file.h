// Files through which a process shows a part of its memory to others, as the performance counters do. The writer keeps
// its file locked, so that a file whose writer has died can be told from one in use, even from another container.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "port/private_folder.h"
#include "port/problem.h"

namespace port {

// The name of the effective user, or its number if it has no name.
[[nodiscard]] std::string userName();

// Makes a zeroed file, named after this process's id, that only its owner may open. The mapping is for ever.
OrProblem<std::span<uint8_t>> createSharedFile(const PrivateFolder& folder, size_t bytes);
void removeSharedFile(const PrivateFolder& folder);
// Removes the files of processes that no longer exist.
void removeStaleSharedFiles(const PrivateFolder& folder);

// Maps another process's file, from a folder of /tmp whose name starts with `folderPrefix`. For a process in a
// container, that is the container's /tmp. A file counts only if it and its folder belong to the process's user or to
// root, and no one else may write to them. What the caller writes to the memory does not reach the file.
OrProblem<std::span<uint8_t>> mapSharedFileOf(int process, const std::string& folderPrefix);
void unmapSharedFile(std::span<uint8_t> memory);

}  // namespace port
