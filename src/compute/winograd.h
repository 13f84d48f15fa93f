#pragma once

#include "compute/epilogue.h"
#include "compute/window.h"
#include "core/block.h"

/// Winograd's F(2x2, 3x3): a 2x2 tile of a convolution from 16 products instead of 36. Larger tiles
/// save more, but lose a digit of accuracy.
namespace argand::compute {

/// Makes winogradSuits false for everything, or undoes that. The transforms add and subtract
/// neighbouring pixels, so a huge one costs the others around it their low digits.
void allowWinograd(bool isAllowed);

/// Whether the filter is a plain 3x3 one, with enough channels and pixels to repay the transforms.
bool winogradSuits(const Window& window, Index outputChannels);

/// The 16 packed matrices of a [3, 3, inputChannels, outputChannels] filter.
Array<float> winogradWeights(const float* filter, Index inputChannels, Index outputChannels);

/// Returns false if a result is not finite. The output is then useless, because the transforms
/// subtract infinities that the plain sum only adds.
bool winogradConvolve(const Window& window, const float* in, const Array<float>& weights,
                      Index outputChannels, const Epilogue& epilogue, float* out);

}  // namespace argand::compute
