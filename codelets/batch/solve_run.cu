#include <limits>

#include "codelets/batch/room.hpp"
#include "codelets/batch/solve_run.hpp"
#include "codelets/eigen/one_stage.hpp"
#include "codelets/tridiagonal/bisection.hpp"

namespace tilewave::codelets {

template <Scalar T>
void SolveRun<T>::cuda(Stream& stream, In<T> a, In<T> b, Out<Real<T>> values, Out<T> vectors, Out<double> room,
                       Out<Fault> fault) const {
  const RunRoom<T> own(a.rows, {values.rows, values.cols}, !b.empty(), !vectors.empty(), room.data);
  form.cuda(stream, a, b, {own.standard}, {own.factors}, {own.largest}, fault);
  if (values.empty()) return;
  ReduceInOneStage<T>{}.cuda(stream, {own.standard}, {own.tau}, {own.tridiagonal});
  if (vectors.empty()) {
    Bisect{first, std::numeric_limits<Real<T>>::digits}.cuda(stream, In<double>{own.tridiagonal},
                                                             Out<double>{own.scaled});
  } else {
    DivideAndConquer<T>{first}.cuda(stream, {own.tridiagonal}, {own.for_tree}, {own.scaled}, vectors);
    apply_reflectors_to_each<T>(stream, {own.standard, own.tau.data, a.rows, 1}, vectors, own.for_reflectors);
  }
  FromStandardForm<T>{form.pencil}.cuda(stream, {own.scaled}, {own.largest}, {own.factors}, values, {vectors}, {fault});
}

#define INSTANTIATE(T) \
  template void SolveRun<T>::cuda(Stream&, In<T>, In<T>, Out<Real<T>>, Out<T>, Out<double>, Out<Fault>) const;
TILEWAVE_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave::codelets
