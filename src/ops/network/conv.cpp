#include "ops/network/conv.h"

#include "ops/network/channel_groups.h"
#include "ops/network/depthwise.h"

namespace argand::ops {

Tensor conv(const Tensor& x, const Tensor& filter, const WindowOptions& options,
            const Fusion& fusion) {
  const Int groups = groupCountOf(filter.shape(), x.shape(), options.format);
  const Ints size = filterSizeOf(filter.shape(), x.shape(), options.format, groups);
  if (groups > 1 && filter.dim(-2) == 1)
    return depthwise(x, filter.withShape(joined(size, {groups, filter.dim(-1) / groups})), options,
                     fusion);
  compute::Window window = windowFor(x.shape(), size, options);
  const Shape shape = outputShapeOf(window, x.rank(), filter.dim(-1));
  const Tensor input = toFloatChannelsLast(x, options.format),
               weights = toFloatChannelsLast(filter);
  const Fusion fused = withChannelsLast(fusion, options.format);
  if (elementCount(shape) == 0 || x.size() == 0)
    return fromChannelsLast(applyFusion(Tensor::zeros(DType::Float32, shape), fused),
                            options.format);
  window.channels = filter.dim(-2);
  const Product product{Product::Kind::Convolution, window};
  if (groups == 1)
    return fromChannelsLast(fusedProduct(product, input, weights, shape, fused), options.format);
  const Tensor sums =
      mapChannelGroups(groups, input, weights, [&](const Tensor& part, const Tensor& taps) {
        return applyProduct(product, {part, taps}, outputShapeOf(window, x.rank(), taps.dim(-1)));
      });
  return fromChannelsLast(applyFusion(sums, fused), options.format);
}

}  // namespace argand::ops
