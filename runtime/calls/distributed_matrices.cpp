// Making distributed matrices, and reaching this rank's part of them.
#include <cmath>

#include "runtime/calls/callers.hpp"
#include "runtime/calls/handing_back.hpp"
#include "runtime/calls/matrix.hpp"
#include "runtime/distributed/planner.hpp"
#include "runtime/system/error_of.hpp"
#include "runtime/text.hpp"
#include "tilewave/distributed.hpp"
#include "tilewave/errors.hpp"

namespace tilewave::detail {
namespace {

Shape squarest_grid(int ranks) {
  auto rows = static_cast<int>(std::sqrt(ranks));
  while (ranks % rows != 0) --rows;
  return {rows, ranks / rows};
}

BlockCyclic checked_distribution(Shape shape, Index tile, const Distribution& wish, int ranks) {
  const Shape grid = wish.grid.value_or(squarest_grid(ranks));
  if (grid.rows < 1 || grid.cols < 1 || grid.rows > ranks / grid.cols) {
    throw InvalidArgument(text("a grid of ", text_of(grid), " cannot be made of ", ranks, " ranks"));
  }
  if (wish.first_row < 0 || wish.first_row >= grid.rows || wish.first_col < 0 || wish.first_col >= grid.cols) {
    throw InvalidArgument(text("the first tile's place (", wish.first_row, ", ", wish.first_col,
                               "), counted from 0, lies outside the grid of ", text_of(grid)));
  }
  return {.shape = shape,
          .down = {tile, static_cast<int>(grid.rows), wish.first_row},
          .across = {tile, static_cast<int>(grid.cols), wish.first_col},
          .column_major = wish.column_major};
}

BlockCyclic on_one_rank(Shape shape, Index tile, int rank, int ranks) {
  if (rank < 0 || rank >= ranks)
    throw InvalidArgument(text("the root is rank ", rank, ", but there are ", ranks, " ranks"));
  return {.shape = shape, .down = {tile}, .across = {tile}, .first_rank = rank};
}

Allocation local_array(Engine& engine, const Layout& local, std::optional<Elements> elements, Memory memory) {
  if (!elements || local.shape.rows == 0 || local.shape.cols == 0) return allocate_array(engine, local, memory, true);
  try {
    return borrow(engine, *elements, local, locate(elements->data));
  } catch (const InvalidArgument& error) {
    throw InvalidArgument(text("rank ", engine.cluster->rank(), ": ", error.what()));
  }
}

/// Collective. What a task takes must not depend on the rank, so a host array needs a wide margin.
bool fits_all_gpus(const Engine& engine, const Layout& local, Memory memory) {
  constexpr std::size_t arrays_in_a_call = 6;  // The eigensolver's, with its panels and messages.
  const bool fits = engine.gpu() != nullptr &&
                    (memory == Memory::device || bytes_of(local.shape.rows, local.shape.cols, local.element_size) <=
                                                     engine.allocator->gpu_cap() / arrays_in_a_call);
  std::array<std::uint64_t, 1> everywhere{fits ? 1U : 0U};
  engine.cluster->network().minimize(everywhere);
  return everywhere[0] == 1;
}

}  // namespace

Region distribute(Runtime& runtime, Shape shape, std::size_t element_size, const Distribution& distribution,
                  std::optional<Elements> elements, std::optional<int> only_on) {
  Engine& engine = *runtime.engine();
  Region region;
  with_all_ranks(engine, [&](Cluster& cluster) {
    std::string activity;
    Layout layout;
    BlockCyclic owners;
    Allocation array;
    const std::exception_ptr error = error_of([&] {
      if (elements && !distribution.tile) throw InvalidArgument("wrap_local needs the local array's tile size");
      layout = layout_of(engine, shape, element_size, distribution.memory, {distribution.tile}, cluster.ranks());
      owners = only_on ? on_one_rank(shape, layout.tile.rows, *only_on, cluster.ranks())
                       : checked_distribution(shape, layout.tile.rows, distribution, cluster.ranks());
      owners.serial = cluster.matrices_made + 1;
      layout.shape = owners.local_shape(cluster.rank());
      array = local_array(engine, layout, elements, distribution.memory);
      activity = text("makes a matrix of ", describe(owners), " with elements of ", element_size, " bytes");
    });
    cluster.agree(activity, error);
    owners.fits_gpus = fits_all_gpus(engine, layout, array.memory);
    region = make_region(runtime.engine(), layout, std::move(array), elements ? Ownership::wrapped : Ownership::owned,
                         owners);
    ++cluster.matrices_made;
  });
  return region;
}

bool is_distributed(const Region& region) { return region.storage && region.storage->distribution; }

LocalPart local_part(const Region& region) {
  if (!is_distributed(region)) {
    return {acquire(region), cut(region.rows.count, region.tile.rows, region.rows.first),
            cut(region.cols.count, region.tile.cols, region.cols.first)};
  }
  const BlockCyclic& owners = *region.storage->distribution;
  const auto place = owners.place_of(region.storage->engine->info.rank);
  if (!place) return {acquire_local({region.storage, region.tile, {}, {}}), {}, {}};
  return {acquire_local(owners.share(region, *place)), owners.down.runs(region.rows, place->row),
          owners.across.runs(region.cols, place->col)};
}

std::vector<std::string> gather_bytes(Runtime& runtime, std::string_view bytes) {
  std::vector<std::string> all{std::string(bytes)};
  if (runtime.engine()->cluster == nullptr) return all;
  with_all_ranks(*runtime.engine(), [&](Cluster& cluster) {
    cluster.agree(text("gathers ", bytes.size(), " bytes from all ranks"));
    all = cluster.network().gather(bytes, Audience::all_ranks);
  });
  return all;
}

}  // namespace tilewave::detail
