// The JDK releases that the VM runs on, and the ranges of releases that the rows of the tables belong to.
//
// Code outside the tables does not compare release numbers. It reads a field of the running Release, or asks whether a
// member of the JDK exists.
#pragma once

#include <cstdint>

namespace vm {

struct Release {
  int number;
  uint16_t newestClassVersion;
  int32_t newestJniVersion;
  const char* sourceLauncher;  // the main class that runs a source file
  // Whether a virtual thread may leave its carrier while it holds a monitor, or waits for one (JEP 491).
  bool unmountsInMonitors;
  // Whether JVMTI refuses the locals of another thread that is running.
  bool hidesLocalsOfRunningThreads;
  // Whether JVMTI refuses a second request to hear of a frame's end.
  bool refusesDuplicateFramePops;
};

inline constexpr Release kReleases[] = {
    {17, 61, 0x0a'0000, "jdk.compiler/com.sun.tools.javac.launcher.Main", false, false, false},
    {21, 65, 0x15'0000, "jdk.compiler/com.sun.tools.javac.launcher.Main", false, true, false},
    {25, 69, 0x18'0000, "jdk.compiler/com.sun.tools.javac.launcher.SourceLauncher", true, true, true},
};

// The launcher sets this once, before any class is loaded.
inline constinit Release runningRelease = kReleases[0];

// A range of releases that includes both its ends. A row whose range lacks the running release matches nothing.
struct Releases {
  static constexpr uint8_t kOpenEnd = UINT8_MAX;

  uint8_t first;
  uint8_t last = kOpenEnd;

  [[nodiscard]] bool hasRunning() const { return first <= runningRelease.number && runningRelease.number <= last; }
};

constexpr Releases kSince17{17};
constexpr Releases kOnly17{17, 17};
constexpr Releases kUntil21{17, 21};
constexpr Releases kSince21{21};
constexpr Releases kOnly21{21, 21};
constexpr Releases kSince25{25};

}  // namespace vm
