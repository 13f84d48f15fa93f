#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "core/dtype.h"
#include "core/types.h"

namespace argand::compute {

/// The dense rows of a convolution's operand. For a real one, both `planes` are the same pointer.
struct Rows {
  DType dtype;
  Index count;  // 1 if one row is broadcast over the batch
  std::array<const void*, 2> planes;

  [[nodiscard]] Rows at(const std::array<const void*, 2>& data) const {
    return {dtype, count, data};
  }
};

/// One row of doubles.
inline Rows rowAt(const double* values) { return {DType::Float64, 1, {values, values}}; }

/// Along one axis, outputs [first, first + count) of the full convolution of `samples` values with
/// `taps` values. All but `first` are positive. Outputs beyond the ends of the convolution are 0.
struct ConvolvedAxis {
  Index samples, taps, first, count;
};

/// The direct sum over some last axes, for each row of two operands of one float dtype. Nothing is
/// padded, so a NaN or infinity reaches only the outputs that it touches. If there is a bool for
/// each output, those that are not `wanted` may be left unwritten.
void convolveDirectly(std::span<const ConvolvedAxis> axes, const Rows& signals, const Rows& kernels,
                      const std::uint8_t* wanted, void* out);

}  // namespace argand::compute
