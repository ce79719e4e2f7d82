// Writes the Chrome trace format, for Perfetto. It goes event by event, so that a long trace needs no second copy.
#include <cmath>
#include <ostream>

#include "traces/formats.hpp"
#include "traces/rows.hpp"
#include "traces/text.hpp"

namespace tilewave::traces {
namespace {

/// Perfetto counts whole nanoseconds. Rounding both ends first keeps spans that touch from overlapping there.
double nanoseconds(double seconds) { return std::round(seconds * 1e9); }
std::string as_microseconds(double nanoseconds) { return fixed(nanoseconds / 1000, 3); }

/// Leaves the event's object open.
std::ostream& begin_event(std::ostream& out, char phase, std::string_view name) {
  return out << ",\n"
             << R"({"ph":")" << phase << R"(","pid":1,"name":)" << json_string(name);
}

/// Rows are threads, numbered from 2: viewers take a thread with the process's number for its main thread.
std::size_t thread_of(std::size_t row) { return row + 2; }

void write_row(std::ostream& out, const Row& row, std::size_t index) {
  begin_event(out, 'M', "thread_name") << R"(,"tid":)" << thread_of(index);
  out << R"(,"args":{"name":)" << json_string(row.name) << "}}";
  begin_event(out, 'M', "thread_sort_index") << R"(,"tid":)" << thread_of(index);
  out << R"(,"args":{"sort_index":)" << index << "}}";
}

void write_span(std::ostream& out, const Span& span, RowKind kind) {
  const double start = nanoseconds(span.start);
  begin_event(out, 'X', span.name) << R"(,"tid":)" << thread_of(span.row) << R"(,"cat":")" << name_of(kind) << '"';
  out << R"(,"ts":)" << as_microseconds(start) << R"(,"dur":)" << as_microseconds(nanoseconds(span.end) - start);
  out << R"(,"args":{"detail":)" << json_string(span.detail);
  if (!span.stage.empty()) out << R"(,"stage":)" << json_string(span.stage);
  if (span.flops != 0) out << R"(,"flops":)" << exact(span.flops);
  if (span.bytes != 0) out << R"(,"bytes":)" << span.bytes;
  if (span.task != 0) out << R"(,"task":)" << span.task;
  out << "}}";
}

/// A flow's ends attach to the spans around them, so it starts just inside the task that packs the message.
void write_message(std::ostream& out, const Message& message, std::size_t number) {
  const auto write_end = [&](char phase, std::size_t row, double time) {
    begin_event(out, phase, "message") << R"(,"cat":"message","bp":"e","id":)" << number << R"(,"tid":)"
                                       << thread_of(row);
    out << R"(,"ts":)" << as_microseconds(time) << R"(,"args":{"bytes":)" << message.bytes << "}}";
  };
  write_end('s', message.from_row, nanoseconds(message.start) - 1);
  write_end('f', message.to_row, nanoseconds(message.end));
}

void write_counter(std::ostream& out, const Counter& counter) {
  for (const Sample& sample : counter.samples) {
    begin_event(out, 'C', counter.name) << R"(,"ts":)" << as_microseconds(nanoseconds(sample.time));
    out << R"(,"args":{"value":)" << exact(sample.value) << "}}";
  }
}

}  // namespace

void write_chrome(const Trace& trace, std::ostream& out) {
  out << R"({"displayTimeUnit":"ms","traceEvents":[)" << '\n';
  out << R"({"ph":"M","pid":1,"name":"process_name","args":{"name":"Tilewave"}})";
  for (std::size_t i = 0; i < trace.rows.size(); ++i) write_row(out, trace.rows[i], i);
  for (const Span& span : trace.spans) write_span(out, span, trace.rows.at(span.row).kind);
  for (std::size_t i = 0; i < trace.messages.size(); ++i) write_message(out, trace.messages[i], i);
  for (const Counter& counter : trace.counters) write_counter(out, counter);
  out << "\n]}\n";
}

}  // namespace tilewave::traces
