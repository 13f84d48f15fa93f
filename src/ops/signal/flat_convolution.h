#pragma once

#include "compute/fft/overlap_save.h"
#include "ops/plan.h"
#include "ops/signal/convolution.h"

namespace argand::ops {

/// A convolution as overlap-save does it. With its axes padded so that no kept output wraps around,
/// and laid end to end, it is a convolution along one axis.
struct FlatConvolution {
  explicit FlatConvolution(const Convolution& given);

  /// `problem`, with the pointers of a run whose first inputs are the flat operands, and whose
  /// first result has `paddedShape`.
  static compute::OverlapSave bound(compute::OverlapSave problem, const Memory& memory);

  /// The outputs of such a result, without their padding.
  [[nodiscard]] Tensor outputsIn(const Tensor& padded) const;

  /// Every output, unchecked, as `dtype`.
  [[nodiscard]] Tensor byFft(compute::Rounding rounding, DType dtype) const;

  BlockLayout layout;
  Shape shape, paddedShape;
  Convolution flat;
  compute::OverlapSave problem;
};

}  // namespace argand::ops
