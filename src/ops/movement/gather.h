#pragma once

#include "core/tensor.h"

/// Ops that read or write at indices held in a tensor. Every index is checked first.
namespace argand::ops {

/// Replaces `axis` by the slices at `indices`. The first `batchDims` axes of both are paired.
Tensor gather(const Tensor& x, const Tensor& indices, Axis axis, std::optional<Int> batchDims);

/// Replaces `axis` by sums of its slices: slice i is the sum over t of `weights[i, t]` times the
/// slice at `indices[i, t]`. A weight of 0 adds nothing, even to a NaN.
Tensor weightedGather(const Tensor& x, const Tensor& indices, const Tensor& weights, Axis axis);

/// The slices at the index tuples that lie along the last axis of `indices`.
Tensor gatherNd(const Tensor& x, const Tensor& indices);

/// Writes slices at index tuples into zeros. Updates at the same index add up.
Tensor scatterNd(const Tensor& indices, const Tensor& updates, const Shape& shape);

/// A copy of `x` with slices replaced. The last update at an index wins.
Tensor tensorScatterUpdate(const Tensor& x, const Tensor& indices, const Tensor& updates);

/// Combines each update, in order, with what is there: by "add", "mul", "max" or "min".
Tensor tensorScatterReduce(const Tensor& x, const Tensor& indices, const Tensor& updates,
                           std::string_view reduction);

/// Replaces slices of a tensor of `defaultValue`. A scalar `values` serves every index.
Tensor sparseToDense(const Tensor& indices, const Tensor& values, const Tensor& defaultValue,
                     const Shape& shape);

/// Sums the slices of `x` that have the same id. Those with a negative id are dropped.
Tensor unsortedSegmentSum(const Tensor& x, const Tensor& segmentIds, Int segments);

/// The adjoint of `gather` along an axis that had `length` slices. The caller has checked that the
/// int32 `places`, one for each slice of `x`, are below `length`. Negative ones are dropped.
Tensor sumSlicesAt(const Tensor& x, const Tensor& places, int axis, Int length);

}  // namespace argand::ops
