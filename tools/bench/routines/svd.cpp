// svd and svdvals: all singular values of a square or tall matrix, or of each in a batch, with or without thin vectors.
#include "tilewave/svd.hpp"

#include "tools/bench/cuda/cusolver.hpp"
#include "tools/bench/lapack.hpp"
#include "tools/bench/routine.hpp"

namespace tilewave::bench {
namespace {

constexpr Index most_matrices_probed = 64;

/// ‖U Σ Vᴴ X − A X‖ / (‖A‖ ‖X‖), and ‖Zᴴ Z X − X‖ / ‖X‖ for both sides, for a few random vectors X.
template <Scalar T>
Accuracy error_in_triplets(const BlockCheck<T>& on, const Solution<T>& solution, Index matrix, const Invariants& of_a) {
  const Index n = on.problem.request.n;
  const Buffer<T> u = on.result.columns(matrix * n, n);
  const Buffer<T> v = solution.right.columns(matrix * n, n).usable_in(on.memory);
  const Buffer<T> x = on.probes(n);
  const auto times = [&](Op op, const Buffer<T>& a, const Buffer<T>& b) {
    Buffer<T> product(op == Op::none ? a.view.rows : n, b.view.cols, on.memory);
    on.algebra->multiply(op, Op::none, a.view, b.view, product.view);
    return product;
  };
  const auto distance = [&](const Buffer<T>& a, const Buffer<T>& b) {
    return on.distance(a.view, b.view, std::vector<double>(x.view.cols, 1));
  };

  const Buffer<T> weights = times(solution.right_is_adjoint ? Op::none : Op::adjoint, v, x).usable_in(Memory::pageable);
  for (Index j = 0; j < x.view.cols; ++j) {
    for (Index i = 0; i < n; ++i) weights.view(i, j) *= solution.values[matrix * n + i];
  }
  const double residual = distance(times(Op::none, u, weights.usable_in(on.memory)),
                                   times(Op::none, on.problem.a.pristine.columns(matrix * n, n), x));
  double drift = 0;
  for (const Buffer<T>& z : {u, v}) drift = worse(drift, distance(times(Op::adjoint, z, times(Op::none, z, x)), x));
  return {ratio<T>(residual, on.n, of_a.one_norm * on.norm(x.view)), ratio<T>(drift, on.n, on.norm(x.view)), 0};
}

template <Scalar T> Buffer<T> kept(const Matrix<T>& matrix) {
  return {matrix.view(), matrix.memory(), std::make_shared<Matrix<T>>(matrix)};
}

template <Scalar T> Solution<T> solve_one(Runtime& runtime, const Problem<T>& problem) {
  const SvdOptions options{.algorithm = problem.request.algorithm};
  const Stopwatch stopwatch;
  const Matrix<T> a = wrap_working(runtime, problem.a);
  if (problem.request.result_columns() == 0) {
    const auto call = svdvals(a, options);
    auto values = call.get();
    return {stopwatch.seconds(), std::move(values), {}, call.report()};
  }
  const auto call = svd(a, options);
  const Svd<T> found = call.get();
  Solution<T> solution{
      .values = found.values, .matrix = kept(found.u), .report = call.report(), .right = kept(found.v)};
  solution.seconds = stopwatch.seconds();
  return solution;
}

template <Scalar T> Solution<T> solve_batch(Runtime& runtime, const Problem<T>& problem) {
  const Request& request = problem.request;
  const Index cols = request.result_columns();
  const Buffer<Real<T>> values(request.n, request.batch, request.memory);
  const Buffer<T> u(request.height(), cols, request.memory);
  const Buffer<T> v(request.n, cols, request.memory);
  const auto tiled = [&](const auto& buffer) {
    return wrap(runtime, buffer.view.data, buffer.view.rows, buffer.view.cols, buffer.view.ld,
                batch_tiles(request.height()));
  };
  const Stopwatch stopwatch;
  const auto call = svd_batched(tiled(problem.a.working), tiled(values), tiled(u), tiled(v));
  call.get();
  const double seconds = stopwatch.seconds();
  const Buffer<Real<T>> on_host = values.usable_in(Memory::pageable);
  return {.seconds = seconds,
          .values = {on_host.view.data, on_host.view.data + request.value_count()},
          .matrix = u,
          .report = call.report(),
          .right = v};
}

template <Scalar T, bool WithVectors> class SvdCalls final : public Calls<T> {
  [[nodiscard]] Solution<T> solve(Runtime& runtime, const Problem<T>& problem) const override {
    return problem.request.routine->batched ? solve_batch(runtime, problem) : solve_one(runtime, problem);
  }

  [[nodiscard]] std::vector<Route<T>> lapack_routes() const override {
    const auto call = [](const Problem<T>& problem, lapack_int n, Solution<T>& solution) {
      constexpr auto gesdd = for_precision<T>(LAPACKE_sgesdd, LAPACKE_dgesdd, LAPACKE_cgesdd, LAPACKE_zgesdd);
      const auto m = static_cast<lapack_int>(problem.request.height());
      solution.right = {n, problem.request.result_columns(), Memory::pageable};
      solution.right_is_adjoint = true;
      lapack_int info = 0;
      for (Index first = 0; first < problem.a.working.view.cols && info == 0; first += n) {
        const auto own = [first](const Buffer<T>& all) { return all.view.empty() ? nullptr : &all.view(0, first); };
        info = gesdd(LAPACK_COL_MAJOR, WithVectors ? 'S' : 'N', m, n, own(problem.a.working), m,
                     &solution.values[first], own(solution.matrix), m, own(solution.right), n);
      }
      return info;
    };
    return {lapack_route<T>(lapack_name<T>("gesdd"), call, {.own_output = true, .square_workspace = WithVectors})};
  }

#if TILEWAVE_CUDA
  [[nodiscard]] std::vector<Route<T>> cusolver_routes() const override {
    const auto polar = [](Cusolver<T>& peer) {
      const auto gesvdp = [](auto... arguments) {
        double perturbation = 0;  // The check sees what it does.
        return cusolverDnXgesvdp(arguments..., &perturbation);
      };
      add_each(peer, cusolverDnXgesvdp_bufferSize, gesvdp,
               WithVectors ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR, 1);
    };
    const auto iterating = [](Cusolver<T>& peer) {
      constexpr signed char job = WithVectors ? 'S' : 'N';
      peer.v_is_adjoint = true;
      add_each(peer, cusolverDnXgesvd_bufferSize, cusolverDnXgesvd, job, job);
    };
    return {Cusolver<T>::route("gesvdp", polar), Cusolver<T>::route("gesvd", iterating)};
  }

  /// A step for each matrix.
  template <class Query, class Function, class... Jobs>
  static void add_each(Cusolver<T>& peer, Query query, Function function, Jobs... jobs) {
    const Index m = peer.problem.request.height();
    const Index n = peer.n;
    peer.u = {m, peer.problem.request.result_columns(), Memory::device};
    peer.v = {n, peer.problem.request.result_columns(), Memory::device};
    // Without vectors, gesvdp still writes to U and V.
    const Buffer<T> u = WithVectors ? peer.u : Buffer<T>(m, peer.a.view.cols, Memory::device);
    const Buffer<T> v = WithVectors ? peer.v : Buffer<T>(n, peer.a.view.cols, Memory::device);
    const auto keeping_buffers = [function, u, v](auto... arguments) { return function(arguments...); };
    for (Index first = 0; first < peer.a.view.cols; first += n) {
      const auto own = [first](const Buffer<T>& all) { return all.view.empty() ? nullptr : &all.view(0, first); };
      peer.add(query, keeping_buffers, jobs..., m, n, peer.type, own(peer.a), m, peer.real_type,
               &peer.values.view[first], peer.type, own(u), m, peer.type, own(v), n, peer.type);
    }
  }
#endif

  /// Every matrix's values must match its Frobenius norm. Vectors are probed on matrices from the first to the last.
  [[nodiscard]] Accuracy check(Checker<T>& checker, const Solution<T>& solution) const override {
    const Problem<T>& problem = checker.problem();
    const Request& request = problem.request;
    const auto invariants = [&](Index k) {
      return request.routine->batched ? problem.a.of_each[k] : problem.a.invariants;
    };
    Accuracy of_values;
    for (Index k = 0; k < request.batch; ++k) {
      long double squares = 0;
      for (Index i = 0; i < request.n; ++i)
        squares += std::pow(static_cast<long double>(solution.values[k * request.n + i]), 2);
      const long double error = std::abs(std::sqrt(squares) - std::sqrt(invariants(k).square_sum));
      of_values.include({ratio<T>(error, request.height(), invariants(k).one_norm), std::nullopt, 0});
    }
    if (!WithVectors || !of_values.passes()) return of_values;
    if (solution.right.view.cols != request.result_columns()) return malformed;
    const BlockCheck<T> on(problem, solution.matrix);
    const Index samples = std::min(request.batch, most_matrices_probed);
    Accuracy worst;
    for (Index sample = 0; sample < samples; ++sample) {
      const Index k = (request.batch - 1) * sample / std::max<Index>(samples - 1, 1);
      worst.include(error_in_triplets(on, solution, k, invariants(k)));
    }
    worst.checked_columns = samples * request.n;
    return worst;
  }
};

template <Scalar T> using SingularValuesCalls = SvdCalls<T, false>;
template <Scalar T> using TripletsCalls = SvdCalls<T, true>;

Routine described(bool with_vectors, bool batched) {
  const char* name = with_vectors ? "svd" : "svdvals";
  return {.name = name,
          .name_of_calls = !batched       ? name
                           : with_vectors ? "svd batched"
                                          : "svdvals batched",
          .operands = Operands::general,
          .family = "general",
          .columns = with_vectors ? all_of : none_of,
          .values = all_of,
          .values_descend = true,
          .takes_rows = true,
          .runs_on_ranks = false,
          .batched = batched};
}

const Registered<SingularValuesCalls> values(described(false, false));
const Registered<SingularValuesCalls> batched_values(described(false, true));
const Registered<TripletsCalls> triplets(described(true, false));
const Registered<TripletsCalls> batched_triplets(described(true, true));

}  // namespace
}  // namespace tilewave::bench
