// One level of divide and conquer, in steps whose sizes do not depend on the data. These are the steps that a
// tridiagonal and a bidiagonal matrix share.
//
// A merge's eigenvectors are those of its halves times a mixing matrix. That matrix also sorts, deflates and rotates,
// so the product has a fixed size, and no count has to reach the host. All merges of a level, of any number of
// problems, stand one below the other: a row is an eigenpair, and each merge's vectors start in column 0.
#pragma once

#include <cmath>
#include <limits>

#include "codelets/teams.hpp"
#include "codelets/tridiagonal/secular_equation.hpp"

namespace tilewave::codelets {

/// An eigenpair of one of the halves, in ascending order. Pairs with nearly equal values form a group, which rotations
/// turn into one pole of the secular equation and into deflated pairs.
struct SortedPair {
  double value;   ///< In the merge's own unit.
  double weight;  ///< Its entry in the rank-one change.
  double before;  ///< The length of the weights before it in its group. The first one stands for the group's root.
  int source;     ///< Its place in the halves.
  int pole;       ///< Its group, or -1 if its weight is negligible.
};

/// What a merge keeps in its first row.
struct MergeSummary {
  int exponent;  ///< Of the merge's unit.
  int poles;
};

/// Vectors with an entry for each row.
struct LevelArrays {
  double* values;
  SortedPair* sorted;
  MergeSummary* summaries;
  View<double> equation;  ///< Poles and weights.
  Root* roots;
  double* exact_weights;

