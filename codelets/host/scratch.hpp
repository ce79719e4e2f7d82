// A matrix that lasts as long as a CPU body.
#pragma once

#include <algorithm>
#include <memory>

#include "tilewave/types.hpp"

namespace tilewave::codelets {

/// Its elements are unspecified.
template <class T> class Scratch : public View<T> {
 public:
  Scratch(Index rows, Index cols) : elements_(std::make_unique_for_overwrite<T[]>(rows * (cols + spare_cols))) {
    static_cast<View<T>&>(*this) = {elements_.get(), rows, cols, std::max<Index>(rows, 1)};
  }

 private:
  /// Some of OpenBLAS's complex gemv kernels read one stride past a vector's end, and LAPACK gives them rows.
  static constexpr Index spare_cols = is_complex<T> ? 1 : 0;

  std::unique_ptr<T[]> elements_;
};

}  // namespace tilewave::codelets
