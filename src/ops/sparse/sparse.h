#pragma once

#include "core/tensor.h"

/// A sparse tensor is a matrix with one index in each row, a vector of values, and a dense shape.
namespace argand::ops {

/// Sorts the entries by row, and adds an entry of `defaultValue` to each empty row. Returns the
/// indices, the values, which rows were empty, and the new position of each given entry.
Tensors sparseFillEmptyRows(const Tensor& indices, const Tensor& values, const Tensor& denseShape,
                            const Tensor& defaultValue);

/// The new indices and the new shape, one dimension of which may be given as -1.
Tensors sparseReshape(const Tensor& indices, const Tensor& shape, const Tensor& newShape);

/// The sum or mean of each segment, where row `indices[i]` of `data` belongs to segment
/// `segmentIds[i]`. The ids must be sorted.
Tensor sparseSegmentSum(const Tensor& data, const Tensor& indices, const Tensor& segmentIds);
Tensor sparseSegmentMean(const Tensor& data, const Tensor& indices, const Tensor& segmentIds);

}  // namespace argand::ops
