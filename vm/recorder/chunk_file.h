// One chunk of a recording, as a file. A recording is any number of chunks, one after another.
//
// A chunk is a header and then events. Two types of events are special: a *checkpoint* has constants and the distance
// to the checkpoint before it, and *metadata* describes all types. The header gives the chunk's size and the places of
// the last checkpoint and metadata. A stream reads the file while it grows, as far as the header says.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "port/problem.h"
#include "port/rewritable_file.h"
#include "vm/recorder/clock.h"
#include "vm/recorder/storage.h"

namespace vm::recorder {

// The JDK's description of all types, which the VM only copies.
struct Metadata {
  std::string bytes;
  uint64_t number = 0;  // rises with each change
};

// A failed write takes the file back to what was last published, so that it stays readable, and later writes may
// succeed again. The events in between count as lost.
class ChunkFile {
 public:
  enum class Stage : uint8_t { Growing, Finished, LastOfAll };

  static OrProblem<ChunkFile> create(const std::string& path, Moment start);

  [[nodiscard]] uint64_t size() const { return written_.size; }
  Problem append(const Block& block);
  // Makes all that has been appended visible to readers. Nothing may follow a stage other than Growing.
  Problem publish(const Metadata& metadata, Moment now, Stage stage);

 private:
  using Pools = std::map<int64_t, std::vector<const Constant*>>;  // by type

  struct Contents {
    uint64_t size = 0;
    uint64_t checkpointAt = 0;
    uint64_t metadataAt = 0;
    uint64_t metadataNumber = 0;
  };

  ChunkFile(port::RewritableFile file, Moment start);

  [[nodiscard]] std::string header(const Contents& contents, Moment now, Stage stage) const;
  [[nodiscard]] std::string checkpointStart(int64_t ticks, uint8_t kind, size_t poolCount) const;
  bool write(std::string_view bytes);
  bool writeEvent(std::string_view body, uint64_t& place);
  void gatherUnwritten(const std::vector<ConstantRef>& uses, Pools& pools) const;
  bool writeConstants(const std::vector<ConstantRef>& uses);
  bool writeMetadata(const Metadata& metadata, Moment now);
  bool writeHeaderCopy(Moment now, Stage stage);
  bool rewriteHeader(Moment now, Stage stage);
  Problem rollBack();

  port::RewritableFile file_;
  Moment start_;
  uint64_t chunkMark_;  // is on the constants that the file has
  uint64_t flushMark_;  // is on the strings that have been written since the last flush
  Contents written_;
  Contents published_;
  uint64_t unpublishedEventBytes_ = 0;
  uint8_t generation_ = 1;  // changes with the header, so that a reader can tell that it has read a consistent one
};

}  // namespace vm::recorder
