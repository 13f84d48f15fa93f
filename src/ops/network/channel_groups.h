#pragma once

#include <functional>

#include "core/data_format.h"
#include "core/tensor.h"

/// A grouped convolution cuts the input's channels and the output's into as many equal parts, and
/// joins each part of the output only to the same part of the input.
namespace argand::ops {

/// How often the input channels of a [spatial..., in, out] filter go into those of the input. It
/// is 1 if they do not, which `filterSizeOf` refuses. Throws unless the groups divide `out` too.
Int groupCountOf(const Shape& filter, const Shape& input, DataFormat format);

/// Calls `op` on each group of the last axes of two tensors, and joins the results along theirs.
Tensor mapChannelGroups(Int groups, const Tensor& a, const Tensor& b,
                        const std::function<Tensor(const Tensor&, const Tensor&)>& op);

}  // namespace argand::ops
