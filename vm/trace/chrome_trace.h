// Writes trace records as a JSON array in the Trace Event Format, which Perfetto and Chrome open. The viewer draws a
// track for each thread, and a slice on the track for each interval of time.
#pragma once

#include <deque>
#include <map>

#include "vm/trace/record.h"
#include "vm/trace/trace_file.h"

namespace vm::trace {

class ChromeTrace {
 public:
  ChromeTrace(port::OutputFile file, std::string path);

  void add(const Record& record);
  void close() { file_.close("\n]\n"); }

 private:
  struct Slice {
    int64_t start;
    int64_t end;
  };
  struct Track {
    std::string threadName;
    std::deque<Slice> slices;  // the most recent slices that no other slice contains
  };

  static int64_t nestedStart(Track& track, Slice slice);

  TraceFile file_;
  port::Mutex lock_{port::LockRank::ChromeTrace};
  std::map<int32_t, Track> tracks_ VM_GUARDED_BY(lock_);
};

}  // namespace vm::trace
