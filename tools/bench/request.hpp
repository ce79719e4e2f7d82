// What to measure.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "tilewave/eigen.hpp"
#include "tilewave/solve.hpp"

namespace tilewave::bench {

enum class Precision { s, d, c, z };

/// Each in the order of its enum.
inline constexpr std::array precision_names{"s", "d", "c", "z"};
inline constexpr std::array memory_names{"pageable", "pinned", "device"};
inline constexpr std::array algorithm_names{"auto", "two-stage", "direct"};

/// The benchmark's own: dense, far from diagonally dominant, with singular values spaced evenly from 1 to 1/1000.
inline constexpr const char* conditioned_family = "conditioned";
/// The same with singular values from 1 to 1/10.
inline constexpr const char* well_conditioned_family = "well-conditioned";
/// The same with singular values that fall geometrically to 10⁻¹², which makes a mixed solve fall back.
inline constexpr const char* ill_conditioned_family = "ill-conditioned";
/// The same down to 10⁻¹⁸, as in a tensor network.
inline constexpr const char* decaying_family = "decaying";

template <class Enum, class Names> std::string name_of(Enum value, const Names& names) {
  return names.at(static_cast<std::size_t>(value));
}

/// The reverse. The name must be among them.
template <class Enum, class Names> Enum named(const std::string& name, const Names& names) {
  return static_cast<Enum>(std::ranges::find(names, name) - names.begin());
}

/// Returns `run(T{})`.
template <class Run> auto in_precision(Precision precision, const Run& run) {
  if (precision == Precision::s) return run(float{});
  if (precision == Precision::d) return run(double{});
  if (precision == Precision::c) return run(std::complex<float>{});
  return run(std::complex<double>{});
}

enum class Operands { general, hermitian, pencil, system };

template <Scalar T> class Calls;

/// Each file in routines/ registers one or more of these.
struct Routine {
  const char* name;
  const char* name_of_calls;  ///< In the log and in tuning profiles.
  Operands operands;
  const char* family;  ///< Its usual matrix.
  /// How many columns and values the result has at an order.
  Index (*columns)(Index) = [](Index n) { return n; };
  Index (*values)(Index) = [](Index /*n*/) { return Index{0}; };
  bool values_descend = false;
  bool takes_rows = false;
  bool double_only = false;
  bool runs_on_ranks = true;
  bool batched = false;  ///< It is what its name means with --batch.
  std::tuple<const Calls<float>*, const Calls<double>*, const Calls<std::complex<float>>*,
             const Calls<std::complex<double>>*>
      calls{};
};

/// In alphabetical order.
std::vector<const Routine*> routines(bool batched = false);
std::vector<std::string> routine_names(bool batched = false);
/// Throws InvalidArgument if there is none.
const Routine& routine_named(const std::string& name, bool batched = false);

struct Request {
  const Routine* routine = nullptr;
  Index n = 0;
  Precision precision = Precision::d;
  Memory memory = Memory::pageable;
  EigenAlgorithm algorithm = EigenAlgorithm::automatic;
  Arithmetic arithmetic = MixedOptions{}.arithmetic;
  std::string matrix{};  ///< A generator's family. Empty for the routine's usual one.
  Index repeats = 3;     ///< Our calls after the first.
  bool with_peer = true;
  std::optional<Index> peer_calls{};
  std::string trace{};          ///< If not empty, one more call of ours is traced into this file.
  Index batch = 1;              ///< The matrices of a batched routine, which lie side by side.
  std::optional<Index> rows{};  ///< Of a tall A.
  std::optional<Shape> grid{};  ///< Of ranks.

  template <Scalar T> [[nodiscard]] const Calls<T>& calls() const { return *std::get<const Calls<T>*>(routine->calls); }
  [[nodiscard]] std::string family() const { return matrix.empty() ? routine->family : matrix; }
  [[nodiscard]] bool has_own_family() const {
    return family() == conditioned_family || family() == well_conditioned_family ||
           family() == ill_conditioned_family || family() == decaying_family;
  }
  [[nodiscard]] Index height() const { return rows.value_or(n); }
  [[nodiscard]] bool has_spectrum() const { return routine->values(1) > 0; }
  [[nodiscard]] bool is_hermitian() const { return routine->operands == Operands::hermitian || has_b(); }
  [[nodiscard]] bool has_b() const { return routine->operands == Operands::pencil; }
  [[nodiscard]] bool is_system() const { return routine->operands == Operands::system; }
  /// Of the eigenvectors, the factors or the solution.
  [[nodiscard]] Index result_columns() const { return routine->columns(n) * batch; }
  [[nodiscard]] Index value_count() const { return routine->values(n) * batch; }
};

}  // namespace tilewave::bench
