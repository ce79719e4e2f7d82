#include "runtime/starpu/submitter.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include "runtime/starpu/tile_interface.hpp"
#include "runtime/text.hpp"

namespace tilewave::detail {
namespace {

constexpr Index most_unfinished_tasks = 100'000;
constexpr Index resume_at_tasks = most_unfinished_tasks / 2;

/// What a StarPU task carries.
struct Task {
  Submitter& submitter;
  std::shared_ptr<CallState> call;
  std::size_t stage = 0;
  TaskRequest request;
  Placement placement;
  std::string name{};
  std::vector<std::size_t> corner_slots{};  ///< For each operand, which of StarPU's buffers holds its first element.

  bool ran = false;
  bool traced = false;
  int worker = 0;
  double ready_time = 0;
  Period period{};
  std::unique_ptr<Launch> launch{};
};

Task& task_of(void* argument) { return *static_cast<Task*>(argument); }

Range tiles_under(Range elements, Index tile) {
  const Index first = elements.first / tile;
  return {first, ceil_div(elements.end(), tile) - first};
}

std::vector<View<std::byte>> views_of(const Task& task, void** buffers) {
  std::vector<View<std::byte>> views;
  for (const Operand& operand : task.request.operands) {
    const Region& region = operand.region;
    View<std::byte> view = empty_view(region);
    if (!region.empty()) {
      const auto& corner = *static_cast<const TileCopy*>(buffers[task.corner_slots[views.size()]]);
      const Index offset = region.rows.first % region.tile.rows + region.cols.first % region.tile.cols * corner.ld;
      view.data = corner.data + bytes_of(offset, 1, corner.element_size);
      view.ld = corner.ld;
    }
    views.push_back(view);
  }
  return views;
}

/// No exception may reach StarPU's C code.
template <class Action> void failing_the_call(Task& task, Action action) noexcept {
  try {
    action();
  } catch (...) {
    task.call->fail(std::current_exception());
  }
}

void run(void** buffers, void* argument) {
  Task& task = task_of(argument);
  if (task.call->failed() && !task.placement.despite_failure) return;
  task.ran = true;
  task.worker = starpu_worker_get_id();
  failing_the_call(task, [&] {
    const auto views = views_of(task, buffers);
    const Body& body = *task.request.body;
    if (task.placement.device == Device::cpu) {
      task.period.start = task.traced ? now() : 0;
      body.cpu(views);
      return;
    }
    const Timing timing = task.submitter.traces_sweeps ? Timing::tasks_and_sweeps : Timing::tasks;
    // Else a streamed tile would keep its place, and the link idle, until the products ahead of it had all begun.
    const bool urgent = task.placement.urgent || task.placement.streamed;
    task.submitter.workers.lane(task.worker)
        .run([&](Stream& stream) { body.cuda(stream, views); }, urgent, task.traced ? timing : Timing::off,
             task.launch);
  });
}

/// The tiles that the task writes first, unless its codelet says something better.
std::string describe(const TaskRequest& request) {
  if (std::string own = request.body->describe(); !own.empty()) return own;
  const auto spell = [](Range tiles) {
    return tiles.count == 1 ? text(tiles.first + 1) : text(tiles.first + 1, '-', tiles.end());
  };
  for (const auto& [region, access] : request.operands) {
    if (access == Access::read || region.empty()) continue;
    return text("tile ", spell(tiles_under(region.rows, region.tile.rows)), ',',
                spell(tiles_under(region.cols, region.tile.cols)));
  }
  return {};
}

void record(const Task& task) {
  const Period period = task.launch ? task.launch->period() : task.period;
  task.submitter.recorder.add_task({.row = static_cast<std::size_t>(task.worker),
                                    .start = period.start,
                                    .end = period.end,
                                    .name = task.name,
                                    .stage = task.call->stage_name(task.stage),
                                    .detail = describe(task.request),
                                    .flops = task.request.work.flops,
                                    .task = task.placement.number},
                                   task.ready_time, task.launch ? task.launch->sweeps() : std::vector<TimedSweep>{});
}

void on_ready(void* argument) {
  Task& task = task_of(argument);
  if (task.traced) task.ready_time = now();
  // A waiting prefetch pins its tile's stale copy, and prefetches wait while a fetch finds no room, so streamed tiles
  // could fill their area for ever. StarPU's policies cannot tell them from the others, so none of them prefetches.
  const Workers& workers = task.submitter.workers;
  if (task.placement.streamed || !workers.prefetches()) return;
  const unsigned node = task.placement.device == Device::gpu ? workers.gpu_node() : STARPU_MAIN_RAM;
  starpu_prefetch_task_input_on_node(starpu_task_get_current(), node);
}

/// Runs before the task's successors are released, so that they see a failure.
void on_done(void* argument) {
  Task& task = task_of(argument);
  if (task.traced) task.period.end = now();
  if (!task.launch) return;
  failing_the_call(task, [&] {
    task.call->add_kernels(task.launch->kernels());
    task.launch->check();
  });
}

void on_released(void* argument) {
  std::unique_ptr<Task> task(&task_of(argument));
  if (task->traced && task->ran) failing_the_call(*task, [&] { record(*task); });
  const std::shared_ptr<CallState> call = task->call;
  const std::size_t stage = task->stage;
  const double flops = task->request.work.flops;
  const auto device = task->ran ? std::optional(task->placement.device) : std::nullopt;
  Submitter& submitter = task->submitter;
  task = nullptr;  // Its workspaces are free by the time the call is seen to finish.
  if (device) submitter.counters.add_task(*device, flops);
  if (--submitter.unfinished == resume_at_tasks) submitter.dispatcher.wake();
  call->finish_task(stage, flops, device);
}

/// From rates measured on an H100 and a Xeon core, so that no policy has to try a task to learn its cost.
double microseconds(starpu_task* task, starpu_perfmodel_arch* architecture, unsigned /*implementation*/) {
  const Work work = task_of(task->cl_arg).request.work;
  if (architecture->devices[0].type == STARPU_CUDA_WORKER) return 10 + std::max(work.flops / 50e6, work.bytes / 2.5e6);
  return 2 + std::max(work.flops / 40e3, work.bytes / 8e3);
}

int may_run_on(unsigned worker, starpu_task* starpu, unsigned /*implementation*/) {
  const Task& task = task_of(starpu->cl_arg);
  return !task.placement.streamed || static_cast<int>(worker) == task.submitter.workers.streaming_worker();
}

/// StarPU's codelets differ only in how many tiles they have room for: each task brings its own name, operands and
/// bodies. StarPU reads a codelet's list of nodes for every tile of a task, although it uses none of them.
starpu_codelet& codelet_for(int tiles) {
  static starpu_perfmodel model = [] {
    starpu_perfmodel formula{};
    formula.type = STARPU_PER_ARCH;
    formula.arch_cost_function = microseconds;
    return formula;
  }();
  static std::array<starpu_codelet, std::numeric_limits<unsigned>::digits> by_width{};
  const auto width = std::bit_width(static_cast<unsigned>(tiles));
  starpu_codelet& codelet = by_width[width];
  if (codelet.dyn_nodes != nullptr) return codelet;
  codelet.where = STARPU_CPU | STARPU_CUDA;
  codelet.can_execute = may_run_on;
  codelet.cpu_funcs[0] = codelet.cuda_funcs[0] = run;
  codelet.cuda_flags[0] = STARPU_CUDA_ASYNC;
  codelet.nbuffers = STARPU_VARIABLE_NBUFFERS;
  codelet.model = &model;
  codelet.name = "tilewave";
  codelet.dyn_nodes = new int[std::size_t{1} << width]();  // Never freed, as tasks may still run during exit().
  return codelet;
}

Placement place(const Submitter& submitter, const TaskRequest& request, Placement wish) {
  Placement on_cpu = wish;
  on_cpu.device = Device::cpu;
  if (wish.device == Device::cpu || !request.has_cuda_body) return on_cpu;
  std::size_t streamed_bytes = 0;
  for (const auto& [region, access] : request.operands) {
    if (region.empty() || !submitter.residency.prepare(region.storage, Device::gpu).streamed) continue;
    if (tiles_under(region.rows, region.tile.rows).count * tiles_under(region.cols, region.tile.cols).count > 1) {
      return on_cpu;  // Streamed tiles do not lie side by side.
    }
    const Layout& layout = region.storage->layout;
    const Shape tile{std::min(layout.tile.rows, layout.shape.rows), std::min(layout.tile.cols, layout.shape.cols)};
    streamed_bytes +=
        TileCopy{.shape = tile, .element_size = layout.element_size, .is_message = layout.is_message}.bytes();
  }
  wish.streamed = streamed_bytes > 0;
  return wish.streamed && streamed_bytes > submitter.allocator.open_streaming_area() ? on_cpu : wish;
}

/// Lists each tile of the operands once, with the strongest access that any of them needs.
class TileList {
 public:
  TileList(Residency& residency, const Placement& placement) : residency_(residency), placement_(placement) {}

