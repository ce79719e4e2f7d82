// The routines that are served. Each has a struct here, a line in the table at the end, and a `compute` in backend/.
#pragma once

#include "bindings/lapack/call.hpp"

namespace tilewave::lapack {

/// The arguments that all Hermitian eigensolvers begin with.
template <Scalar T> struct Eigen : Call {
  Eigen(const Call& call, bool generalized, bool selects) : Call(call), generalized(generalized), selects(selects) {}

  bool generalized, selects;
  Int itype = next_if(generalized);
  Letter jobz = next(), range = next_if(selects), uplo = next();
  Int n = next();
  T* a = next();
  Int lda = next();
  T* b = next_if(generalized);
  Int ldb = next_if(generalized);
  const Real<T>*vl = next_if(selects), *vu = next_if(selects);
  Int il = next_if(selects), iu = next_if(selects);
  const Real<T>* abstol = next_if(selects);
  Int m = next_if(selects);
  Real<T>* w = next();
  T* z = selects ? static_cast<T*>(next()) : a;
  Int ldz = selects ? static_cast<Int>(next()) : lda;

  [[nodiscard]] Problem problem() const {
    const double order = n;
    const double vectors = jobz != 'V' ? 0 : selects && range == 'I' ? double(iu) - double(il) + 1 : order;
    return problem_in<T>(vectors > order / 4 ? Method::eigenvectors : Method::eigenvalues, n,
                         4.0 / 3 * order * order * order, order * (vectors + (generalized ? 3 : 1) * order));
  }
};

template <Scalar T, bool with_b = false> struct Ev : Eigen<T> {
  explicit Ev(const Call& call) : Eigen<T>(call, with_b, false) {}

  Workspace* work = Call::next_workspace<T>((is_complex<T> ? 2 : 3) * this->n - 1);
  Real<T>* rwork = Call::next_if(is_complex<T>);
};

template <Scalar T, bool with_b = false> struct Evd : Eigen<T> {
  explicit Evd(const Call& call) : Eigen<T>(call, with_b, false) {}

  /// The length is c₀ + c₁n + c₂n².
  using Coefficients = std::array<Index, 3>;
  [[nodiscard]] Index least(Coefficients for_values, Coefficients for_vectors) const {
    const Index order = std::min<Index>(this->n, Index{1} << 30);  // So that an absurd one does not overflow.
    const Coefficients c = this->jobz == 'V' ? for_vectors : for_values;
    return order <= 1 ? 1 : c[0] + (c[1] + c[2] * order) * order;
  }

  Workspace* work = Call::next_workspace<T>(is_complex<T> ? least({1, 1}, {0, 2, 1}) : least({1, 2}, {1, 6, 2}));
  Workspace* rwork = Call::next_workspace<Real<T>>(least({0, 1}, {1, 5, 2}), is_complex<T>);
  Workspace* iwork = Call::next_workspace<Int>(least({1}, {3, 5}));
};

template <Scalar T, bool with_b = false> struct Evx : Eigen<T> {
  explicit Evx(const Call& call) : Eigen<T>(call, with_b, true) {}

  Workspace* work = Call::next_workspace<T>((is_complex<T> ? 2 : 8) * this->n);
  Real<T>* rwork = Call::next_if(is_complex<T>);
  Int iwork = Call::next(), ifail = Call::next();
};

template <Scalar T> struct Evr : Eigen<T> {
  explicit Evr(const Call& call) : Eigen<T>(call, false, true) {}

  Int isuppz = Call::next();
  Workspace* work = Call::next_workspace<T>((is_complex<T> ? 2 : 26) * this->n);
  Workspace* rwork = Call::next_workspace<Real<T>>(24 * this->n, is_complex<T>);
  Workspace* iwork = Call::next_workspace<Int>(10 * this->n);
};

template <Scalar T> using Gv = Ev<T, true>;
template <Scalar T> using Gvd = Evd<T, true>;
template <Scalar T> using Gvx = Evx<T, true>;

/// Factors an m × n matrix, whose Cholesky factor would cost `times` less, and then solves for `sides`.
template <Scalar T> Problem factorization(Method method, double times, Index m, Index n, double sides = 0) {
  const double k = double(std::min(m, n)), p = double(std::max(m, n));
  return problem_in<T>(method, std::min(m, n), times * k * k * (p - k / 3) / 2 + 2 * k * p * sides,
                       2 * p * (k + sides));
}

template <Scalar T> Problem substitution(Index n, double sides) {
  return problem_in<T>(Method::substitution, n, 2 * sides * double(n) * double(n), double(n) * (double(n) + 2 * sides));
}

template <Scalar T> struct Potrf : Call {
  Letter uplo = next();
  Int n = next();
  T* a = next();
  Int lda = next();

  [[nodiscard]] bool is_legal() const { return (uplo == 'L' || uplo == 'U') && lda >= n; }
  [[nodiscard]] Problem problem() const { return factorization<T>(Method::cholesky, 1, n, n); }
};

template <Scalar T> struct Posv : Call {
  Letter uplo = next();
  Int n = next(), nrhs = next();
  T* a = next();
  Int lda = next();
  T* b = next();
  Int ldb = next();

  [[nodiscard]] bool is_legal() const { return (uplo == 'L' || uplo == 'U') && nrhs > 0 && lda >= n && ldb >= n; }
  [[nodiscard]] Problem problem() const { return factorization<T>(Method::cholesky, 1, n, n, nrhs); }
};

template <Scalar T> struct Potrs : Posv<T> {
  [[nodiscard]] Problem problem() const { return substitution<T>(this->n, this->nrhs); }
};

template <Scalar T> struct Getrf : Call {
  Int m = next(), n = next();
  T* a = next();
  Int lda = next(), ipiv = next();

  [[nodiscard]] bool is_legal() const { return lda >= m; }
  [[nodiscard]] Problem problem() const { return factorization<T>(Method::lu, 2, m, n); }
};

template <Scalar T> struct Gesv : Call {
  Int n = next(), nrhs = next();
  T* a = next();
  Int lda = next(), ipiv = next();
  T* b = next();
  Int ldb = next();

  [[nodiscard]] bool is_legal() const { return nrhs > 0 && lda >= n && ldb >= n; }
  [[nodiscard]] Problem problem() const { return factorization<T>(Method::lu, 2, n, n, nrhs); }
};

template <Scalar T> struct Getrs : Call {
  Letter trans = next();
  Int n = next(), nrhs = next();
  T* a = next();
  Int lda = next(), ipiv = next();
  T* b = next();
  Int ldb = next();

  [[nodiscard]] bool is_legal() const {
    return (trans == 'N' || trans == 'T' || trans == 'C') && nrhs > 0 && lda >= n && ldb >= n;
  }
  [[nodiscard]] Problem problem() const { return substitution<T>(n, nrhs); }
};

template <Scalar T> struct Geqrf : Call {
  Int m = next(), n = next();
  T* a = next();
  Int lda = next();
  T* tau = next();
  Workspace* work = next_workspace<T>(n);

  [[nodiscard]] Problem problem() const { return factorization<T>(Method::qr, 4, m, n); }
};

template <Scalar T> struct Gels : Call {
  Letter trans = next();
  Int m = next(), n = next(), nrhs = next();
  T* a = next();
  Int lda = next();
  T* b = next();
  Int ldb = next();
  Index rank = std::min<Index>(m, n);
  Workspace* work = next_workspace<T>(rank + std::max<Index>(rank, nrhs));

  [[nodiscard]] bool is_legal() const { return nrhs > 0; }
  [[nodiscard]] Problem problem() const { return factorization<T>(Method::qr, 4, m, n, nrhs); }
};

template <Scalar T> struct Geqp3 : Call {
  Int m = next(), n = next();
  T* a = next();
  Int lda = next(), jpvt = next();
  T* tau = next();
  Workspace* work = next_workspace<T>((is_complex<T> ? 1 : 3) * n + 1);
  Real<T>* rwork = next_if(is_complex<T>);

  [[nodiscard]] Problem problem() const { return factorization<T>(Method::qr, 4, m, n); }
};

/// The arguments that both SVDs begin with. Their workspaces depend on LAPACK's path, so each asks only for what all
/// paths need.
template <Scalar T> struct Singular : Call {
  Singular(const Call& call, bool has_two_jobs) : Call(call), has_two_jobs(has_two_jobs) {}

  bool has_two_jobs;
  Letter jobu = next(), jobvt = next_if(has_two_jobs);
  Int m = next(), n = next();
  T* a = next();
  Int lda = next();
  Real<T>* s = next();
  T* u = next();
  Int ldu = next();
  T* vt = next();
  Int ldvt = next();
  Index k = std::min<Index>({m, n, Index{1} << 30});  // So that an absurd one does not overflow.

  [[nodiscard]] Problem problem() const {
    const bool values_only = jobu == 'N' && (!has_two_jobs || jobvt == 'N');
    return factorization<T>(values_only ? Method::singular_values : Method::singular_vectors, 8, m, n);
  }
};

template <Scalar T> struct Gesvd : Singular<T> {
  explicit Gesvd(const Call& call) : Singular<T>(call, true) {}

  Workspace* work = Call::next_workspace<T>((is_complex<T> ? 3 : 5) * this->k);
  Real<T>* rwork = Call::next_if(is_complex<T>);
};

template <Scalar T> struct Gesdd : Singular<T> {
  explicit Gesdd(const Call& call) : Singular<T>(call, false) {}

  Workspace* work = Call::next_workspace<T>((is_complex<T> ? 3 : this->jobu == 'N' ? 8 : 3 * this->k + 7) * this->k);
  Real<T>* rwork = Call::next_if(is_complex<T>);
  Int iwork = Call::next();
};

template <Scalar T> struct Gelsd : Call {
  Int m = next(), n = next(), nrhs = next();
  T* a = next();
  Int lda = next();
  T* b = next();
  Int ldb = next();
  Real<T>* s = next();
  const Real<T>* rcond = next();
  Int rank = next();
  Workspace* work = next_workspace<T>(std::min<Index>(m, n) * ((is_complex<T> ? 2 : 12) + nrhs));
  Real<T>* rwork = next_if(is_complex<T>);
  Int iwork = next();

  [[nodiscard]] bool is_legal() const { return nrhs > 0; }
  [[nodiscard]] Problem problem() const { return factorization<T>(Method::singular_values, 8, m, n, nrhs); }
};

// clang-format off
/// X(name, struct) for each routine in each precision, in a table for each of the backend's files.
#define TILEWAVE_EIGEN_ROUTINES(X) \
  TILEWAVE_HERMITIAN(X, ev, Ev) \
  TILEWAVE_HERMITIAN(X, evd, Evd) \
  TILEWAVE_HERMITIAN(X, evx, Evx) \
  TILEWAVE_HERMITIAN(X, evr, Evr) \
  TILEWAVE_HERMITIAN(X, gv, Gv) \
  TILEWAVE_HERMITIAN(X, gvd, Gvd) \
  TILEWAVE_HERMITIAN(X, gvx, Gvx)
#define TILEWAVE_LINEAR_ROUTINES(X) \
  TILEWAVE_GENERAL(X, potrf, Potrf) \
  TILEWAVE_GENERAL(X, potrs, Potrs) \
  TILEWAVE_GENERAL(X, posv, Posv) \
  TILEWAVE_GENERAL(X, getrf, Getrf) \
  TILEWAVE_GENERAL(X, getrs, Getrs) \
  TILEWAVE_GENERAL(X, gesv, Gesv) \
  TILEWAVE_GENERAL(X, geqrf, Geqrf) \
  TILEWAVE_GENERAL(X, gels, Gels)
#define TILEWAVE_SVD_ROUTINES(X) \
  TILEWAVE_GENERAL(X, gesvd, Gesvd) \
  TILEWAVE_GENERAL(X, gesdd, Gesdd) \
  TILEWAVE_GENERAL(X, gelsd, Gelsd) \
  TILEWAVE_GENERAL(X, geqp3, Geqp3)
#define TILEWAVE_ROUTINES(X) TILEWAVE_EIGEN_ROUTINES(X) TILEWAVE_LINEAR_ROUTINES(X) TILEWAVE_SVD_ROUTINES(X)
// clang-format on

}  // namespace tilewave::lapack
