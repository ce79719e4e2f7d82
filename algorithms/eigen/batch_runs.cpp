// Runs that share a tile of an output would wait for each other, and a task's tiles travel only once it is ready. So
// where either matters, a run works in one of a ring of buffers, and copies of their own fill and empty those.
#include <vector>

#include "algorithms/core/copy_run.hpp"
#include "algorithms/eigen/batch.hpp"
#include "codelets/batch/room.hpp"
#include "codelets/batch/solve_run.hpp"

namespace tilewave::algorithms {
namespace {

template <class T> bool lies_on_gpu(const Tiles<T>& tiles) {
  return tiles.empty() || detail::memory_of(tiles.region()) == Memory::device;
}

/// A few runs for each core, unless that makes them too short for a task or too long for a cache.
template <Scalar T> Index run_length_on_cpu(const Graph& graph, const Batch<T>& batch) {
  const Index elements = batch.order() * batch.order() + 16;
  const Index share = ceil_div(batch.count(), 4 * graph.cpu_workers());
  return std::clamp(share, ceil_div(1 << 10, elements), ceil_div(1 << 17, elements));
}

/// Long runs fill the GPU best, but a host batch needs several for its transfers to hide behind.
template <Scalar T> Index run_length_on_gpu(const Graph& graph, const Batch<T>& batch) {
  constexpr Index mebibyte = 1 << 20;
  const Index each = (batch.order() + 8) * batch.order() * Index{sizeof(T)} * (batch.b.empty() ? 1 : 2);
  Index bytes = 320 * mebibyte;
  if (!lies_on_gpu(batch.a)) bytes = std::clamp(each * batch.count() / 4, 16 * mebibyte, 64 * mebibyte);
  if (const auto cap = graph.settings().gpu_memory) bytes = std::min(bytes, static_cast<Index>(*cap / 16));
  return std::clamp<Index>(bytes / each, 1, codelets::longest_run);
}

template <Scalar T> class Runs {
 public:
  Runs(const Graph& graph, const Batch<T>& batch) : graph_(graph), batch_(batch) {
    const bool on_gpu = graph.device() == Device::gpu;
    set_length(on_gpu ? run_length_on_gpu(graph, batch) : run_length_on_cpu(graph, batch));
    while (on_gpu && !take_room() && length_ > 1) set_length(length_ / 2);
    const Index slots = std::min(ceil_div(batch.count(), length_), on_gpu ? 2 : 2 * graph.cpu_workers());
    for (Index i = 0; i < slots; ++i) ring_.push_back(make_slot());
  }

  void submit() const {
    const auto gate = graph_.workspace<char>({1, 1});
    // Results are copied out a whole round later, or else the next run would wait for them if they replace A.
    for (const Range round : cut(batch_.count(), length_ * std::ssize(ring_))) {
      const auto for_each_run = [&](auto visit) {
        for (const Range run : cut(round.count, length_)) {
          const Slot& slot = ring_[run.first / length_];
          const Batch<T> given = batch_.of_matrices({round.first + run.first, run.count});
          visit(given, staged(given, slot), slot.fault, round.first + run.first);
        }
      };
      for_each_run([&](const Batch<T>& given, const Batch<T>& own, const auto& fault, Index first) {
        copy_run(graph_, given.a, own.a);
        copy_run(graph_, given.b, own.b);
        graph_.fuse(codelets::SolveRun<T>::name, [&](const Graph& fused) {
          fused.submit(codelets::SolveRun<T>{own.form, own.first_wanted}, own.a, own.b, own.values, own.vectors, room_,
                       fault);
          fused.urgent().submit(codelets::RequireNoFault{first, own.order()}, fault, gate);
        });
      });
      for_each_run([&](const Batch<T>& given, const Batch<T>& own, const auto& /*fault*/, Index /*first*/) {
        copy_run(graph_, own.values, given.values);
        copy_run(graph_, own.vectors, given.vectors);
      });
    }
  }

 private:
  /// A buffer is empty where runs use the operand itself.
  struct Slot {
    Tiles<T> a, b;
    Tiles<Real<T>> values;
    Tiles<T> vectors;
    Tiles<codelets::Fault> fault;
  };

  /// Evens the runs out.
  void set_length(Index most) { length_ = ceil_div(batch_.count(), ceil_div(batch_.count(), most)); }

  bool take_room() {
    room_ = {};
    const codelets::RunRoom<T> plan(batch_.order(), {batch_.wanted(), length_}, !batch_.b.empty(),
                                    !batch_.vectors.empty());
    room_ = graph_.workspace<double>({plan.size(), 1});
    return lies_on_gpu(room_);
  }

  template <class Element>
  [[nodiscard]] Tiles<Element> buffer_for(const Tiles<Element>& operand, bool is_output) const {
    const bool is_near = graph_.device() == Device::gpu ? lies_on_gpu(operand) : !is_output;
    if (operand.empty() || is_near) return {};
    if (length_ == batch_.count() && graph_.place({operand.region()}) != Grain::single_tiles) return {};
    return graph_.workspace<Element>({operand.rows(), operand.cols() / batch_.count() * length_});
  }

  [[nodiscard]] Slot make_slot() const {
    return {buffer_for(batch_.a, false), buffer_for(batch_.b, false), buffer_for(batch_.values, true),
            buffer_for(batch_.vectors, true), graph_.workspace<codelets::Fault>({1, 1})};
  }

  static Batch<T> staged(const Batch<T>& run, const Slot& slot) {
    const auto pick = [](const auto& operand, const auto& buffer) {
      return buffer.empty() ? operand : buffer.col_block({0, operand.cols()});
    };
    return {pick(run.a, slot.a),
            pick(run.b, slot.b),
            pick(run.values, slot.values),
            pick(run.vectors, slot.vectors),
            run.form,
            run.first_wanted};
  }

  Graph graph_;
  Batch<T> batch_;
  Index length_ = 1;
  Tiles<double> room_;
  std::vector<Slot> ring_;
};

}  // namespace

template <Scalar T> void solve_in_runs(const Graph& graph, const Batch<T>& batch) {
  graph.set_method(graph.device() == Device::gpu ? "one-stage" : "direct");
  Runs<T>(graph, batch).submit();
}

#define INSTANTIATE(T) template void solve_in_runs(const Graph&, const Batch<T>&);
TILEWAVE_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilewave::algorithms
