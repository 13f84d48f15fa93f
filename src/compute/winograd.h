#pragma once

#include "compute/gemm.h"
#include "compute/window.h"
#include "compute/winograd_check.h"

/// Winograd's F(2x2, 3x3): a 2x2 tile of a convolution from 16 products instead of 36. Larger tiles
/// save more, but lose a digit of accuracy.
namespace argand::compute {

/// Turns the method off, here and in row_winograd.h, or on again.
void allowWinograd(bool isAllowed);
bool isWinogradAllowed();

/// Whether the filter is a plain 3x3 one, with enough channels and pixels to repay the transforms.
bool winogradSuits(const Window& window, Index outputChannels);

/// The number of floats that packWinogradWeights writes.
Int winogradWeightCount(Index inputChannels, Index outputChannels);

/// Turns a [3, 3, inputChannels, outputChannels] filter into 16 packed matrices.
void packWinogradWeights(const float* filter, Index inputChannels, Index outputChannels,
                         float* packed);

/// The layout of the transformed tiles, which winogradConvolve takes as `left`.
LeftLayout winogradLayout(Index inputChannels);

/// Leaves the output unfinished if `check` gives up.
void winogradConvolve(const Window& window, const LeftLayout& left, const float* in,
                      const float* weights, Index outputChannels, WinogradCheck& check, float* out);

}  // namespace argand::compute
