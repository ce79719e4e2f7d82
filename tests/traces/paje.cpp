#include <doctest/doctest.h>

#include <locale>
#include <stdexcept>

#include "tests/io/failed_writes.hpp"
#include "tests/traces/samples.hpp"

namespace tilewave::test {
namespace {

using doctest::Contains;
using traces::Trace;

Trace parsed(const std::string& text) {
  std::istringstream in(text);
  return traces::read_paje(in, "run.paje");
}

Trace without_dependencies(Trace trace) {
  trace.dependencies.clear();
  return trace;
}

std::string small_file() { return written(traces::write_paje, small_trace()); }

/// Replaces `good` in the small trace's file, and expects `cause` at that line.
void check_refused(const std::string& good, const std::string& bad, const std::string& cause) {
  std::string text = small_file();
  const std::size_t at = text.find(good);
  REQUIRE(at != std::string::npos);
  const std::size_t line = occurrences(text.substr(0, at), "\n") + 1;
  const std::string message = "run.paje:" + std::to_string(line) + ": " + cause;
  CHECK_THROWS_WITH_AS(parsed(text.replace(at, good.size(), bad)), message.c_str(), std::runtime_error);
}

TEST_CASE("Paje reads back exactly what was written") {
  for (const Trace& trace :
       {Trace{}, small_trace(), awkward_trace(), trace_with_messages(), random_trace(2000, 1), random_trace(50, 2)}) {
    CHECK(parsed(written(traces::write_paje, trace)) == without_dependencies(trace));
  }
}

TEST_CASE("Paje cuts very long text between characters, and marks the cut") {
  CHECK(parsed(written(traces::write_paje, wordy_trace())).spans.at(1).detail == std::string(479, '"') + "…");
}

TEST_CASE("Paje does not hide spans that overlap or start early") {
  Trace trace = without_dependencies(small_trace());
  trace.spans[0].start = -1e-6;
  trace.spans[0].end = 8.5;
  CHECK(parsed(written(traces::write_paje, trace)) == trace);
}

TEST_CASE("Paje with a BOM, any line ending, blank lines and comments reads like a clean file") {
  std::string text = "\uFEFF# Tuesday's \"slow run\r\n";
  for (const char c : small_file()) text += c == '\n' ? "\r\n\r\n" : std::string{c};
  CHECK(parsed(text) == without_dependencies(small_trace()));
  std::erase(text, '\n');
  CHECK(parsed(text) == without_dependencies(small_trace()));
}

TEST_CASE("Paje cut short at any byte is refused") {
  const std::string text = small_file();
  for (std::size_t size = 0; size + 1 < text.size(); ++size) {
    CAPTURE(size);
    REQUIRE_THROWS_AS(parsed(text.substr(0, size)), std::runtime_error);
  }
  CHECK_THROWS_WITH(parsed(text.substr(0, text.rfind("\n5 ") + 1)), Contains("cut short"));
  CHECK_THROWS_WITH(parsed(""), "run.paje: the file is empty");
}

TEST_CASE("damaged Paje is refused with the line and the cause") {
  check_refused("format 1", "format 2", "the trace has format '2', but this Tilewave reads format '1'");
  check_refused("7 2 @r2", "7 2s @r2", "field 2, '2s', is not a valid number");
  check_refused("6e+12", "nan", "field 9, 'nan', is not a valid number");
  check_refused("5368709120 0", "-1 0", "field 10, '-1', is not a valid number");
  check_refused("7 2 @r2", "7 0.5 @r2", "the time 0.5 is earlier than the one before, 1");
  check_refused("@n2 5", "@n2 1e308", "the time 1e+308 is more than 10^9 seconds from the start");
  check_refused("4 0 @run", "5 -1 @Run @run\n4 0 @run", "the trace ends before it starts");
  check_refused("tile 2,2", std::string(1 << 20, 'x'), "the line is longer than 1 MiB");
  check_refused("@n2 5", "@n2 1", "the span ends before it starts");
  check_refused("7 2 @r2", "7 2 @r9", "the row '@r9' is not defined");
  check_refused("@n2 5", "@n9 5", "the name '@n9' is not defined");
  check_refused("8 4 @c0", "8 4 @c9", "the counter '@c9' is not defined");
  check_refused("7 2 @r2", "7 2", "11 fields expected, 10 found");
  check_refused("7 2 @r2", "77 2 @r2", "there is no event '77'");
  check_refused("\"tile 2,2\"", "\"tile 2,2", "a quote is not closed");
  check_refused("tile 2,2", "tile\\x2", "'tile\\x2' has a damaged escape");
  check_refused("\"CPU 1\" cpu", "\"CPU 1\" fpga", "there is no kind of row called 'fpga'");
  check_refused("4 0 @r1", "4 0 @r0", "'@r0' is defined twice");
  CHECK_THROWS_WITH(parsed(small_file() + small_file()), Contains("more text follows the end of the trace"));
}

TEST_CASE("other files are not taken for our Paje") {
  const Contains foreign("this is not a Paje trace written by Tilewave");
  CHECK_THROWS_WITH(parsed("%EventDef PajeDefineContainerType 1\n%EndEventDef\n1 MPIP 0 \"MPI Program\"\n"), foreign);
  CHECK_THROWS_WITH(parsed("%%MatrixMarket matrix array real general\n1 1\n2.5\n"), foreign);
  CHECK_THROWS_WITH(parsed(written(traces::write_chrome, small_trace())), foreign);
  CHECK_THROWS_WITH(parsed(written(traces::write_svg, small_trace())), foreign);
  CHECK_THROWS_WITH(parsed("\x1f\x8b\x08 \"\xff"), foreign);
  CHECK_THROWS_WITH(traces::read_trace("/dev/zero"), foreign);
}

TEST_CASE("a file's ending picks the format") {
  const ScratchFolder folder;
  const auto start_of = [&](const std::string& name) {
    traces::write_trace(small_trace(), folder.path(name));
    return file_contents(folder.path(name)).substr(0, 4);
  };
  CHECK(start_of("run.paje") == "%Eve");
  CHECK(start_of("run.json.trace") == "%Eve");
  CHECK(start_of("run.json") == "{\"di");
  CHECK(start_of("run.SVG") == "<svg");
  CHECK(start_of("run.dot") == "digr");
}

TEST_CASE("a trace file that cannot be written or read is named with the cause") {
  const ScratchFolder folder;
  CHECK_THROWS_WITH(traces::write_trace({}, folder.path("no/run.paje")), Contains("no/run.paje': No such file"));
  CHECK_THROWS_WITH(traces::write_trace({}, "/dev/full"), Contains("No space left"));
  CHECK_THROWS_WITH(traces::read_trace(folder.path("run.paje")), Contains("run.paje': No such file"));
  CHECK_THROWS_WITH(traces::read_trace(folder.path()), Contains("Is a directory"));
}

TEST_CASE("a full disk or a kill while a trace is written leaves the earlier file and no other") {
  for (const char* name : {"run.paje", "run.json", "run.svg", "run.dot"}) {
    check_failed_writes<std::runtime_error>(name, [](const std::string& path) { write_trace(small_trace(), path); });
  }
}

struct GermanDigits : std::numpunct<char> {
  char do_decimal_point() const override { return ','; }
  char do_thousands_sep() const override { return '.'; }
  std::string do_grouping() const override { return "\3"; }
};

TEST_CASE("the program's locale does not change a trace file") {
  const ScratchFolder folder;
  for (const std::string name : {"run.paje", "run.json", "run.svg"}) {
    traces::write_trace(small_trace(), folder.path(name));
    const std::locale before = std::locale::global(std::locale(std::locale(), new GermanDigits));
    traces::write_trace(small_trace(), folder.path("german-" + name));
    std::locale::global(before);
    CHECK(file_contents(folder.path("german-" + name)) == file_contents(folder.path(name)));
  }
}

}  // namespace
}  // namespace tilewave::test
