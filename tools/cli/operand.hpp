// A matrix that a command works on: in this process's memory, or under mpirun dealt out to the ranks.
#pragma once

#include "tools/cli/inputs.hpp"

namespace tilewave::cli {

template <Scalar T> class Operand {
 public:
  /// Ranks generate their own tiles. A file's elements pass through the first rank.
  Operand(Session& session, Input& input, bool must_be_hermitian);
  /// With unspecified elements.
  Operand(Session& session, Shape shape);

  [[nodiscard]] Matrix<T> matrix();
  /// Whether it is exactly Hermitian with a positive diagonal, so that Cholesky's factorization is worth trying.
  /// Ask before it is overwritten.
  [[nodiscard]] bool may_be_positive_definite() const;

  /// In one process only.
  [[nodiscard]] io::Dense<T>& elements() { return elements_; }
  /// Both give the first rank all elements, and the others none.
  [[nodiscard]] io::Dense<T> whole() const;
  [[nodiscard]] io::Dense<T> take();
  void discard();

 private:
  Session* session_;
  io::Dense<T> elements_;
  Matrix<T> distributed_;
  bool distributed_may_be_definite_ = false;
};

/// An ordinary matrix on the first rank, and an empty one on the others.
template <Scalar T> Matrix<T> on_first_rank(Runtime& runtime, const Matrix<T>& a) {
  if (!a.is_distributed()) return a;
  Matrix<T> whole(runtime, is_first_rank() ? a.rows() : 0, a.cols());
  gather(runtime, a, 0, whole.view());
  return whole;
}

}  // namespace tilewave::cli
