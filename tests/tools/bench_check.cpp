// The benchmark's checks are given wrong answers, and must refuse them.
#include <doctest/doctest.h>

#include "io/dense.hpp"
#include "tests/support/precisions.hpp"
#include "tests/support/testbed.hpp"
#include "tools/bench/measure.hpp"
#include "tools/bench/routine.hpp"

namespace tilewave::test {
namespace {

using bench::Routine;

constexpr Index order = 40;

/// A problem with LAPACK's solution of it. The check runs on `device`.
template <Scalar T> class Exam {
 public:
  Exam(const Routine* routine, Device device, int exponent = 0) : problem_({routine, order}, device == Device::gpu) {
    problem_.restore();
    const View<T> a = problem_.a.working.view;
    std::for_each_n(a.data, order * order, [&](T& entry) { entry *= std::ldexp(Real<T>(1), exponent); });
    problem_.a.pristine.assign(problem_.a.working);
    problem_.a.invariants = bench::invariants_of<T>(a);
    right_ = problem_.request.template calls<T>().lapack_routes().front().make_solver(problem_)();
    right_.matrix = right_.matrix.copied_to(Memory::pageable);
  }

  /// One checker sees them all, each after the right solution, which it must not take them for.
  template <class Spoil> bool refuses(const Spoil& spoil) {
    REQUIRE(checker_.check(solution()).passes());
    bench::Solution<T> wrong = solution();
    spoil(wrong);
    return !checker_.check(wrong).passes();
  }

  void do_nothing(bench::Solution<T>& solution) const {
    const bool solves = problem_.request.is_system();
    solution.matrix.assign((solves ? problem_.b : problem_.a).pristine.columns(0, solution.matrix.view.cols));
    std::ranges::fill(solution.values, 0);
    std::ranges::fill(solution.tau, 0);
  }

 private:
  [[nodiscard]] bench::Solution<T> solution() const {
    bench::Solution<T> copy = right_;
    copy.matrix = right_.matrix.copied_to(Memory::pageable);
    copy.right = right_.right.copied_to(Memory::pageable);
    return copy;
  }

  bench::Problem<T> problem_;
  bench::Checker<T> checker_{problem_};
  bench::Solution<T> right_;
};

template <Scalar T> void check_refusals(const Routine* routine, Device device, int exponent) {
  using Solution = bench::Solution<T>;
  using Limits = std::numeric_limits<Real<T>>;
  const std::string name = routine->name;
  INFO(name, " times 2^", exponent);
  Exam<T> exam(routine, device, exponent);
  CHECK(exam.refuses([&](Solution& wrong) { exam.do_nothing(wrong); }));
  if (routine->values(order) > 0) {
    CHECK(exam.refuses([](Solution& wrong) { wrong.values.front() *= Real<T>(1.125); }));
    CHECK(exam.refuses([](Solution& wrong) { wrong.values[1] = Limits::quiet_NaN(); }));
    CHECK(exam.refuses([](Solution& wrong) { wrong.values.pop_back(); }));
  }
  if (name == "lu") CHECK(exam.refuses([](Solution& wrong) { wrong.pivots[0] = wrong.pivots[0] % order + 1; }));
  if (name == "qr-pivoted") CHECK(exam.refuses([](Solution& wrong) { std::swap(wrong.pivots[0], wrong.pivots[1]); }));
  if (name == "svd") CHECK(exam.refuses([](Solution& wrong) { wrong.right.view(1, 2) += Real<T>(0.125); }));
  if (name == "qr") CHECK(exam.refuses([](Solution& wrong) { wrong.tau[order / 2] = 0; }));
  if (routine->columns(order) == 0) return;
  // It lies in every kind of result, and is no reflector's or multiplier's.
  const auto last = [](Solution& wrong) -> T& { return wrong.matrix.view(order - 1, wrong.matrix.view.cols - 1); };
  const auto first = [](Solution& wrong) -> T& { return wrong.matrix.view(0, 0); };
  CHECK(exam.refuses([&](Solution& wrong) { last(wrong) += first(wrong) + last(wrong); }));
  for (const Real<T> entry : {Limits::quiet_NaN(), Limits::infinity(), Limits::max()}) {
    CHECK(exam.refuses([&](Solution& wrong) { wrong.matrix.view(order - 2, 0) = entry; }));
  }
  for (const Real<T> entry : {Real<T>(0), Limits::max() / 8}) {
    const auto fill = [&](Solution& wrong) {
      std::fill_n(wrong.matrix.view.data, order * wrong.matrix.view.cols, entry);
    };
    CHECK(exam.refuses(fill));
  }
}

TEST_ON_EACH_DEVICE("the benchmark's checks refuse wrong answers") {
  REQUIRE(bench::routines().size() >= 8);
  for_each_precision([&]<class T>() {
    for (const Routine* routine : bench::routines()) {
      if (!routine->double_only || DoubleScalar<T>) check_refusals<T>(routine, device, 0);
    }
  });
}

TEST_ON_EACH_DEVICE("the benchmark's checks tell right from wrong at both ends of the exponent range") {
  for (const Routine* routine : bench::routines()) {
    for (const int sign : {-1, 1}) {
      check_refusals<double>(routine, device, sign * 960);
      if (!routine->double_only) check_refusals<std::complex<float>>(routine, device, sign * 96);
    }
  }
}

TEST_ON_EACH_DEVICE("the check of a batch refuses a fault in any one matrix") {
  constexpr Index n = 6;
  constexpr Index count = 5;
  for (const bench::Routine* routine : bench::routines(true)) {
    const bench::Problem<double> problem({.routine = routine, .n = n, .batch = count}, device == Device::gpu);
    const auto passes = [&](const auto& spoil) {
      problem.restore();
      auto solution = problem.request.calls<double>().lapack_routes().front().make_solver(problem)();
      spoil(solution);
      return bench::Checker<double>(problem).check(solution).passes();
    };
    CHECK(passes([](auto& /*right*/) {}));
    for (Index k = 0; k < count; ++k) {
      for (const double amount : {1e-9, std::nan("")}) {
        CHECK_FALSE(passes([&](auto& wrong) { wrong.values[k * n + 2] += amount; }));
        if (routine->columns(n) > 0)
          CHECK_FALSE(passes([&](auto& wrong) { wrong.matrix.view(1, k * n + 2) += amount; }));
      }
      CHECK_FALSE(passes([&](auto& wrong) { std::swap(wrong.values[k * n], wrong.values[k * n + 1]); }));
      CHECK_FALSE(
          passes([&](auto& wrong) { std::copy_n(&wrong.values[(k + 1) % count * n], n, &wrong.values[k * n]); }));
    }
  }
}

TEST_CASE("a measurement fails if it is inaccurate, or far less accurate than its peer") {
  bench::Measurement right;
  right.request = {&bench::routine_named("eig"), 4096};
  right.ours.accuracy = {1, 1};
  right.peer.series = right.ours;
  right.value_difference = 1;
  CHECK(right.failures().empty());
  const auto fails = [&](const auto& spoil) {
    bench::Measurement wrong = right;
    spoil(wrong);
    return !wrong.failures().empty();
  };
  for (const double error : {11.0, 31.0, std::nan("")}) {
    CHECK(fails([&](bench::Measurement& wrong) { wrong.ours.accuracy.include({error, 1}); }));
    CHECK(fails([&](bench::Measurement& wrong) { wrong.ours.accuracy.include({1, error}); }));
    CHECK(fails([&](bench::Measurement& wrong) { wrong.value_difference = 3 * error; }));
  }
}

}  // namespace
}  // namespace tilewave::test