  /// Returns the slot of the operand's first tile.
  std::size_t add(const Operand& operand) {
    const Region& region = operand.region;
    if (region.empty()) return 0;
    Registration& registration = residency_.prepare(region.storage, placement_.device);
    const Layout& layout = region.storage->layout;
    const bool away = (placement_.device == Device::gpu) != (registration.home.memory == Memory::device);
    registration.has_tiles_away |= away;
    const Range rows = tiles_under(region.rows, region.tile.rows);
    const Range cols = tiles_under(region.cols, region.tile.cols);
    const Index tiles_down = layout.tile_counts().rows;
    for (Index j = cols.first; j < cols.end(); ++j) {
      for (Index i = rows.first; i < rows.end(); ++i) {
        const bool replaced = operand.access == Access::write &&
                              covers(region.rows, i, layout.tile.rows, layout.shape.rows) &&
                              covers(region.cols, j, layout.tile.cols, layout.shape.cols);
        Tile& tile = registration.tiles[i + j * tiles_down];
        add(tile, operand.access == Access::read ? STARPU_R : replaced ? STARPU_W : STARPU_RW);
        if (away)
          tile.away = std::max(tile.away, operand.access == Access::read ? Tile::Away::read : Tile::Away::written);
      }
    }
    return registration.tiles[rows.first + cols.first * tiles_down].slot;
  }

