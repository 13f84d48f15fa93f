#pragma once

#include "core/tensor.h"

/// Ops on the order of real values. NaN is the largest, and equal values stay in their order.
namespace argand::ops {

Tensor sort(const Tensor& x, Int axis);

/// The positions that would sort each line.
Tensor argsort(const Tensor& x, Int axis);

/// The `k` largest values along the last axis, from the largest down, and their positions.
Tensors topK(const Tensor& x, Int k);

/// NumPy's linear quantile, without `axis`. It is NaN for a line that is empty or has a NaN.
Tensor quantile(const Tensor& x, double q, Int axis);

/// SciPy's `median_filter` along one axis, and the positions along it that its values come from.
Tensor medianFilter(const Tensor& x, Int size, Int axis);
Tensor medianFilterPositions(const Tensor& x, Int size, Int axis);

/// SciPy's `find_peaks` of a vector, with a least value for each condition.
Tensor findPeaks(const Tensor& x, std::optional<double> height, std::optional<double> distance,
                 std::optional<double> prominence);

}  // namespace argand::ops
