// Traces for tests to write, read and summarize.
#pragma once

#include <algorithm>
#include <array>
#include <random>
#include <sstream>
#include <string>
#include <vector>

#include "traces/formats.hpp"

namespace tilewave::test {

/// Ten seconds, with figures that are easy to add up:
///
///     second    0 1 2 3 4 5 6 7 8 9
///     CPU 0     potrf . . . . . gemm    (0-2, 8-9)
///     CPU 1     idle throughout
///     Stream 0  gemm 2-5
///     Stream 1  gemm 4-6, chase 6-6.5
///     Upload    1-3, 4-5
///     Download  6-8
inline traces::Trace small_trace() {
  using traces::RowKind;
  return {.duration = 10,
          .rows = {{"CPU 0", RowKind::cpu},
                   {"CPU 1", RowKind::cpu},
                   {"Stream 0", RowKind::stream},
                   {"Stream 1", RowKind::stream},
                   {"Upload", RowKind::upload},
                   {"Download", RowKind::download},
                   {"Sweeps", RowKind::sweeps}},
          .spans = {{0, 0, 2, "potrf", "factor", "tile 1,1", 4e9, 0, 1},
                    {4, 1, 3, "upload", "", "tile 2,1", 0, 5ULL << 30, 0},
                    {2, 2, 5, "gemm", "factor", "tile 2,2", 6e12, 0, 2},
                    {3, 4, 6, "gemm", "solve", "tile 3,2", 2e12, 0, 3},
                    {4, 4, 5, "upload", "", "tile 3,1", 0, 1ULL << 30, 0},
                    {3, 6, 6.5, "chase", "solve", "sweeps 1-64", 0, 0, 4},
                    {6, 6, 6.25, "sweep", "solve", "sweep 1", 0, 0, 0},
                    {5, 6, 8, "download", "", "tile 3,2", 0, 1ULL << 20, 0},
                    {0, 8, 9, "gemm", "solve", "tile 3,3", 1e9, 0, 5}},
          .counters = {{"GPU memory", {{1, 5 * 0x1p30}, {4, 6 * 0x1p30}, {8, 0}}}, {"Ready tasks", {{0, 1}, {2, 0}}}},
          .dependencies = {{1, 2}, {1, 3}, {3, 4}, {2, 5}}};
}

/// Text that means something to one of the formats or its viewers.
inline std::vector<std::string> awkward_names() {
  return {"two words",
          " padded ",
          "\"quoted\"",
          "it's",
          "line\nbreak\r",
          "tab\t",
          "<b>&amp;",
          "]]>",
          "# hash",
          "%EventDef",
          "back\\N\\",
          "\\x22",
          "",
          "-",
          "idle",
          "@n0",
          "@idle",
          "0",
          "Schrödinger",
          "\xff\xc3(",
          "\uFFFF",
          {'a', '\0', 'b'},
          std::string(480, '"')};
}

/// A task for each awkward name, which is also its stage and its detail.
inline traces::Trace awkward_trace() {
  traces::Trace trace;
  trace.rows = {{"CPU \"0\" <#>", traces::RowKind::cpu}};
  trace.counters = {{"Ready \"tasks\" <#>", {{0, 1}}}};
  for (const std::string& name : awkward_names()) {
    trace.spans.push_back({0, trace.duration, trace.duration + 1, name, name, name, 1, 0, trace.spans.size() + 1});
    trace.duration += 1;
  }
  return trace;
}

/// Two tasks whose texts differ only after thousands of bytes.
inline traces::Trace wordy_trace() {
  traces::Trace trace = small_trace();
  const std::string text = std::string(479, '"') + "ö" + std::string(5000, 'x');
  trace.spans = {{0, 0, 1, text + '1', text, text, 1, 0, 1}, {0, 1, 2, text + '2', text, text, 1, 0, 2}};
  return trace;
}

/// Spans with unround times, some touching and some of no length, on eight CPU rows.
inline traces::Trace random_trace(std::size_t count, unsigned seed) {
  constexpr std::array names{"gemm", "syrk", "trsm", "potrf"};
  std::mt19937_64 random(seed);
  const auto length = [&] { return random() % 4 == 0 ? 0 : std::uniform_real_distribution(0.0, 1e-4)(random); };
  traces::Trace trace;
  for (int i = 0; i < 8; ++i) trace.rows.push_back({"CPU " + std::to_string(i), traces::RowKind::cpu});
  trace.counters = {{"Ready tasks", {}}};
  std::vector<double> clocks(trace.rows.size(), 0);
  for (std::size_t task = 1; task <= count; ++task) {
    const std::size_t row = random() % clocks.size();
    const double start = clocks[row] + length();
    clocks[row] = start + length();
    trace.spans.push_back({row, start, clocks[row], names[random() % names.size()],
                           2 * task < count ? "first" : "second", "tile " + std::to_string(task), 1e9 * length(),
                           random(), task});
    trace.duration = std::max(trace.duration, clocks[row]);
    trace.counters[0].samples.push_back({trace.duration, static_cast<double>(random() % 100)});
  }
  std::stable_sort(trace.spans.begin(), trace.spans.end(), [](auto& a, auto& b) { return a.start < b.start; });
  return trace;
}

/// The small trace with two messages that overlap, of which one takes no time.
inline traces::Trace trace_with_messages() {
  traces::Trace trace = small_trace();
  trace.messages = {{0, 1, 2, 5, 4096}, {1, 0, 3, 3, std::uint64_t{1} << 40}};
  return trace;
}

/// As in written(traces::write_svg, trace).
template <class Write, class Value> std::string written(Write write, const Value& value) {
  std::ostringstream out;
  write(value, out);
  return out.str();
}

inline std::size_t occurrences(const std::string& text, const std::string& part) {
  std::size_t count = 0;
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + part.size())) ++count;
  return count;
}

}  // namespace tilewave::test
