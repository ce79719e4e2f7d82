#include "runtime/calls/matrix.hpp"

#include "runtime/calls/callers.hpp"
#include "runtime/calls/enqueue.hpp"
#include "runtime/calls/handing_back.hpp"
#include "runtime/text.hpp"
#include "tilewave/errors.hpp"
#include "tilewave/worker.hpp"

namespace tilewave::detail {
namespace {

Index default_tile(const Engine& engine, Shape shape, Memory memory) {
  const Index order = std::max(shape.rows, shape.cols);
  if (engine.gpu() != nullptr && (memory == Memory::device || order >= *engine.settings().cpu_threshold)) {
    const Index tile = order > 12000 ? 2048 : 1024;
    // A tall matrix's tasks take all its rows, and StarPU spends microseconds on each of their tiles.
    return memory == Memory::device && shape.cols <= tile ? round_up(std::max<Index>(order / 16, 1), tile) : tile;
  }
  return order > 12000 ? 512 : 256;
}

bool tile_is_tuned(const Engine& engine) {
  return std::ranges::find(engine.info.settings, "TILEWAVE_TILE", &SettingInForce::variable)->source ==
         SettingSource::profile;
}

/// Carries a wait for the caller's stream into the order of a matrix's tiles.
struct AwaitStream {
  static constexpr std::string_view name = "await stream";
  std::function<void(Stream&)> wait;

