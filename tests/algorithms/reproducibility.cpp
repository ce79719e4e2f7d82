// Timing decides when a task runs, never what it computes.
#include <map>

#include "tests/algorithms/checks.hpp"

namespace tilewave::test {
namespace {

/// The bytes of each driver's results.
using Results = std::map<std::string, std::string>;

template <class Element> std::string bytes_in(const std::vector<Element>& elements) {
  return {reinterpret_cast<const char*>(elements.data()), elements.size() * sizeof(Element)};
}

template <Scalar T> std::string bytes_in(const Matrix<T>& a) { return bytes_in(download(a).elements); }

template <Scalar T> std::string bytes_in(const Eigenpairs<T>& pairs) {
  return bytes_in(pairs.values) + bytes_in(pairs.vectors);
}

template <Scalar T> Results solve_everything(Testbed& bed) {
  constexpr Index n = 330;
  const auto operand = [&](const Dense<T>& elements) { return Operand<T>(bed.runtime, elements, {.tile = 100}); };
  const auto general = operand(random_matrix<T>(n, n, 1));
  const auto hermitian = operand(random_hermitian<T>(n, 2));
  const auto definite = operand(random_positive_definite<T>(n, 3));
  const auto solution = [&](const auto& solver) {
    const auto b = operand(random_matrix<T>(n, 3, 4));
    (void)solver(b.matrix()).get();
    return bytes_in(b.matrix());
  };
  Results results{
      {"eigvalsh", bytes_in(eigvalsh(hermitian.matrix(), two_stage).get())},
      {"eigh", bytes_in(eigh(hermitian.matrix(), two_stage).get())},
      {"one-stage eigh", bytes_in(eigh(Operand<T>(bed.runtime, random_hermitian<T>(n + 100, 5), {}).matrix()).get())},
      {"direct eigh", bytes_in(eigh(hermitian.matrix(), {.algorithm = EigenAlgorithm::direct}).get())},
      {"pencil",
       bytes_in(eigh(hermitian.matrix(), definite.matrix(), {.select = lowest(40), .keep_input = true}).get())},
      {"cholesky",
       solution([&](auto& b) { return solve_positive_definite(definite.matrix(), b, {.keep_input = true}); })},
      {"lu", solution([&](auto& b) { return solve(general.matrix(), b, {.keep_input = true}); })},
      {"qr", solution([&](auto& x) {
         return least_squares(definite.matrix(), general.matrix().block({0, n}, {0, 3}), x, {.keep_input = true});
       })}};
  if constexpr (DoubleScalar<T>) results["mixed"] = solution([&](auto& b) { return solve_mixed(general.matrix(), b); });
  return results;
}

template <Scalar T> void check_same_bits(Device device, const Settings& one, const Settings& other) {
  const auto run = [&](const Settings& settings) {
    Testbed bed(device, settings);
    return solve_everything<T>(bed);
  };
  const Results expected = run(one);
  for (const auto& result : run(other)) {
    INFO(result.first, " on elements of ", sizeof(T), " bytes");
    CHECK((result.second == expected.at(result.first)));
  }
}

TEST_ON_EACH_DEVICE("every run gives the same bits, under any policy") {
  check_same_bits<float>(device, {}, {.sched = "lws"});
  check_same_bits<double>(device, {}, {});
  check_same_bits<std::complex<double>>(device, {}, {.sched = "dmdas"});
}

TEST_CASE("any number of CPU workers above one gives the same bits") {
  check_same_bits<double>(Device::cpu, {.cpus = 2}, {.cpus = 5});
}

}  // namespace
}  // namespace tilewave::test
