#include "tests/support/sparse.hpp"

#include "tests/io/samples.hpp"

namespace tilewave::test {
namespace {

using Complex = std::complex<double>;

Csr<Complex> read_sparse_bytes(const std::string& bytes) {
  return io::convert<Complex>(io::read_sparse(ScratchFolder().write("sample", bytes)));
}

TEST_CASE("a file read as sparse has the dense reading's entries, in order and without zeros") {
  for (const std::string& bytes :
       {mtx("coordinate real general\n2 3 4\n2 3 1\n1 1 0\n2 1 5\n2 3 2\n"),
        mtx("coordinate real symmetric\n2 2 3\n2 1 -1\n2 2 7\n2 1 1\n"),
        mtx("coordinate complex hermitian\n3 3 3\n1 3 1 2\n2 2 4 0\n2 1 0 1\n"),
        mtx("coordinate pattern symmetric\n2 2 1\n2 1\n"), mtx("array real skew-symmetric\n3 3\n1\n0\n3\n"),
        npy("<f8", false, "(2, 2)", bytes_of({1.0, 2.0, 0.0, 5.0}))}) {
    CAPTURE(bytes);
    const Csr<Complex> got = read_sparse_bytes(bytes);
    const Csr<Complex> expected = compressed(read_bytes<Complex>(bytes));
    CHECK(got.row_starts == expected.row_starts);
    CHECK(got.columns == expected.columns);
    CHECK(got.values == expected.values);
  }
}

TEST_CASE("a file too large to be dense is read as sparse") {
  const Csr<Complex> a = read_sparse_bytes(mtx("coordinate real symmetric\n2000000 2000000 1\n2000000 1 7\n"));
  CHECK(a.values.size() == 2);
  CHECK(a(0, 1999999) == 7.0);
}

TEST_CASE("the sparse reader refuses what it cannot hold or understand") {
  const auto read = [](const std::string& rest) { read_sparse_bytes(mtx("coordinate real " + rest)); };
  CHECK_THROWS_WITH_AS(read("symmetric\n2 2 2\n2 1 1\n1 2 1\n"), mentions("mirrors"), FileError);
  CHECK_THROWS_WITH_AS(read("general\n2 2 2\n2 1 1\n"), mentions("2 entries expected, 1 found"), FileError);
  CHECK_THROWS_WITH_AS(read("general\n2 2 1\n3 1 1\n"), mentions("lies outside"), FileError);
  CHECK_THROWS_WITH_AS(read("general\n3000000000 1 0\n"), mentions("32-bit"), io::TooLarge);
  CHECK_THROWS_WITH_AS(read("general\n9 9 1000000000000000\n"), mentions("bytes"), io::TooLarge);
  CHECK_THROWS_AS(read_sparse_bytes(npy("|b1", false, "(0, 2500000000)", "")), io::TooLarge);
}

TEST_CASE("repeated entries are not added up to infinity") {
  const std::string bytes = mtx("coordinate real general\n2 2 2\n2 1 1e308\n2 1 1e308\n");
  const std::string cause = "the values of entry (2, 1) add up to more than double precision holds";
  check_refused(bytes, "line 4: " + cause);
  CHECK_THROWS_WITH_AS(read_sparse_bytes(bytes), mentions(cause), FileError);
}

}  // namespace
}  // namespace tilewave::test
