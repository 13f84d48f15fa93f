#include "ops/network/depthwise.h"

#include "compute/pool_depthwise_gradient.h"
#include "ops/movement/region.h"
#include "ops/reduction/reduce.h"

namespace argand::ops {
namespace {

using compute::Window;

Int outputChannelsOf(const Shape& filter) { return filter.back() * filter[filter.size() - 2]; }

/// Repeats each channel `multiplier` times, so that each has one filter. The result is a matrix.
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

Tensor spreadOverWindows(Inputs inputs, const Window& window) {
  const Shape shape = inputShapeOf(window, inputs[0]->rank());
  if (inputs[0]->size() == 0 || elementCount(shape) == 0)
    return Tensor::zeros(DType::Float32, shape);
  const Int weightBytes = inputs.size() > 1 ? inputs[1]->size() * Int{sizeof(float)} : 0;
  const auto run = [window, weightBytes](const Memory& memory) {
    compute::inputGradient(window, memory.input<float>(0),
                           weightBytes > 0 ? memory.input<float>(1) : nullptr,
                           memory.output<float>(), static_cast<float*>(memory.scratch));
  };
  return applyPlan(inputs, {DType::Float32, shape}, {run, weightBytes});
}

Tensor depthwiseInputGradient(const Tensor& dy, const Tensor& filter, const Shape& inputShape,
                              const WindowOptions& options) {
  const Ints size = filterSizeOf(filter.shape(), inputShape, options.format);
  Window window =
      windowForGradient(dy, outputChannelsOf(filter.shape()), inputShape, size, options);
  const Shape byMultiplier = joined(inputShapeOf(window, dy.rank()), {filter.dim(-1)});
  window.channels = outputChannelsOf(filter.shape());
  const Tensor repeated = spreadOverWindows(
      {toFloatChannelsLast(dy, options.format), toFloatChannelsLast(filter)}, window);
  return fromChannelsLast(sum(repeated.withShape(byMultiplier), Ints{-1}, false), options.format);
}

Tensor depthwiseFilterGradient(const Tensor& x, const Tensor& dy, const Shape& filterShape,
                               const WindowOptions& options) {
  const Ints size = filterSizeOf(filterShape, x.shape(), options.format);
  Window window = windowForGradient(dy, outputChannelsOf(filterShape), x.shape(), size, options);
  window.channels = outputChannelsOf(filterShape);
  const Tensor input = repeatChannels(toFloatChannelsLast(x, options.format), filterShape.back());
  const Tensor gradient = toFloatChannelsLast(dy, options.format);
  if (dy.size() == 0) return Tensor::zeros(DType::Float32, filterShape);
  const auto run = [window](const Memory& memory) {
    compute::filterGradient(window, memory.input<float>(0), memory.input<float>(1),
                            memory.output<float>(), static_cast<double*>(memory.scratch));
  };
  return applyPlan({gradient, input}, {DType::Float32, filterShape},
                   {run, compute::weightCountOf(window) * Int{sizeof(double)}});
}

}  // namespace argand::ops
