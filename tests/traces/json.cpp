// The Chrome trace and the summary for scripts.
#include <doctest/doctest.h>

#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

#include "tests/traces/samples.hpp"
#include "traces/summary.hpp"

namespace tilewave::test {
namespace {

using nlohmann::json;

json chrome_events(const traces::Trace& trace, const std::string& phase) {
  const json file = json::parse(written(traces::write_chrome, trace));
  json events = json::array();
  for (const json& event : file.at("traceEvents")) {
    if (event.at("ph") == phase) events.push_back(event);
  }
  return events;
}

json summary_of(const traces::Trace& trace) {
  return json::parse(written(traces::write_summary_json, traces::summarize(trace)));
}

TEST_CASE("the Chrome trace has a flow for each message") {
  const json starts = chrome_events(trace_with_messages(), "s");
  const json ends = chrome_events(trace_with_messages(), "f");
  REQUIRE(starts.size() == 2);
  REQUIRE(ends.size() == 2);
  CHECK(starts[0].at("id") == ends[0].at("id"));
  CHECK(starts[0].at("tid") != ends[0].at("tid"));
  CHECK(ends[0].at("ts") == 5e6);
}

TEST_CASE("the Chrome trace has named threads, spans in microseconds and counters") {
  const json spans = chrome_events(small_trace(), "X");
  REQUIRE(spans.size() == 9);
  CHECK(spans[2] == json::parse(R"({"ph": "X", "pid": 1, "tid": 4, "name": "gemm", "cat": "stream", "ts": 2e6,
      "dur": 3e6, "args": {"stage": "factor", "detail": "tile 2,2", "flops": 6e12, "task": 2}})"));
  CHECK(spans[1].at("args").at("bytes") == 5ULL << 30);

  const json names = chrome_events(small_trace(), "M");
  const json row =
      json::parse(R"({"ph": "M", "pid": 1, "tid": 4, "name": "thread_name", "args": {"name": "Stream 0"}})");
  CHECK(std::count(names.begin(), names.end(), row) == 1);

  const json samples = chrome_events(small_trace(), "C");
  REQUIRE(samples.size() == 5);
  CHECK(samples[4] == json::parse(R"({"ph": "C", "pid": 1, "name": "Ready tasks", "ts": 2e6, "args": {"value": 0}})"));
  CHECK(chrome_events({}, "X").empty());
}

TEST_CASE("rounding makes no spans of a Chrome thread overlap") {
  std::map<int, long> busy_until;
  for (const json& span : chrome_events(random_trace(2000, 5), "X")) {
    long& until = busy_until[span.at("tid").get<int>()];
    const long start = std::lround(1000 * span.at("ts").get<double>());
    REQUIRE(start >= until);
    until = start + std::lround(1000 * span.at("dur").get<double>());
  }
}

TEST_CASE("names stay names in JSON") {
  const json spans = chrome_events(awkward_trace(), "X");
  const json codelets = summary_of(awkward_trace()).at("codelets");
  const std::vector<std::string> names = awkward_names();
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::string expected = names[i] == "\xff\xc3(" ? "\uFFFD\uFFFD(" : names[i];
    CHECK(spans.at(i).at("name") == expected);
    CHECK(spans.at(i).at("args").at("detail") == expected);
    CHECK(codelets.at(i).at("name") == expected);
  }
}

TEST_CASE("the summary as JSON") {
  const json summary = summary_of(small_trace());
  CHECK(summary.at("duration") == 10);
  CHECK(summary.at("gpu_busy_share") == 0.45);
  CHECK(summary.at("hidden_share") == 0.5);
  CHECK(summary.at("codelets").at(0) == json::parse(R"({"name": "gemm", "device": "gpu", "count": 2, "seconds": 5,
      "elapsed": 4, "flops": 8e12, "flop_rate": 2e12})"));
  CHECK(summary.at("stages").at(1).at("name") == "solve");
  CHECK(summary.at("workers").at(0) ==
        json::parse(R"({"name": "CPU 0", "count": 2, "seconds": 3, "busy_share": 0.3})"));
  CHECK(summary.at("downloads") ==
        json::parse(R"({"count": 1, "bytes": 1048576, "seconds": 2, "hidden_seconds": 0.5})"));
  CHECK(summary.at("uploads").at("bytes") == 6ULL << 30);
  CHECK(summary.at("idle_gaps").at(0) ==
        json::parse(R"({"worker": "CPU 0", "start": 2, "seconds": 6, "next": "gemm"})"));
  CHECK(summary.at("stalls").at(1) == json::parse(R"({"start": 9, "seconds": 1, "next": null})"));
  CHECK(summary_of({}).at("hidden_share").is_null());
}

}  // namespace
}  // namespace tilewave::test
