#pragma once

#include <span>

#include "compute/gemv.h"

namespace argand::compute {

/// Along one axis, outputs [first, first + count) of the full convolution of `samples` values with
/// `taps` values. All but `first` are positive.
struct ConvolvedAxis {
  Index samples, taps, first, count;
};

/// The direct sum over some last axes, for T float or double, for each of `batch` signals. Nothing
/// is padded, so a NaN or infinity reaches only the outputs that it touches.
template <class T>
void convolveDirectly(Index batch, std::span<const ConvolvedAxis> axes, Batched<T> signals,
                      Batched<T> kernels, T* out);

/// Whether every value is finite and whole.
template <class T>
bool isWhole(const T* values, Index count);

}  // namespace argand::compute
