#include "jit/debuginfo/recorder.h"

#include <gtest/gtest.h>

#include <random>

#include "vm/support/low.h"

namespace jit {
namespace {

using vm::SiteKind;
using vm::ValueLocation;

vm::Method* method(uint32_t number) { return vm::fromLowAddress<vm::Method>(0x1000'0000 + 64 * number); }

struct WrittenScope {
  vm::Method* method;
  uint32_t bci;
  uint8_t flags;
  std::vector<ValueLocation> lists[3];
};

struct WrittenSite {
  uint32_t offset;
  std::vector<WrittenScope> scopes;
  std::vector<vm::EliminatedObject> objects;
  std::vector<vm::FrameRoot> roots;
};

class RandomSites {
 public:
  explicit RandomSites(unsigned seed) : random_(seed) {}

  // Each site keeps some of the last one's callers, as the sites of real code do.
  WrittenSite next() {
    site_.offset += 1 + below(300);
    site_.scopes.resize(below(site_.scopes.size() + 1));
    for (uint32_t left = 1 + below(3); left > 0; --left) {
      site_.scopes.push_back(
          {method(below(5)), below(65536), static_cast<uint8_t>(below(64)), {values(), values(), values()}});
    }
    site_.objects.resize(below(3));
    for (vm::EliminatedObject& object : site_.objects) {
      object = {below(1U << 31), static_cast<int32_t>(below(17)), {}};
      for (const ValueLocation& value : values())
        object.fields.push_back({below(4000), static_cast<uint8_t>(below(4)), value});
    }
    site_.roots.resize(below(6));
    for (vm::FrameRoot& root : site_.roots) root = {below(5000), below(2) == 0, below(2) == 0};
    return site_;
  }

 private:
  uint32_t below(size_t bound) { return random_() % bound; }

  std::vector<ValueLocation> values() {
    std::vector<ValueLocation> result(below(5));
    for (ValueLocation& value : result) {
      const auto kind = static_cast<ValueLocation::Kind>(below(5));
      if (kind != ValueLocation::Kind::Dead)
        value = {kind, static_cast<vm::ValueType>(below(5)), static_cast<int64_t>(random_()) >> below(64)};
    }
    return result;
  }

  std::mt19937_64 random_;
  WrittenSite site_{};
};

void expectReadBack(const vm::DebugInfo& info, const WrittenSite& written) {
  const vm::Site* site = info.siteFrom(written.offset);
  ASSERT_TRUE(site != nullptr && site->offset == written.offset);
  vm::Chunk chunk = site->scope;
  for (auto expected = written.scopes.rbegin(); expected != written.scopes.rend(); ++expected) {
    const vm::Scope scope = info.scope(chunk);
    EXPECT_TRUE(scope.method == expected->method && scope.bci == expected->bci && scope.flags == expected->flags);
    EXPECT_TRUE(info.values(scope.locals) == expected->lists[0] && info.values(scope.stack) == expected->lists[1] &&
                info.values(scope.monitors) == expected->lists[2]);
    chunk = scope.caller;
  }
  EXPECT_EQ(chunk, 0U);
  EXPECT_TRUE(info.objects(site->objects) == written.objects);
  std::vector<vm::FrameRoot> roots;
  info.forEachRoot(site->roots, [&](vm::FrameRoot root) { roots.push_back(root); });
  EXPECT_TRUE(roots == written.roots);
}

TEST(Recorder, RandomScopeTreesReadBack) {
  for (unsigned seed = 0; seed < 50; ++seed) {
    RandomSites random(seed);
    std::vector<WrittenSite> written;
    Recorder recorder;
    for (int i = 0; i < 60; ++i) {
      const WrittenSite& site = written.emplace_back(random.next());
      recorder.beginSite(site.offset, SiteKind::Call);
      for (const WrittenScope& scope : site.scopes)
        recorder.addScope(scope.method, scope.bci, scope.flags, scope.lists[0], scope.lists[1], scope.lists[2]);
      recorder.setObjects(site.objects);
      recorder.setRoots(site.roots);
      recorder.endSite();
    }
    const vm::DebugInfo info = recorder.finish();
    for (const WrittenSite& site : written) expectReadBack(info, site);
    EXPECT_GT(recorder.statistics().chunksShared, 0U);
  }
}

void record(Recorder& recorder, uint32_t offset, SiteKind kind, uint32_t bci) {
  recorder.beginSite(offset, kind);
  recorder.addScope(method(0), bci, 0);
  recorder.endSite();
}

TEST(Recorder, SharesEqualScopesAndMergesEqualPositions) {
  Recorder recorder;
  record(recorder, 4, SiteKind::Position, 1);
  record(recorder, 8, SiteKind::Position, 1);
  record(recorder, 12, SiteKind::Position, 2);
  record(recorder, 20, SiteKind::Call, 1);
  const vm::DebugInfo info = recorder.finish();
  ASSERT_EQ(info.sites().size(), 3U);
  EXPECT_EQ(info.siteFrom(2)->offset, 8U);
  EXPECT_EQ(info.sites()[0].scope, info.sites()[2].scope);
  EXPECT_EQ(recorder.statistics().sitesElided, 1U);
}

// NOLINTNEXTLINE(readability-function-cognitive-complexity): the macros'
TEST(RecorderDeathTest, RefusesMisuse) {
  Recorder recorder;
  record(recorder, 8, SiteKind::Call, 1);
  EXPECT_DEATH(record(recorder, 8, SiteKind::Call, 1), "offset");
  EXPECT_DEATH(recorder.addScope(method(0), 0, 0), "inSite_");
  recorder.beginSite(9, SiteKind::Call);
  EXPECT_DEATH(recorder.beginSite(10, SiteKind::Call), "inSite_");
  recorder.addScope(method(0), 0, 0);
  recorder.endSite();
  recorder.finish();
  EXPECT_DEATH(recorder.beginSite(11, SiteKind::Call), "finished_");
}

}  // namespace
}  // namespace jit
