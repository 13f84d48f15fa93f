#pragma once

#include "compute/polyphase.h"
#include "core/tensor.h"

/// A long polyphase filter as plain convolutions, which can go by FFT. Each joins one phase of the
/// samples to one phase of the outputs. No operand is padded, so a NaN reaches only what it
/// touches. All tensors are real, of one dtype, and not empty.
namespace argand::ops {

/// Whether there are few enough convolutions, each with enough work, to beat direct sums. Their
/// kernels need `leastTaps`.
bool suitsPhaseConvolutions(const compute::PolyphaseShape& shape, const Tensor& x, Int outputs,
                            Int leastTaps);

Tensor filterByPhases(const compute::PolyphaseShape& shape, const Tensor& x, const Tensor& taps,
                      Int outputs);

/// The gradient with respect to the taps, where `y` is that with respect to the outputs.
Tensor tapProductsByPhases(const compute::PolyphaseShape& shape, const Tensor& x, const Tensor& y);

}  // namespace argand::ops
