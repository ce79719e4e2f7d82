#include "runtime/distributed/move.hpp"

#include <algorithm>
#include <cstring>

#include "runtime/hardware/gpu.hpp"

namespace tilewave::detail {
namespace {

/// Rows or columns that are neighbours on both sides.
struct Stretch {
  Index from, to, count;
};

std::vector<Stretch> stretches(std::vector<Range> from, std::vector<Range> to) {
  std::vector<Stretch> all;
  for (auto source = from.begin(), target = to.begin(); source != from.end();) {
    const Index count = std::min(source->count, target->count);
    all.push_back({source->first, target->first, count});
    for (auto* run : {&source, &target}) {
      **run = {(*run)->first + count, (*run)->count - count};
      if ((*run)->count == 0) ++*run;
    }
  }
  return all;
}

class Move final : public Body {
 public:
  Move(const Lattice& from, const Lattice& to, std::size_t element_size)
      : rows_(stretches(from.rows, to.rows)),
        cols_(stretches(from.cols, to.cols)),
        element_size_(static_cast<Index>(element_size)) {}

  void cpu(RawViews views) const override {
    for_each_block(views, [](View<std::byte> from, View<std::byte> to) {
      for (Index col = 0; col < to.cols; ++col) std::memcpy(&to(0, col), &from(0, col), to.rows);
    });
  }
  void cuda(Stream& stream, RawViews views) const override {
    for_each_block(views, [&](View<std::byte> from, View<std::byte> to) { copy_on_gpu(stream, from, to); });
  }
  [[nodiscard]] std::string describe() const override { return {}; }

 private:
  /// The blocks count in bytes.
  template <class Copy> void for_each_block(RawViews views, Copy copy) const {
    for (const Stretch& cols : cols_) {
      for (const Stretch& rows : rows_) {
        const auto block = [&](const View<std::byte>& view, Index row, Index col) {
          return View<std::byte>{view.data + (row + col * view.ld) * element_size_, rows.count * element_size_,
                                 cols.count, view.ld * element_size_};
        };
        copy(block(views[0], rows.from, cols.from), block(views[1], rows.to, cols.to));
      }
    }
  }

  std::vector<Stretch> rows_, cols_;
  Index element_size_;
};

}  // namespace

TaskRequest move_task(std::string_view name, const Part& from, const Part& to, Access access) {
  return {name,
          true,
          {},
          {{from.bounds(), Access::read}, {to.bounds(), access}},
          std::make_unique<Move>(from.lattice(), to.lattice(), to.element_size())};
}

}  // namespace tilewave::detail
