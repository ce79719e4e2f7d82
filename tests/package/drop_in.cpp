// The installed drop-in in small programs, each of which reaches a LAPACK in its own way.
#include <algorithm>

#include "tests/package/installation.hpp"

namespace tilewave::test {
namespace {

const std::string preload = "LD_PRELOAD=$lib/libtilewave_lapack.so ";
const std::string serving = preload + "TILEWAVE_LAPACK_MIN_SIZE=1 TILEWAVE_GPUS=0 ";
const std::string factored = "factor 2, info 0\n";

/// `lapack NAME FLAGS` builds libNAME.so, and `caller NAME FLAGS` NAME.so.
class Guests : public Workplace {
 public:
  explicit Guests(const std::string& script) {
    run(R"(cp "$source"/tests/package/guests/* .
      library() { cc -O2 -shared -fPIC -L. -Wl,--no-as-needed,-rpath,$PWD "$@"; }
      lapack() { name=$1; shift; library lapack.c -o lib$name.so -DLABEL=\"$name\" "$@"; }
      caller() { name=$1; shift; library caller.c -o $name.so "$@"; }
      host() { name=$1; shift; cc host.c -o $name -pthread -L. -Wl,--no-as-needed,-rpath,$PWD "$@" -ldl; }
      host host
      )" +
        script);
  }
};

TEST_CASE("the drop-in loads nothing before its first served call" * needs_installation()) {
  const Guests here("lapack one; caller first -lone");
  const std::string files = " mappings | grep -o '/.*\\.so.*' | sort -u | grep -v libtilewave_lapack.so";
  CHECK(here.run(preload + "./host ./first.so factor solve" + files).out == here.run("./host ./first.so" + files).out);
  CHECK(contains(here.run(serving + "./host ./first.so factor" + files).out, "libstarpu"));
}

TEST_CASE("a call that is not served goes where it would have gone" * needs_installation()) {
  const Guests here(R"(lapack one; lapack two; caller first -lone; caller second -ltwo; caller bare
    host linked -ltwo
    echo >empty.c; library empty.c -o group.so -l:second.so -lone; library empty.c -o loose.so -l:bare.so -ltwo)");
  const std::pair<std::string, std::string> programs[] = {
      {"./host ./first.so factor ./second.so factor ./first.so factor", "one two one"},
      {"./linked ./first.so factor", "two"},
      {"./host +libtwo.so ./first.so factor", "two"},
      {"./host ./first.so +libtwo.so factor", "one"},
      {"./host ./group.so factor", "one"},
      {"./host ./first.so ./loose.so factor", "two"},
      {"./host ./second.so factor_by_tail_call", "two"},
      // The second caller takes the first one's addresses.
      {"./host ./libone.so ./libtwo.so ./first.so factor close ./second.so factor", "one two"},
  };
  for (const auto& [program, reached] : programs) {
    const std::string command = program + " | xargs";
    INFO(command);
    REQUIRE(here.run(command).out == reached + "\n");
    const Outcome outcome = here.run(preload + "TILEWAVE_LAPACK_REPORT=1 " + command);
    CHECK(outcome.out == reached + "\n");
    CHECK(contains(outcome.err, "dpotrf: 0 served"));
  }
}

TEST_CASE("each spelling is served at the width of the caller's integers" * needs_installation()) {
  const std::string solved = "x 1 2, pivots 2 2 -1, info 0 0 -1\n2 values 1 3, support 1 2 -1\n";
  const Guests here(R"(both() { lapack "$@"; caller "$@" -l$1; }
    both plain; both scipy -DPREFIX=scipy_; both suffixed -DSUFFIX=64_ -DINT=long
    both numpy -DPREFIX=scipy_ -DSUFFIX=64_ -DINT=long; both wide -DINT=long)");
  const std::string steps = " ./plain.so solve ./scipy.so solve ./suffixed.so solve ./numpy.so solve ./wide.so solve";
  const Outcome outcome = here.run(serving + "TILEWAVE_LAPACK_REPORT=1 ./host" + steps);
  CHECK(outcome.out == solved + solved + solved + solved + solved);
  CHECK(outcome.err == "dgetrf: 5 served, 0 forwarded\ndgetrs: 5 served, 0 forwarded\ndsyevr: 5 served, 0 forwarded\n");
  CHECK(here.run(preload + "./host" + steps + " | grep -v , | uniq | xargs").out ==
        "plain scipy suffixed numpy wide\n");

  // Tilewave's own calls would reach this one too.
  const Outcome global = here.run(serving + "./host +libwide.so ./wide.so factor");
  CHECK(global.out == "wide\n");
  CHECK(contains(global.err, "64-bit integers"));
}

TEST_CASE("by default the runtime starts once the calls would have paid for it" * needs_installation()) {
  const Guests here("lapack wide -DTHREADS=32; caller wide -lwide; lapack one -DTHREADS=1; caller one -lone");
  // A bad setting stops the runtime's start, and so spares the test the solver's time.
  const auto report = [&](const std::string& variables, const std::string& steps) {
    return here
        .run(preload + "TILEWAVE_LAPACK_REPORT=1 TILEWAVE_GPUS=0 TILEWAVE_TILE=bad " + variables + " ./host " + steps)
        .err;
  };
  const std::string slower = "dsyevr: 0 served, 1 forwarded\n  1 not expected to be faster on this machine\n";
  CHECK(report("ORDER=2048", "./one.so large_eigenproblem") == slower);
  CHECK(report("ORDER=4096 TILEWAVE_CPUS=1", "./wide.so large_eigenproblem") == slower);
  CHECK(contains(report("ORDER=4096 TILEWAVE_CPUS=1", "./one.so large_eigenproblem"),
                 "  1 because the runtime could not"));
  CHECK(contains(report("ORDER=4096 TILEWAVE_CPUS=32", "./wide.so large_eigenproblem large_eigenproblem"),
                 "  1 too short to pay for starting the runtime\n  1 because the runtime could not"));
}

TEST_CASE("the thread limit of the caller's BLAS holds for the workers" * needs_installation("test $(nproc) -gt 1")) {
  const Guests here("for n in 1 2; do lapack of$n -DTHREADS=$n; caller with$n -lof$n; done");
  for (const std::string threads : {"1", "2"}) {
    here.run("ORDER=600 TILEWAVE_TILE=32 TILEWAVE_TRACE=trace.json " + serving + "./host ./with" + threads +
             ".so large_eigenproblem");
    CHECK(here.run(R"(grep -o '"tid":[0-9]*,"cat":"cpu"' trace.json | sort -u | wc -l)").out == threads + "\n");
  }
}

TEST_CASE("the backend is found after a change of folder and may be missing" * needs_installation()) {
  const Guests here("lapack one; caller first -lone; ln -s $lib/libtilewave_lapack.so link.so; cp link.so alone.so");
  CHECK(here.run(serving + "LD_PRELOAD=./link.so ./host ./first.so chdir factor").out == factored);
  const Outcome alone = here.run(serving + "LD_PRELOAD=./alone.so ./host ./first.so factor factor");
  CHECK(alone.out == "one\none\n");
  CHECK(contains(alone.err, "libtilewave_lapack_backend.so"));
  CHECK(std::ranges::count(alone.err, '\n') == 1);
}

TEST_CASE("a served call loads the C++ library that the program would" * needs_installation()) {
  const Guests here(R"sh(lapack one; caller first -lone; host bundled -Wl,--disable-new-dtags
    cp "$(c++ -print-file-name=libstdc++.so.6)" .)sh");
  CHECK(here.run(serving + "./bundled ./first.so factor mappings | grep -o '/.*libstdc.*' | uniq").out ==
        here.run("realpath libstdc++.so.6").out);
}

TEST_CASE("a process whose main ends in pthread_exit ends with its last thread" * needs_installation()) {
  const Guests here("lapack one; caller first -lone");
  const std::string last = "the last thread ends\n";
  CHECK(here.run(serving + "./host pthread_exit").out == "");
  CHECK(here.run(serving + "./host ./first.so factor pthread_exit").out == factored);
  CHECK(here.run(serving + "./host ./first.so factor outlive pthread_exit").out == factored + factored + last);
  CHECK(here.run(serving + "./host ./first.so outlive pthread_exit").out == factored + last);
}

TEST_CASE("the report says when nothing was intercepted" * needs_installation()) {
  const Guests here("");
  CHECK(here.run(preload + "TILEWAVE_LAPACK_REPORT=1 ./host").err ==
        "tilewave: no LAPACK call was intercepted in host\n");
  CHECK(contains(here.run(preload + "TILEWAVE_LAPACK_REPORT=1 ./host fork").err, "in host itself; a forked child"));
  CHECK(here.run(preload + "./host").err == "");
}

TEST_CASE("tilewave run becomes the program" * needs_installation()) {
  const Guests here("lapack one; caller first -lone");
  const std::string run = "TILEWAVE_GPUS=0 $prefix/bin/tilewave run ";
  const Outcome outcome = here.run(run + "--report --min-size 1 -- ./host ./first.so factor");
  CHECK(outcome.out == factored);
  CHECK(outcome.err == "dpotrf: 1 served, 0 forwarded\n");
  CHECK(here.run(run + "-- printf '<%s>' info --report -- '[1,2]' '' -h 'a b' ++").out ==
        "<info><--report><--><[1,2]><><-h><a b><++>");
  CHECK(here.run("echo in | " + run + "-- sh -c 'cat; exit 7' || echo $?").out == "in\n7\n");
  CHECK(here.run("OMPI_COMM_WORLD_SIZE=2 OMPI_COMM_WORLD_RANK=1 " + run + "-- echo heard").out == "heard\n");
  CHECK(here.run("LD_PRELOAD=libm.so.6 " + run + "-- printenv LD_PRELOAD").out.ends_with("lapack.so:libm.so.6\n"));

  const std::pair<std::string, std::string> mistakes[] = {{"", "-- PROGRAM"},
                                                          {"true", "-- PROGRAM"},
                                                          {"--reprot -- true", "-- PROGRAM"},
                                                          {"--min-size -1 -- true", "--min-size"},
                                                          {"-- ./absent", "cannot run './absent': No such file"}};
  for (const auto& [arguments, message] : mistakes) {
    const Outcome refused = here.run(run + arguments + " || echo $?");
    CHECK(refused.out == "2\n");
    CHECK_MESSAGE(contains(refused.err, message), refused.err);
  }
}

}  // namespace
}  // namespace tilewave::test
