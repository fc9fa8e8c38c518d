#include "vm/recorder/chunk_file.h"

#include <utility>

#include "port/file.h"
#include "vm/recorder/encoding.h"

namespace vm::recorder {
namespace {

constexpr std::string_view kMagicAndVersion{"FLR\0\0\2\0\1", 8};
constexpr size_t kHeaderBytes = 68;
constexpr size_t kGenerationAt = 64;
// Two generations have a meaning of their own.
constexpr uint8_t kFinished = 0;
constexpr uint8_t kBeingRewritten = 255;
// The flags in the header's last byte.
constexpr uint8_t kCompressedNumbers = 1;
constexpr uint8_t kLastChunk = 2;

constexpr uint64_t kMetadataType = 0;
constexpr uint64_t kCheckpointType = 1;
// The kinds of checkpoint. A stream delivers the events that it has gathered when it reaches the end of a flush.
constexpr uint8_t kEndsFlush = 1;
constexpr uint8_t kHasHeader = 2;

uint64_t newMark() {
  static constinit std::atomic<uint64_t> last = 0;
  return ++last;
}

}  // namespace

ChunkFile::ChunkFile(port::RewritableFile file, Moment start)
    : file_(std::move(file)), start_(start), chunkMark_(newMark()), flushMark_(chunkMark_) {
  written_.size = published_.size = kHeaderBytes;
}

OrProblem<ChunkFile> ChunkFile::create(const std::string& path, Moment start) {
  std::optional<port::RewritableFile> file = port::RewritableFile::create(path);
  if (!file) return Problem(port::lastErrorText());
  ChunkFile chunk(std::move(*file), start);
  if (chunk.file_.writeAt(0, chunk.header(chunk.published_, start, Stage::Growing))) return chunk;
  const Problem problem = port::lastErrorText();
  chunk.file_.truncate(0);
  return problem;
}

std::string ChunkFile::header(const Contents& contents, Moment now, Stage stage) const {
  std::string out(kMagicAndVersion);
  for (const uint64_t place : {contents.size, contents.checkpointAt, contents.metadataAt})
    putBigEndian(out, place, sizeof(place));
  for (const int64_t time :
       {start_.epochNanos, now.epochNanos - start_.epochNanos, start_.ticks, port::kNanosPerSecond})
    putBigEndian(out, time, sizeof(time));
  putBigEndian(out, stage == Stage::Growing ? generation_ : kFinished, 1);
  putBigEndian(out, kCompressedNumbers | (stage == Stage::LastOfAll ? kLastChunk : 0), kHeaderBytes - out.size());
  return out;
}

bool ChunkFile::write(std::string_view bytes) {
  return file_.writeAt(std::exchange(written_.size, written_.size + bytes.size()), bytes);
}

bool ChunkFile::writeEvent(std::string_view body, uint64_t& place) {
  std::string event;
  putEvent(event, body);
  place = written_.size;
  return write(event);
}

std::string ChunkFile::checkpointStart(int64_t ticks, uint8_t kind, size_t poolCount) const {
  const uint64_t toPrevious = written_.checkpointAt == 0 ? 0 : written_.checkpointAt - written_.size;
  std::string out;
  for (const uint64_t field : std::initializer_list<uint64_t>{kCheckpointType, static_cast<uint64_t>(ticks),
                                                              /*duration=*/0, toPrevious, kind, poolCount})
    putNumber(out, field);
  return out;
}

// A stream of the JDK's forgets the strings, though no other constants, whenever the metadata changes. So each flush
// has all the strings that it needs.
void ChunkFile::gatherUnwritten(const std::vector<ConstantRef>& uses, Pools& pools) const {
  static const int64_t kStringType = layoutOf("java.lang.String").id;
  for (const ConstantRef& constant : uses) {
    const uint64_t mark = constant->typeId == kStringType ? flushMark_ : chunkMark_;
    if (std::exchange(constant->writtenMark, mark) == mark) continue;
    pools[constant->typeId].push_back(constant.get());
    gatherUnwritten(constant->value.uses, pools);
  }
}

bool ChunkFile::writeConstants(const std::vector<ConstantRef>& uses) {
  Pools pools;
  gatherUnwritten(uses, pools);
  if (pools.empty()) return true;
  std::string body = checkpointStart(ticksNow(), 0, pools.size());
  for (const auto& [typeId, constants] : pools) {
    putNumber(body, typeId);
    putNumber(body, constants.size());
    for (const Constant* constant : constants) {
      putNumber(body, constant->key);
      body += constant->value.bytes;
    }
  }
  return writeEvent(body, written_.checkpointAt);
}

Problem ChunkFile::append(const Block& block) {
  unpublishedEventBytes_ += block.bytes.size();
  return writeConstants(block.uses) && write(block.bytes) ? Problem() : rollBack();
}

bool ChunkFile::writeMetadata(const Metadata& metadata, Moment now) {
  if (std::exchange(written_.metadataNumber, metadata.number) == metadata.number) return true;
  std::string body;
  for (const uint64_t field : std::initializer_list<uint64_t>{kMetadataType, static_cast<uint64_t>(now.ticks),
                                                              /*duration=*/0, metadata.number})
    putNumber(body, field);
  return writeEvent(body + metadata.bytes, written_.metadataAt);
}

// A stream in another process, through JMX, gets each byte of the file once. So it learns of the new header from a
// copy, which is the only constant of a checkpoint. The copy already counts that checkpoint.
bool ChunkFile::writeHeaderCopy(Moment now, Stage stage) {
  std::string body = checkpointStart(now.ticks, kHasHeader | (stage == Stage::Growing ? kEndsFlush : 0), 1);
  putNumber(body, layoutOf("jdk.types.ChunkHeader").id);
  putNumber(body, 1);  // constant
  putNumber(body, 1);  // its key
  putNumber(body, kHeaderBytes);
  Contents after = written_;
  after.checkpointAt = written_.size;
  after.size += bytesOfSize(body.size() + kHeaderBytes) + body.size() + kHeaderBytes;
  return writeEvent(body + header(after, now, stage), written_.checkpointAt);
}

bool ChunkFile::rewriteHeader(Moment now, Stage stage) {
  std::string bytes = header(published_, now, stage);
  const std::string generation(1, std::exchange(bytes[kGenerationAt], static_cast<char>(kBeingRewritten)));
  return file_.writeAt(kGenerationAt, bytes.substr(kGenerationAt, 1)) && file_.writeAt(0, bytes) &&
         file_.writeAt(kGenerationAt, generation);
}

Problem ChunkFile::publish(const Metadata& metadata, Moment now, Stage stage) {
  generation_ = generation_ % (kBeingRewritten - 1) + 1;
  Problem problem;
  if (writeMetadata(metadata, now) && writeHeaderCopy(now, stage)) {
    published_ = written_;
    unpublishedEventBytes_ = 0;
    flushMark_ = newMark();
  } else {
    problem = rollBack();
  }
  // A chunk without metadata would spoil any recording that it became part of, while an empty file adds nothing.
  if (stage != Stage::Growing && published_.metadataAt == 0)
    file_.truncate(0);
  else if (!rewriteHeader(now, stage))
    return port::lastErrorText();
  return problem;
}

Problem ChunkFile::rollBack() {
  Problem problem = port::lastErrorText();
  written_ = published_;
  file_.truncate(written_.size);
  chunkMark_ = flushMark_ = newMark();
  countLostBytes(std::exchange(unpublishedEventBytes_, 0));
  return problem;
}

}  // namespace vm::recorder
