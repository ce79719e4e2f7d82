// StarPU measures every GPU that CUDA counts. So it is shown just the chosen one, as device 0.
#include <atomic>

#include "runtime/hardware/cuda/context.hpp"
#include "runtime/hardware/gpu.hpp"

namespace tilewave::detail {
namespace {

constexpr int all = -2;
constexpr int none = -1;
std::atomic<int> shown = all;

cudaError_t count_devices(int* count) {
  if (shown == all) return cudaGetDeviceCount(count);
  *count = shown == none ? 0 : 1;
  return cudaSuccess;
}

/// This is the first that StarPU's threads ask of CUDA.
cudaError_t set_device(int device) { return shown < 0 ? cudaSetDevice(device) : adopt_this_thread(shown); }

cudaError_t describe_device(cudaDeviceProp* properties, int device) {
  return cudaGetDeviceProperties(properties, shown < 0 ? device : shown.load());
}

/// Should StarPU reject its cached measurements and repeat them here, the program's memory survives.
cudaError_t reset_device() { return shown == all ? cudaDeviceReset() : cudaSuccess; }

}  // namespace

void show_the_same(const SharedLibrary& library) {
  library.redirect_import("cudaGetDeviceCount", count_devices);
  library.redirect_import("cudaSetDevice", set_device);
  library.redirect_import(CUDART_VERSION < 13000 ? "cudaGetDeviceProperties_v2" : "cudaGetDeviceProperties",
                          describe_device);
  library.redirect_import("cudaDeviceReset", reset_device);
}

std::shared_ptr<void> show_only(const Gpu* gpu, const SharedLibrary& library) {
  show_the_same(library);
  shown = gpu != nullptr ? static_cast<int>(gpu->info().ordinal) : none;
  return {&shown, [](std::atomic<int>* choice) { *choice = all; }};
}

}  // namespace tilewave::detail
