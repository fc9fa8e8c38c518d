#include "vm/dump/class_histogram.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "gc/heap.h"
#include "vm/heap/heap_roots.h"
#include "vm/model/loader.h"
#include "vm/runtime/modules.h"

namespace vm {
namespace {

struct Row {
  uint64_t instances = 0;
  uint64_t bytes = 0;
  std::string className;
};

std::string nameWithModule(const Class& type) {
  const Module* module = type.package->module;
  if (module == nullptr) return type.externalName();
  const std::string version = module->version == nullptr ? "" : fmt::format("@{}", module->version->text());
  return fmt::format("{} ({}{})", type.externalName(), module->name->text(), version);
}

std::vector<Row> countObjects(Thread& thread) {
  const StoppedHeap stopped(thread);
  std::unordered_map<const Class*, Row> rowOfClass;
  forEachHeapObject([&](Ref<Object> object) {
    Row& row = rowOfClass[&object->type()];
    ++row.instances;
    row.bytes += gc::objectSize(object.get());
  });
  std::vector<Row> rows;
  rows.reserve(rowOfClass.size());
  for (const auto& [type, row] : rowOfClass) rows.push_back({row.instances, row.bytes, nameWithModule(*type)});
  return rows;
}

}  // namespace

std::string formatClassHistogram(Thread& thread) {
  std::vector<Row> rows = countObjects(thread);
  std::ranges::sort(
      rows, [](const Row& a, const Row& b) { return std::tie(b.bytes, a.className) < std::tie(a.bytes, b.className); });
  std::string text = " num     #instances         #bytes  class name (module)\n";
  text.append(text.size() - 1, '-').push_back('\n');
  Row total;
  for (size_t number = 0; const Row& row : rows) {
    text += fmt::format("{:4}: {:13} {:14}  {}\n", ++number, row.instances, row.bytes, row.className);
    total.instances += row.instances;
    total.bytes += row.bytes;
  }
  return text + fmt::format("Total {:13} {:14}\n", total.instances, total.bytes);
}

}  // namespace vm
