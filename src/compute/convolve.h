#pragma once

#include <cstdint>
#include <span>

#include "core/types.h"

namespace argand::compute {

/// A batch of operands that lie `stride` elements apart. The stride is 0 if all are the same.
template <class T>
struct Batched {
  const T* data;
  Index stride;
};

/// Along one axis, outputs [first, first + count) of the full convolution of `samples` values with
/// `taps` values. All but `first` are positive. Outputs beyond the ends of the convolution are 0.
struct ConvolvedAxis {
  Index samples, taps, first, count;
};

/// The direct sum over some last axes, for T float or double, for each of `batch` signals. Nothing
/// is padded, so a NaN or infinity reaches only the outputs that it touches. If there is a bool
/// for each output, those that are not `wanted` may be left unwritten.
template <class T>
void convolveDirectly(Index batch, std::span<const ConvolvedAxis> axes, Batched<T> signals,
                      Batched<T> kernels, const std::uint8_t* wanted, T* out);

}  // namespace argand::compute
