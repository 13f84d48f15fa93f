#pragma once

#include "compute/fft/overlap_save.h"
#include "core/tensor.h"

namespace argand::ops {

using ConvolvedAxes = std::vector<compute::ConvolvedAxis>;

/// Some outputs of the convolution of two operands of one precision, and the two ways to get them.
/// The first axis of each operand is the batch. Either may have one entry that serves all.
struct Convolution {
  Tensor signals, kernels;
  ConvolvedAxes axes;

  [[nodiscard]] DType dtype() const { return promote(signals.dtype(), kernels.dtype()); }
  [[nodiscard]] Shape shape() const;

  /// The same, with the operands in each other's place.
  [[nodiscard]] Convolution swapped() const;

  /// Rough times, in direct multiply-adds.
  [[nodiscard]] double directCost(double outputs) const;
  [[nodiscard]] double fftCost() const;

  /// The length of each transform.
  [[nodiscard]] Int blockLength() const;

  /// If a bool tensor says which outputs are `wanted`, others may be left 0.
  [[nodiscard]] Tensor directly(const OptionalTensor& wanted = {}) const;

  /// The same for real operands, into `values`. Outputs that are not wanted may be left as they
  /// are.
  void writeDirectly(const Tensor& wanted, Tensor& values) const;

  [[nodiscard]] Tensor byFft(compute::Rounding rounding) const;

  struct Checked {
    Tensor values, doubts;
  };

  /// The `doubts` are the wanted outputs, by default all, that may err by more than `tolerance`
  /// times their own sum of |sample| |tap|. It needs the values of both operands.
  [[nodiscard]] Checked byCheckedFft(double tolerance, const OptionalTensor& wanted) const;
};

}  // namespace argand::ops
