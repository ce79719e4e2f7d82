// Matrices made from a short name, in O(n²) time on all cores.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "io/dense.hpp"

namespace tilewave::io {

/// All but `general` are Hermitian, with both triangles filled.
enum class Family {
  general,    ///< Independent entries. Real and imaginary parts are uniform in (-1, 1).
  symmetric,  ///< The same, in one triangle.
  spd,        ///< `symmetric` with 2n on the diagonal, which makes it positive definite.
  laplacian,  ///< tridiag(-1, 2, -1).
  min,        ///< min(i, j), counted from 1.
  clustered,  ///< Dense, with the eigenvalues 1 to 8 in turn: divide and conquer deflates nearly everything.
  separated,  ///< Dense, with the eigenvalues cos((2k - 1)π / 2n): divide and conquer deflates almost nothing.
};

/// An entry depends on the family, the shape, the seed and its position alone, not on the number of threads.
struct Generator {
  Family family = Family::general;
  Shape shape;
  std::uint64_t seed = 1;
};

/// Whether `text` has the form WORD:..., with no dot or slash in it, and so does not name a file.
bool is_generator(std::string_view text);

/// Reads FAMILY:N or general:MxN, either with an optional :SEED. Throws InvalidArgument.
Generator parse_generator(std::string_view text);

/// Overwrites host memory. Throws InvalidArgument unless `out` has the generator's shape.
template <Scalar T> void generate(const Generator& generator, View<T> out);

/// The part of the generator's matrix that starts at a row and a column, counted from 0.
template <Scalar T> void generate_block(const Generator& generator, Index first_row, Index first_col, View<T> block);

/// As in generate<double>("symmetric:100").
template <Scalar T> Dense<T> generate(std::string_view text) {
  const Generator generator = parse_generator(text);
  require_memory(std::string(text), generator.shape, sizeof(T));
  Dense<T> matrix(generator.shape.rows, generator.shape.cols);
  generate(generator, matrix.view());
  return matrix;
}

}  // namespace tilewave::io
