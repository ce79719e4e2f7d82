// A recorded run, as every trace format reads and writes it. Times are seconds since the trace began.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace tilewave::traces {

enum class RowKind { cpu, stream, upload, download, sweeps };

/// One line of the timeline. Its spans do not overlap.
struct Row {
  std::string name;
  RowKind kind = RowKind::cpu;

  bool operator==(const Row&) const = default;
};

/// A task, a transfer, or one sweep inside a GPU chase task.
struct Span {
  std::size_t row = 0;
  double start = 0;
  double end = 0;
  std::string name{};    ///< The codelet's, which may be any text; or "upload", "download", "sweep".
  std::string stage{};   ///< Empty for transfers.
  std::string detail{};  ///< Such as "tile 3,2" or "sweeps 1-64".
  double flops = 0;
  std::uint64_t bytes = 0;  ///< Of a transfer.
  std::uint64_t task = 0;   ///< Numbers tasks from 1 as submitted; 0 for other spans.

  bool operator==(const Span&) const = default;
};

struct Sample {
  double time = 0;
  double value = 0;

  bool operator==(const Sample&) const = default;
};

/// A step function, such as "GPU memory" in bytes or "Ready tasks". Samples ascend in time.
struct Counter {
  std::string name;
  std::vector<Sample> samples;

  bool operator==(const Counter&) const = default;
};

/// Task `to` had to wait for task `from`.
struct Dependency {
  std::uint64_t from = 0;
  std::uint64_t to = 0;

  bool operator==(const Dependency&) const = default;
};

/// Elements on their way between ranks: from the end of the task that packs them to the start of the one that receives.
struct Message {
  std::size_t from_row = 0;
  std::size_t to_row = 0;
  double start = 0;
  double end = 0;
  std::uint64_t bytes = 0;

  bool operator==(const Message&) const = default;
};

struct Trace {
  double duration = 0;
  std::vector<Row> rows;
  std::vector<Span> spans;  ///< Ascending by start.
  std::vector<Counter> counters;
  std::vector<Dependency> dependencies;  ///< Only a .dot file keeps them.
  std::vector<Message> messages{};       ///< Ascending by start.

  bool operator==(const Trace&) const = default;
};

/// The name's ending picks the format: .json (Chrome trace), .svg, .dot, or else Paje. Throws std::runtime_error.
void write_trace(const Trace& trace, const std::string& path);

}  // namespace tilewave::traces
