#include "tilewave/kernels.hpp"

#include "algorithms/core/block_sizes.hpp"
#include "runtime/text.hpp"

namespace tilewave {

std::vector<std::string> describe_kernels(const GpuInfo& gpu) {
  using detail::text;
  const codelets::GpuSizes sizes = algorithms::sizes_of(gpu);
  return {text("tensor cores' products of ", gpu.code_architecture >= 90 ? "16 x 8 x 8" : "8 x 8 x 4"),
          text("chase reflectors in a ", sizes.has_large_window() ? "window" : "small window"),
          text("tridiagonalization on the chip, up to order ", sizes.tridiagonalized_on_chip<double>()),
          text("bidiagonalization on the chip, up to order ", sizes.bidiagonalized_on_chip<double>()),
          text("Cholesky by relay, up to order ", sizes.cholesky_by_relay())};
}

}  // namespace tilewave
