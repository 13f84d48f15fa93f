#pragma once

#include "compute/loop_nest.h"
#include "core/shape.h"

/// The strided copy, for elements of 1, 4 or 8 bytes. Offsets and strides count elements.
namespace argand::compute {

/// Where the elements of a shape lie in a plane. A stride may be zero or negative.
struct Layout {
  Int offset;
  Ints strides;
};

/// Copies the elements of `shape` from one layout to another. The two regions must not overlap.
void copyStrided(int elementBytes, const Shape& shape, void* to, const Layout& toLayout,
                 const void* from, const Layout& fromLayout);

/// The same for the loops of a LoopNest, whose first operand is `to`. It allocates nothing.
void copyByLoops(int elementBytes, std::span<const LoopNest::Loop> loops, void* to,
                 const void* from);

/// A strided view of a matrix.
template <class Pointee>
struct MatrixAt {
  Pointee* data;
  Index rowStride, columnStride;
};

/// The two-dimensional case of copyStrided. It runs on the calling thread and allocates nothing.
void copyMatrix(int elementBytes, Index rows, Index columns, MatrixAt<void> to,
                MatrixAt<const void> from);

}  // namespace argand::compute
