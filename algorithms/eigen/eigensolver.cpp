#include "algorithms/eigen/eigensolver.hpp"

#include <limits>

#include "algorithms/cholesky/cholesky.hpp"
#include "algorithms/core/norm_scan.hpp"
#include "algorithms/core/room.hpp"
#include "algorithms/eigen/stages.hpp"
#include "algorithms/eigen/tuning.hpp"
#include "algorithms/tridiagonal/tridiagonal.hpp"
#include "codelets/band/band.hpp"
#include "codelets/eigen/results.hpp"
#include "codelets/eigen/small.hpp"
#include "runtime/text.hpp"

namespace tilewave::algorithms {
namespace {

/// Suspends submission until the tasks that write A's first tile have run. Only one element leaves its owner's GPU.
template <Scalar T> void wait_for_corner(const Graph& graph, const Tiles<T>& a) {
  const Tiles<T> corner = graph.workspace<T>({1, 1});
  copy(graph, a.block({0, 1}, {0, 1}), corner);
  graph.wait_for(corner.region());
}

template <Scalar T> class Eigensolver {
 public:
  Eigensolver(const Graph& graph, const Eigenproblem<T>& problem, std::shared_ptr<Eigenpairs<T>> result)
      : graph_(graph.stage("prepare")), problem_(problem), result_(std::move(result)) {}

  /// An input enters at the form that it has, and each stage takes it to a later one.
  void run() {
    if (is_one_task()) return solve_in_one_task();
    Form form = load_and_scale();
    if (form == Form::dense && method() == Method::direct) form = try_direct_solver();
    if (form == Form::dense && suits_one_stage()) form = dense_to_tridiagonal();
    if (form == Form::dense) form = dense_to_band();
    if (form == Form::band) form = band_to_tridiagonal();
    if (form == Form::tridiagonal) solve_tridiagonal();
    apply_chase_and_band_reflectors();
    if (factor_of_b_) from_standard_form();
  }

 private:
  /// What holds the scaled matrix: the lower triangle of work(), `band_`, `tridiagonal_`, or the result.
  enum class Form { dense, band, tridiagonal, diagonal };

  // The route.

  [[nodiscard]] bool wants_all() const { return std::holds_alternative<AllEigenvalues>(options_.select); }

  [[nodiscard]] Method method() const {
    if (options_.algorithm == EigenAlgorithm::direct) return Method::direct;
    if (options_.algorithm == EigenAlgorithm::two_stage || must_be_tiled(graph_, like_)) return Method::two_stage;
    return fastest_method<T>(graph_, n_);
  }

  [[nodiscard]] bool is_one_task() const {
    return problem_.input == EigenInput::dense && method() == Method::direct && !uses_cusolver(graph_) && wants_all();
  }

  bool suits_one_stage() { return method() == Method::one_stage && (!on_gpu(graph_) || place_whole(graph_, work())); }

  // The stages.

  void solve_in_one_task() {
    graph_.set_method("direct");
    const codelets::SmallEigensolve<T> whole{options_.triangle, {problem_.with_vectors}, {result_, &result_->values}};
    graph_.stage("direct").urgent().submit(whole, problem_.a, problem_.with_vectors ? vectors(n_) : work());
  }

  Form load_and_scale() {
    if (problem_.input == EigenInput::dense) return load_dense(problem_.a);
    if (problem_.input == EigenInput::pencil) return load_pencil(problem_.a, problem_.b);
    if (problem_.input == EigenInput::band) return load_band(problem_.a);
    const Tiles<T> band = graph_.workspace<T>({2, n_});
    copy(graph_, adjoint(problem_.a), band.row_block({0, 1}));
    copy(graph_, adjoint(problem_.b), band.block({1, 1}, {0, n_ - 1}));
    return load_band(band);
  }

  Form try_direct_solver() {
    const Graph graph = graph_.stage("direct");
    const auto values = solve_directly(graph, work(), problem_.with_vectors);
    if (!values) return Form::dense;
    graph.set_method("direct");
    const Range wanted = wanted_positions(*values);
    deliver_values(graph, values->row_block(wanted));
    if (problem_.with_vectors && !works_in_vectors()) copy(graph, work().col_block(wanted), vectors(wanted.count));
    return Form::diagonal;
  }

  Form dense_to_tridiagonal() {
    graph_.set_method("one-stage");
    tridiagonal_ = tridiagonalize_in_one_stage(graph_, work(), kept_reflectors());
    return Form::tridiagonal;
  }

  Form dense_to_band() {
    band_ = reduce_to_band(graph_, work());
    return Form::band;
  }

  Form band_to_tridiagonal() {
    tridiagonal_ = chase_bulges(graph_, std::exchange(band_, {}), kept_reflectors());
    return Form::tridiagonal;
  }

  void solve_tridiagonal() {
    const Graph graph = graph_.stage("tridiagonal solve");
    const Range wanted = wanted_positions(tridiagonal_);
    if (!problem_.with_vectors || wanted.count == 0) {
      if (problem_.with_vectors) vectors(0);
      return deliver_values(graph, bisect(graph, tridiagonal_, wanted, std::numeric_limits<Real<T>>::digits));
    }
    deliver_values(graph, graph.is_distributed() ? find_distributed_pairs(graph, wanted) : find_pairs(graph, wanted));
  }

  void apply_chase_and_band_reflectors() {
    const Tiles<T> z = std::exchange(z_, {});
    if (z.empty()) return;
    apply_reflectors(graph_, reflectors_, Op::none, z);
    const Graph last = graph_.stage(std::exchange(reflectors_, {}).block_stage()).with_priority(-2);
    // Unlike the host's, a GPU's memory is taken as soon as it is asked for, so the result waits for that of the rest.
    if (is_distributed(z) && place_shares_whole(last, z)) wait_for_corner(last, z);
    if (z.region().storage != vectors(z.cols()).region().storage) copy(last, z, vectors(z.cols()));
  }

  void from_standard_form() {
    if (!problem_.with_vectors) return;
    restore_pencil_vectors(graph_.stage("from standard form").with_priority(-(1 << 19)), options_.pencil, *factor_of_b_,
                           result_->vectors.tiles());
  }

  // Loading each form of input.

  /// The scale to normalize by. Fails the call if an entry is not finite.
  Scales scan(const Graph& graph, const Tiles<T>& a, std::optional<Triangle> triangle,
              PositionError error = codelets::at_position) const {
    const bool for_cusolver = method() == Method::direct && uses_cusolver(graph_);
    return scan_for_scale(graph, a, triangle, for_cusolver ? 0 : codelets::working_exponent<T>, std::move(error));
  }

  /// To the lower triangle of work().
  Scales copy_and_scan(const Graph& graph, const Tiles<T>& a) {
    const Tiles<T>& lower = work();
    const Graph loading = method() == Method::two_stage ? for_loading(graph, a, room_needed()) : graph;
    copy_lower(loading, as_lower(a, options_.triangle), lower);
    return scan(loading, a, options_.triangle);
  }

  /// On the GPU beside A, as a multiple of it.
  [[nodiscard]] double room_needed() const {
    const double for_b = problem_.input != EigenInput::pencil ? 0 : options_.keep_input ? 2 : 1;
    const auto* range = std::get_if<Range>(&options_.select);
    const double for_subset = range != nullptr ? double(range->count) / double(n_) : 0;
    const double for_vectors = (is_complex<T> ? 1.58 : 1.08) + for_subset;  // Mostly both stages' reflectors.
    return 1 + for_b + (problem_.with_vectors ? for_vectors : 0.06) + room_for_buffers(n_);
  }

  Form load_dense(const Tiles<T>& a) {
    const auto prepare = [&](const Graph& graph) {
      scale_ = copy_and_scan(graph, a);
      normalize(graph, scale_, work(), true);
    };
    // A large matrix is better prepared in pieces, while the rest of it arrives.
    method() == Method::one_stage ? graph_.fuse("prepare", prepare) : prepare(graph_);
    return Form::dense;
  }

  Form load_pencil(const Tiles<T>& a, const Tiles<T>& b) {
    const Scales a_is_finite = copy_and_scan(graph_, a);
    const Scales b_is_finite = scan_for_scale(graph_, b, options_.triangle, 0,
                                              [](Index row, Index col) { return NotFinite(row, col, "B's"); });
    Oriented<T> l = as_lower(b, options_.triangle);
    if (options_.keep_input && !options_.b_is_factored) {
      const Tiles<T> spare = graph_.workspace_like<T>({n_, n_}, b.region());
      copy_lower(graph_, l, spare);
      l = spare;
    } else if (!options_.b_is_factored) {
      require_room_for_later_stages();
    }
    // Whatever is written next waits for both checks, so that theirs is the error and B is left as it was.
    const Tiles<T> written_next = options_.b_is_factored ? work() : l.stored.block({0, 1}, {0, 1});
    for (const Scales& verdict : {a_is_finite, b_is_finite}) hold_until(graph_, verdict, written_next);

    graph_ = graph_.stage("to standard form");
    if (options_.b_is_factored) {
      require_nonsingular(graph_, b, work());
    } else if (factor_cholesky(graph_, l, "B")) {
      graph_.wait_for(last_pivot(l).region());  // The slabs' buffers hold the memory that later stages allocate.
    }
    factor_of_b_ = l;
    mirror_lower(graph_, work());
    reduce_pencil(graph_, options_.pencil, l, work());
    // No entry is larger than the largest eigenvalue.
    const auto overflow = [](Index /*row*/, Index /*col*/) -> NotFinite { throw codelets::eigenvalue_overflow(); };
    scale_ = scan(graph_, work(), Triangle::lower, overflow);
    normalize(graph_, scale_, work(), true);
    return Form::dense;
  }

  /// So that a lack of memory shows before B is overwritten.
  void require_room_for_later_stages() {
    const bool with_vectors = problem_.with_vectors;
    if (const auto* range = std::get_if<Range>(&options_.select); range && with_vectors) vectors(range->count);
    if (method() == Method::direct) return;
    constexpr Index panels = 1536;  // In columns, as are the reflectors and the merges' slabs below.
    require_room<T>(graph_, {n_, panels + (with_vectors ? n_ * (is_complex<T> ? 4 : 3) / 2 : 0)});
  }

  Form load_band(const Tiles<T>& given) {
    const Index given_bandwidth = std::min(given.rows(), n_) - 1;
    const bool narrow = given_bandwidth <= codelets::widest_band;
    // A tridiagonal matrix needs no chase, unless its subdiagonal has to be made real.
    const bool is_tridiagonal = given_bandwidth <= 1 && !is_complex<T>;
    const Index bandwidth = is_tridiagonal || !narrow ? 1 : std::max(given_bandwidth, bandwidth_for<T>(graph_, n_));
    const Band<T> band = make_band<T>(graph_, {n_, bandwidth}, given_bandwidth + 1);
    graph_.submit(codelets::LoadBand<T>{options_.triangle}, given, band.diagonals);
    scale_ = scan(graph_, band.diagonals, std::nullopt, [triangle = options_.triangle](Index offset, Index col) {
      const Index other = col + offset - 1;
      return triangle == Triangle::lower ? NotFinite(other, col) : NotFinite(col, other);
    });
    normalize(graph_, scale_, band.diagonals, false);

    if (!narrow || options_.algorithm == EigenAlgorithm::direct) {
      for (const Range cols : work().tile_cols()) {
        graph_.submit(codelets::BandToDense<T>{}, band.diagonals.col_block(cols),
                      work().block(between(cols.first, n_), cols));
      }
      return Form::dense;
    }
    if (!is_tridiagonal) {
      band_ = band;
      return Form::band;
    }
    tridiagonal_ = two_diagonals(graph_, band.diagonals);
    return Form::tridiagonal;
  }

  // The tridiagonal matrix's pairs. Both return the values, and leave the vectors in `z_`.

  Tiles<double> find_pairs(const Graph& graph, Range wanted) {
    if (is_complex<T>) work_ = {};  // Unless it is the result, it can go as soon as the reflectors have left it.
    z_ = vectors(wanted.count);
    if (on_gpu(graph) ? !must_be_tiled(graph, like_) : method() == Method::one_stage) {
      // The result has too few tiles to give each core a strip for the reflectors.
      const Shape strip{n_, ceil_div(wanted.count, crew_shares(n_))};
      if (!on_gpu(graph)) z_ = graph.workspace<T>({n_, wanted.count}, strip);
      if (const auto values = divide_and_conquer_in_one_task(graph, tridiagonal_, wanted, z_)) return *values;
    }
    if constexpr (is_complex<T>) {
      return divide_and_conquer(graph, tridiagonal_, wanted, graph.workspace<Real<T>>({n_, n_}, like_.tile), z_);
    } else {
      return divide_and_conquer(graph, tridiagonal_, wanted, work(), z_);
    }
  }

  /// Merges treat rows independently and reflectors treat columns so, so the one is row-cyclic and the other
  /// column-cyclic. The matrices follow each other, and no more than two of them are in use at a time.
  Tiles<double> find_distributed_pairs(const Graph& graph, Range wanted) {
    work_ = {};
    const Index tile = like_.tile.cols;
    const Shape slab{merge_slab_rows(graph, n_, tile), tile};
    const Index per_rank = ceil_div(wanted.count, graph.ranks());
    // Every core gets as many strips, none wider than a tile.
    const Index strips = round_up(ceil_div(per_rank, tile), graph.cpu_workers());
    const Index strip = place_shares_whole(graph, problem_.a) ? per_rank : ceil_div(per_rank, strips);
    z_ = graph.workspace<T>({n_, wanted.count}, Shape{slab.rows, strip}, by_cols(graph));
    return divide_and_conquer(graph, tridiagonal_, wanted, graph.workspace<Real<T>>({n_, n_}, slab, by_rows(graph)),
                              z_);
  }

  // Workspace and results.

  /// Whether the matrix of vectors can be reduced in, which spares a second one.
  [[nodiscard]] bool works_in_vectors() const {
    if (!problem_.with_vectors || !wants_all() || graph_.is_distributed()) return false;
    // The reductions need the diagonal to run through whole tiles.
    const Region given = problem_.vectors ? problem_.vectors->region() : Region();
    return given.rows.first % given.tile.rows == 0 && given.cols.first % given.tile.cols == 0;
  }

  /// A square matrix to work in.
  const Tiles<T>& work() {
    if (work_.empty()) {
      work_ = works_in_vectors() ? vectors(n_) : graph_.workspace_like<T>({n_, n_}, like_);
      place_whole(graph_, work_);  // If the GPU has room for one matrix only, this one gets it.
    }
    return work_;
  }

  /// The result's matrix, which the first call sets.
  const Tiles<T>& vectors(Index count) {
    const std::optional<Tiles<T>>& given = problem_.vectors;
    if (given && count > given->cols()) {
      throw InvalidArgument(detail::text("eigensolver: the interval holds ", count,
                                         " eigenvalues, but the matrix of vectors has only ", given->cols(),
                                         " columns"));
    }
    if (result_->vectors.rows() == 0) {
      result_->vectors = Matrix<T>(given ? given->col_block({0, count}) : graph_.result<T>({n_, count}, like_));
    }
    return result_->vectors.tiles();
  }

  Reflectors<T>* kept_reflectors() { return problem_.with_vectors ? &reflectors_ : nullptr; }

  template <class R> [[nodiscard]] Range wanted_positions(const Tiles<R>& spectrum) const {
    if (const auto* range = std::get_if<Range>(&options_.select)) return *range;
    const auto* interval = std::get_if<Interval>(&options_.select);
    if (interval == nullptr) return {0, n_};
    return positions_between(graph_.stage("select").on_cpu(), spectrum, scale_, interval->lower, interval->upper);
  }

  template <class R> void deliver_values(const Graph& graph, const Tiles<R>& values) const {
    graph.submit(codelets::Deliver<R, Real<T>>{{result_, &result_->values}}, values, scale_);
  }

  Graph graph_;
  const Eigenproblem<T>& problem_;
  std::shared_ptr<Eigenpairs<T>> result_;
  const EigenOptions& options_ = problem_.options;
  const Region& like_ = problem_.a.region();
  Index n_ = problem_.order();

  Scales scale_;
  std::optional<Oriented<T>> factor_of_b_;
  Tiles<T> work_;
  Band<T> band_;
  Tiles<double> tridiagonal_;
  Reflectors<T> reflectors_;
  Tiles<T> z_;
};

}  // namespace

template <Scalar T>
void solve_eigenproblem(const Graph& graph, const Eigenproblem<T>& problem,
                        const std::shared_ptr<Eigenpairs<T>>& result) {
  const bool is_empty = problem.order() == 0;
  graph.set_method(is_empty && problem.options.algorithm != EigenAlgorithm::two_stage ? "direct" : "two-stage");
  const bool is_automatic =
      problem.options.algorithm == EigenAlgorithm::automatic && !graph.settings().direct_threshold;
  const Index on_cpu = is_automatic ? block_sizes(graph).largest_eigenproblem_on_cpu : 0;
  if (!is_empty) return Eigensolver<T>(on_cpu_up_to(graph, on_cpu, problem.a), problem, result).run();
  if (problem.with_vectors) result->vectors = Matrix<T>(graph.result<T>({0, 0}, problem.a.region()));
}

#define INSTANTIATE(T) \
  template void solve_eigenproblem(const Graph&, const Eigenproblem<T>&, const std::shared_ptr<Eigenpairs<T>>&);
TILEWAVE_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave::algorithms
