#include "runtime/starpu/tile_interface.hpp"

#include <cerrno>

namespace tilewave::detail {
namespace {

TileCopy& copy_of(void* interface) { return *static_cast<TileCopy*>(interface); }

TileCopy& copy_on(starpu_data_handle_t handle, unsigned node) {
  return copy_of(starpu_data_get_interface_on_node(handle, node));
}

void describe_on_all_nodes(starpu_data_handle_t handle, int home_node, void* home) {
  for (int node = 0; node < STARPU_MAXNODES; ++node) {
    TileCopy& copy = copy_on(handle, node) = copy_of(home);
    if (node != home_node) copy.data = nullptr;
  }
}

/// StarPU asks only for streamed tiles, and evicts others when the answer is no.
starpu_ssize_t allocate(void* interface, unsigned /*node*/) {
  TileCopy& copy = copy_of(interface);
  copy.data = copy.allocator->streamed_tile(copy.bytes());
  copy.ld = copy.shape.rows;
  return copy.data != nullptr ? static_cast<starpu_ssize_t>(copy.bytes()) : -ENOMEM;
}

void release(void* interface, unsigned /*node*/) {
  TileCopy& copy = copy_of(interface);
  copy.allocator->release_streamed_tile(copy.data, copy.bytes());
  copy.data = nullptr;
}

template <Direction direction, class CudaStream>
int start_transfer(void* source, unsigned /*source_node*/, void* target, unsigned /*target_node*/, CudaStream stream) {
  const TileCopy& host = copy_of(direction == Direction::upload ? source : target);
  const TileCopy& device = copy_of(direction == Direction::upload ? target : source);
  const auto bytes = [&](Index elements) { return static_cast<std::size_t>(elements) * host.element_size; };
  const std::size_t width = host.is_message ? host.bytes() : bytes(host.shape.rows);
  const std::size_t height = host.is_message ? 1 : host.shape.cols;
  host.link->transfer(
      {direction, host.data, bytes(host.ld), device.data, bytes(device.ld), width, height, host.pageable}, stream);
  return -EAGAIN;
}

template <Direction direction>
int transfer_now(void* source, unsigned source_node, void* target, unsigned target_node) {
  start_transfer<direction, void*>(source, source_node, target, target_node, nullptr);
  return 0;
}

starpu_data_interface_ops make_operations() {
  static starpu_data_copy_methods methods{};
  methods.ram_to_cuda = transfer_now<Direction::upload>;
  methods.cuda_to_ram = transfer_now<Direction::download>;
#if TILEWAVE_CUDA
  methods.ram_to_cuda_async = start_transfer<Direction::upload>;
  methods.cuda_to_ram_async = start_transfer<Direction::download>;
#endif
  static char name[] = "tilewave tile";  // NOLINT(modernize-avoid-c-arrays): StarPU wants a char*.
  starpu_data_interface_ops operations{};
  operations.register_data_handle = describe_on_all_nodes;
  operations.allocate_data_on_node = allocate;
  operations.free_data_on_node = release;
  operations.copy_methods = &methods;
  operations.get_size = [](starpu_data_handle_t handle) { return copy_on(handle, STARPU_MAIN_RAM).bytes(); };
  operations.footprint = [](starpu_data_handle_t handle) {
    return static_cast<std::uint32_t>(copy_on(handle, STARPU_MAIN_RAM).bytes());
  };
  operations.to_pointer = [](void* interface, unsigned /*node*/) -> void* { return copy_of(interface).data; };
  operations.compare = [](void* /*a*/, void* /*b*/) { return 0; };
  operations.interfaceid = STARPU_UNKNOWN_INTERFACE_ID;
  operations.interface_size = sizeof(TileCopy);
  operations.dontcache = 1;  // The GPU's memory pool is the cache.
  operations.name = name;
  return operations;
}

}  // namespace

starpu_data_handle_t register_tile(TileCopy home, unsigned home_node) {
  static starpu_data_interface_ops operations = make_operations();
  starpu_data_handle_t handle = nullptr;
  starpu_data_register(&handle, static_cast<int>(home_node), &home, &operations);
  return handle;
}

void add_window(starpu_data_handle_t handle, const TileCopy& window, unsigned node) {
  copy_on(handle, node) = window;
  starpu_data_ptr_register(handle, node);
}

}  // namespace tilewave::detail
