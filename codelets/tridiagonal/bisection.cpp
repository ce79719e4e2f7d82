#include "codelets/tridiagonal/bisection.hpp"

#include <array>

#include "codelets/host/vectorized.hpp"

namespace tilewave::codelets {
namespace {

/// Enough independent divisions to keep the vector units busy.
constexpr Index batch = 32;
using Batch = std::array<double, batch>;

TILEWAVE_VECTORIZED Batch count_up_to(View<const double> t, const Batch& shifts) {
  Batch pivots;
  pivots.fill(1);
  Batch counts{};
  for (Index i = 0; i < t.rows; ++i) {
    const double diagonal = t(i, 0);
    const double coupling = i > 0 ? t(i - 1, 1) : 0;
#pragma omp simd
    for (Index j = 0; j < batch; ++j) SturmCount::advance(pivots[j], counts[j], diagonal - shifts[j], coupling);
  }
  return counts;
}

}  // namespace

void Bisect::cpu(In<double> tridiagonal, Out<double> values) const {
  const Index order = tridiagonal.rows / values.cols;
  for (Index matrix = 0; matrix < values.cols; ++matrix) {
    for (const Range wanted : cut(values.rows, batch)) {
      std::array<std::uint64_t, batch> below{};
      for (int bit = ordinal_bits - 1; bit >= unsettled_bits(); --bit) {
        const std::uint64_t step = std::uint64_t{1} << bit;
        Batch shifts;
        for (Index j = 0; j < batch; ++j) shifts[j] = shift_at(below[j] + step);
        const Batch counts = count_up_to(tridiagonal.block(matrix * order, 0, order, 2), shifts);
        for (Index j = 0; j < batch; ++j) {
          if (counts[j] <= static_cast<double>(first + wanted.first + j)) below[j] += step;
        }
      }
      for (Index j = 0; j < wanted.count; ++j) values(wanted.first + j, matrix) = value_above(below[j]);
    }
  }
}

Range unconfirmed_values(View<const double> tridiagonal, View<const double> values, double tolerance) {
  Range found{0, 0};
  for (Index first = 0; first < values.rows; first += batch / 2) {
    const Index count = std::min(batch / 2, values.rows - first);
    Batch shifts{};
    for (Index j = 0; j < count; ++j) {
      const double value = values[first + j];
      shifts[2 * j] = value - tolerance * std::abs(value);
      shifts[2 * j + 1] = value + tolerance * std::abs(value);
    }
    const Batch counts = count_up_to(tridiagonal, shifts);
    for (Index j = 0; j < count; ++j) {
      const Index position = first + j;
      if (counts[2 * j] <= double(position) && double(position) < counts[2 * j + 1]) continue;
      if (found.count == 0) found.first = position;
      found.count = position + 1 - found.first;
    }
  }
  return found;
}

}  // namespace tilewave::codelets
