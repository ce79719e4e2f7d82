// Runs CUDA bodies on one stream, and gives them scratch memory, status checks and timing.
#include "runtime/hardware/cuda/lane.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace tilewave::detail {
namespace {

struct CudaLaunch final : Launch {
  explicit CudaLaunch(DeviceClock& device_clock) : clock(device_clock) {}

  [[nodiscard]] std::span<const std::string_view> kernels() const override { return names; }
  [[nodiscard]] bool has_checks() const override { return !checks.empty(); }

  void check() override {
    for (const auto& [status, check_status] : checks) check_status(*status);
  }

  Period period() override {
    if (end) measured = clock.between(start, std::move(end));
    return measured;
  }

  std::vector<TimedSweep> sweeps() override {
    std::vector<TimedSweep> list;
    if (sweep_count == 0) return list;
    const std::span stamps(sweep_times.get(), 2 * sweep_count);
    // The kernel's own timer has another origin; its earliest sweep starts as the task does.
    const std::uint64_t origin = std::ranges::min(stamps);
    const auto time_of = [&](Index k) { return period().start + 1e-9 * static_cast<double>(stamps[k] - origin); };
    for (Index i = 0; i < sweep_count; ++i) list.push_back({first_sweep + i, {time_of(2 * i), time_of(2 * i + 1)}});
    return list;
  }

  DeviceClock& clock;
  Event start;
  Event end;
  Period measured;
  std::vector<std::string_view> names;
  std::vector<std::pair<const int*, std::function<void(int)>>> checks;
  std::shared_ptr<std::uint64_t> sweep_times;
  Index first_sweep = 0;
  Index sweep_count = 0;
};

class CudaLane final : public Lane, public Stream {
 public:
  CudaLane(cudaStream_t worker_stream, cudaMemPool_t pool, DeviceClock& clock, const GpuInfo& gpu)
      : worker_stream_(worker_stream),
        stream_(worker_stream),
        pool_(pool),
        clock_(clock),
        multiprocessors_(static_cast<int>(gpu.multiprocessors)),
        shared_bytes_(static_cast<int>(gpu.shared_memory)) {
    statuses_.get()[status_slots] = 0;
    int highest = 0;
    check_cuda(cudaDeviceGetStreamPriorityRange(nullptr, &highest));
    urgent_stream_ = make_stream(highest);
    cublasHandle_t blas = nullptr;
    check_cuda(cublasCreate(&blas));
    cublas_.reset(blas);
    check_cuda(cublasSetStream(blas, stream_));
    cusolverDnHandle_t solver = nullptr;
    check_cuda(cusolverDnCreate(&solver));
    cusolver_.reset(solver);
    check_cuda(cusolverDnSetStream(solver, stream_));
  }

  void run(const std::function<void(Stream&)>& body, bool urgent, Timing timing,
           std::unique_ptr<Launch>& launch) override {
    switch_to(urgent ? urgent_stream_.get() : worker_stream_);
    auto current = std::make_unique<CudaLaunch>(clock_);
    launch_ = current.get();
    launch = std::move(current);
    timing_ = timing;
    if (timing != Timing::off) launch_->start = record_time(stream_);
    try {
      body(*this);
      check_cuda(cudaGetLastError());
    } catch (...) {
      if (*host_word() < 0) cudaStreamSynchronize(stream_);  // A late answer could reach the next body.
      end_launch();
      throw;
    }
    end_launch();
  }

  [[nodiscard]] void* stream_handle() const override { return worker_stream_; }
  void synchronize() override { check_cuda(cudaStreamSynchronize(worker_stream_)); }

  std::span<std::byte> pinned_room() override {
    constexpr std::size_t bytes = std::size_t{1} << 20;
    if (!pinned_room_) pinned_room_ = make_pinned<std::byte>(bytes);
    return {pinned_room_.get(), bytes};
  }

  [[nodiscard]] void* cuda_handle() const override { return stream_; }
  [[nodiscard]] void* cublas_handle() const override { return cublas_.get(); }
  [[nodiscard]] void* cusolver_handle() const override { return cusolver_.get(); }
  [[nodiscard]] int multiprocessors() const override { return multiprocessors_; }
  [[nodiscard]] int shared_bytes() const override { return shared_bytes_; }
  int* host_word() override { return statuses_.get() + status_slots; }

  void name_kernel(std::string_view name) override {
    if (std::ranges::count(launch_->names, name) == 0) launch_->names.push_back(name);
  }

