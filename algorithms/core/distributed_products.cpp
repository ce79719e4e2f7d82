// Products with distributed operands. One of the three stays where it is, and the other two travel.
// A core's task takes a tile of the one that stays, and a GPU's all that its rank has of the same rows or columns.
#include "algorithms/core/arguments.hpp"
#include "algorithms/core/blas.hpp"
#include "codelets/blas/add.hpp"
#include "codelets/blas/gemm.hpp"
#include "tilewave/distributed.hpp"

namespace tilewave::algorithms {
namespace {

template <class Rectangle> Index elements_to_move(const Rectangle& a) {
  return is_distributed(a) ? a.rows() * a.cols() : 0;
}

/// Partial sums travel in C's place, and each rank keeps its own, so C must be narrow and much the smaller.
template <Scalar T> bool output_stays(const Oriented<T>& a, const Oriented<T>& b, const Tiles<T>& c) {
  const Index largest_input = std::max(elements_to_move(a), elements_to_move(b));
  if (!is_distributed(c)) return largest_input == 0;
  return std::min(c.rows(), c.cols()) > c.tile_shape().cols || largest_input <= 2 * elements_to_move(c);
}

/// Sets of rows or columns that a task takes side by side.
using Shares = std::vector<Pieces>;

template <Scalar T> Tiles<T> select(const Oriented<T>& a, const Pieces& rows, const Pieces& cols) {
  return Tiles<T>(a.flipped() ? detail::select(a.region(), cols, rows) : detail::select(a.region(), rows, cols));
}

Shares one_by_one(const Pieces& pieces) {
  Shares shares;
  for (const Range piece : pieces) shares.push_back({piece});
  return shares;
}

template <Scalar T> class DistributedProduct {
 public:
  DistributedProduct(const Graph& graph, T alpha, const Oriented<T>& a, const Oriented<T>& b, T beta, const Tiles<T>& c)
      : graph_(graph),
        alpha_(alpha),
        a_(a),
        b_(b),
        beta_(beta),
        c_(c),
        takes_shares_(place_shares_whole(graph, c) && place_shares_whole(graph, a) && place_shares_whole(graph, b)) {}

  /// Term by term, a rank needs only a panel of each input at a time.
  void where_c_lies() const {
    const Shares row_shares = by_owner(rows_, [&](Range rows) { return c_.block(rows, cols_.front()); });
    const bool is_all_on_one_gpu = place_whole(graph_, c_, a_, b_);
    for (const Range term : is_all_on_one_gpu ? Pieces{{0, a_.cols()}} : terms_) {
      for (const Range cols : cols_) {
        for (const Pieces& rows : row_shares)
          add_term(rows, {term}, {cols}, term.first == 0 ? beta_ : T(1), select<T>(c_, rows, {cols}));
      }
    }
  }

  void where_a_lies() const {
    sum_over_owners(by_owner(rows_, [&](Range rows) { return a_.block(rows, terms_.front()); }),
                    by_owner(terms_, [&](Range term) { return a_.block(rows_.front(), term); }), one_by_one(cols_),
                    [&](Range rows, Range term, Range /*cols*/) { return a_.block(rows, term); });
  }

  void where_b_lies() const {
    sum_over_owners(one_by_one(rows_), by_owner(terms_, [&](Range term) { return b_.block(term, cols_.front()); }),
                    by_owner(cols_, [&](Range cols) { return b_.block(terms_.front(), cols); }),
                    [&](Range /*rows*/, Range term, Range cols) { return b_.block(term, cols); });
  }

 private:
  /// On GPUs, pieces go together if `block_of(piece)` has the same owner.
  template <class BlockOf> [[nodiscard]] Shares by_owner(const Pieces& pieces, BlockOf block_of) const {
    if (!takes_shares_) return one_by_one(pieces);
    std::map<int, std::size_t> share_of_rank;
    Shares shares;
    for (const Range piece : pieces) {
      const auto [entry, is_new] = share_of_rank.try_emplace(Graph::owner(block_of(piece).region()), shares.size());
      if (is_new) shares.emplace_back();
      shares[entry->second].push_back(piece);
    }
    return shares;
  }

  template <class Staying>
  void sum_over_owners(const Shares& row_shares, const Shares& terms, const Shares& col_shares, Staying staying) const {
    for (const Pieces& cols : col_shares) {
      for (const Pieces& rows : row_shares) {
        const Tiles<T> sum = select<T>(c_, rows, cols);
        if (terms.size() == 1 && !is_distributed(c_)) {
          add_term(rows, terms.front(), cols, beta_, sum);
          continue;
        }
        PerRank<T> sums(graph_, shape_of(sum), shape_of(sum));
        for (const Pieces& term : terms) {
          const Region block = staying(rows.front(), term.front(), cols.front()).region();
          const T scale = sums.exists_beside(block) ? 1 : 0;
          add_term(rows, term, cols, scale, sums.beside(block));
        }
        add_up(graph_, sums, beta_, sum);
      }
    }
  }

  void add_term(const Pieces& rows, const Pieces& term, const Pieces& cols, T scale, const Tiles<T>& sum) const {
    graph_.submit(codelets::Gemm<T>{a_.op, b_.op, alpha_, scale}, select(a_, rows, term), select(b_, term, cols), sum);
  }

  const Graph& graph_;
  T alpha_;
  const Oriented<T>& a_;
  const Oriented<T>& b_;
  T beta_;
  const Tiles<T>& c_;
  bool takes_shares_;
  Pieces rows_ = common_refinement(owned_rows(c_), owned_rows(a_));
  Pieces cols_ = common_refinement(owned_cols(c_), owned_cols(b_));
  Pieces terms_ = a_.cols() > 0 ? common_refinement(owned_cols(a_), owned_rows(b_)) : Pieces{{0, 0}};
};

}  // namespace

template <Scalar T> void add_up(const Graph& graph, const PerRank<T>& terms, Coefficient<T> beta, const Tiles<T>& sum) {
  const auto& all = terms.all();
  const auto root = all.contains(Graph::owner(sum.region())) ? all.find(Graph::owner(sum.region())) : all.begin();
  for (const auto& [rank, term] : all) {
    if (rank != root->first) graph.submit(codelets::Add<T>{1}, term, root->second);
  }
  graph.submit(codelets::Add<T>{beta}, root->second, sum);
}

template <Scalar T>
void multiply_distributed(const Graph& graph, Coefficient<T> alpha, const Input<T>& a, const Input<T>& b,
                          Coefficient<T> beta, const Tiles<T>& c) {
  if (c.empty()) return;
  const DistributedProduct<T> product(graph, alpha, a, b, beta, c);
  if (output_stays(a, b, c)) return product.where_c_lies();
  // In a tie A travels, as a panel of reflectors does once for all the tile columns that it is applied to.
  elements_to_move(a) > elements_to_move(b) ? product.where_a_lies() : product.where_b_lies();
}

#define INSTANTIATE(T)                                                          \
  template void add_up<T>(const Graph&, const PerRank<T>&, T, const Tiles<T>&); \
  template void multiply_distributed<T>(const Graph&, T, const Input<T>&, const Input<T>&, T, const Tiles<T>&);
TILEWAVE_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave::algorithms
