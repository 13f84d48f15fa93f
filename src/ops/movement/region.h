#pragma once

#include "compute/copy.h"
#include "ops/plan.h"

/// The strided copy on whole tensors, for the ops that move data. Layouts are not checked here.
namespace argand::ops {

using compute::Layout;

/// The layout of a dense row-major tensor.
inline Layout layoutOf(const Shape& shape) { return {0, stridesOf(shape)}; }

/// The layout of the box that starts at `corner` in a tensor of this shape.
Layout layoutFrom(const Shape& shape, const Ints& corner);

/// A new tensor of the elements that `layout` picks. In a program it is a view, which is copied
/// only for a reader that needs it dense.
Tensor copyOf(const Tensor& x, const Shape& shape, const Layout& layout);

/// A region of a new tensor, and where its elements come from.
struct Piece {
  Shape shape;
  Layout to;

  /// Without a source, they come from earlier pieces of the new tensor itself.
  OptionalTensor source;
  Layout from;
};

/// A new tensor from pieces of its dtype, which cover it and do not overlap.
Tensor assemble(TensorType result, std::span<const Piece> pieces);

/// Repeats `x` to fill `shape`. Refuses a shape that `x` does not broadcast to.
Tensor broadcastTo(const Tensor& x, const Shape& shape);

}  // namespace argand::ops
