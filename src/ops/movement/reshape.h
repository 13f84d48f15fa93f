#pragma once

#include "core/data_format.h"
#include "core/tensor.h"

/// Ops that reorder or repeat a whole tensor.
namespace argand::ops {

/// These three share the data of `x`. One dimension of `shape` may be -1, to be inferred.
Tensor identity(const Tensor& x);
Tensor reshape(const Tensor& x, const Ints& shape);
Tensor expandDims(const Tensor& x, Int axis);

/// Axis i of the result is axis `permutation[i]` of `x`. Shares the data if no element moves.
Tensor transpose(const Tensor& x, const Ints& permutation);
Tensor swapAxes(const Tensor& x, Int first, Int second);
Tensor convertLayout(const Tensor& x, DataFormat from, DataFormat to);

/// Reverses the given axes, or all if there are none.
Tensor reverse(const Tensor& x, const std::optional<Ints>& axes);

/// Repeats `x` a number of times along each axis.
Tensor tile(const Tensor& x, const Ints& repeats);

/// Moves channels into square blocks of pixels.
Tensor depthToSpace(const Tensor& x, Int blockSize, DataFormat format);

/// Moves the positions within blocks into the batch axis, and back. `paddings` and `crops` hold a
/// (before, after) pair for each blocked dimension.
Tensor spaceToBatch(const Tensor& x, const Ints& block, const Ints& paddings);
Tensor batchToSpace(const Tensor& x, const Ints& block, const Ints& crops);

}  // namespace argand::ops
