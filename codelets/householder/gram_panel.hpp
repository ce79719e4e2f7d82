#pragma once

#include "codelets/scalars.hpp"
#include "tilewave/codelet.hpp"

namespace tilewave::codelets {

/// What FactorPanel does, on the GPU and in a fraction of the time, if the columns are far from dependent. Otherwise
/// it returns false and leaves the panel as it was. It waits until the device knows which.
template <Scalar T> bool factor_from_gram(Stream& stream, View<T> panel, View<T> tau, View<T> v, View<T> u);

}  // namespace tilewave::codelets
