#include "runtime/memory/storage.hpp"

#include <algorithm>
#include <atomic>

#include "runtime/text.hpp"
#include "tilewave/errors.hpp"

namespace tilewave {

Region Region::block(Range block_rows, Range block_cols) const {
  if (storage && storage->stands_for) throw InvalidArgument("a selection has no blocks");
  const auto inside = [](Range part, Range whole) {
    return part.first >= 0 && part.count >= 0 && part.first <= whole.count - part.count;
  };
  if (!inside(block_rows, rows) || !inside(block_cols, cols)) {
    throw InvalidArgument(detail::text("a block of ", block_rows.count, " x ", block_cols.count, " at offset (",
                                       block_rows.first, ", ", block_cols.first, ") lies outside a matrix of ",
                                       rows.count, " x ", cols.count));
  }
  return {storage,
          tile,
          {rows.first + block_rows.first, block_rows.count},
          {cols.first + block_cols.first, block_cols.count}};
}

namespace detail {

namespace {
std::atomic<std::uint64_t> next_id = 0;
}

Storage::Storage(std::shared_ptr<Engine> engine, const Layout& layout, Allocation home, Ownership ownership,
                 std::optional<BlockCyclic> distribution)
    : engine(std::move(engine)),
      distribution(distribution),
      layout(layout),
      home(std::move(home)),
      ownership(ownership),
      id(next_id++) {}

Storage::~Storage() {
  if (on_death) on_death();
}

std::shared_ptr<CallState> Storage::last_writer() const {
  const std::scoped_lock lock(mutex_);
  return last_writer_;
}

void Storage::set_last_writer(std::shared_ptr<CallState> call) {
  const std::scoped_lock lock(mutex_);
  last_writer_ = std::move(call);
}

void Storage::forget_finished_calls() {
  while (!calls_.empty() && calls_.front()->finished()) calls_.pop_front();
}

std::vector<std::shared_ptr<CallState>> Storage::calls() {
  const std::scoped_lock lock(mutex_);
  forget_finished_calls();
  return {calls_.begin(), calls_.end()};
}

bool Storage::idle() {
  const std::scoped_lock lock(mutex_);
  forget_finished_calls();
  return calls_.empty();
}

bool Storage::is_in_a_graph() {
  const std::scoped_lock lock(mutex_);
  forget_finished_calls();
  return !calls_.empty() && calls_.front()->started();
}

void Storage::add_call(std::shared_ptr<CallState> call) {
  const std::scoped_lock lock(mutex_);
  forget_finished_calls();
  calls_.push_back(std::move(call));
}

bool fit_gpus(const std::vector<std::shared_ptr<Storage>>& matrices) {
  return std::ranges::all_of(
      matrices, [](const auto& matrix) { return !matrix->distribution || matrix->distribution->fits_gpus; });
}

View<std::byte> empty_view(const Region& region) {
  return {nullptr, region.rows.count, region.cols.count, std::max<Index>(region.rows.count, 1)};
}

Region make_region(std::shared_ptr<Engine> engine, const Layout& layout, Allocation home, Ownership ownership,
                   std::optional<BlockCyclic> distribution) {
  auto storage = std::make_shared<Storage>(std::move(engine), layout, std::move(home), ownership, distribution);
  const Shape shape = storage->shape();
  return {std::move(storage), layout.tile, {0, shape.rows}, {0, shape.cols}};
}

}  // namespace detail
}  // namespace tilewave
