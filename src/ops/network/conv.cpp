#include "ops/network/conv.h"

namespace argand::ops {

Tensor conv(const Tensor& x, const Tensor& filter, const WindowOptions& options,
            const Fusion& fusion) {
  const compute::Window window =
      windowFor(x.shape(), filterSizeOf(filter.shape(), x.shape(), options.format), options);
  const Shape shape = outputShapeOf(window, x.rank(), filter.dim(-1));
  const Tensor input = toFloatChannelsLast(x, options.format),
               weights = toFloatChannelsLast(filter);
  const Fusion fused = withChannelsLast(fusion, options.format);
  return fromChannelsLast(
      elementCount(shape) > 0 && x.size() > 0
          ? fusedProduct({Product::Kind::Convolution, window}, input, weights, shape, fused)
          : applyFusion(Tensor::zeros(DType::Float32, shape), fused),
      options.format);
}

}  // namespace argand::ops
