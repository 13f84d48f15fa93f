#include "ops/network/conv.h"

#include "ops/network/conv_plan.h"

namespace argand::ops {

Tensor conv(const Tensor& x, const Tensor& filter, const WindowOptions& options,
            const Fusion& fusion) {
  const compute::Window window =
      windowFor(x.shape(), filterSizeOf(filter.shape(), x.shape(), options.format), options);
  const Shape shape = outputShapeOf(window, x.rank(), filter.dim(-1));
  const Tensor input = toFloatChannelsLast(x, options.format),
               weights = toFloatChannelsLast(filter);
  const bool hasWork = elementCount(shape) > 0 && x.size() > 0;
  const FusionPlan plan(withChannelsLast(fusion, options.format), filter.dim(-1), hasWork);
  const Tensor out = hasWork ? convolveWindow(input, weights, window, plan.epilogue())
                             : Tensor::zeros(DType::Float32, shape);
  return fromChannelsLast(plan.finish(out.withShape(shape)), options.format);
}

}  // namespace argand::ops
