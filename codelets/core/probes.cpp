#include "codelets/core/probes.hpp"

#include "codelets/teams.hpp"

namespace tilewave::codelets {

template <Scalar T> void StartProbes<T>::cpu(In<T> diagonal, Out<T> x, Out<ProbeSearch> search) const {
  run<OneThread, T>(diagonal, x, search[0]);
}

template <Scalar T> void SteerProbes<T>::cpu(In<double> divisors, InOut<T> x, InOut<ProbeSearch> search) const {
  run<OneThread, T>(divisors, x, search[0]);
}

TILEWAVE_INSTANTIATE(StartProbes);
TILEWAVE_INSTANTIATE(SteerProbes);

}  // namespace tilewave::codelets
