// LU with partial pivoting, and solves by it.
#include "bindings/python/drivers.hpp"
#include "tilewave/factorizations.hpp"
#include "tilewave/solve.hpp"

namespace tilewave::python {
namespace {

/// Returns the estimate of A's reciprocal condition number.
double solve_by_lu(const Operand& a, const Operand& b, bool adjoint, bool keep_a, bool check_b) {
  return with_type_of(a.array, [&]<class T>(T) {
    const Session session;
    const Matrix<T> matrix = session.matrix<T>(a);
    const Matrix<T> sides = session.matrix<T>(b);
    const GeneralSolveOptions options{adjoint ? Op::adjoint : Op::none, keep_a, check_b};
    return session.await(solve_expert(matrix, sides, options)).reciprocal_condition;
  });
}

std::vector<int> lu_in_place(const Operand& a) {
  return with_type_of(a.array, [&]<class T>(T) {
    const Session session;
    const Matrix<T> factors = session.matrix<T>(a);
    return session.await(factor_lu(factors, {.allow_singular = true})).pivots;
  });
}

void lu_solve(const Operand& factors, const std::vector<int>& pivots, const Operand& b, int trans) {
  with_type_of(factors.array, [&]<class T>(T) {
    const Session session;
    const Lu<T> lu{session.matrix<T>(factors), pivots};
    const Matrix<T> sides = session.matrix<T>(b);
    session.await(lu.solve(sides, op_of(trans)));
  });
}

const Family family([](nb::module_& module) {
  module.def("solve_by_lu", solve_by_lu, without_gil);
  module.def("lu", lu_in_place, without_gil);
  module.def("lu_solve", lu_solve, without_gil);
});

}  // namespace
}  // namespace tilewave::python
