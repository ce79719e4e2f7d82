#include "algorithms/refinement/refinement.hpp"

#include "algorithms/core/arguments.hpp"
#include "algorithms/core/blas.hpp"
#include "algorithms/core/condition.hpp"
#include "algorithms/core/diagonal.hpp"
#include "algorithms/lu/lu.hpp"
#include "algorithms/refinement/gmres.hpp"
#include "algorithms/refinement/one_norm.hpp"
#include "codelets/core/elements.hpp"

namespace tilewave::algorithms {
namespace {

template <DoubleScalar T> using Single = std::conditional_t<is_complex<T>, std::complex<float>, float>;

/// Right-hand sides that share each pass over the matrix.
constexpr Index batch_width = 32;

/// Outside this range, residuals and solutions would overflow or lose digits. LU in double precision scales instead.
bool is_moderate(double size) {
  using Moderate = codelets::ModerateExponents<double>;
  return size >= std::ldexp(1.0, Moderate::lowest) && size <= std::ldexp(1.0, Moderate::highest);
}

template <Scalar From, Scalar To>
void convert(const Graph& graph, double scale, const Tiles<From>& from, const Tiles<To>& to) {
  for_each_block(graph, to, from, [&](Range rows, Range cols) {
    graph.submit(codelets::Convert<From, To>{scale}, from.block(rows, cols), to.block(rows, cols));
  });
}

/// LU factors with their diagonal tiles inverted. A solve is then only products, which run at the speed of memory
/// where substitution would wait for one row after another. What accuracy that costs, refinement makes up for.
template <Scalar T> class Preconditioner {
 public:
  Preconditioner(const Graph& graph, LuFactors<T> lu)
      : lu_(std::move(lu)),
        lower_(inverted_tiles(graph, Triangle::lower)),
        upper_(inverted_tiles(graph, Triangle::upper)) {}

  /// X = op(A)⁻¹ X, where op is none or adjoint.
  void solve(const Graph& graph, Op op, const Tiles<T>& x, const Tiles<T>& spare) const {
    const bool plain = op == Op::none;
    const Oriented<T> factors(lu_.factors, op);
    Pieces blocks = lu_.factors.tile_cols();
    if (plain) permute(graph, lu_.pivots, x, false);
    for (const Range block : blocks) {
      const Range later = between(block.end(), x.rows());
      multiply(graph, 1, {tile(plain ? lower_ : upper_, block), op}, x.row_block(block), 0, spare.row_block(block));
      multiply(graph, -1, factors.block(later, block), spare.row_block(block), 1, x.row_block(later));
    }
    std::ranges::reverse(blocks);
    for (const Range block : blocks) {
      const Range earlier{0, block.first};
      multiply(graph, 1, {tile(plain ? upper_ : lower_, block), op}, spare.row_block(block), 0, x.row_block(block));
      multiply(graph, -1, factors.block(earlier, block), x.row_block(block), 1, spare.row_block(earlier));
    }
    if (!plain) permute(graph, lu_.pivots, x, true);
  }

 private:
  static Tiles<T> tile(const Tiles<T>& tiles, Range block) { return tiles.block({0, block.count}, block); }

  /// Side by side.
  [[nodiscard]] Tiles<T> inverted_tiles(const Graph& graph, Triangle triangle) const {
    const Tiles<T>& a = lu_.factors;
    Tiles<T> tiles = graph.workspace<T>({std::min(a.rows(), a.tile_shape().rows), a.cols()}, a.tile_shape());
    const Diagonal diagonal = triangle == Triangle::lower ? Diagonal::unit : Diagonal::stored;
    for (const Range block : a.tile_cols()) {
      set_identity(graph, tile(tiles, block));
      solve_triangular(graph, {Side::left, triangle, Op::none, diagonal}, 1, a.block(block, block), tile(tiles, block));
    }
    return tiles;
  }

  LuFactors<T> lu_;
  Tiles<T> lower_;
  Tiles<T> upper_;
};

template <DoubleScalar T> class Refiner {
 public:
  /// The factors are those of `scale` A.
  Refiner(const Graph& graph, const Tiles<T>& a, double norm, double scale, Preconditioner<Single<T>> factors,
          Index width)
      : graph_(graph), a_(a), norm_(norm), scale_(scale), factors_(std::move(factors)) {
    const Shape shape{a.rows(), width};
    const Shape tile = shared_tile(graph, shape, {a.tile_shape().rows, width});
    low_ = graph.workspace<Single<T>>(shape, tile);
    low_spare_ = graph.workspace<Single<T>>(shape, tile);
    vectors_ = graph.workspace<T>(shape, tile);
    products_ = graph.workspace<T>(shape, tile);
  }

  [[nodiscard]] Index steps() const { return steps_; }

  /// Overwrites some columns with op(A)⁻¹ times them. False if that stalls.
  bool solve(Op op, std::span<T> columns) {
    std::vector<Refinement<T>> batch;
    for (Index j = 0; j < std::ssize(columns) / a_.rows(); ++j) {
      const double size = one_norm(column(columns, j));
      if (size != 0 && !(is_moderate(size) && is_moderate(size / norm_))) return false;
      batch.emplace_back(column(columns, j), norm_);
    }
    const auto any = [&](State state) { return std::ranges::count(batch, state, &Refinement<T>::state) > 0; };
    while (!any(State::stalled)) {
      if (any(State::wants_direction)) {
        extend(op, batch);
      } else if (any(State::wants_product)) {
        restart(op, batch);
      } else {
        for (Index j = 0; j < std::ssize(batch); ++j)
          std::ranges::copy(batch[j].solution(), column(columns, j).begin());
        return true;
      }
    }
    return false;
  }

 private:
  using State = typename Refinement<T>::State;

  [[nodiscard]] std::span<T> column(std::span<T> columns, Index j) const {
    return columns.subspan(j * a_.rows(), a_.rows());
  }

  /// op(A) times these of the vectors.
  [[nodiscard]] std::vector<T> products(Op op, Range used) const {
    multiply(graph_, 1, {a_, op}, vectors_.col_block(used), 0, products_.col_block(used));
    return fetch(graph_, products_.col_block(used));
  }

  void extend(Op op, std::vector<Refinement<T>>& batch) {
    ++steps_;
    std::vector<Refinement<T>*> asking;
    std::vector<Single<T>> requests;
    for (Refinement<T>& member : batch) {
      if (member.state() != State::wants_direction) continue;
      asking.push_back(&member);
      for (const T& entry : member.request()) requests.push_back(static_cast<Single<T>>(entry));
    }
    const Range used{0, std::ssize(asking)};
    assign(graph_, std::move(requests), low_.col_block(used));
    factors_.solve(graph_, op, low_.col_block(used), low_spare_.col_block(used));
    convert(graph_, scale_, low_.col_block(used), vectors_.col_block(used));
    std::vector<T> images = products(op, used);
    std::vector<T> directions = fetch(graph_, vectors_.col_block(used));
    for (Index j = 0; j < used.count; ++j) asking[j]->extend(column(directions, j), column(images, j));
  }

  void restart(Op op, std::vector<Refinement<T>>& batch) const {
    const Index count = std::ssize(batch);
    std::vector<T> solutions;
    for (const auto& member : batch)
      solutions.insert(solutions.end(), member.solution().begin(), member.solution().end());
    assign(graph_, std::move(solutions), vectors_.col_block({0, count}));
    std::vector<T> images = products(op, {0, count});
    for (Index j = 0; j < count; ++j) {
      if (batch[j].state() == State::wants_product) batch[j].restart(column(images, j));
    }
  }

  Graph graph_;
  Tiles<T> a_;
  double norm_;
  double scale_;
  Preconditioner<Single<T>> factors_;
  Tiles<Single<T>> low_;
  Tiles<Single<T>> low_spare_;
  Tiles<T> vectors_;
  Tiles<T> products_;
  Index steps_ = 0;
};

}  // namespace

template <DoubleScalar T>
MixedResult solve_by_refinement(const Graph& graph, const Tiles<T>& a, const Tiles<T>& b, MixedOptions options) {
  const Index n = a.rows();
  const Graph factoring = graph.stage("lu in single precision");
  const NormScan<T> scan(factoring, a);
  scan.add_all(factoring, a);
  const double norm = scan.norm(factoring);
  if (!is_moderate(norm)) return {};

  const double scale = std::ldexp(1.0, -std::ilogb(norm));  // Brings A into single precision's range.
  const Arithmetic arithmetic = block_sizes(graph).has_tensor_cores ? options.arithmetic : Arithmetic::fp32;
  const auto low = graph.workspace<Single<T>>(shape_of(a), a.tile_shape());
  convert(factoring, scale, a, low);
  Preconditioner<Single<T>> factors(factoring, factor_lu<Single<T>>(factoring, low, nullptr, arithmetic));

  const Graph refining = graph.stage("refinement");
  Refiner<T> refiner(refining, a, norm, scale, std::move(factors), std::clamp<Index>(b.cols(), 1, batch_width));
  std::vector<T> x = fetch(factoring, b);
  bool converged = true;
  for (const Range cols : cut(b.cols(), batch_width)) {
    converged = converged && refiner.solve(Op::none, std::span(x).subspan(cols.first * n, cols.count * n));
  }
  MixedResult result{.iterations = refiner.steps(), .reciprocal_condition = {}};
  if (converged && options.estimate_condition) {
    result.reciprocal_condition = estimate_reciprocal_condition<T>(n, norm, [&](Op op, std::vector<T>& probes) {
      for (const Range probe : cut(std::ssize(probes), n))
        converged = converged && refiner.solve(op, std::span(probes).subspan(probe.first, n));
    });
  }
  if (!converged) return result;
  assign(refining, std::move(x), b);
  result.arithmetic = arithmetic;
  return result;
}

#define INSTANTIATE(T) \
  template MixedResult solve_by_refinement(const Graph&, const Tiles<T>&, const Tiles<T>&, MixedOptions);
INSTANTIATE(double)
INSTANTIATE(std::complex<double>)

}  // namespace tilewave::algorithms
