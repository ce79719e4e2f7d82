#pragma once

#include <memory>
#include <string_view>

#include "codelets/scalars.hpp"
#include "tilewave/codelet.hpp"

namespace tilewave::codelets {

class Crew;

/// Householder's reduction to tridiagonal form, a column at a time, of normalized Hermitian matrices that stand side
/// by side. It reads their lower triangles, and leaves the reflectors below the subdiagonals, as LAPACK does; the rest
/// of the triangles is left unspecified. The matrices' taus, and their tridiagonal forms, follow each other in n rows
/// each. A last tau and a last subdiagonal entry are 0.
template <Scalar T> struct ReduceInOneStage {
  static constexpr std::string_view name = "tridiagonalize";
  bool on_chip = true;  ///< Else the GPU takes the path for when its blocks cannot all run at once.
  std::shared_ptr<Crew> crew{};

  void cpu(InOut<T> matrices, Out<T> tau, Out<double> tridiagonal) const;
  void cuda(Stream& stream, InOut<T> matrices, Out<T> tau, Out<double> tridiagonal) const;
  [[nodiscard]] Work work(Shape matrices, Shape /*tau*/, Shape /*tridiagonal*/) const {
    return {multiply_adds<T>(matrices.rows, matrices.rows, matrices.cols) * 2 / 3};
  }
};

}  // namespace tilewave::codelets
