#include "runtime/memory/allocator.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <limits>

#include "runtime/hardware/host_memory.hpp"
#include "tilewave/errors.hpp"
#include "tilewave/tiles.hpp"

namespace tilewave::detail {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20;

std::size_t less(std::size_t value, std::size_t amount) { return value - std::min(value, amount); }

/// Null if the GPU refuses.
template <auto allocate, auto release> Block block_from(const std::shared_ptr<Gpu>& gpu, std::size_t bytes) {
  std::byte* memory = std::invoke(allocate, *gpu, bytes);
  return memory != nullptr ? Block(memory, std::bind_front(release, gpu)) : nullptr;
}

constexpr auto pinned_block = block_from<&Gpu::allocate_pinned, &Gpu::release_pinned>;
constexpr auto exportable_block = block_from<&Gpu::allocate_exportable, &Gpu::release_exportable>;

constexpr std::size_t message_chunk = 64 * mebibyte;

}  // namespace

std::size_t bytes_of(Index ld, Index cols, std::size_t element_size) {
  Index bytes = 0;
  if (__builtin_mul_overflow(ld, cols, &bytes) || __builtin_mul_overflow(bytes, element_size, &bytes)) {
    throw OutOfMemory(Memory::pageable, std::numeric_limits<std::size_t>::max(), 0);
  }
  return static_cast<std::size_t>(bytes);
}

Index padded_ld(Index rows) {
  if (rows <= 256) return std::max<Index>(rows, 1);
  const Index aligned = round_up(rows, 16);
  return aligned % 512 == 0 ? aligned + 16 : aligned;
}

Allocator::Allocator(std::size_t host_memory, std::shared_ptr<Gpu> gpu, std::size_t gpu_cap)
    : host_memory_(host_memory),
      gpu_(std::move(gpu)),
      gpu_cap_(gpu_cap),
      pinned_messages_(message_chunk, std::bind_front(pinned_block, gpu_)),
      device_messages_(std::min(message_chunk, gpu_cap / 16), [this](std::size_t bytes) {
        return bytes <= device_available() ? exportable_block(gpu_, bytes) : nullptr;
      }) {}

Block Allocator::address_space(std::size_t bytes) {
  if (bytes < 4 * mebibyte) {
    constexpr std::size_t cache_line = 64;
    void* memory = std::aligned_alloc(cache_line, (bytes / cache_line + 1) * cache_line);
    if (memory != nullptr) return {static_cast<std::byte*>(memory), std::free};
  } else {
    void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory != MAP_FAILED) {
      madvise(memory, bytes, MADV_HUGEPAGE);
      return {static_cast<std::byte*>(memory), [bytes](std::byte* mapped) { munmap(mapped, bytes); }};
    }
  }
  throw OutOfMemory(Memory::pageable, bytes, obtainable_host_memory());
}

Block Allocator::host(std::size_t bytes, Memory memory) {
  const std::scoped_lock lock(mutex_);
  // Small blocks may use the headroom, so that a call does not fail for a few bytes after overwriting its input.
  constexpr std::size_t headroom = 256 * mebibyte;
  std::size_t available = less(host_memory_, host_use_.current + (bytes < mebibyte ? 0 : headroom));
  const bool is_worth_asking = bytes >= 64 * mebibyte || (bytes >= mebibyte && address_space_left());  // It is slow.
  if (is_worth_asking) available = std::min(available, obtainable_host_memory());
  if (bytes > available) throw OutOfMemory(memory, bytes, available);
  const Block block = memory == Memory::pinned && bytes > 0 ? pinned_block(gpu_, bytes) : address_space(bytes);
  if (!block) throw OutOfMemory(memory, bytes, available);
  return counted(Device::cpu, block, bytes);
}

Block Allocator::counted(Device device, const Block& block, std::size_t bytes) {
  if (!block) return nullptr;
  count(device, bytes, +1);
  return {block.get(),
          [self = shared_from_this(), block, device, bytes](std::byte*) { self->count(device, bytes, -1); }};
}

Block Allocator::for_message(std::size_t bytes, Memory memory) {
  if (memory == Memory::pinned) return counted(Device::cpu, pinned_messages_.take(bytes), bytes);
  return bytes <= under_cap() ? counted(Device::gpu, device_messages_.take(bytes), bytes) : nullptr;
}

void Allocator::trim() {
  pinned_messages_.trim();
  device_messages_.trim();
  gpu_->trim_pool();
}

std::size_t Allocator::under_cap() const {
  const std::scoped_lock lock(mutex_);
  return less(gpu_cap_, gpu_use_.current - streamed_ + streaming_area_);
}

std::size_t Allocator::device_available() {
  // Kernels, library workspaces and the scratch memory of bodies need some room too.
  constexpr std::size_t headroom = 768 * mebibyte;
  const std::scoped_lock lock(mutex_);
  return std::min(under_cap(), less(gpu_->available(), headroom + streaming_area_ - streamed_));
}

Block Allocator::device(std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  // Asking the device is slow. Small blocks may use the headroom, and middling ones rely on the last answer.
  const bool small = bytes < 16 * mebibyte;
  if (!small && bytes > std::min(last_available_, 256 * mebibyte)) last_available_ = device_available();
  if (bytes > under_cap() || (!small && bytes > last_available_)) return nullptr;
  last_available_ = less(last_available_, bytes);
  std::byte* memory = gpu_->allocate(std::max<std::size_t>(bytes, 1));
  if (memory == nullptr) return nullptr;
  count(Device::gpu, bytes, +1);
  return {memory, [self = shared_from_this(), bytes](std::byte* unused) {
            self->gpu_->release(unused);
            self->count(Device::gpu, bytes, -1);
          }};
}

std::size_t Allocator::open_streaming_area() {
  const std::scoped_lock lock(mutex_);
  if (streaming_area_ == 0) streaming_area_ = device_available() / 4 * 3;
  return streaming_area_;
}

void Allocator::close_streaming_area() {
  const std::scoped_lock lock(mutex_);
  streaming_area_ = 0;
}

std::byte* Allocator::streamed_tile(std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  std::byte* memory = streamed_ + bytes <= streaming_area_ ? gpu_->allocate(bytes) : nullptr;
  if (memory != nullptr) {
    streamed_ += bytes;
    count(Device::gpu, bytes, +1);
  }
  return memory;
}

void Allocator::release_streamed_tile(std::byte* memory, std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  gpu_->release(memory);
  streamed_ -= bytes;
  count(Device::gpu, bytes, -1);
}

void Allocator::count(Device device, std::size_t bytes, int sign) {
  const std::scoped_lock lock(mutex_);
  MemoryUse& use = device == Device::gpu ? gpu_use_ : host_use_;
  use.current = sign > 0 ? use.current + bytes : use.current - bytes;
  use.peak = std::max(use.peak, use.current);
  use.allocations += sign;
  if (device == Device::gpu && observer_) observer_(use.current);
}

MemoryUse Allocator::use(Device device) const {
  const std::scoped_lock lock(mutex_);
  return device == Device::gpu ? gpu_use_ : host_use_;
}

void Allocator::observe_gpu(std::function<void(std::size_t)> observer) {
  const std::scoped_lock lock(mutex_);
  observer_ = std::move(observer);
}

}  // namespace tilewave::detail
