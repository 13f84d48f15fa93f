#pragma once

#include "ops/network/fusion.h"
#include "ops/network/window.h"

/// Convolution over one to three spatial axes, with a filter of [spatial..., in, out].
namespace argand::ops {

Tensor conv(const Tensor& x, const Tensor& filter, const WindowOptions& options,
            const Fusion& fusion);
Tensor convInputGradient(const Tensor& dy, const Tensor& filter, const Shape& inputShape,
                         const WindowOptions& options);
Tensor convFilterGradient(const Tensor& x, const Tensor& dy, const Shape& filterShape,
                          const WindowOptions& options);

/// The spatial sizes of a filter, after checking it against an input.
Ints filterSizeOf(const Shape& filter, const Shape& input, DataFormat format);

/// tfjs gives NCHW weights of rank 3 as [channels, height, width].
Fusion withChannelsLast(Fusion fusion, DataFormat format);

}  // namespace argand::ops
