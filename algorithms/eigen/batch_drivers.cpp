#include "algorithms/core/arguments.hpp"
#include "algorithms/eigen/batch.hpp"
#include "algorithms/eigen/tuning.hpp"
#include "tilewave/batch.hpp"

namespace tilewave {
namespace {

using namespace algorithms;
using detail::text;

constexpr std::string_view driver = "batched eigensolver";

template <Scalar T> bool is_faster_in_turn(const Graph& graph, const Batch<T>& batch) {
  const Index n = batch.order();
  if (const auto threshold = graph.settings().direct_threshold; threshold && n >= *threshold) return true;
  if (on_gpu(graph)) return n > 0 && !suits_one_stage_reduction<T>(graph, n);
  // One matrix on all cores takes about a quarter of its time on one, until it is large.
  return n > 2304 || (n >= 1024 && 4 * batch.count() <= graph.cpu_workers());
}

bool is_same(const Region& a, const Region& b) {
  return a.storage == b.storage && a.rows.first == b.rows.first && a.cols.first == b.cols.first &&
         a.cols.count == b.cols.count;
}

/// B and the vectors are null where there are none.
template <Scalar T>
Future<void> submit_batch(const Matrix<T>& a, const Matrix<T>* b, const Matrix<Real<T>>& values,
                          const Matrix<T>* vectors, const BatchOptions& options) {
  std::vector<Region> inputs{a.tiles().region()};
  if (b != nullptr) inputs.push_back(b->tiles().region());
  std::vector<Region> matrices = inputs;
  matrices.push_back(values.tiles().region());
  if (vectors != nullptr) matrices.push_back(vectors->tiles().region());
  refuse_distributed("the batched eigensolver", matrices);

  const Index n = a.rows();
  if (n == 0 ? a.cols() > 0 : a.cols() % n != 0) {
    throw InvalidArgument(
        text(driver, ": A is ", detail::text_of(shape_of(a)), ", but must be square matrices side by side"));
  }
  const Index count = n == 0 ? values.cols() : a.cols() / n;
  const Range wanted = options.select.value_or(Range{0, n});
  if (wanted.first < 0 || wanted.count < 0 || wanted.first > n - wanted.count) {
    throw InvalidArgument(text("cannot select ", wanted.count, " eigenvalues from position ", wanted.first,
                               " (counted from 0) of matrices of order ", n));
  }
  if (b != nullptr) require_shape(driver, "B", shape_of(*b), shape_of(a));
  require_shape(driver, "the matrix of values", shape_of(values), {wanted.count, count});
  for (const Region& input : inputs) require_apart(driver, input, values.tiles().region());
  if (vectors != nullptr) {
    const Region& output = vectors->tiles().region();
    require_shape(driver, "the matrix of vectors", shape_of(*vectors), {n, wanted.count * count});
    if (!is_same(inputs.front(), output)) require_apart(driver, inputs.front(), output);
    if (b != nullptr) require_apart(driver, inputs.back(), output);
    require_apart(driver, values.tiles().region(), output);
  }

  const auto tiles_of = [](const Matrix<T>* matrix) { return matrix != nullptr ? matrix->tiles() : Tiles<T>(); };
  const Batch<T> batch{a.tiles(),   tiles_of(b), values.tiles(), tiles_of(vectors), {options.triangle, options.pencil},
                       wanted.first};
  const auto build = [batch](const Graph& graph) {
    if (batch.a.empty()) return graph.set_method("direct");
    for (const Region& output : {batch.values.region(), batch.vectors.region()}) {
      if (!output.empty() && output.storage != batch.a.region().storage) graph.overwrites(output);
    }
    is_faster_in_turn(graph, batch) ? solve_in_turn(graph, batch) : solve_in_runs(graph, batch);
  };
  return {detail::enqueue(vectors != nullptr ? "eigh batched" : "eigvalsh batched", matrices, build), [] {}};
}

}  // namespace

template <Scalar T>
Future<void> eigvalsh_batched(const Matrix<T>& a, const Matrix<Real<T>>& values, const BatchOptions& options) {
  return submit_batch<T>(a, nullptr, values, nullptr, options);
}

template <Scalar T>
Future<void> eigh_batched(const Matrix<T>& a, const Matrix<Real<T>>& values, const Matrix<T>& vectors,
                          const BatchOptions& options) {
  return submit_batch<T>(a, nullptr, values, &vectors, options);
}

template <Scalar T>
Future<void> eigvalsh_batched(const Matrix<T>& a, const Matrix<T>& b, const Matrix<Real<T>>& values,
                              const BatchOptions& options) {
  return submit_batch<T>(a, &b, values, nullptr, options);
}

template <Scalar T>
Future<void> eigh_batched(const Matrix<T>& a, const Matrix<T>& b, const Matrix<Real<T>>& values,
                          const Matrix<T>& vectors, const BatchOptions& options) {
  return submit_batch<T>(a, &b, values, &vectors, options);
}

#define INSTANTIATE(T)                                                                                                 \
  template Future<void> eigvalsh_batched(const Matrix<T>&, const Matrix<Real<T>>&, const BatchOptions&);               \
  template Future<void> eigh_batched(const Matrix<T>&, const Matrix<Real<T>>&, const Matrix<T>&, const BatchOptions&); \
  template Future<void> eigvalsh_batched(const Matrix<T>&, const Matrix<T>&, const Matrix<Real<T>>&,                   \
                                         const BatchOptions&);                                                         \
  template Future<void> eigh_batched(const Matrix<T>&, const Matrix<T>&, const Matrix<Real<T>>&, const Matrix<T>&,     \
                                     const BatchOptions&);
TILEWAVE_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave
