// The runtime's view of a GPU, on the CUDA runtime.
#include <sched.h>

#include <deque>
#include <limits>

#include "runtime/hardware/cuda/context.hpp"
#include "runtime/hardware/cuda/lane.hpp"
#include "runtime/hardware/cuda/small_upload.hpp"
#include "runtime/hardware/cuda/staging_ring.hpp"
#include "runtime/hardware/gpu.hpp"
#include "runtime/text.hpp"
#include "tilewave/errors.hpp"

namespace tilewave::detail {
namespace {

Owned<cudaMemPool_t, cudaMemPoolDestroy> make_pool(int ordinal) {
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, ordinal};
  cudaMemPool_t pool = nullptr;
  check_cuda(cudaMemPoolCreate(&pool, &properties));
  std::uint64_t keep_everything = std::numeric_limits<std::uint64_t>::max();
  cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep_everything);
  int no = 0;  // Else one stream could be made to wait for another's scratch memory.
  cudaMemPoolSetAttribute(pool, cudaMemPoolReuseAllowInternalDependencies, &no);
  return Owned<cudaMemPool_t, cudaMemPoolDestroy>(pool);
}

std::size_t copy_threads() {
  cpu_set_t mask;
  return sched_getaffinity(0, sizeof(mask), &mask) == 0 ? std::clamp(CPU_COUNT(&mask) / 2, 1, 8) : 1;
}

/// An event recorded there would draw our streams into the capture.
void refuse_capture(cudaStream_t stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  const cudaError_t result = cudaStreamIsCapturing(stream, &status);
  if (result != cudaSuccess) cudaGetLastError();
  // The second is the answer for the legacy stream, while one that it synchronizes with is captured.
  if (status != cudaStreamCaptureStatusNone || result == cudaErrorStreamCaptureImplicit) {
    throw InvalidArgument(
        "the stream is under CUDA stream capture, and Tilewave's calls cannot be part of a CUDA graph");
  }
  check_cuda(result);
}

GpuInfo describe(int ordinal, const Settings& settings) {
  cudaDeviceProp device{};
  check_cuda(cudaGetDeviceProperties(&device, ordinal));
  const auto capped = []<class Size>(Size all, std::optional<Size> cap) { return std::min(all, cap.value_or(all)); };
  return {.name = device.name,
          .ordinal = ordinal,
          .memory = device.totalGlobalMem,
          .architecture = 10 * device.major + device.minor,
          .code_architecture = code_architecture(),
          .multiprocessors = capped(Index{device.multiProcessorCount}, settings.gpu_multiprocessors),
          .shared_memory = capped(device.sharedMemPerBlockOptin, settings.gpu_shared_memory)};
}

class CudaGpu final : public Gpu {
 public:
  CudaGpu(int ordinal, CUcontext context, const Settings& settings)
      : ordinal_(ordinal), context_(context), info_(describe(ordinal, settings)), pool_(make_pool(ordinal)) {}

  [[nodiscard]] GpuInfo info() const override { return info_; }

  void adopt_thread() override { check_cuda(adopt_this_thread(ordinal_)); }

  std::byte* allocate(std::size_t bytes) override {
    const OnDevice device(context_);
    void* memory = nullptr;
    if (cudaMallocFromPoolAsync(&memory, bytes, pool_.get(), quiet_stream_.get()) != cudaSuccess) return refused();
    check_cuda(cudaStreamSynchronize(quiet_stream_.get()));
    return static_cast<std::byte*>(memory);
  }

  void release(std::byte* memory) override {
    const OnDevice device(context_);
    cudaFreeAsync(memory, quiet_stream_.get());
  }

  std::size_t available() override {
    const OnDevice device(context_);
    std::size_t free = 0;
    std::size_t total = 0;
    std::uint64_t reserved = 0;
    std::uint64_t used = 0;
    check_cuda(cudaMemGetInfo(&free, &total));
    cudaMemPoolGetAttribute(pool_.get(), cudaMemPoolAttrReservedMemCurrent, &reserved);
    cudaMemPoolGetAttribute(pool_.get(), cudaMemPoolAttrUsedMemCurrent, &used);
    return free + (reserved - used);
  }

  void trim_pool() override {
    const OnDevice device(context_);
    const std::scoped_lock lock(lending_mutex_);
    lent_lane_ = nullptr;  // Its libraries' handles hold memory too.
    check_cuda(cudaStreamSynchronize(quiet_stream_.get()));
    check_cuda(cudaMemPoolTrimTo(pool_.get(), 0));
  }

  std::byte* allocate_exportable(std::size_t bytes) override {
    const OnDevice device(context_);
    void* memory = nullptr;
    return cudaMalloc(&memory, bytes) == cudaSuccess ? static_cast<std::byte*>(memory) : refused();
  }

  void release_exportable(std::byte* memory) override {
    const OnDevice device(context_);
    cudaFree(memory);
  }

  std::byte* allocate_pinned(std::size_t bytes) override {
    const OnDevice device(context_);
    void* memory = nullptr;
    return cudaMallocHost(&memory, bytes) == cudaSuccess ? static_cast<std::byte*>(memory) : refused();
  }

  void release_pinned(std::byte* memory) override {
    const OnDevice device(context_);
    cudaFreeHost(memory);
  }

