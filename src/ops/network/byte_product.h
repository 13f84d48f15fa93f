#pragma once

#include "ops/network/window.h"

/// Products with 8-bit weights, whose int32 sums are exact, or else wrap around.
///
/// No dtype has 8-bit integers, so a bool tensor carries their bytes. Only the two functions that
/// say so, and ops that just move elements, may read such a tensor. The left operand of a product
/// is int32, has had its zero point subtracted, and must then fit in 16 bits.
namespace argand::ops {

/// The int32 values of a bool tensor's bytes. A program that computes `after`, which is not read,
/// widens them at each run. It would otherwise keep the result, which is four times as large.
Tensor widenBytes(const Tensor& x, bool isSigned, const OptionalTensor& after);

/// Packs weights, as bytes or as int32. They are [groups, taps, channels, columns], or with
/// `isTransposed` [groups, columns, channels, taps]. There is one int32 zero point, or one for each
/// column of each group.
Tensor packBytes(const Tensor& x, const Tensor& zeroPoints, bool isSigned, bool isTransposed);

/// As conv with channels last, by packed filters that each had the shape [spatial..., in, out].
/// The groups take equal parts of the batch. A matrix product is the case of one tap.
Tensor byteConv(const Tensor& x, const Tensor& packed, const Shape& shape,
                const WindowOptions& options);

}  // namespace argand::ops
