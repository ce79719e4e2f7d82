// What a file in routines/ is written with.
#pragma once

#include "io/dense.hpp"
#include "tools/bench/check.hpp"
#include "tools/bench/distributed/problem.hpp"

namespace tilewave::bench {

/// A routine in one precision: our call, its peers and its check.
template <Scalar T> class Calls {
 public:
  virtual ~Calls() = default;

  /// One timed call of ours.
  [[nodiscard]] virtual Solution<T> solve(Runtime& runtime, const Problem<T>& problem) const = 0;
  /// Unless the routine says that it does not run on ranks.
  [[nodiscard]] virtual DistributedSolution<T> solve_on_ranks(const DistributedProblem<T>& problem) const {
    throw InvalidArgument(std::string(problem.request.routine->name) + " does not run under mpirun");
  }
  [[nodiscard]] virtual std::vector<Route<T>> lapack_routes() const = 0;
#if TILEWAVE_CUDA
  [[nodiscard]] virtual std::vector<Route<T>> cusolver_routes() const = 0;
#endif
  /// The solution has as many columns and values as it should. It may be overwritten.
  [[nodiscard]] virtual Accuracy check(Checker<T>& checker, const Solution<T>& solution) const = 0;
};

inline Index all_of(Index n) { return n; }
inline Index none_of(Index /*n*/) { return 0; }

void add_routine(const Routine& routine);

/// One of these at namespace scope adds a routine to `tilewave bench` and `tilewave tune`.
/// The template needs a name of its own, since GCC merges instances of this class across unnamed namespaces.
template <template <class> class CallsIn> class Registered {
 public:
  explicit Registered(const Routine& routine) : routine_(routine) {
    routine_.calls = std::apply([](const auto&... each) { return std::tuple(&each...); }, calls_);
    add_routine(routine_);
  }

 private:
  std::tuple<CallsIn<float>, CallsIn<double>, CallsIn<std::complex<float>>, CallsIn<std::complex<double>>> calls_;
  Routine routine_;
};

template <Scalar T> Matrix<T> wrap_working(Runtime& runtime, const Input<T>& input) {
  const View<T> view = input.working.view;
  return wrap(runtime, view.data, view.rows, view.cols, view.ld);
}

}  // namespace tilewave::bench
