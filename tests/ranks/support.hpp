// For the tests that run under mpirun. Every rank makes the same whole matrices, and checks the whole result.
#pragma once

#include <doctest/doctest.h>

#include "tests/support/accuracy.hpp"
#include "tests/support/testbed.hpp"
#include "tilewave/tilewave.hpp"

namespace tilewave::test {

/// On MPI_COMM_WORLD. It lasts from test to test, until stop_shared_runtime().
Runtime& shared_runtime();
void stop_shared_runtime();
/// Two workers, and the GPU at every size if there is one.
Settings rank_settings();

int rank();
int ranks();

/// The grids that this many ranks can form, both numberings, and first tiles off the corner. Beside a
/// GPU, the first lies there.
std::vector<Distribution> distributions(Index tile);

/// A real and a complex one, one in each precision.
template <class Check> void for_two_scalars(Check check) {
  check.template operator()<double>();
  check.template operator()<std::complex<float>>();
}

template <Scalar T> Matrix<T> spread(const Dense<T>& whole, const Distribution& distribution) {
  Matrix<T> a = distributed_matrix<T>(shared_runtime(), whole.rows, whole.cols, distribution);
  if (a.memory() == Memory::device) {
    scatter(shared_runtime(), 0, whole.view(), a);
    return a;
  }
  for_each_local_tile(a, [&](Index first_row, Index first_col, View<T> tile) {
    for (Index j = 0; j < tile.cols; ++j) {
      for (Index i = 0; i < tile.rows; ++i) tile(i, j) = whole(first_row + i, first_col + j);
    }
  });
  return a;
}

template <Scalar T> Dense<T> collected(const Matrix<T>& a) {
  Dense<T> whole(a.rows(), a.cols());
  copy(a, wrap(shared_runtime(), whole.elements.data(), whole.rows, whole.cols, whole.ld(), {a.tile()})).get();
  return whole;
}

/// The message of the InvalidArgument that `action` throws.
template <class Action> std::string refusal_of(Action action) {
  try {
    action();
  } catch (const InvalidArgument& error) {
    return error.what();
  }
  return "nothing was thrown";
}

#define CHECK_SAYS(message, part)                \
  do {                                           \
    const std::string said = message;            \
    INFO(said);                                  \
    CHECK(said.find(part) != std::string::npos); \
  } while (false)

}  // namespace tilewave::test
