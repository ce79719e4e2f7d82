// The lowest modes of a chain of springs, on as many ranks as mpirun starts: mpirun -n 4 example-distributed_modes
#include <cmath>
#include <cstdio>
#include <numbers>

#include "tilewave/distributed.hpp"
#include "tilewave/eigen.hpp"

int main() {
  using tilewave::Index;
  constexpr Index n = 200;
  tilewave::Runtime runtime(tilewave::Communicator::world());

  const auto stiffness = tilewave::distributed_matrix<double>(runtime, n, n, {.tile = 64});
  for_each_local_tile(stiffness, [](Index first_row, Index first_col, tilewave::View<double> tile) {
    for (Index j = 0; j < tile.cols; ++j) {
      for (Index i = 0; i < tile.rows; ++i) {
        const Index distance = std::abs(first_row + i - first_col - j);
        tile(i, j) = distance == 0 ? 2 : distance == 1 ? -1 : 0;
      }
    }
  });

  // Every rank gets all the values, and its tiles of the vectors.
  const auto [values, vectors] = tilewave::eigh(stiffness, {.select = tilewave::lowest(10)}).get();
  if (runtime.info().rank == 0) std::printf("lowest eigenvalue: %.12g\n", values[0]);
  const double exact = 2 - 2 * std::cos(std::numbers::pi / (n + 1));
  return std::abs(values[0] - exact) < 1e-12 ? 0 : 1;
}
