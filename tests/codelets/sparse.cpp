#include "tests/support/sparse.hpp"

#include "codelets/sparse/product.hpp"
#include "codelets/sparse/rules.hpp"
#include "tests/codelets/bodies.hpp"

namespace tilewave::test {
namespace {

using namespace codelets;

/// One block of threads, several, and more rows than the grid has threads.
constexpr Index heights[] = {5, 3000, 900'001};

template <class Element> Grid<Element> grid_of(const Tiles<Element>& array) {
  Grid<Element> grid(array.rows(), 1);
  std::copy_n(static_cast<const Element*>(detail::acquire(array.region()).data), grid.rows, grid.elements.begin());
  return grid;
}

template <class Element> Grid<Element> column_of(const std::vector<Element>& elements) {
  Grid<Element> grid(std::ssize(elements), 1);
  grid.elements = elements;
  return grid;
}

/// A matrix's arrays, with padding that would spoil any sum it entered.
template <Scalar T> struct Packed {
  explicit Packed(const SparseMatrix<T>& a)
      : slices(grid_of(a.tiles().slices)),
        lengths(grid_of(a.tiles().lengths)),
        columns(a.slots(), 1),
        values(constant_matrix<T>(a.slots(), 1, 1000)) {
    const auto stored_columns = grid_of(a.tiles().columns);
    const auto stored_values = grid_of(a.tiles().values);
    for (Index row = 0; row < a.rows(); ++row) {
      Pattern{slices.view(), lengths.view()}.for_each_slot(row, [&](Index /*k*/, Index slot) {
        columns(slot, 0) = stored_columns.elements[slot];
        values(slot, 0) = stored_values.elements[slot];
      });
    }
  }

  Grid<Slice> slices;
  Grid<std::int32_t> lengths, columns;
  Grid<T> values;
};

/// Elements are rounded once or twice in T, and sums are formed in double precision.
template <Scalar T> double streaming_tolerance(Index n) { return rounding<T>(1) + rounding<double>(n); }

template <Scalar T> Dense<Real<T>> some_roots(Index n) {
  return tabulate<Real<T>>(n, 1, [](Index i, Index /*col*/) { return 1.0 / double(2 + i % 7); });
}

TEST_CASE("sparse products have matching bodies" * needs_gpu()) {
  Testbed bed(Device::gpu);
  constexpr Index n = 611;
  for_each_precision([&]<class T>() {
    const Packed<T> a(SparseMatrix<T>(bed.runtime, compressed(ragged_matrix<T>(n, n)).arrays()));
    for (const Index vectors : {1, 4, 7}) {
      for (const Range rows : {Range{0, n}, Range{45, 300}}) {
        for (const SparseProduct<T> product : {SparseProduct<T>{1, 0, 0, rows.first},
                                               SparseProduct<T>{scalar<T>(0.5, 2), scalar<T>(-1, 1), 3, rows.first}}) {
          check_bodies_agree(bed, product, rounding<T>(25), a.slices, a.lengths, a.columns, a.values,
                             random_matrix<T>(n, vectors, 1), random_matrix<T>(rows.count, vectors, 2));
        }
      }
    }
  });
}

TEST_CASE("sparse products with long rows and many slices for each warp have matching bodies" * needs_gpu()) {
  Testbed bed(Device::gpu, {.gpu_multiprocessors = 1});
  constexpr Index n = 9001;
  for_each_precision([&]<class T>() {
    Csr<T> matrix{{n, n}};
    for (Index row = 0; row < n; ++row) {
      const Index length = row % 97 < 2 ? 150 + row % 701 : row % 11;
      for (Index k = 0; k < length; ++k) matrix.add(row % 9 + 10 * k, scalar<T>(double(1 + (row + k) % 7), -1));
      matrix.end_row();
    }
    const Packed<T> a(SparseMatrix<T>(bed.runtime, matrix.arrays()));
    for (const Index vectors : {1, 5}) {
      check_bodies_agree(bed, SparseProduct<T>{1, 2, 0, 0}, rounding<T>(25), a.slices, a.lengths, a.columns, a.values,
                         random_matrix<T>(n, vectors, 1), random_matrix<T>(n, vectors, 2));
    }
  });
}

TEST_CASE("sparse vector operations have matching bodies" * needs_gpu()) {
  Testbed bed(Device::gpu);
  for_each_precision([&]<class T>() {
    for (const Index n : heights) {
      CAPTURE(n);
      const Index cols = n < 10000 ? 3 : 1;
      const auto x = random_matrix<T>(n, cols, 1);
      const auto y = random_matrix<T>(n, cols, 2);
      const auto factors = random_matrix<T>(1, cols, 3);
      const auto axpby = in_shares(Axpby<T>{{2, 1}, {-1, 3}});
      check_bodies_agree(bed, axpby, rounding<T>(1), factors, x, factors, y);
      check_bodies_agree(bed, in_shares(Dot<T>{}), rounding<double>(n), x, y, Grid<Number>(1, cols));
      check_bodies_agree(bed, in_shares(Norm<T>{}), rounding<double>(n), x, Grid<Squares>(1, cols));
      check_bodies_agree(bed, in_shares(Randomize<T>{77}), 0, x);
    }
    const Dense<T> result(1, 1);
    check_bodies_agree(bed, in_shares(Total<T, Number>{}), 0, column_of<Number>({{1, 2}, {3, 4}}), result);
    check_bodies_agree(bed, in_shares(Total<T, Squares>{}), rounding<T>(1), column_of<Squares>({{1, 2, 0}, {0, 5, 0}}),
                       result);
  });
}

TEST_CASE("both bodies survey a sparse matrix alike" * needs_gpu()) {
  Testbed bed(Device::gpu);
  constexpr Index n = 611;
  constexpr Index first_row = 40;
  for_each_precision([&]<class T>() {
    Dense<T> dense = ragged_matrix<T>(n, n);
    for (Index i = 0; i < n; ++i) dense(i, i) = i == 300 || i == 580 ? -1 : Real<T>(1 + i % 5);
    for (const bool finite : {true, false}) {
      if (!finite) dense(353, 400) = dense(353, 500) = dense(600, 2) = not_a_number<T>;
      const Packed<T> a(SparseMatrix<T>(bed.runtime, compressed(dense).arrays()));
      const auto survey = [&](Device device) {
        return run_body(bed.runtime, device, in_shares(ScanRows<T>{first_row}), a.slices, a.lengths, a.columns,
                        a.values, Grid<Real<T>>(n - first_row, 1), Grid<RowSummary>(1, 1));
      };
      const auto on_cpu = survey(Device::cpu);
      const auto on_gpu = survey(Device::gpu);
      const RowSummary expected = std::get<5>(on_cpu).elements[0];
      const RowSummary found = std::get<5>(on_gpu).elements[0];
      CHECK(difference(std::get<4>(on_cpu), std::get<4>(on_gpu)) <= rounding<T>(1));
      CHECK(found.nonpositive_row == 300);
      CHECK(found.bad_row == (finite ? RowSummary::none : 353));
      CHECK(found.bad_col == (finite ? RowSummary::none : 400));
      if (!finite) continue;
      CHECK(found.asymmetry == expected.asymmetry);
      CHECK(found.lowest_diagonal == -1);
      CHECK(found.highest_diagonal == 5);
      CHECK(found.least_row_sum == doctest::Approx(expected.least_row_sum));
      CHECK(std::abs(found.lower / expected.lower - 1) <= rounding<double>(n));
      CHECK(std::abs(found.upper / expected.upper - 1) <= rounding<double>(n));
    }
  });
}

TEST_CASE("the steps of conjugate gradients have matching bodies" * needs_gpu()) {
  Testbed bed(Device::gpu);
  for_each_precision([&]<class T>() {
    for (const Index n : {heights[0], heights[1]}) {
      CAPTURE(n);
      const auto roots = some_roots<T>(n);
      const auto r = random_matrix<T>(n, 1, 1);
      const auto p = random_matrix<T>(n, 1, 2);
      const auto x = random_matrix<T>(n, 1, 3);
      const auto p_dot_q = column_of<Number>({{3}, {4}});
      const Grid<CgState> state(1, 1);
      const CgGoal goal{0.5, 2};
      const double tolerance = streaming_tolerance<T>(n);
      check_bodies_agree(bed, in_shares(InverseRoots<T>{}), rounding<T>(1), roots);
      check_bodies_agree(bed, in_shares(CgStart<T>{3, goal}), tolerance, roots, r, p, x, x, state);
      for (const bool moves : {true, false}) {
        const double weighted = moves ? 2 : 0.25;
        const auto before =
            column_of<CgState>({{1, weighted, weighted, 6, 0.5, 0.25, 9}, {2, weighted, weighted, 6, 0.5, 0.25, 9}});
        check_bodies_agree(bed, in_shares(CgResidual<T>{goal}), tolerance, before, p_dot_q, roots, p, r, state);
        // The residual has grown, so a step saves x.
        const auto after = column_of<CgState>({{4, 2, 2, moves ? 7.0 : 6.0, 1, 0.5, 10}});
        check_bodies_agree(bed, in_shares(CgDirection<T>{}), tolerance, before, p_dot_q, after, roots, r, p, x, r);
      }
    }
  });
}

TEST_CASE("the sparse solvers' row operations have matching bodies" * needs_gpu()) {
  Testbed bed(Device::gpu);
  constexpr Index n = 611;
  constexpr Index first_row = 40;
  constexpr Index rows = n - first_row;
  for_each_precision([&]<class T>() {
    const Packed<T> a(SparseMatrix<T>(bed.runtime, compressed(ragged_matrix<T>(n, n)).arrays()));
    const auto roots = some_roots<T>(rows);
    const auto b = random_matrix<T>(rows, 1, 2);
    const auto block = random_matrix<T>(rows, 3, 3);
    const double tolerance = streaming_tolerance<T>(n);
    check_bodies_agree(bed, in_shares(TrueResidual<T>{first_row, PowerOfTwo::of(-5)}), tolerance, a.slices, a.lengths,
                       a.columns, a.values, random_matrix<T>(n, 1, 1), b, roots, b, Grid<ResidualNorms>(1, 1));
    check_bodies_agree(bed, in_shares(NormOfTerms<T>{first_row}), tolerance, a.slices, a.lengths, a.columns, a.values,
                       random_matrix<T>(n, 3, 1), block, Grid<Squares>(1, 3));
    check_bodies_agree(bed, in_shares(FindExponent<T>{}), 0, roots, b, Grid<LargestExponent>(1, 1));
    check_bodies_agree(bed, in_shares(AddCorrection<T>{3, PowerOfTwo::of(-3)}), rounding<T>(1), b,
                       random_matrix<T>(rows, 1, 4));
    check_bodies_agree(bed, in_shares(ShiftedJacobi<T>{2, 0.3, 0.5}), rounding<T>(1), roots, block, block);
    const auto diagonal = tabulate<Real<T>>(rows, 1, [](Index i, Index /*col*/) { return i % 3 == 0 ? 1e4 : 1.0; });
    check_bodies_agree(bed, in_shares(SolvePenaltyRows<T>{first_row, 0.3, 1, 2}), tolerance, a.slices, a.lengths,
                       a.columns, a.values, diagonal, random_matrix<T>(n, 3, 1), block);
  });
}

}  // namespace
}  // namespace tilewave::test
