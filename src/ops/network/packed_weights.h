#pragma once

#include "compute/gemm.h"
#include "core/tensor.h"

namespace argand::ops {

/// Multiplies a left matrix that lies in `x` by all of `right`, read as [depth, columns] or, if
/// `isTransposed`, as [columns, depth]. `out` has the dtype of both.
///
/// The packed form of `right` is kept as long as its data lives, since it is mostly a model's
/// weights.
void multiplyPacked(const Tensor& x, const compute::LeftLayout& layout, const Tensor& right,
                    bool isTransposed, const compute::Epilogue& epilogue, Tensor& out);

/// The same caching for a [3, 3, in, out] filter in Winograd's form.
std::shared_ptr<const Array<float>> winogradWeightsOf(const Tensor& filter);

}  // namespace argand::ops
