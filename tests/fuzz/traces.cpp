// Any bytes are either refused clearly, or give a trace that can be summarized and converted.
#include <nlohmann/json.hpp>

#include "tests/fuzz/expect.hpp"
#include "tests/traces/samples.hpp"
#include "traces/summary.hpp"

namespace tilewave::test {
namespace {

void check_text(const std::string& text) {
  traces::Trace trace;
  try {
    std::istringstream in(text);
    trace = traces::read_paje(in, "run.paje");
  } catch (const std::runtime_error& error) {
    return expect_clear_refusal(error.what(), "run.paje");
  }
  const traces::Summary summary = traces::summarize(trace);
  expect(summary.duration >= 0, "a run takes no negative time");
  for (const traces::WorkerUse& worker : summary.workers) {
    expect(std::isfinite(worker.seconds) && worker.busy_share >= 0, "a worker's time is a number");
  }
  expect(written(traces::write_summary_text, summary).starts_with("Duration"), "the summary is printed");
  expect(nlohmann::json::accept(written(traces::write_summary_json, summary)), "the summary is JSON");
  expect(nlohmann::json::accept(written(traces::write_chrome, trace)), "the Chrome trace is JSON");
  expect(written(traces::write_svg, trace).size() < 1000 * text.size(), "the picture stays small");
}

}  // namespace
}  // namespace tilewave::test

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  tilewave::test::check_text({reinterpret_cast<const char*>(bytes), size});
  return 0;
}