  void transfer(const Transfer& transfer, void* given_stream, bool timed) override {
    constexpr std::size_t worth_staging = std::size_t{256} << 10;
    const OnDevice device(context_);
    const std::scoped_lock lock(transfer_mutex_);
    cudaStream_t stream = given_stream != nullptr ? static_cast<cudaStream_t>(given_stream) : quiet_stream_.get();
    const std::size_t bytes = transfer.width * transfer.height;
    Event start = timed ? record_time(stream) : nullptr;
    if (transfer.pageable && bytes >= worth_staging) {
      (transfer.direction == Direction::upload ? upload_ring_ : download_ring_).enqueue(transfer, stream);
    } else if (!transfer.is_awaited || !upload_by_kernel(transfer, stream)) {
      copy_directly(transfer, stream);
    }
    if (timed) under_way_.push_back({transfer.direction, bytes, std::move(start), record_time(stream)});
    if (given_stream == nullptr) check_cuda(cudaStreamSynchronize(stream));
    note_finished_transfers();
  }

  void synchronize_clock() override {
    const OnDevice device(context_);
    clock_.synchronize(quiet_stream_.get());
  }

  std::vector<TimedTransfer> take_timed_transfers() override {
    const OnDevice device(context_);
    const std::scoped_lock lock(transfer_mutex_);
    for (const TransferEvents& events : under_way_) check_cuda(cudaEventSynchronize(events.end.get()));
    note_finished_transfers();
    return std::exchange(finished_, {});
  }

  std::unique_ptr<Lane> make_lane(void* worker_stream) override {
    return make_cuda_lane(static_cast<cudaStream_t>(worker_stream), pool_.get(), clock_, info_);
  }

  std::shared_ptr<Lane> lend_lane() override {
    const auto loan = std::make_shared<Loan>(*this);
    if (!loan->lock || cudaPeekAtLastError() != cudaSuccess) return nullptr;
    try {
      if (!lent_lane_) lent_lane_ = make_lane(lent_stream_.get());
    } catch (const Error&) {
      cudaGetLastError();
      return nullptr;
    }
    return {loan, lent_lane_.get()};
  }

  void wait_for(void* stream) override {
    const OnDevice device(context_);
    refuse_capture(static_cast<cudaStream_t>(stream));
    check_cuda(cudaStreamSynchronize(static_cast<cudaStream_t>(stream)));
  }

  std::function<void(Stream&)> follow(void* stream) override {
    const OnDevice device(context_);
    refuse_capture(static_cast<cudaStream_t>(stream));
    const std::shared_ptr<CUevent_st> event(make_event().release(), [context = context_](cudaEvent_t unused) {
      const OnDevice owner(context);
      cudaEventDestroy(unused);
    });
    check_cuda(cudaEventRecord(event.get(), static_cast<cudaStream_t>(stream)));
    return [event](Stream& ours) { check_cuda(cudaStreamWaitEvent(cuda_stream(ours), event.get())); };
  }

 private:
  struct Loan {
    explicit Loan(CudaGpu& gpu)
        : lock(gpu.lending_mutex_, std::try_to_lock), device(gpu.context_), stream(gpu.lent_stream_.get()) {}
    ~Loan() {
      if (lock) cudaStreamSynchronize(stream);
    }

    std::unique_lock<std::mutex> lock;
    OnDevice device;
    cudaStream_t stream;
  };

  struct TransferEvents {
    Direction direction;
    std::size_t bytes;
    Event start;
    Event end;
  };

  static std::byte* refused() {
    cudaGetLastError();
    return nullptr;
  }

  void note_finished_transfers() {
    for (; !under_way_.empty() && cudaEventQuery(under_way_.front().end.get()) == cudaSuccess; under_way_.pop_front()) {
      TransferEvents& events = under_way_.front();
      finished_.push_back({events.direction, events.bytes, clock_.between(events.start, std::move(events.end))});
    }
  }

  int ordinal_;
  CUcontext context_;
  GpuInfo info_;
  Owned<cudaMemPool_t, cudaMemPoolDestroy> pool_;
  OwnedStream quiet_stream_ = make_stream();
  DeviceClock clock_;

  std::mutex lending_mutex_;
  OwnedStream lent_stream_ = make_stream();
  std::unique_ptr<Lane> lent_lane_;

  std::mutex transfer_mutex_;
  CopyTeam copy_team_{copy_threads()};
  StagingRing upload_ring_{copy_team_};
  StagingRing download_ring_{copy_team_};
  std::deque<TransferEvents> under_way_;
  std::vector<TimedTransfer> finished_;
};

}  // namespace

int gpu_count() {
  int count = 0;
  if (cudaGetDeviceCount(&count) == cudaSuccess) return count;
  cudaGetLastError();
  return 0;
}

std::string gpu_uuid(int ordinal) {
  cudaDeviceProp properties{};
  check_cuda(cudaGetDeviceProperties(&properties, ordinal));
  return {std::begin(properties.uuid.bytes), std::end(properties.uuid.bytes)};
}

std::string why_none_found() {
  if (!gpu_driver()) return "CUDA finds 0 GPUs: NVIDIA's driver is not installed";
  int count = 0;
  cudaGetDeviceCount(&count);
  return text("CUDA finds 0 GPUs: ", cudaGetErrorString(cudaGetLastError()));
}

std::shared_ptr<Gpu> open_gpu(int ordinal, const Settings& settings) {
  CUcontext context = primary_context(ordinal);
  const OnDevice device(context);
  check_cuda(cudaFree(nullptr));  // A busy or broken GPU is an error here; StarPU would exit.
  return {new CudaGpu(ordinal, context, settings), [context](CudaGpu* gpu) {
            const OnDevice owner(context);
            delete gpu;
          }};
}

}  // namespace tilewave::detail
