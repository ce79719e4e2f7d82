// Writes the files that the fuzzers start from, into the folders matrix-market, npy and paje under the current one.
#include <fstream>

#include "io/files.hpp"
#include "tests/io/spelling.hpp"
#include "tests/traces/samples.hpp"

namespace tilewave::test {
namespace {

using Complex = std::complex<double>;

void add(const std::string& folder, const std::string& bytes) {
  static int count = 0;
  std::ofstream(folder + '/' + std::to_string(++count), std::ios::binary) << bytes;
}

void write_matrix_market_seeds() {
  io::write_matrix("matrix-market/real.mtx", from_rows({{1, 0.1}, {-3e300, 0}}));
  io::write_matrix("matrix-market/complex.mtx.gz", from_rows<Complex>({{Complex(1, -2), 3}}));
  for (const char* rest : {"coordinate real general\n% Note\n2 3 4\n1 1 .25\n2 3 1.5D-02\n2 3 3.0-101\n1 2 -inf\n",
                           "coordinate integer symmetric\r\n3 3 3\r\n2 1 1\r\n2 1 +1\r\n1 3 7\r\n",
                           "coordinate complex hermitian\n2 2 2\n1 1 4 0\n2 1 1 -1\n",
                           "coordinate pattern skew-symmetric\n3 3 2\n2 1\n3 1\n",
                           "array real skew-symmetric\n3 3\n1\n2\n3\n", "array complex symmetric\n1 1\n1 nan\n"}) {
    add("matrix-market", mtx(rest));
  }
}

void write_npy_seeds() {
  io::write_matrix("npy/real.npy", from_rows<float>({{1, 2}, {3, 4}}));
  io::write_matrix("npy/complex.npy", from_rows<Complex>({{Complex(1, -2)}, {3}}));
  const std::string sixteen_bytes = bytes_of({1.0, -2.0});
  add("npy", npy(">f8", false, "(1L, 2L)", sixteen_bytes));
  add("npy", npy("<f2", false, "(2, 4)", sixteen_bytes, 2));
  add("npy", npy("<i4", true, "(4,)", sixteen_bytes, 3));
  add("npy", npy("|b1", false, "(4, 4)", sixteen_bytes));
  add("npy", npy(">c16", false, "()", sixteen_bytes));
  add("npy", npy("<u8", false, "(9, 0)" + std::string(40, ' '), ""));
}

void write_paje_seeds() {
  for (const traces::Trace& trace : {traces::Trace{}, small_trace(), awkward_trace(), random_trace(3, 1)}) {
    // The reader skips the definitions of events, so changing them would find nothing.
    const std::string text = written(traces::write_paje, trace);
    add("paje", text.substr(text.rfind("%EndEventDef")));
  }
}

}  // namespace
}  // namespace tilewave::test

int main() {
  for (const char* folder : {"matrix-market", "npy", "paje"}) std::filesystem::create_directory(folder);
  tilewave::test::write_matrix_market_seeds();
  tilewave::test::write_npy_seeds();
  tilewave::test::write_paje_seeds();
}
