// What ordinary and distributed matrices are both made from.
#pragma once

#include "runtime/memory/storage.hpp"
#include "tilewave/matrix.hpp"

namespace tilewave::detail {

/// Chooses the tiles of a matrix that `ranks` share. Throws InvalidArgument for sizes that cannot be.
Layout layout_of(const Engine& engine, Shape shape, std::size_t element_size, Memory memory, MatrixOptions options,
                 int ranks = 1);

/// Throws OutOfMemory, or DeviceError if there is no GPU for it. `runs_alone`: this is the dispatcher's only job.
Allocation allocate_array(Engine& engine, const Layout& layout, Memory memory, bool runs_alone);

/// Throws InvalidArgument unless the caller's elements can hold the layout, or DeviceError if they are on another GPU.
Allocation borrow(const Engine& engine, Elements elements, const Layout& layout, Location location);

/// Like acquire(), for a region in the coordinates of its storage's own array.
Elements acquire_local(const Region& region);

}  // namespace tilewave::detail
