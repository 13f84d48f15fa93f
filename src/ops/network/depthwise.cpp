#include "ops/network/depthwise.h"

#include "compute/pool_depthwise_gradient.h"
#include "ops/movement/region.h"
#include "ops/reduction/reduce.h"

namespace argand::ops {
namespace {

using compute::Window;

Int outputChannelsOf(const Shape& filter) { return filter.back() * filter[filter.size() - 2]; }

/// Repeats each channel `multiplier` times, so that each has one filter. The shape is not kept.
Tensor repeatChannels(const Tensor& x, Int multiplier) {
  if (multiplier == 1) return x;
  return broadcastTo(x.withShape({x.size(), 1}), {x.size(), multiplier});
}

}  // namespace

Tensor depthwise(const Tensor& x, const Tensor& filter, const WindowOptions& options,
                 const Fusion& fusion) {
  Window window =
      windowFor(x.shape(), filterSizeOf(filter.shape(), x.shape(), options.format), options);
  window.channels = outputChannelsOf(filter.shape());
  const Shape shape = outputShapeOf(window, x.rank(), window.channels);
  const Tensor input = repeatChannels(toFloatChannelsLast(x, options.format), filter.dim(-1));
  const Tensor weights = toFloatChannelsLast(filter);
  const Fusion fused = withChannelsLast(fusion, options.format);
  return fromChannelsLast(
      elementCount(shape) > 0
          ? fusedProduct({Product::Kind::Depthwise, window}, input, weights, shape, fused)
          : applyFusion(Tensor::zeros(DType::Float32, shape), fused),
      options.format);
}

Tensor depthwiseInputGradient(const Tensor& dy, const Tensor& filter, const Shape& inputShape,
                              const WindowOptions& options) {
  const Ints size = filterSizeOf(filter.shape(), inputShape, options.format);
  Window window =
      windowForGradient(dy, outputChannelsOf(filter.shape()), inputShape, size, options);
  Tensor repeated =
      Tensor::zeros(DType::Float32, joined(inputShapeOf(window, dy.rank()), {filter.dim(-1)}));
  window.channels = outputChannelsOf(filter.shape());
  const Tensor gradient = toFloatChannelsLast(dy, options.format),
               weights = toFloatChannelsLast(filter);
  if (dy.size() > 0)
    compute::addInputGradient(window, gradient.data<float>(), weights.data<float>(),
                              repeated.writable<float>());
  return fromChannelsLast(sum(repeated, Ints{-1}, false), options.format);
}

Tensor depthwiseFilterGradient(const Tensor& x, const Tensor& dy, const Shape& filterShape,
                               const WindowOptions& options) {
  const Ints size = filterSizeOf(filterShape, x.shape(), options.format);
  Window window = windowForGradient(dy, outputChannelsOf(filterShape), x.shape(), size, options);
  window.channels = outputChannelsOf(filterShape);
  Tensor dw = Tensor::zeros(DType::Float32, filterShape);
  const Tensor input = repeatChannels(toFloatChannelsLast(x, options.format), filterShape.back());
  const Tensor gradient = toFloatChannelsLast(dy, options.format);
  if (dy.size() > 0)
    compute::filterGradient(window, gradient.data<float>(), input.data<float>(),
                            dw.writable<float>());
  return dw;
}

}  // namespace argand::ops
