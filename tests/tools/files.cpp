// Files as users have them, through the command.
#include "tests/io/packing.hpp"
#include "tests/io/samples.hpp"
#include "tests/tools/results.hpp"

namespace tilewave::test {
namespace {

/// `line` is a shell's, in which `tilewave` is the command.
Outcome run_in(const ScratchFolder& folder, const std::string& line) {
  const std::string script = "cd" + shell_word(folder.path()) + " && tilewave() {" + shell_word(command_path()) +
                             " \"$@\"; } && { " + line + "; } >out 2>err";
  const int status = std::system(script.c_str());
  return {WEXITSTATUS(status), file_contents(folder.path("out")), file_contents(folder.path("err"))};
}

TEST_CASE("a spreadsheet's system is solved into CSV, and what was left out is told") {
  const ScratchFolder folder;
  folder.write("a.csv", "Stiffness;;\r\n;u;v\r\nu;0,5;0\r\nv;1;2\r\n");
  folder.write("b.txt", "1 0.25\n10 1\n");
  const Outcome outcome = run_in(folder, "tilewave solve a.csv b.txt -o x.csv");
  CHECK(outcome.status == 0);
  CHECK(file_contents(folder.path("x.csv")) == "2,0.5\n4,0.25\n");
  CHECK(contains(outcome.err,
                 "note: a.csv: read as 2 x 2, without lines 1 to 2, from 'Stiffness;;' to ';u;v'; the row names"));
}

TEST_CASE("a matrix comes through a pipe, in any format") {
  const ScratchFolder folder;
  const std::string diagonal =
      zip(scipy_members(scipy_index_arrays({0, 1}, {0, 1, 2}), "csr", {2, 2}, npy_values({3, 1})));
  for (const std::string& bytes : {std::string("3 0\n0 1\n"), diagonal, compressed_with("xz", "3;0\n0;1\n")}) {
    folder.write("a", bytes);
    check_prints(run_in(folder, "cat a | tilewave eig -"), {1, 3}, 1e-15);
  }
  check_prints(run_in(folder, "tilewave solve min:2 - <a"), {6, -1, -3, 1}, 1e-14);
  CHECK(contains(run_in(folder, "tilewave solve - - <a").err, "standard input: only one matrix can come from it"));
  CHECK(contains(run_in(folder, "echo 1 x | tilewave eig -").err, "standard input, line 1: column 2 has 'x'"));
  folder.write("b.csv", "1\n");
  CHECK(contains(run_in(folder, "tilewave solve min:1 - -o b.csv <b.csv").err, "would overwrite the input"));
}

TEST_CASE("SuiteSparse's archive gives both A and b, to the dense and the sparse solver") {
  const ScratchFolder folder;
  folder.write("k.tar.gz", tar_gz({{"k/k_b.mtx", mtx("array real general\n2 1\n0\n3\n")},
                                   {"k/k.mtx", mtx("coordinate real symmetric\n2 2 3\n1 1 2\n2 1 -1\n2 2 2\n")}}));
  for (const std::string method : {"auto", "cg"}) {
    const Outcome outcome = run_in(folder, "tilewave solve k.tar.gz k.tar.gz:b --method " + method);
    check_prints(outcome, {1, 2}, 1e-14);
    CHECK(contains(outcome.err, "note: k.tar.gz: read 'k/k.mtx', and not 'k/k_b.mtx'"));
  }
}

TEST_CASE("text that would unpack to terabytes is refused near its start") {
  const ScratchFolder folder;
  for (const std::string start : {"0.000000000000000000e+00", "# "}) {
    const std::string line = start + std::string(4000, ' ') + '\n';
    std::string text;
    while (text.size() < 1 << 25) text += line;
    const std::string stream = compressed_with("zstd", text);
    // Streams may follow one another. The rest of the file is a hole, which is damaged data if it is ever reached.
    const std::string path = folder.write("a.csv.zst", stream + stream + stream);
    std::filesystem::resize_file(path, std::uintmax_t{1} << 31);
    check_fails({"eig", path}, 3, "if it goes on as it begins, its unpacked data needs");
  }
}

}  // namespace
}  // namespace tilewave::test
