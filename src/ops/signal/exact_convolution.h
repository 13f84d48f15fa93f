#pragma once

#include "ops/signal/convolution.h"

namespace argand::ops {

/// A double holds every whole number up to this.
inline constexpr double kLargestWhole = 0x1p53;

/// What the values of a convolution's operands demand, if its sums are to be exact.
struct WholeSurvey {
  /// A bool: both operands are whole numbers up to kLargestWhole.
  Tensor isWhole;

  /// A bool: they are, and neither direct sums in their precision nor, if it uses one, a rounded
  /// transform would be exact.
  Tensor needsDigits;

  /// How `convolveByDigits` splits them.
  Tensor digits;
};

/// It may give nothing if an operand is already known not to be whole.
std::optional<WholeSurvey> surveyWholeNumbers(const Convolution& problem, bool usesFft);

/// Gives `dtype`. Every sum up to kLargestWhole is exact before that rounds it, however large its
/// terms are.
Tensor convolveByDigits(const Convolution& problem, bool usesFft, const Tensor& digits,
                        DType dtype);

}  // namespace argand::ops
