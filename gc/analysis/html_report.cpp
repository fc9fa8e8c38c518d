// The page of vm-gclog --html: a table that compares the runs, and plots drawn as SVG on shared axes.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "gc/analysis/summary.h"
#include "port/escape.h"

namespace gc::analysis {
namespace {

constexpr size_t kColours = 6;
constexpr size_t kMostPausesWithDetails = 2000;

constexpr std::string_view kOpening = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>Garbage collection</title><link rel="icon" href="data:,">
<style>
:root { color-scheme: light dark; --grid: #8884 }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.5rem } h2 { font-size: 1.1rem; margin: 2rem 0 .2rem; overflow-wrap: anywhere }
p { margin: 0 0 .5rem; opacity: .75 }
.wide { overflow-x: auto }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { padding: .3rem .6rem; border-bottom: 1px solid var(--grid); text-align: right }
th:first-child { text-align: left; overflow-wrap: anywhere; min-width: 9rem } tbody th { font-weight: normal }
svg { width: 100%; min-width: 40rem } svg text { fill: CanvasText; font-size: 13px }
.grid { stroke: var(--grid) }
polyline { fill: none; stroke: var(--run); stroke-width: 1.2; stroke-linejoin: round }
.size { stroke-dasharray: 6 4; stroke-width: 1.6 }
circle { fill: var(--run); fill-opacity: .65 } rect { fill: none; stroke: var(--run); stroke-width: 2; pointer-events: all }
polygon { fill: var(--run) } .band { fill: var(--run); fill-opacity: .13 }
.key { display: inline-block; width: .8em; height: .8em; margin-right: .5em; background: var(--run) }
.run0 { --run: #2b7bd6 } .run1 { --run: #e06c00 } .run2 { --run: #1a9c6b }
.run3 { --run: #c8509b } .run4 { --run: #8a7ae0 } .run5 { --run: #a08a1e }
body:has(#show0:not(:checked)) g.run0, body:has(#show1:not(:checked)) g.run1, body:has(#show2:not(:checked)) g.run2,
body:has(#show3:not(:checked)) g.run3, body:has(#show4:not(:checked)) g.run4, body:has(#show5:not(:checked)) g.run5
{ display: none }
</style></head><body>
<h1>Garbage collection</h1>
)";

// An axis from zero to a round number, in about five steps. `from` and `to` are the coordinates of its ends.
class Axis {
 public:
  Axis(double largest, double from, double to) : from_(from), to_(to) {
    const double rough = (largest > 0 ? largest : 1) / 5;
    const double power = std::pow(10, std::floor(std::log10(rough)));
    for (const double factor : {10, 5, 2, 1}) {
      if (factor * power >= rough) step_ = factor * power;
    }
    steps_ = std::max(static_cast<int>(std::ceil(largest / step_)), 1);
  }

  [[nodiscard]] double place(double value) const { return from_ + (to_ - from_) * value / (step_ * steps_); }
  [[nodiscard]] int steps() const { return steps_; }
  [[nodiscard]] double tick(int index) const { return index * step_; }

 private:
  double from_;
  double to_;
  double step_ = 1;
  int steps_;
};

struct Plot {
  static constexpr double kLeft = 70;
  static constexpr double kRight = 960;
  static constexpr double kTop = 14;
  static constexpr double kBottom = 280;

  Plot(double seconds, double largest) : x(seconds, kLeft, kRight), y(largest, kBottom, kTop) {}

  [[nodiscard]] std::string around(const char* title, const char* unit, const std::string& marks) const {
    std::string svg = fmt::format(R"(<div class="wide"><svg viewBox="0 0 990 325" role="img" aria-label="{}">)", title);
    for (int i = 0; i <= y.steps(); ++i) {
      svg += fmt::format(
          R"(<path class="grid" d="M{0} {1:.1f}H{2}"/><text x="{3}" y="{1:.1f}" dy="4" text-anchor="end">{4:g}</text>)",
          kLeft, y.place(y.tick(i)), kRight, kLeft - 8, y.tick(i));
    }
    for (int i = 0; i <= x.steps(); ++i) {
      svg += fmt::format(
          R"(<path class="grid" d="M{0:.1f} {1}V{2}"/><text x="{0:.1f}" y="{2}" dy="18" text-anchor="middle">{3:g}</text>)",
          x.place(x.tick(i)), kTop, kBottom, x.tick(i));
    }
    svg += R"(<text x="515" y="320" text-anchor="middle">seconds</text>)";
    svg += fmt::format(R"svg(<text transform="translate(14 147) rotate(-90)" text-anchor="middle">{}</text>)svg", unit);
    return svg + '\n' + marks + "</svg></div>\n";
  }

  Axis x;
  Axis y;
};

// Keeps only the first, lowest, highest and last point of each column of pixels, so a long log makes a small page.
class Polyline {
 public:
  void add(double x, double y) {
    if (!column_.empty() && std::lround(x) != x_) flush();
    x_ = std::lround(x);
    column_.push_back(y);
  }

  std::string finish(const char* style) {
    if (!column_.empty()) flush();
    return fmt::format("<polyline class=\"{}\" points=\"{}\"/>\n", style, points_);
  }

 private:
  void flush() {
    const auto [low, high] = std::minmax_element(column_.begin(), column_.end());
    if (column_.size() > 4) column_ = {column_.front(), *low, *high, column_.back()};
    for (const double y : column_) points_ += fmt::format("{},{:.1f} ", x_, y);
    column_.clear();
  }

  long x_ = 0;
  std::vector<double> column_;
  std::string points_;
};

double mebibytes(uint64_t bytes) { return static_cast<double>(bytes) / kBytesPerMiB; }

std::string occupancyMarks(const Run& run, const Plot& plot) {
  Polyline used;
  Polyline size;
  for (const Pause& pause : run.pauses) {
    if (pause.kind == PauseKind::Other) continue;
    const double end = plot.x.place(pause.startSeconds + pause.millis / 1000);
    used.add(plot.x.place(pause.startSeconds), plot.y.place(mebibytes(pause.usedBefore)));
    used.add(end, plot.y.place(mebibytes(pause.usedAfter)));
    size.add(end, plot.y.place(mebibytes(pause.heapBytes)));
  }
  return used.finish("used") + size.finish("size");
}

// Collections that are less than a pixel apart share a band, so a long log makes a small page.
std::string concurrentBands(const Run& run, const Plot& plot) {
  std::vector<std::pair<double, double>> bands;
  for (const ConcurrentCollection& collection : run.background.collections) {
    const double left = plot.x.place(std::max(collection.startSeconds, 0.0));
    const double right = std::max(plot.x.place(collection.startSeconds + collection.millis / 1000), left + 1);
    if (bands.empty() || left > bands.back().second + 1) bands.emplace_back(left, right);
    bands.back().second = std::max(bands.back().second, right);
  }
  std::string marks;
  for (const auto& [left, right] : bands) {
    marks += fmt::format("<path class=\"band\" d=\"M{0:.1f} {2}H{1:.1f}V{3}H{0:.1f}Z\"/>\n",
                         std::min(left, Plot::kRight), std::min(right, Plot::kRight), Plot::kTop, Plot::kBottom);
  }
  return marks;
}

std::string markOf(PauseKind kind, double x, double y, const std::string& details) {
  if (kind == PauseKind::Global)
    return fmt::format("<rect x=\"{:.1f}\" y=\"{:.1f}\" width=\"7\" height=\"7\">{}</rect>\n", x - 3.5, y - 3.5,
                       details);
  if (kind == PauseKind::Concurrent) {
    return fmt::format("<polygon points=\"{0:.1f},{1:.1f} {2:.1f},{4:.1f} {3:.1f},{4:.1f}\">{5}</polygon>\n", x, y - 5,
                       x - 4.5, x + 4.5, y + 3, details);
  }
  return fmt::format("<circle cx=\"{:.1f}\" cy=\"{:.1f}\" r=\"2.5\">{}</circle>\n", x, y, details);
}

std::string pauseMarks(const Run& run, const Plot& plot) {
  constexpr double kCellPixels = 3;  // a crowded plot has one mark of each kind in a square of this size
  const bool isCrowded = run.pauses.size() > kMostPausesWithDetails;
  std::set<std::tuple<long, long, PauseKind>> drawn;
  std::string marks;
  for (const Pause& pause : run.pauses) {
    const double x = plot.x.place(pause.startSeconds);
    const double y = plot.y.place(pause.millis);
    if (isCrowded && !drawn.emplace(std::lround(x / kCellPixels), std::lround(y / kCellPixels), pause.kind).second)
      continue;
    const std::string details =
        fmt::format("<title>{:.3f} ms at {:.3f} s; {:.1f} to {:.1f} MiB</title>", pause.millis, pause.startSeconds,
                    mebibytes(pause.usedBefore), mebibytes(pause.usedAfter));
    marks += markOf(pause.kind, x, y, details);
  }
  return marks;
}

std::string keyOf(const Run& run, size_t index) {
  return fmt::format(R"(<span class="key run{}"></span>{})", index % kColours, port::escapeXml(run.name()));
}

std::string table(std::initializer_list<const char*> headings, const std::string& rows) {
  std::string html = R"(<div class="wide"><table><thead><tr>)";
  for (const char* heading : headings) html += fmt::format("<th>{}</th>", heading);
  return html + "</tr></thead><tbody>\n" + rows + "</tbody></table></div>\n";
}

std::string comparisonRow(const Run& run, const Summary& summary, size_t index) {
  const Distribution& all = summary.pauses.front();
  const std::string box = index < kColours ? fmt::format(R"(<input type="checkbox" id="show{}" checked> )", index) : "";
  return fmt::format(
      "<tr><th><label>{}{}</label>{}</th><td>{}</td><td>{}</td><td>{:.3f}</td><td>{:.3f}</td><td>{:.3f}</td>"
      "<td>{:.2f}%</td><td>{:.1f}</td><td>{:.1f}</td></tr>\n",
      box, keyOf(run, index), run.isCutOff ? " (cut off)" : "", port::escapeXml(run.policy), all.count, all.mean,
      all.p99, all.max, summary.throughputPercent, summary.perSecond(summary.allocatedBytes) / kBytesPerMiB,
      summary.perSecond(summary.promotedBytes) / kBytesPerMiB);
}

std::string detailsOf(const Run& run, const Summary& summary, size_t index) {
  std::string rows;
  for (const Distribution& d : rowsOf(summary)) {
    rows += fmt::format(
        "<tr><th>{}</th><td>{}</td><td>{:.3f}</td><td>{:.3f}</td><td>{:.3f}</td><td>{:.3f}</td><td>{:.3f}</td></tr>\n",
        port::escapeXml(d.name), d.count, d.min, d.mean, d.p99, d.max, d.total);
  }
  std::string notes;
  for (const auto& [label, note] : notesOf(run, summary))
    notes += fmt::format("<p>{}: {}</p>\n", label, port::escapeXml(note));
  return fmt::format("<h2>{}</h2>\n{}{}", keyOf(run, index),
                     table({"milliseconds", "count", "min", "mean", "p99", "max", "total"}, rows), notes);
}

}  // namespace

std::string asHtml(const std::vector<Run>& runs) {
  std::string comparison;
  std::string details;
  double seconds = 0;
  double longestPause = 0;
  uint64_t largestHeap = 0;
  for (size_t i = 0; i < runs.size(); ++i) {
    const Summary summary = summarize(runs[i]);
    comparison += comparisonRow(runs[i], summary, i);
    details += detailsOf(runs[i], summary, i);
    seconds = std::max(seconds, summary.elapsedSeconds);
    longestPause = std::max(longestPause, summary.pauses.front().max);
    for (const Pause& pause : runs[i].pauses) largestHeap = std::max({largestHeap, pause.heapBytes, pause.usedBefore});
  }

  const auto draw = [&](const char* title, const char* caption, const char* unit, double largest, auto marksOf) {
    const Plot plot(seconds, largest);
    std::string marks;
    for (size_t i = 0; i < runs.size(); ++i)
      marks += fmt::format("<g class=\"run{}\">{}{}</g>\n", i % kColours, concurrentBands(runs[i], plot),
                           marksOf(runs[i], plot));
    return fmt::format("<h2>{}</h2><p>{}</p>\n{}", title, caption, plot.around(title, unit, marks));
  };
  return std::string(kOpening) +
         table({"log", "policy", "pauses", "mean ms", "p99 ms", "max ms", "throughput", "allocated MiB/s",
                "promoted MiB/s"},
               comparison) +
         draw("Heap occupancy",
              "Solid: in use before and after each collection. Dashed: the size of the heap. Shaded: concurrent "
              "collections.",
              "MiB", mebibytes(largestHeap), occupancyMarks) +
         draw("Pauses",
              "Dots are scavenges, squares are global collections, and triangles are steps of a concurrent collection. "
              "Point at one for its figures.",
              "milliseconds", longestPause, pauseMarks) +
         details + "</body></html>\n";
}

}  // namespace gc::analysis
