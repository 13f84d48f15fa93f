#pragma once

#include "ops/signal/convolution.h"

namespace argand::ops {

/// A double holds every whole number up to this.
inline constexpr double kLargestWhole = 0x1p53;

/// Nothing, unless both operands are whole numbers up to kLargestWhole. Then every sum up to that
/// is exact, however large its terms are. The result is double if float32 might not hold a sum.
///
/// In a program, the values decide at each replay, and the result keeps the operands' precision.
OptionalTensor convolveExactly(const Convolution& problem, bool usesFft);

}  // namespace argand::ops
