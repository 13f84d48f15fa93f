#pragma once

#include <string_view>

#include "core/tensor.h"

/// A ragged tensor is a tensor of values and, for each ragged dimension, a partition of the next
/// dimension into rows. Splits are the offsets at which the rows start, and the end of the last.
namespace argand::ops {

/// Picks rows of the outermost dimension. Returns the result's splits, outermost first, and then
/// its values.
Tensors raggedGather(const Tensors& nestedSplits, const Tensor& values, const Tensor& indices);

/// Returns the splits and values of a ragged tensor with one range in each row. A scalar argument
/// applies to every row.
Tensors raggedRange(const Tensor& starts, const Tensor& limits, const Tensor& deltas);

/// Pads and crops to `shape`, in which -1 means as large as needed. `partitionTypes` has one word
/// for each partition: ROW_SPLITS, VALUE_ROWIDS, or, for the first only, FIRST_DIM_SIZE.
Tensor raggedToDense(const Tensor& shape, const Tensor& values, const Tensor& defaultValue,
                     const Tensors& partitions, std::string_view partitionTypes);

}  // namespace argand::ops
