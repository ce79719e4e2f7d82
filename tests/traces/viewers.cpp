// The programs that people open our files with must accept them.
#include <doctest/doctest.h>

#include "tests/tools/command.hpp"
#include "tests/traces/samples.hpp"

namespace tilewave::test {
namespace {

using traces::Trace;

doctest::skip needs(const std::string& program) {
  return {std::system(("command -v " + program + " >/dev/null").c_str()) != 0};
}

/// Runs `command` in a folder that holds `trace` as `file`, and returns all that it prints.
std::string view(const Trace& trace, const std::string& file, const std::string& command) {
  const ScratchFolder folder;
  traces::write_trace(trace, folder.path(file));
  const int status = std::system(("cd" + shell_word(folder.path()) + " && " + command + " >printed 2>&1").c_str());
  std::string printed = file_contents(folder.path("printed"));
  CHECK_MESSAGE(status == 0, printed);
  return printed;
}

std::vector<Trace> all_samples() {
  return {Trace{}, small_trace(), awkward_trace(), wordy_trace(), trace_with_messages(), random_trace(2000, 3)};
}

TEST_CASE("ViTE loads Paje with no error and no warning" * needs("vite")) {
  for (const Trace& trace : all_samples()) {
    // Exporting makes ViTE quit after loading. It exits with 0 whatever it found.
    const std::string printed =
        view(trace, "run.paje", "XDG_CONFIG_HOME=$PWD QT_QPA_PLATFORM=offscreen vite run.paje -e run.svg");
    CHECK_MESSAGE(occurrences('\n' + printed, "\n0 errors and 0 warnings") == 1, printed);
  }
}

TEST_CASE("pj_dump finds every span once" * needs("pj_dump")) {
  for (const Trace& trace : all_samples()) {
    const std::string printed = view(trace, "run.paje", "pj_dump run.paje");
    CHECK(occurrences(printed, "\nState, ") - occurrences(printed, ", idle\n") == trace.spans.size());
  }
}

TEST_CASE("pj_dump sees tasks, idle time and counters where they belong" * needs("pj_dump")) {
  const std::string printed = view(small_trace(), "run.paje", "pj_dump --user-defined --float-precision=1 run.paje");
  for (const char* line : {"State, Stream 0, Activity, 0.0, 2.0, 2.0, 0.0, idle\n",
                           "State, Stream 0, Activity, 2.0, 5.0, 3.0, 0.0, gemm, 5, factor, tile 2,2, 6e+12, 0, 2\n",
                           "State, Stream 0, Activity, 5.0, 10.0, 5.0, 0.0, idle\n",
                           "State, CPU 1, Activity, 0.0, 10.0, 10.0, 0.0, idle\n",
                           "Variable, GPU memory, GPU memory, 4.0, 8.0, 4.0, 6442450944.0\n"}) {
    CHECK_MESSAGE(occurrences(printed, line) == 1, printed);
  }
}

TEST_CASE("pj_dump sees messages as links" * needs("pj_dump")) {
  CHECK(occurrences(view(trace_with_messages(), "run.paje", "pj_dump run.paje"), "\nLink, ") == 2);
}

TEST_CASE("the SVG timeline is well-formed XML" * needs("xmllint")) {
  for (const Trace& trace : all_samples()) CHECK(view(trace, "run.svg", "xmllint --noout run.svg") == "");
  const std::string words = view(awkward_trace(), "run.svg", "xmllint --xpath 'string(/)' run.svg");
  CHECK(occurrences(words, "<b>&amp; (1.00 s)") == 1);
}

TEST_CASE("Graphviz draws a node for each task, under its name" * needs("dot")) {
  const std::string drawn = view(awkward_trace(), "run.dot", "dot -Tsvg run.dot");
  CHECK(occurrences(drawn, "class=\"node\"") == awkward_names().size());
  for (const char* label : {">&quot;quoted&quot;</text>", ">back\\N\\</text>", ">&lt;b&gt;&amp;amp;</text>"}) {
    CHECK_MESSAGE(occurrences(drawn, label) == 2, std::string(label));
  }
}

}  // namespace
}  // namespace tilewave::test
