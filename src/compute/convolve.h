#pragma once

#include "compute/gemv.h"

namespace argand::compute {

/// Outputs [first, first + count) of the full convolution of `samples` values with `taps` values.
struct ConvolveSize {
  Index rows, samples, taps, first, count;
};

/// The direct sum, for T float or double, written as `rows` rows of `count` outputs. Nothing is
/// padded, so a NaN or infinity reaches only the outputs that it touches. All sizes are positive.
template <class T>
void convolveRows(ConvolveSize size, Batched<T> signals, Batched<T> kernels, T* out);

/// Whether every value is finite and whole.
template <class T>
bool isWhole(const T* values, Index count);

}  // namespace argand::compute
