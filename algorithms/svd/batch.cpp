// Many SVDs of one shape. Small ones go to the GPU or the cores in runs, and large ones take the whole machine in turn.
#include "algorithms/core/calls.hpp"
#include "algorithms/core/copy_run.hpp"
#include "algorithms/core/diagonal.hpp"
#include "algorithms/core/norm_scan.hpp"
#include "algorithms/svd/decomposition.hpp"
#include "codelets/batch/svd_run.hpp"
#include "codelets/core/batch_error.hpp"
#include "codelets/svd/direct.hpp"

namespace tilewave {
namespace {

using namespace algorithms;
using codelets::BatchError;
using codelets::in_batch;

constexpr std::string_view driver = "batched SVD";

template <Scalar T> struct SvdBatch {
  Tiles<T> a;
  Tiles<Real<T>> values;
  Tiles<T> u, v;

  [[nodiscard]] Index count() const { return values.cols(); }
  [[nodiscard]] Shape shape() const { return {a.rows(), a.cols() / count()}; }

  [[nodiscard]] SvdBatch of_matrices(Range which) const {
    const auto part = [&](const auto& all) {
      const Index each = all.cols() / count();
      return all.col_block({which.first * each, which.count * each});
    };
    return {part(a), part(values), part(u), part(v)};
  }
};

/// Runs that shared a tile of an output would wait for each other, so they write to buffers, a tile each.
template <Scalar T> void solve_in_runs(const Graph& outer, const SvdBatch<T>& batch) {
  const Graph graph = outer.stage("direct").on_cpu();
  graph.set_method("direct");
  const Index elements = (batch.a.rows() * batch.a.cols() + batch.u.rows() * batch.u.cols()) / batch.count() + 16;
  const Index share = ceil_div(batch.count(), 4 * graph.cpu_workers());
  const Index length = std::clamp(share, ceil_div(1 << 10, elements), ceil_div(1 << 17, elements));
  const Index round = std::min(batch.count(), 4 * graph.cpu_workers() * length);
  const auto buffer_for = [&]<class Element>(const Tiles<Element>& output) {
    const Index each = output.cols() / batch.count();
    return graph.workspace<Element>({output.rows(), each * round}, Shape{output.rows(), each * length});
  };
  const SvdBatch<T> buffers{batch.of_matrices({0, round}).a, buffer_for(batch.values), buffer_for(batch.u),
                            buffer_for(batch.v)};
  for (const Range matrices : cut(batch.count(), round)) {
    const SvdBatch<T> given = batch.of_matrices(matrices);
    const SvdBatch<T> found = buffers.of_matrices({0, matrices.count});
    for (const Range run : cut(matrices.count, length)) {
      const SvdBatch<T> own = found.of_matrices(run);
      graph.submit(codelets::DirectSvd<T>{}, given.of_matrices(run).a, own.values, own.u, own.v);
    }
    copy(at_home_of(outer, given.values), found.values, given.values);
    if (!given.u.empty()) copy(at_home_of(outer, given.u), found.u, given.u);
    if (!given.v.empty()) copy(at_home_of(outer, given.v), found.v, given.v);
  }
}

/// Long runs fill the GPU best. False if it has no room even for one matrix.
template <Scalar T> bool solve_in_runs_on_gpu(const Graph& outer, const SvdBatch<T>& batch) {
  const Graph graph = outer.stage("solve batch");
  const auto room_for = [&](Index length) {
    const SvdBatch<T> run = batch.of_matrices({0, length});
    return codelets::SvdRoom<T>(shape_of(run.a), shape_of(run.values), shape_of(run.u), shape_of(run.v)).size();
  };
  const auto bytes = std::min<Index>(Index{1} << 30, graph.settings().gpu_memory.value_or(uncut) / 4);
  const Index most = std::clamp<Index>(bytes / sizeof(double) / room_for(1), 1, batch.count());
  const Index length = ceil_div(batch.count(), ceil_div(batch.count(), most));
  const auto room = resident_workspace<double>(graph, {room_for(length), 1});
  if (!room) return false;
  graph.set_method("one-stage");
  const SvdBatch<T> first = batch.of_matrices({0, length});
  const auto like = [&]<class Element>(const Tiles<Element>& given) {
    return graph.workspace<Element>(shape_of(given));
  };
  const SvdBatch<T> buffers{like(first.a), like(first.values), like(first.u), like(first.v)};
  for (const Range run : cut(batch.count(), length)) {
    const SvdBatch<T> given = batch.of_matrices(run);
    const SvdBatch<T> own = buffers.of_matrices({0, run.count});
    copy_run(graph, given.a, own.a);
    graph.submit(codelets::SolveSvdRun<T>{}, own.a, own.values, own.u, own.v, *room);
    copy_run(graph, own.values, given.values);
    copy_run(graph, own.u, given.u);
    copy_run(graph, own.v, given.v);
  }
  return true;
}

template <Scalar T> void solve_in_turn(const Graph& graph, const SvdBatch<T>& batch) {
  const Index edge = graph.settings().tile.value_or(on_gpu(graph) ? 1024 : 256);
  // A batch's tiles hold whole matrices, which the workers could not share.
  const auto square_tiled = [&](const Tiles<T>& like) { return graph.workspace<T>(shape_of(like), Shape{edge, edge}); };
  const SvdBatch<T> first = batch.of_matrices({0, 1});
  const SvdBatch<T> work{square_tiled(first.a), {}, square_tiled(first.u), square_tiled(first.v)};
  for (Index matrix = 0; matrix < batch.count(); ++matrix) {
    const SvdBatch<T> own = batch.of_matrices({matrix, 1});
    copy(graph.stage("prepare"), own.a, work.a);
    Decomposition<T> decomposition(graph, work.a, SvdAlgorithm::automatic, {!own.u.empty(), !own.v.empty()});
    const std::vector<double> scaled = decomposition.scaled_values(own.values.rows());
    assign(graph, unscaled<Real<T>>(scaled, decomposition.exponent()), own.values);
    decomposition.form_vectors(work.u, work.v);
    if (!own.u.empty()) copy(graph, work.u, own.u);
    if (!own.v.empty()) copy(graph, work.v, own.v);
  }
}

template <Scalar T> bool is_faster_in_turn(const Graph& graph, const SvdBatch<T>& batch) {
  const auto [rows, cols] = batch.shape();
  if (const auto threshold = graph.settings().direct_threshold) return std::min(rows, cols) >= *threshold;
  const Index order = cpu_block_sizes.direct_svd;
  const bool has_idle_workers = on_gpu(graph) || 2 * batch.count() <= graph.cpu_workers();
  return rows * cols >= order * order * (has_idle_workers ? 4 : 64);
}

template <Scalar T> void solve_batch(const Graph& graph, const SvdBatch<T>& batch) {
  // One scan ahead of all work, so that the error does not depend on which run comes first.
  const auto not_finite = [cols = batch.shape().cols](Index row, Index col) -> NotFinite {
    const Index matrix = (col - 1) / cols + 1;
    throw BatchError(NotFinite(row, (col - 1) % cols + 1, in_batch(matrix) + "the"), matrix);
  };
  graph.wait_for(
      scan_for_scale(at_home_of(graph.stage("prepare"), batch.a), batch.a, std::nullopt, 0, not_finite).region());
  if (batch.values.empty()) return graph.set_method("direct");
  const auto [rows, cols] = batch.shape();
  if (!suits_one_stage<T>(graph, std::max(rows, cols)) || !solve_in_runs_on_gpu(graph, batch))
    is_faster_in_turn(graph, batch) ? solve_in_turn(graph, batch) : solve_in_runs(graph, batch);
  const auto overflow = [](Index /*row*/, Index matrix) -> NotFinite {
    throw BatchError(singular_value_overflow(in_batch(matrix)), matrix);
  };
  scan_for_scale(at_home_of(graph, batch.values), batch.values, std::nullopt, 0, overflow);
}

/// The bases of matrices without rows or without columns.
template <Scalar T> void set_identities(const Graph& graph, const SvdBatch<T>& batch) {
  graph.set_method("direct");
  for (const Tiles<T>& bases : {batch.u, batch.v}) {
    for (const Range cols : cut(bases.cols(), bases.rows())) set_identity(graph, bases.col_block(cols));
  }
}

template <Scalar T> void require_fit(const SvdBatch<T>& batch, const std::vector<Region>& operands) {
  refuse_distributed("the batched SVD", operands);
  const Index count = batch.count();
  if (count == 0 ? batch.a.cols() > 0 : batch.a.cols() % count != 0) {
    throw InvalidArgument(detail::text(driver, ": A is ", detail::text_of(shape_of(batch.a)), ", but must be ", count,
                                       " matrices side by side, one for each column of the values"));
  }
  for (auto output = operands.begin() + 1; output != operands.end(); ++output) {
    std::for_each(operands.begin(), output, [&](const Region& other) { require_apart(driver, other, *output); });
  }
  if (count == 0) return;
  const auto [rows, cols] = batch.shape();
  const Index wanted = batch.values.rows();
  require_shape(driver, "the matrix of values", shape_of(batch.values), {std::min({wanted, rows, cols}), count});
  const bool wants_all = wanted == std::min(rows, cols);
  for (const auto& [name, vectors, length] : {std::tuple("U", batch.u, rows), std::tuple("V", batch.v, cols)}) {
    const bool is_full = wants_all && vectors.cols() == length * count;
    if (vectors.cols() > 0)
      require_shape(driver, name, shape_of(vectors), {length, (is_full ? length : wanted) * count});
  }
}

template <Scalar T>
Future<void> submit_batch(std::string_view name, const SvdBatch<T>& batch, const std::vector<Region>& operands) {
  require_fit(batch, operands);
  const auto build = [batch, operands](const Graph& graph) {
    std::for_each(operands.begin() + 1, operands.end(), [&](const Region& output) { graph.overwrites(output); });
    if (batch.count() == 0) return graph.set_method("direct");
    batch.a.empty() ? set_identities(graph, batch) : solve_batch(graph, batch);
  };
  return {detail::enqueue(name, operands, build), [] {}};
}

}  // namespace

template <Scalar T> Future<void> svdvals_batched(const Matrix<T>& a, const Matrix<Real<T>>& values) {
  return submit_batch<T>("svdvals batched", {a.tiles(), values.tiles(), {}, {}},
                         {a.tiles().region(), values.tiles().region()});
}

template <Scalar T>
Future<void> svd_batched(const Matrix<T>& a, const Matrix<Real<T>>& values, const Matrix<T>& u, const Matrix<T>& v) {
  return submit_batch<T>("svd batched", {a.tiles(), values.tiles(), u.tiles(), v.tiles()},
                         {a.tiles().region(), values.tiles().region(), u.tiles().region(), v.tiles().region()});
}

#define INSTANTIATE(T)                                                             \
  template Future<void> svdvals_batched(const Matrix<T>&, const Matrix<Real<T>>&); \
  template Future<void> svd_batched(const Matrix<T>&, const Matrix<Real<T>>&, const Matrix<T>&, const Matrix<T>&);
TILEWAVE_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave
