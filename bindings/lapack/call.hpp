// The arguments of one LAPACK call, which the shim reads and the backend computes with.
#pragma once

#include <algorithm>
#include <array>
#include <cstdarg>
#include <span>
#include <tuple>

#include "tilewave/types.hpp"

namespace tilewave::lapack {

enum class Width { unknown, bits32, bits64 };

/// One of Fortran's integers, or an array of them, at the width of the caller's LAPACK.
class Int {
 public:
  Int(void* address, Width width) : address_(address), is_wide_(width == Width::bits64) {}

  Index operator[](Index at) const { return is_wide_ ? as<Index>()[at] : as<std::int32_t>()[at]; }
  operator Index() const { return (*this)[0]; }

  void set(Index at, Index value) const {
    if (is_wide_) {
      as<Index>()[at] = value;
    } else {
      as<std::int32_t>()[at] = static_cast<std::int32_t>(value);
    }
  }

 private:
  template <class Integer> [[nodiscard]] Integer* as() const { return static_cast<Integer*>(address_); }

  void* address_;
  bool is_wide_;
};

/// An option, in either case.
struct Letter {
  const char* address;

  bool operator==(char capital) const { return *address == capital || *address == capital - 'A' + 'a'; }
  [[nodiscard]] Triangle triangle() const { return *this == 'L' ? Triangle::lower : Triangle::upper; }
};

/// Fortran passes everything by address.
struct Argument {
  void* address;
  Width width;

  operator Int() const { return {address, width}; }
  operator Letter() const { return {static_cast<const char*>(address)}; }
  template <class T> operator T*() const { return static_cast<T*>(address); }
};

/// A work array and the length after it.
struct Workspace {
  int position;                                  ///< The array's, from 0.
  Index needed;                                  ///< The least length that LAPACK accepts.
  void (*answer)(Argument array, Index length);  ///< As a query does.
};

/// The kinds of work that the estimate tells apart.
enum class Method { eigenvalues, eigenvectors, singular_values, singular_vectors, cholesky, lu, qr, substitution };

struct Problem {
  Method method;
  Index size;  ///< The lesser dimension of A, or 0 if there is nothing to compute.
  double flops;
  double bytes;  ///< To the GPU and back.
  bool is_single;
};

/// `flops` are those of a real matrix.
template <Scalar T> Problem problem_in(Method method, Index size, double flops, double elements_moved) {
  return {method, size, is_complex<T> ? 4 * flops : flops, elements_moved * sizeof(T), std::same_as<Real<T>, float>};
}

/// A routine's struct derives from this. Its fields take the arguments in order, all but `info`.
class Call {
 public:
  /// No routine has more, with the lengths of its strings.
  using Addresses = std::array<std::uintptr_t, 40>;

  Call(void* first, std::va_list& others, Width width) : others_(others), width_(width) {
    // After the arguments come the lengths of Fortran's strings, which C callers often leave out.
    addresses_.fill(1);
    addresses_[0] = reinterpret_cast<std::uintptr_t>(first);
  }

  Argument next() {
    if (count_ > 0) addresses_[count_] = reinterpret_cast<std::uintptr_t>(va_arg(others_, void*));
    return (*this)[count_++];
  }

  /// For an argument that only some forms of a routine have.
  Argument next_if(bool exists) { return exists ? next() : Argument{nullptr, width_}; }

  /// Takes an array of T, which may be Int, and its length.
  template <class T> Workspace* next_workspace(Index needed, bool exists = true) {
    if (!exists) return nullptr;
    const auto answer = [](Argument array, Index length) {
      if constexpr (std::same_as<T, Int>) {
        Int(array.address, array.width).set(0, length);
      } else {
        *static_cast<T*>(array.address) = static_cast<Real<T>>(length);
      }
    };
    Workspace& workspace = workspaces_[workspace_count_++] = {count_, needed, answer};
    next();
    next();
    return &workspace;
  }

  Argument operator[](int position) const { return {reinterpret_cast<void*>(addresses_[position]), width_}; }
  [[nodiscard]] std::span<const Workspace> workspaces() const { return {workspaces_.data(), workspace_count_}; }

  [[nodiscard]] Index length_of(const Workspace& workspace) const {
    const Int length = (*this)[workspace.position + 1];
    return length;
  }

  [[nodiscard]] bool is_query() const {
    return std::ranges::any_of(workspaces(), [&](const Workspace& each) { return length_of(each) == query_length; });
  }

  void forward_to(void* routine) const { invoke(routine, addresses_); }

  /// The routine then checks all other arguments, and leaves the best lengths in the work arrays, as a call must.
  void query(void* routine) const {
    Addresses arguments = addresses_;
    for (const Workspace& each : workspaces()) {
      arguments[each.position + 1] = reinterpret_cast<std::uintptr_t>(&query_length);
    }
    invoke(routine, arguments);
  }

  /// A routine with a workspace needs no check of its own, since a query makes LAPACK check.
  [[nodiscard]] bool is_legal() const { return workspace_count_ > 0; }

 private:
  static constexpr Index query_length = -1;  // At either width.

  /// The calling convention ignores the arguments that a routine does not have.
  static void invoke(void* routine, const Addresses& arguments) {
    std::apply([&](auto... each) { reinterpret_cast<void (*)(decltype(each)...)>(routine)(each...); }, arguments);
  }

  std::va_list& others_;
  Width width_;
  int count_ = 0;
  Addresses addresses_;
  std::size_t workspace_count_ = 0;
  std::array<Workspace, 3> workspaces_;
};

/// X(name, struct) in each precision, for a table of routines.
// clang-format off
#define TILEWAVE_GENERAL(X, name, Form) \
  X(s##name, Form<float>) X(d##name, Form<double>) \
  X(c##name, Form<std::complex<float>>) X(z##name, Form<std::complex<double>>)
#define TILEWAVE_HERMITIAN(X, name, Form) \
  X(ssy##name, Form<float>) X(dsy##name, Form<double>) \
  X(che##name, Form<std::complex<float>>) X(zhe##name, Form<std::complex<double>>)
// clang-format on

}  // namespace tilewave::lapack