  void cpu(InOut<std::byte> /*matrix*/) const {}
  void cuda(Stream& stream, InOut<std::byte> /*matrix*/) const { wait(stream); }
};

}  // namespace

Layout layout_of(const Engine& engine, Shape shape, std::size_t element_size, Memory memory, MatrixOptions options,
                 int ranks) {
  // The BLAS that CPU bodies call counts in 32 bits.
  constexpr Index largest = (Index{1} << 31) - 64;
  if (shape.rows < 0 || shape.cols < 0 || shape.rows > largest || shape.cols > largest) {
    throw InvalidArgument(text("a matrix cannot be ", text_of(shape), ": each dimension lies from 0 to ", largest));
  }
  const std::optional<Index> chosen = options.tile ? options.tile : engine.settings().tile;
  if (chosen && *chosen < 1) throw InvalidArgument(text("the tile size is ", *chosen, ", but must be at least 1"));
  const Index tile = std::min(chosen.value_or(default_tile(engine, shape, memory)), largest);
  const Layout layout{shape, {tile, tile}, element_size, options.tile || (chosen && !tile_is_tuned(engine))};
  constexpr Index most_tiles = Index{1} << 20;  // StarPU needs several kilobytes for each.
  if (const Shape counts = layout.tile_counts(); chosen && counts.rows * counts.cols > most_tiles * ranks) {
    throw InvalidArgument(text("tiles of ", tile, " would cut a matrix of ", text_of(shape), " into more than ",
                               most_tiles * ranks, " tiles; choose larger ones"));
  }
  return layout;
}

Allocation borrow(const Engine& engine, Elements elements, const Layout& layout, Location location) {
  const Shape shape = layout.shape;
  if (elements.ld < shape.rows || elements.ld >= Index{1} << 31) {
    throw InvalidArgument(
        text("the leading dimension is ", elements.ld, ", but must lie from the ", shape.rows, " rows to 2^31 - 1"));
  }
  if (elements.data == nullptr && shape.rows > 0 && shape.cols > 0) {
    throw InvalidArgument(text("cannot wrap a null pointer as a matrix of ", text_of(shape)));
  }
  if (location.memory == Memory::device) {
    if (!engine.info.gpu || engine.info.gpu->ordinal != location.ordinal) {
      throw DeviceError(text("the memory is on GPU ", location.ordinal, ", which this runtime does not use"));
    }
    if (reinterpret_cast<std::uintptr_t>(elements.data) % layout.element_size != 0) {
      throw InvalidArgument(text("device memory must be aligned to its ", layout.element_size, "-byte elements"));
    }
  }
  const Block block(static_cast<std::byte*>(elements.data), [](std::byte* /*not ours*/) {});
  return {block, std::max<Index>(elements.ld, 1), location.memory};
}

Allocation allocate_array(Engine& engine, const Layout& layout, Memory memory, bool runs_alone) {
  if (engine.gpu() == nullptr && memory == Memory::device)
    throw DeviceError("a device matrix needs a GPU, and this runtime has none");
  if (engine.gpu() == nullptr) memory = Memory::pageable;
  const Index ld = padded_ld(layout.shape.rows);
  const std::size_t bytes = bytes_of(ld, layout.shape.cols, layout.element_size);
  Block block = memory == Memory::device ? engine.allocator->device(bytes) : engine.allocator->host(bytes, memory);
  const auto make_room = [&] { block = engine.residency.make_room(bytes); };
  if (!block && runs_alone) make_room();
  if (!block && may_wait(engine)) engine.dispatcher.run_alone(make_room);
  if (!block) throw OutOfMemory(memory, bytes, engine.allocator->device_available());
  return {std::move(block), ld, memory};
}

Region allocate(Runtime& runtime, Shape shape, std::size_t element_size, Memory memory, MatrixOptions options) {
  Engine& engine = *runtime.engine();
  const Layout layout = layout_of(engine, shape, element_size, memory, options);
  return make_region(runtime.engine(), layout, allocate_array(engine, layout, memory, false), Ownership::owned);
}

Region wrap(Runtime& runtime, Elements elements, Shape shape, std::size_t element_size, MatrixOptions options) {
  const Engine& engine = *runtime.engine();
  const Location location = locate(elements.data);
  const Layout layout = layout_of(engine, shape, element_size, location.memory, options);
  return make_region(runtime.engine(), layout, borrow(engine, elements, layout, location), Ownership::wrapped);
}

void forbid_writing(const Region& region) { region.storage->is_read_only = true; }

std::shared_ptr<void> loan(const Region& region) {
  return {region.storage.get(), [keep = region.storage](Storage* storage) {
            if (may_wait(*storage->engine)) hand_back(*storage);
          }};
}

Memory memory_of(const Region& region) { return region.storage ? region.storage->home.memory : Memory::pageable; }

bool has_chosen_tile(const Region& region) { return region.storage && region.storage->layout.tile_is_chosen; }

Elements acquire(const Region& region) {
  if (is_distributed(region)) {
    throw InvalidArgument("no rank holds all of a distributed matrix: use local_view(), or gather() it");
  }
  return acquire_local(region);
}

Elements acquire_local(const Region& region) {
  if (!region.storage) return {nullptr, 1};
  hand_back(*region.storage);
  const Allocation& home = region.storage->home;
  const Index offset = region.empty() ? 0 : region.rows.first + region.cols.first * home.ld;
  return {home.block.get() + bytes_of(offset, 1, region.storage->layout.element_size), home.ld};
}

void order_after(const Region& region, void* cuda_stream) {
  if (memory_of(region) != Memory::device) throw InvalidArgument("only a device matrix can be ordered after a stream");
  if (is_distributed(region))
    throw InvalidArgument("a distributed matrix cannot be ordered after a stream; wait for the stream");
  const Engine& engine = *region.storage->engine;
  require_running(engine);
  const OneChainScope next_call_may_be(OneChainScope::longest);
  if (runs_calls_itself(engine, *region.storage)) return engine.gpu()->wait_for(cuda_stream);
  const auto build = [region, wait = engine.gpu()->follow(cuda_stream)](const Graph& graph) {
    graph.submit(AwaitStream{wait}, Tiles<std::byte>(region));
  };
  enqueue({.name = "order after stream", .operands = {region}, .build = build, .changes_elements = false});
}

}  // namespace tilewave::detail