  void check_status(const int* status, std::function<void(int)> check) override {
    if (launch_->checks.size() == checks_per_body) throw Error("a CUDA body asked for too many status checks");
    int* slot = statuses_.get() + next_status_++ % status_slots;
    check_cuda(cudaMemcpyAsync(slot, status, sizeof(int), cudaMemcpyDeviceToHost, stream_));
    launch_->checks.emplace_back(slot, std::move(check));
  }

  std::uint64_t* sweep_times(Index first_sweep, Index count) override {
    if (timing_ != Timing::tasks_and_sweeps) return nullptr;
    // Freeing pinned memory waits for the whole device, so buffers are kept and used again.
    auto spare = std::find_if(sweep_buffers_.begin(), sweep_buffers_.end(), [&](const auto& buffer) {
      return buffer.first >= count && buffer.second.use_count() == 1;
    });
    if (spare == sweep_buffers_.end()) {
      spare = sweep_buffers_.emplace(spare, count, make_pinned<std::uint64_t>(2 * count));
    }
    launch_->sweep_times = spare->second;
    launch_->first_sweep = first_sweep;
    launch_->sweep_count = count;
    return launch_->sweep_times.get();
  }

 private:
  static constexpr std::size_t checks_per_body = 256;
  static constexpr std::size_t status_slots = 4 * checks_per_body;  // StarPU has at most 4 tasks under way on a stream.

  void* scratch_bytes(std::size_t bytes) override {
    void* memory = nullptr;
    if (cudaMallocFromPoolAsync(&memory, std::max<std::size_t>(bytes, 1), pool_, stream_) != cudaSuccess) {
      cudaGetLastError();
      std::size_t free = 0;
      std::size_t total = 0;
      cudaMemGetInfo(&free, &total);
      throw OutOfMemory(Memory::device, bytes, free);
    }
    scratch_.push_back(memory);
    return memory;
  }

  void end_launch() {
    if (launch_->start) launch_->end = record_time(stream_);
    for (void* memory : std::exchange(scratch_, {})) cudaFreeAsync(memory, stream_);
    if (stream_ != worker_stream_) make_follow(worker_stream_);
  }

  void make_follow(cudaStream_t other) {
    check_cuda(cudaEventRecord(done_.get(), stream_));
    check_cuda(cudaStreamWaitEvent(other, done_.get()));
  }

  /// The lane's work stays in order, because the libraries' handles have workspaces.
  void switch_to(cudaStream_t other) {
    if (other == stream_) return;
    make_follow(other);
    check_cuda(cublasSetStream(cublas_.get(), other));
    check_cuda(cusolverDnSetStream(cusolver_.get(), other));
    stream_ = other;
  }

  cudaStream_t worker_stream_;
  cudaStream_t stream_;
  cudaMemPool_t pool_;
  DeviceClock& clock_;
  int multiprocessors_;
  int shared_bytes_;
  OwnedStream urgent_stream_;
  Event done_ = make_event();
  Owned<cublasHandle_t, cublasDestroy> cublas_;
  Owned<cusolverDnHandle_t, cusolverDnDestroy> cusolver_;
  PinnedArray<int> statuses_ = make_pinned<int>(status_slots + 1);
  std::size_t next_status_ = 0;
  PinnedArray<std::byte> pinned_room_;
  std::vector<std::pair<Index, std::shared_ptr<std::uint64_t>>> sweep_buffers_;

  CudaLaunch* launch_ = nullptr;
  Timing timing_ = Timing::off;
  std::vector<void*> scratch_;
};

}  // namespace

std::unique_ptr<Lane> make_cuda_lane(cudaStream_t worker_stream, cudaMemPool_t pool, DeviceClock& clock,
                                     const GpuInfo& gpu) {
  return std::make_unique<CudaLane>(worker_stream, pool, clock, gpu);
}

void copy_on_gpu(Stream& stream, View<const std::byte> from, View<std::byte> to) {
  check_cuda(cudaMemcpy2DAsync(to.data, to.ld, from.data, from.ld, to.rows, to.cols, cudaMemcpyDeviceToDevice,
                               cuda_stream(stream)));
}

void set_on_gpu(Stream& stream, std::uint64_t* word, std::uint64_t value) {
  // CUDA has taken its copy of pageable memory when this returns.
  check_cuda(cudaMemcpyAsync(word, &value, sizeof(value), cudaMemcpyHostToDevice, cuda_stream(stream)));
}

}  // namespace tilewave::detail
