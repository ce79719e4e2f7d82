#include "tools/cli/operand.hpp"

#include "io/generators.hpp"

namespace tilewave::cli {
namespace {

template <Scalar T> bool looks_positive_definite(const io::Dense<T>& a) {
  if (a.rows != a.cols) return false;
  for (Index k = 0; k < a.rows; ++k) {
    if (std::imag(a(k, k)) != 0 || std::real(a(k, k)) <= 0) return false;
  }
  bool hermitian = true;
  io::for_each_below_diagonal(a.rows,
                              [&](Index i, Index j) { hermitian = hermitian && a(i, j) == io::conjugate(a(j, i)); });
  return hermitian;
}

}  // namespace

template <Scalar T> Operand<T>::Operand(Session& session, Input& input, bool must_be_hermitian) : session_(&session) {
  const auto read = [&] { return must_be_hermitian ? input.take_hermitian<T>() : input.take<T>(); };
  if (!is_distributed()) {
    elements_ = read();
    return;
  }
  distributed_ = distributed_matrix<T>(session.runtime(), input.shape().rows, input.shape().cols);
  if (io::is_generator(input.name())) {
    const io::Generator generator = io::parse_generator(input.name());
    if (generator.family != io::Family::general || !must_be_hermitian) {
      for_each_local_tile(distributed_,
                          [&](Index row, Index col, View<T> tile) { io::generate_block(generator, row, col, tile); });
      distributed_may_be_definite_ = generator.family != io::Family::general;
      return;
    }
  }
  const io::Dense<T> whole = is_first_rank() ? read() : io::Dense<T>();
  scatter(session.runtime(), 0, whole.view(), distributed_);
  distributed_may_be_definite_ = session.from_first_rank(looks_positive_definite(whole));
}

template <Scalar T> Operand<T>::Operand(Session& session, Shape shape) : session_(&session) {
  if (is_distributed()) {
    distributed_ = distributed_matrix<T>(session.runtime(), shape.rows, shape.cols);
  } else {
    elements_ = io::Dense<T>(shape.rows, shape.cols);
  }
}

template <Scalar T> Matrix<T> Operand<T>::matrix() {
  return is_distributed() ? distributed_ : wrap(session_->runtime(), elements_);
}

template <Scalar T> bool Operand<T>::may_be_positive_definite() const {
  return is_distributed() ? distributed_may_be_definite_ : looks_positive_definite(elements_);
}

template <Scalar T> io::Dense<T> Operand<T>::whole() const {
  if (!is_distributed()) return elements_;
  io::Dense<T> whole(is_first_rank() ? distributed_.rows() : 0, distributed_.cols());
  gather(session_->runtime(), distributed_, 0, whole.view());
  return whole;
}

template <Scalar T> io::Dense<T> Operand<T>::take() { return is_distributed() ? whole() : std::move(elements_); }

template <Scalar T> void Operand<T>::discard() {
  elements_ = {};
  distributed_ = {};
}

#define INSTANTIATE(T) template class Operand<T>;
TILEWAVE_IO_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave::cli
