#include "io/batch.hpp"
#include "io/generators.hpp"
#include "tests/io/packing.hpp"
#include "tests/io/samples.hpp"

namespace tilewave::test {
namespace {

const io::Dense<double> expected = from_rows({{1, 2}, {3, 4}});
const std::string as_mtx = mtx("array real general\n2 2\n1\n3\n2\n4\n");
const std::string as_npy = npy("<f8", false, "(2, 2)", bytes_of<double>({1, 2, 3, 4}));
const std::string side = mtx("array real general\n2 1\n5\n11\n");

io::Dense<double> read_member(const std::string& bytes, const std::string& member) {
  return io::read_matrix<double>(ScratchFolder().write("sample", bytes) + ':' + member);
}

TEST_CASE("every format is read through every compression") {
  for (const char* filter : {"gzip", "bzip2", "xz", "zstd"}) {
    CAPTURE(filter);
    for (const std::string& bytes : {as_mtx, as_npy, std::string("1 2\n3 4\n"), packed({{"a.mtx", as_mtx}}, "pax")}) {
      CHECK(read_bytes(compressed_with(filter, bytes)) == expected);
    }
    CHECK(read_bytes(compressed_with(filter, "1 2\n") + compressed_with(filter, "3 4\n")) == expected);
  }
}

TEST_CASE("only zeros and further streams may follow a compressed one") {
  const std::string zeros(100000, '\0');
  for (const char* filter : {"gzip", "bzip2", "xz", "zstd"}) {
    CAPTURE(filter);
    const std::string first = compressed_with(filter, "1 2\n");
    const std::string second = compressed_with(filter, "3 4\n");
    for (const std::string& rest : {second.substr(0, 1), second.substr(0, 2), '?' + second.substr(1), zeros + "3 4\n"})
      check_refused(first + rest, " data is ");
  }
  CHECK(read_bytes(compressed_with("bzip2", "1 2\n3 4\n") + zeros) == expected);
  CHECK(read_bytes(compressed_with("gzip", "1 2\n") + zeros + compressed_with("gzip", "3 4\n") + zeros) == expected);
}

TEST_CASE("SuiteSparse's archive gives its A, wherever that lies, and its other files by name") {
  const Members problem{{"lp/", ""}, {"lp/lp_names.txt", "x\ny\n"}, {"lp/lp_b.mtx", side}, {"lp/lp.mtx", as_mtx}};
  CHECK(read_bytes(tar_gz(problem)) == expected);
  CHECK(read_bytes(tar_gz({problem.rbegin(), problem.rend()})) == expected);
  CHECK(notes_on(tar_gz(problem)) == "read 'lp/lp.mtx', and not 'lp/lp_names.txt' and 'lp/lp_b.mtx'\n");
  for (const char* name : {"b", "lp_b", "lp_b.mtx", "lp/lp_b.mtx"})
    CHECK(read_member(tar_gz(problem), name) == from_rows({{5.0}, {11.0}}));
  check_refused(tar_gz({{"lp/lp.mtx", mtx("array real general\n1 1\nx\n")}}), "sample:lp/lp.mtx, line 3: 'x'");
}

TEST_CASE("an archive's only file is its matrix, and of several one must be chosen") {
  for (const char* name : {"arr_0.npy", "data.npy"}) CHECK(read_bytes(zip({{name, as_npy}})) == expected);
  CHECK(read_bytes(zip({{"__MACOSX/._a.csv", "\1"}, {"a.csv", "1;2\n3;4\n"}, {".DS_Store", "\1"}})) == expected);
  const std::string two = zip({{"data.npy", npy_values({5, 11})}, {"A.npy", as_npy}});
  check_refused(two, "it holds 'data.npy' and 'A.npy'; choose one by adding :NAME");
  CHECK(read_member(two, "A") == expected);
  CHECK_THROWS_WITH_AS(read_member(two, "B"), mentions("but no 'B'"), FileError);
  CHECK_THROWS_WITH_AS(read_member(zip({{"a.npy", as_npy}, {"a.mtx", side}}), "a"), mentions("several are called 'a'"),
                       FileError);
  CHECK_THROWS_WITH_AS(read_member(as_mtx, "a"), mentions("no named matrices"), FileError);
  check_refused(zip({{"README", "\1"}, {"a.mtx", as_mtx}}), "choose one");
  check_refused(zip({{"a.csv", "1 2\n3\n"}}), "sample:a.csv, line 2: it has 1 number");
  check_refused(zip({}), "it holds nothing");
}

TEST_CASE("a file's own name may have a colon") {
  const ScratchFolder folder;
  folder.write("a", side);
  CHECK(io::read_matrix<double>(folder.write("a:b", as_mtx)) == expected);
}

TEST_CASE("a .npz file may hold a batch") {
  const ScratchFolder folder;
  for (const char* name : {"arr_0.npy", "data.npy"}) {
    const std::string bytes = zip({{name, npy("<f8", false, "(2, 1, 1)", bytes_of({5.0, 6.0}))}});
    const auto [elements, batch] = io::read_matrix_or_batch(folder.write("a.npz", bytes));
    CHECK(io::convert<double>(elements) == from_rows({{5, 6}}));
    CHECK(batch.value().count == 2);
    check_refused(bytes, "3 dimensions");
  }
}

TEST_CASE("packed data that is cut short or has a bit changed never gives another matrix") {
  const ScratchFolder folder;
  const io::Dense<double> a = io::generate<double>("general:4");
  io::write_matrix(folder.path("a.csv"), a);
  const std::string text = file_contents(folder.path("a.csv"));
  const Members one{{"a.csv", text}};
  for (const std::string& bytes :
       {compressed_with("gzip", text), compressed_with("bzip2", text), compressed_with("xz", text), tar_gz(one),
        packed(one, "ustar", "bzip2"), zip(one), packed(one, "zip", nullptr, "compression=store")}) {
    CAPTURE(bytes.substr(0, 3));
    REQUIRE(read_bytes(bytes) == a);
    check_refused(bytes.substr(0, bytes.size() / 2), "cut short");
    for (std::size_t at = 0; at < bytes.size(); at += 5) {
      CAPTURE(at);
      std::string changed = bytes;
      changed[at] ^= 1;
      for (const std::string& harmed : {changed, bytes.substr(0, at)}) {
        try {
          const io::Dense<double> read = io::read_matrix<double>(folder.write("harmed", harmed));
          CHECK(read == a);
        } catch (const FileError& error) {
          CHECK(std::string(error.what()).starts_with(folder.path("harmed")));
        }
      }
    }
  }
}

TEST_CASE("a member that states a size beyond the memory is refused unread") {
  const std::string tar = packed({{"a.csv", "1\n"}}, "ustar");
  // In a pax header, a record is its own length and a key with its value.
  const std::string record = "25 size=1000000000000000\n";
  std::string extension = packed({{"pax", record}}, "ustar").substr(0, 1024);
  constexpr std::size_t type_at = 156;
  constexpr std::size_t checksum_at = 148;
  const long checksum = std::stol(extension.substr(checksum_at, 6), nullptr, 8) + 'x' - extension[type_at];
  extension[type_at] = 'x';
  std::snprintf(&extension[checksum_at], 7, "%06lo", checksum & 0777777);
  CHECK_THROWS_WITH_AS(read_bytes(compressed_with("gzip", extension + tar)), mentions("needs 1000000000000000 bytes"),
                       io::TooLarge);
  CHECK_THROWS_AS(read_bytes(zip({{"a.npy", npy("<f8", false, "(1000000000, 1000000000)", "")}})), io::TooLarge);
}

TEST_CASE("a format that is not read is named, with a way to convert it") {
  using namespace std::string_literals;
  check_refused("MATLAB 5.0 MAT-file, Platform: posix\0\1IM"s,
                "a MATLAB .mat file, which Tilewave does not read; convert it with scipy.io");
  check_refused("\x89HDF\r\n\x1a\n\0"s, "HDF5, which Tilewave does not read; convert it with numpy.save");
  check_refused("Octave-1-L\0"s, "save -text");
  check_refused(compressed_with("gzip", "X\n\0\0\0\3"s), "R's .rds");
  check_refused("\x80\x04\x95", "a Python pickle");
  check_refused("PAR1\x15\x04", "Parquet");
  check_refused(zip({{"[Content_Types].xml", "<?xml"}, {"xl/workbook.xml", "<?xml"}}), "save the sheet as CSV");
  check_refused(zip({{"mimetype", "application"}, {"content.xml", "<?xml"}}), "save the sheet as CSV");
  check_refused(zip({{"w/data.pkl", "\x80\x02"}}), "a PyTorch file");
  check_refused(zip({{"a.mtx.gz", compressed_with("gzip", as_mtx)}}), "unpack it first");
  check_refused("\n<!DOCTYPE html>\n404\n", "HTML or XML");
  check_refused("[[1, 2],\n [3, 4]]\n", "JSON");
  check_refused(std::string(2000, '\0'), "it is binary");
  const std::string boeing =
      "Title\n             3             1             1             1\nrua                        1             1     "
      "        1             0\n";
  check_refused(tar_gz({{"p/p.txt", "notes"}, {"p/p.rb", boeing}}), "Rutherford-Boeing");
  CHECK_THROWS_WITH_AS(io::read_matrix(ScratchFolder().write("v4.mat", "\0\0\0\0\3"s)), mentions("MATLAB"), FileError);
}

}  // namespace
}  // namespace tilewave::test
