#include "gc/analysis/summary.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "port/escape.h"

namespace gc::analysis {
namespace {

Distribution distributionOf(std::string name, std::vector<double> samples) {
  if (samples.empty()) return {std::move(name)};
  std::sort(samples.begin(), samples.end());
  const size_t count = samples.size();
  const double total = std::accumulate(samples.begin(), samples.end(), 0.0);
  return {
      std::move(name), count, samples.front(), total / static_cast<double>(count), samples[(count * 99 + 99) / 100 - 1],
      samples.back(),  total};
}

std::vector<Distribution> distributionsOf(const std::vector<Phase>& all) {
  std::vector<std::string> names;
  std::unordered_map<std::string, std::vector<double>> samples;
  for (const Phase& phase : all) {
    if (!samples.contains(phase.name)) names.push_back(phase.name);
    samples[phase.name].push_back(phase.millis);
  }
  std::vector<Distribution> phases;
  phases.reserve(names.size());
  for (const std::string& name : names) phases.push_back(distributionOf(name, std::move(samples[name])));
  return phases;
}

std::vector<Distribution> distributionsOf(const Background& background) {
  std::vector<Phase> all;
  for (const ConcurrentCollection& collection : background.collections) {
    all.push_back({"collection", collection.millis});
    if (collection.pacedMillis != 0) all.push_back({"pacing", collection.pacedMillis});
  }
  all.insert(all.end(), background.phases.begin(), background.phases.end());
  return distributionsOf(all);
}

std::string jsonOf(const Distribution& d) {
  return fmt::format(
      R"({{"count": {}, "min_ms": {:.3f}, "mean_ms": {:.3f}, "p99_ms": {:.3f}, "max_ms": {:.3f}, "total_ms": {:.3f}}})",
      d.count, d.min, d.mean, d.p99, d.max, d.total);
}

std::string jsonOf(const std::vector<Distribution>& all) {
  std::string members;
  for (const Distribution& each : all) {
    members +=
        fmt::format("{}\n      \"{}\": {}", members.empty() ? "" : ",", port::escapeJson(each.name), jsonOf(each));
  }
  return "{" + members + "\n    }";
}

std::string jsonOf(const std::map<std::string, size_t>& counts) {
  std::string members;
  for (const auto& [name, count] : counts)
    members += fmt::format("{}\"{}\": {}", members.empty() ? "" : ", ", port::escapeJson(name), count);
  return "{" + members + "}";
}

}  // namespace

Summary summarize(const Run& run) {
  Summary summary{.concurrent = distributionsOf(run.background)};
  std::vector<Phase> phases;
  std::vector<double> all;
  std::vector<double> scavenges;
  std::vector<double> globals;
  std::vector<double> steps;
  std::vector<double> stops;
  for (const Pause& pause : run.pauses) {
    all.push_back(pause.millis);
    if (pause.kind == PauseKind::Scavenge) scavenges.push_back(pause.millis);
    if (pause.kind == PauseKind::Global) globals.push_back(pause.millis);
    if (pause.kind == PauseKind::Concurrent) steps.push_back(pause.millis);
    phases.insert(phases.end(), pause.phases.begin(), pause.phases.end());
    stops.push_back(pause.millisToStop);
    summary.allocatedBytes += pause.allocatedBytes;
    summary.promotedBytes += pause.promotedBytes;
    summary.elapsedSeconds = std::max(summary.elapsedSeconds, pause.startSeconds + pause.millis / 1000);
  }
  summary.pauses = {distributionOf("all", all), distributionOf("scavenge", scavenges),
                    distributionOf("global", globals)};
  if (!steps.empty()) summary.pauses.push_back(distributionOf("concurrent", steps));
  summary.phases = distributionsOf(phases);
  for (const std::string& reason : run.background.haltReasons) ++summary.halts[reason];
  summary.timeToSafepoint = distributionOf("time to safepoint", stops);
  const double pausedShare =
      summary.elapsedSeconds == 0 ? 0 : summary.pauses.front().total / 1000 / summary.elapsedSeconds;
  summary.throughputPercent = 100 * std::max(1 - pausedShare, 0.0);
  return summary;
}

std::vector<Distribution> rowsOf(const Summary& summary) {
  std::vector<Distribution> rows;
  const auto add = [&](const char* before, const std::vector<Distribution>& group, const char* after) {
    for (const Distribution& each : group) rows.emplace_back(each).name = before + each.name + after;
  };
  add("", summary.pauses, " pauses");
  rows.push_back(summary.timeToSafepoint);
  add("phase ", summary.phases, "");
  add("concurrent ", summary.concurrent, "");
  return rows;
}

std::vector<std::pair<std::string, std::string>> notesOf(const Run& run, const Summary& summary) {
  std::vector<std::pair<std::string, std::string>> notes;
  for (const auto& [label, bytes] :
       {std::pair{"evacuated", run.background.evacuatedBytes}, {"returned", run.background.returnedBytes}}) {
    if (bytes != 0) notes.emplace_back(label, fmt::format("{:.1f} MiB", static_cast<double>(bytes) / kBytesPerMiB));
  }
  for (const auto& [reason, count] : summary.halts) notes.emplace_back("halted", fmt::format("{} ({})", count, reason));
  return notes;
}

std::string asText(const std::vector<Run>& runs) {
  std::string text;
  for (const Run& run : runs) {
    const Summary summary = summarize(run);
    text += fmt::format("{}{}{}\n", text.empty() ? "" : "\n", run.name(),
                        run.policy.empty() ? "" : " (" + run.policy + ")");
    const std::vector<Distribution> rows = rowsOf(summary);
    size_t width = 20;
    for (const Distribution& row : rows) width = std::max(width, row.name.size());
    text += fmt::format("  {:<{}}{:>8}{:>11}{:>11}{:>11}{:>11}{:>12}\n", "milliseconds", width, "count", "min", "mean",
                        "p99", "max", "total");
    for (const Distribution& d : rows) {
      text += fmt::format("  {:<{}}{:>8}{:>11.3f}{:>11.3f}{:>11.3f}{:>11.3f}{:>12.3f}\n", d.name, width, d.count, d.min,
                          d.mean, d.p99, d.max, d.total);
    }
    text += fmt::format("  throughput       {:.2f}% of {:.3f} s\n", summary.throughputPercent, summary.elapsedSeconds);
    for (const auto& [label, bytes] :
         {std::pair{"allocation rate", summary.allocatedBytes}, {"promotion rate", summary.promotedBytes}}) {
      text += fmt::format("  {:<17}{:.2f} MiB/s ({:.1f} MiB)\n", label, summary.perSecond(bytes) / kBytesPerMiB,
                          static_cast<double>(bytes) / kBytesPerMiB);
    }
    for (const auto& [label, note] : notesOf(run, summary)) text += fmt::format("  {:<17}{}\n", label, note);
  }
  return text;
}

std::string asJson(const std::vector<Run>& runs) {
  std::string items;
  for (const Run& run : runs) {
    const Summary summary = summarize(run);
    std::string files;
    for (const std::string& file : run.files)
      files += fmt::format("{}\"{}\"", files.empty() ? "" : ", ", port::escapeJson(file));
    items += fmt::format(R"({}
  {{
    "files": [{}],
    "policy": "{}",
    "cut_off": {},
    "damaged_pauses": {},
    "elapsed_s": {:.6f},
    "throughput_percent": {:.3f},
    "allocated_bytes": {},
    "allocated_bytes_per_s": {:.0f},
    "promoted_bytes": {},
    "promoted_bytes_per_s": {:.0f},
    "time_to_safepoint": {},
    "pauses": {},
    "phases": {},
    "concurrent": {},
    "halted": {},
    "evacuated_bytes": {},
    "returned_bytes": {}
  }})",
                         items.empty() ? "" : ",", files, port::escapeJson(run.policy), run.isCutOff, run.damagedPauses,
                         summary.elapsedSeconds, summary.throughputPercent, summary.allocatedBytes,
                         summary.perSecond(summary.allocatedBytes), summary.promotedBytes,
                         summary.perSecond(summary.promotedBytes), jsonOf(summary.timeToSafepoint),
                         jsonOf(summary.pauses), jsonOf(summary.phases), jsonOf(summary.concurrent),
                         jsonOf(summary.halts), run.background.evacuatedBytes, run.background.returnedBytes);
  }
  return "[" + items + "\n]\n";
}

}  // namespace gc::analysis
