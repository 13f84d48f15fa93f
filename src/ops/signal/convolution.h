#pragma once

#include "compute/fft/overlap_save.h"
#include "core/tensor.h"

namespace argand::ops {

using ConvolvedAxes = std::vector<compute::ConvolvedAxis>;

/// How overlap-save does a convolution. Each axis is padded to its pitch, and the one axis that
/// they make end to end is cut into `blocks` transforms of `length`.
struct BlockLayout {
  explicit BlockLayout(const ConvolvedAxes& axes);

  Ints pitches;
  Int taps = 1, first = 0;
  Int length, blocks;
};

/// Some outputs of the convolution of two operands of one precision. The first axis of each operand
/// is the batch. Either may have one entry that serves all.
struct Convolution {
  Tensor signals, kernels;
  ConvolvedAxes axes;

  [[nodiscard]] DType dtype() const { return promote(signals.dtype(), kernels.dtype()); }
  [[nodiscard]] Shape shape() const;

  /// The same convolution of the first two of other operands.
  [[nodiscard]] Convolution of(const Tensors& operands) const {
    return {operands[0], operands[1], axes};
  }

  /// Rough times, in direct multiply-adds.
  [[nodiscard]] double directCost(double outputs) const;
  [[nodiscard]] double fftCost() const;

  [[nodiscard]] Tensor directly() const;
};

/// An operand as the engines take it, without its pointers.
inline compute::Rows rowsOf(const Tensor& x) { return {x.dtype(), x.dim(0), {}}; }

}  // namespace argand::ops