  static constexpr Index doubles_per_row = 11;
  TILEWAVE_HOST_DEVICE LevelArrays(double* room, Index rows)
      : values(room),
        sorted(reinterpret_cast<SortedPair*>(room + rows)),
        summaries(reinterpret_cast<MergeSummary*>(room + 5 * rows)),
        equation{room + 6 * rows, rows, 2, rows},
        roots(reinterpret_cast<Root*>(room + 8 * rows)),
        exact_weights(room + 10 * rows) {}
};

/// Each step is called for every row, and must be done with all of them before the next begins.
/// `Singular` values are squared in the secular equation, and leave the last level in descending order.
template <class R, bool Singular> struct Level {
  View<const double> matrix;  ///< Two diagonals, with `order` rows for each problem.
  int order;
  int padded;  ///< The rows of each problem. Vectors are zero past its order.
  int half;
  LevelArrays arrays;
  View<const R> halves;  ///< Their vectors.
  View<R> mixing;
  /// The last level sorts its pairs, and gives those from position `first_wanted` on, a column for each problem.
  View<double> wanted{};
  int first_wanted = 0;
  int side = 0;             ///< Whose vectors these are. Those of side 0 give the weights.
  bool ends_matrix = true;  ///< Else the problems are leading or inner blocks of theirs.

  /// The one sequential step, for a merge's first row. It leaves deflated values in `sorted`.
  TILEWAVE_HOST_DEVICE void deflate(Index first) const {
    const Place at = place_of(first);
    if (at.index > 0 || at.size <= 0) return;
    Group group;
    for (Index row = first; row < first + at.size; ++row) {
      SortedPair& pair = arrays.sorted[row];
      if (pair.pole < 0) continue;
      group.add(pair);
      note(group, first);
    }
    arrays.summaries[first].poles = group.pole + 1;
  }

  template <class Team> TILEWAVE_HOST_DEVICE void find_value(Index row) const {
    const Place at = place_of(row);
    if (at.index >= at.size) return;
    const SortedPair pair = arrays.sorted[row];
    double value = pair.value;
    if (stands_for_root(pair)) {
      const Root root = secular::find_root<Team>(equation_of(at), pair.pole);
      if (Team::member() == 0) arrays.roots[at.first + pair.pole] = root;
      value = Singular ? std::sqrt(root.origin + root.offset) : root.origin + root.offset;
    }
    if (Team::member() == 0) arrays.values[row] = std::ldexp(value, arrays.summaries[at.first].exponent);
  }

  template <class Team> TILEWAVE_HOST_DEVICE void correct_weight(Index row) const {
    const Place at = place_of(row);
    if (at.index >= at.size || at.index >= arrays.summaries[at.first].poles) return;
    const View<const double> equation = equation_of(at);
    const double weight = secular::exact_weight<Team>(equation, {arrays.roots + at.first, equation.rows, 1}, at.index);
    if (Team::member() == 0) arrays.exact_weights[row] = weight;
  }

  /// The last pole so far, in the scan that deflates.
  struct Group {
    int pole = -1;
    double value = 0;
    double length = 0;

    /// Whether a rotation that moves all weight to the later one would go unnoticed.
    [[nodiscard]] TILEWAVE_HOST_DEVICE bool is_close_to(double later_value, double weight) const {
      return pole >= 0 &&
             (later_value - value) * std::abs(weight) * length <= tolerance * (length * length + weight * weight);
    }

    TILEWAVE_HOST_DEVICE void add(SortedPair& pair) {
      if (is_close_to(pair.value, pair.weight)) {
        const double square = length * length + pair.weight * pair.weight;
        const double shift = (pair.value - value) * (length * length / square);
        const double deflated = value + shift;
        pair.before = length;
        *this = {pole, pair.value - shift, std::sqrt(square)};
        pair.value = deflated;
      } else {
        *this = {pole + 1, pair.value, std::abs(pair.weight)};
      }
      pair.pole = pole;
    }
  };

  TILEWAVE_HOST_DEVICE void note(const Group& group, Index first) const {
    const double pole = Singular ? std::fmax(group.value, 0) : group.value;
    arrays.equation(first + group.pole, 0) = Singular ? pole * pole : pole;
    arrays.equation(first + group.pole, 1) = group.length;
  }

  struct Place {
    Index problem;
    Index first;  ///< The merge's first row.
    int start;    ///< The same, within the problem.
    int size;     ///< Not positive for a merge of padding alone.
    int index;
  };

  [[nodiscard]] TILEWAVE_HOST_DEVICE Place place_of(Index row) const {
    const auto within = static_cast<int>(static_cast<unsigned>(row) % padded);
    const int index = within % (2 * half);
    const int start = within - index;
    return {static_cast<unsigned>(row) / padded, row - index, start,
            order - start < 2 * half ? order - start : 2 * half, index};
  }

 protected:
  /// In the merge's unit, in which its largest value or its rank-one change has a size from 1 to 2.
  static constexpr double tolerance = 4 * std::numeric_limits<R>::epsilon();

  TILEWAVE_HOST_DEVICE static bool stands_for_root(const SortedPair& pair) {
    return pair.pole >= 0 && pair.before == 0;
  }

  [[nodiscard]] TILEWAVE_HOST_DEVICE View<const double> equation_of(const Place& at) const {
    return arrays.equation.block(at.first, 0, arrays.summaries[at.first].poles, 2);
  }

  /// The entry in the merge's middle row.
  [[nodiscard]] TILEWAVE_HOST_DEVICE double coupling(const Place& at, int diagonal) const {
    return at.size > half ? matrix(at.problem * order + at.start + half - 1, diagonal) : 0;
  }

  /// The entry of a half's vector next to the other half.
  [[nodiscard]] TILEWAVE_HOST_DEVICE double border(const Place& at, int index) const {
    if (at.size <= half) return 0;
    return index < half ? halves(at.first + half - 1, index) : halves(at.first + half, index - half);
  }

  template <class Team> [[nodiscard]] TILEWAVE_HOST_DEVICE double largest_value(const Place& at) const {
    double largest = 0;
    for (Index i = Team::member(); i < at.size; i += Team::size)
      largest = std::fmax(largest, std::abs(arrays.values[at.first + i]));
    return Team::largest(largest);
  }

  /// When the merge's pairs ascend by `key(index)`.
  template <class Team, class Key> [[nodiscard]] TILEWAVE_HOST_DEVICE static int position_by(const Place& at, Key key) {
    const double own = key(at.index);
    int below = 0;
    for (int i = static_cast<int>(Team::member()); i < at.size; i += Team::size)
      below += key(i) < own || (key(i) == own && i < at.index) ? 1 : 0;
    return static_cast<int>(Team::sum(below));
  }

  template <class Team> [[nodiscard]] TILEWAVE_HOST_DEVICE int position_of(const Place& at) const {
    return position_by<Team>(at, [values = arrays.values + at.first](int i) { return values[i]; });
  }

  /// The row's pair gets its column of the mixing matrix, which is returned unless it is not wanted. For a root,
  /// `entries_for(equation, exact weights, root)` makes the function from a SortedPair that counts to its entry.
  template <class Team, class Entries> TILEWAVE_HOST_DEVICE R* write_column(Index row, Entries entries_for) const {
    const Place at = place_of(row);
    const bool is_padding = at.index >= at.size;
    int col = at.index;
    if (wanted.data != nullptr) {
      if (is_padding) return nullptr;
      const int position = position_of<Team>(at);
      col = (Singular ? at.size - 1 - position : position) - first_wanted;
    }
    if (col < 0 || col >= mixing.cols) return nullptr;
    if (wanted.data != nullptr && side == 0 && Team::member() == 0) wanted(col, at.problem) = arrays.values[row];

    R* const entries = &mixing(at.first, col);
    const int rows = padded - at.start < 2 * half ? padded - at.start : 2 * half;
    for (Index i = (is_padding ? 0 : at.size) + Team::member(); i < rows; i += Team::size) entries[i] = 0;
    if (is_padding) return nullptr;
    const auto write = [&](auto entry) {
      for (Index i = Team::member(); i < at.size; i += Team::size) {
        const SortedPair other = arrays.sorted[at.first + i];
        entries[other.source] = static_cast<R>(entry(i, other));
      }
      return entries;
    };
    const SortedPair own = arrays.sorted[row];
    if (own.pole < 0) return write([&](Index i, const SortedPair& /*other*/) { return i == at.index ? 1.0 : 0.0; });
    if (!stands_for_root(own)) {
      const double length = std::sqrt(own.before * own.before + own.weight * own.weight);
      const double share = own.weight / (length * own.before);
      return write([&](Index i, const SortedPair& other) {
        return i == at.index ? -own.before / length : i < at.index && other.pole == own.pole ? share * other.weight : 0;
      });
    }
    const View<const double> equation = equation_of(at);
    const View<const double> weights{arrays.exact_weights + at.first, equation.rows, 1};
    const auto entry = entries_for(equation, weights, arrays.roots[at.first + own.pole]);
    return write([&](Index /*i*/, const SortedPair& other) { return other.pole < 0 ? 0.0 : entry(other); });
  }

  /// With the secular equation's eigenvectors.
  template <class Team> TILEWAVE_HOST_DEVICE R* write_eigenvector(Index row) const {
    return write_column<Team>(row, [](View<const double> equation, View<const double> weights, Root root) {
      return [=, scale = secular::vector_scale<Team>(equation, weights, root)](const SortedPair& pair) {
        return scale * pair.weight * weights[pair.pole] /
               (equation(pair.pole, 1) * root.distance_to(equation(pair.pole, 0)));
      };
    });
  }
};

}  // namespace tilewave::codelets
