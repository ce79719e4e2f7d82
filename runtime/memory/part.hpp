// What an operand names: a rectangle, or some of its rows and columns, which its task sees side by side.
#pragma once

#include <optional>
#include <vector>

#include "runtime/memory/block_cyclic.hpp"

namespace tilewave::detail {

/// Some rows and columns, as ascending runs.
struct Lattice {
  std::vector<Range> rows, cols;

  [[nodiscard]] Shape shape() const;
};

struct Share;

class Part {
 public:
  /// That of a selection is what it stands for.
  Part(const Region& region);
  /// The lattice counts from the corner of the region, which is no selection.
  Part(const Region& region, const Lattice& lattice);

  /// The least rectangle that holds it.
  [[nodiscard]] const Region& bounds() const { return bounds_; }
  [[nodiscard]] bool is_rectangle() const { return !gaps_; }
  /// Counted from the corner of the bounds.
  [[nodiscard]] Lattice lattice() const;
  [[nodiscard]] Shape shape() const;
  [[nodiscard]] std::size_t element_size() const;
  [[nodiscard]] std::size_t bytes() const;
  /// Null if every rank has a copy.
  [[nodiscard]] const BlockCyclic* owners() const;

  /// Where `inner`, a part of the same matrix, starts in this one, if it is a block of it.
  [[nodiscard]] std::optional<Shape> find(const Part& inner) const;

  // Of a distributed part that is not empty.
  /// Of its first element.
  [[nodiscard]] int owner() const { return owners()->owner(bounds_); }
  /// Whether it is a rectangle of that rank's local array.
  [[nodiscard]] bool lies_on(int rank) const;
  [[nodiscard]] std::optional<Share> share_of(int rank) const;
  [[nodiscard]] std::vector<Share> shares() const;

 private:
  Region bounds_;
  std::optional<Lattice> gaps_;  ///< The lattice, if it has any.
};

/// One rank's elements of a distributed part.
struct Share {
  int rank;
  Part kept;      ///< In its local array.
  Lattice among;  ///< In the part, as its task sees it.
};

}  // namespace tilewave::detail