  void attach_to(starpu_task& task) const {
    task.nbuffers = static_cast<int>(handles_.size());
    task.dyn_handles = c_array(handles_);
    task.dyn_modes = c_array(modes_);
  }

  [[nodiscard]] std::vector<TileUse> uses() const {
    std::vector<TileUse> list;
    for (std::size_t slot = 0; slot < handles_.size(); ++slot)
      list.push_back({handles_[slot], modes_[slot] != STARPU_R});
    return list;
  }

 private:
  static bool covers(Range elements, Index tile_index, Index tile, Index length) {
    return elements.first <= tile_index * tile && elements.end() >= std::min(length, (tile_index + 1) * tile);
  }

  /// StarPU frees it with the task.
  template <class T> static T* c_array(const std::vector<T>& elements) {
    auto* array =
        static_cast<T*>(std::malloc((elements.size() + 1) * sizeof(T)));  // NOLINT(bugprone-sizeof-expression)
    std::copy(elements.begin(), elements.end(), array);
    return array;
  }

  void add(Tile& tile, starpu_data_access_mode mode) {
    if (tile.last_task == placement_.number) {
      modes_[tile.slot] = static_cast<starpu_data_access_mode>(modes_[tile.slot] | mode);
      return;
    }
    tile.last_task = placement_.number;
    tile.slot = handles_.size();
    handles_.push_back(tile.handle);
    modes_.push_back(mode);
  }

  Residency& residency_;
  const Placement& placement_;
  std::vector<starpu_data_handle_t> handles_;
  std::vector<starpu_data_access_mode> modes_;
};

}  // namespace

std::uint64_t Submitter::submit(const std::shared_ptr<CallState>& call, std::size_t stage, TaskRequest request,
                                Placement wish) {
  if (unfinished > most_unfinished_tasks) dispatcher.stall_until([&] { return unfinished <= resume_at_tasks; });
  wish.number = ++submitted;
  const Placement placement = place(*this, request, wish);
  auto task = std::make_unique<Task>(Task{*this, call, stage, std::move(request), placement});
  TileList tiles(residency, placement);
  for (const Operand& operand : task->request.operands) task->corner_slots.push_back(tiles.add(operand));
  task->traced = recorder.recording();
  if (task->traced) task->name = task->request.name;
  if (recorder.wants_dependencies()) recorder.add_dependencies(placement.number, tiles.uses());

  starpu_task* starpu = starpu_task_create();
  starpu->where = placement.device == Device::gpu ? STARPU_CUDA : STARPU_CPU;
  constexpr int urgency = 1 << 20;
  // Some of StarPU's policies have a bounded range.
  starpu->priority = std::clamp(placement.priority + (placement.urgent ? urgency : 0), starpu_sched_get_min_priority(),
                                starpu_sched_get_max_priority());
  tiles.attach_to(*starpu);
  starpu->cl = &codelet_for(starpu->nbuffers);
  starpu->prologue_callback_func = on_ready;
  starpu->epilogue_callback_func = on_done;
  starpu->callback_func = on_released;
  call->add_task(stage, task->request.work.flops);
  ++unfinished;
  starpu->cl_arg = starpu->prologue_callback_arg = starpu->epilogue_callback_arg = starpu->callback_arg =
      task.release();
  // Submission fails only without a worker of the task's kind, and place() asks for none that is missing.
  if (starpu_task_submit(starpu) != 0) std::abort();
  return placement.number;
}

Placement placement_of(const starpu_task& task) { return task_of(task.cl_arg).placement; }

}  // namespace tilewave::detail
