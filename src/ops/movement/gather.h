#pragma once

#include "core/tensor.h"

/// Ops that read or write at indices held in a tensor. Every index is checked first.
namespace argand::ops {

Tensor gather(const Tensor& x, const Tensor& indices, Int axis, std::optional<Int> batchDims);
Tensor gatherNd(const Tensor& x, const Tensor& indices);

/// Updates at the same index add up.
Tensor scatterNd(const Tensor& indices, const Tensor& updates, const Shape& shape);

/// The last update at an index wins.
Tensor tensorScatterUpdate(const Tensor& x, const Tensor& indices, const Tensor& updates);
Tensor sparseToDense(const Tensor& indices, const Tensor& values, const Tensor& defaultValue,
                     const Shape& shape);

/// Rows with a negative id are dropped.
Tensor unsortedSegmentSum(const Tensor& x, const Tensor& segmentIds, Int segments);

}  // namespace argand::ops
