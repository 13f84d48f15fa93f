#pragma once

#include "compute/epilogue.h"
#include "ops/network/window.h"

/// Convolution as a matrix product whose left matrix is read through offsets into the input, and
/// never built. Tensors are float32 with channels last, and not empty.
namespace argand::ops {

/// Batch, depth, height, width and channels.
inline constexpr int kFullRank = 5;

/// An input of rank 5 that holds every position which its window reads.
struct PaddedInput {
  Tensor values;
  compute::Window window;
};

/// Pads with zeros. A large dilation or stride can span far more padding than it reads, and then
/// only what is read is stored.
PaddedInput padded(const Tensor& x, compute::Window window);

/// The positions of a window's outputs, or of its taps, in a padded input.
struct Walk {
  Shape shape;
  Ints strides;
};

/// Over the batch and the first `axes` spatial axes, for an input with these strides.
Walk overOutputs(const compute::Window& window, const Ints& strides, int axes);
Walk overTaps(const compute::Window& window, const Ints& strides, int axes);

/// The convolution at rank 5, with the epilogue applied.
Tensor convolveWindow(const Tensor& x, const Tensor& filter, const compute::Window& window,
                      const compute::Epilogue& epilogue);

}  // namespace argand::ops
