#pragma once

#include "core/data_format.h"
#include "core/tensor.h"

/// Ops that reorder or repeat a whole tensor.
namespace argand::ops {

Tensor identity(const Tensor& x);

/// One dimension may be -1.
Tensor reshape(const Tensor& x, const Ints& shape);
Tensor expandDims(const Tensor& x, Int axis);

Tensor transpose(const Tensor& x, const Ints& permutation);
Tensor swapAxes(const Tensor& x, Int first, Int second);
Tensor convertLayout(const Tensor& x, DataFormat from, DataFormat to);

/// All axes, if none are given.
Tensor reverse(const Tensor& x, const std::optional<Ints>& axes);
Tensor tile(const Tensor& x, const Ints& repeats);

Tensor depthToSpace(const Tensor& x, Int blockSize, DataFormat format);

/// `paddings` and `crops` hold a (before, after) pair for each blocked dimension.
Tensor spaceToBatch(const Tensor& x, const Ints& block, const Ints& paddings);
Tensor batchToSpace(const Tensor& x, const Ints& block, const Ints& crops);

}  // namespace argand::ops
