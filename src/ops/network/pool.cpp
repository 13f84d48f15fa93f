#include "ops/network/pool.h"

#include "compute/pool_depthwise.h"
#include "compute/pool_depthwise_gradient.h"
#include "core/error.h"
#include "ops/elementwise/arithmetic.h"
#include "ops/elementwise/cast.h"
#include "ops/movement/create.h"
#include "ops/movement/gather.h"
#include "ops/network/depthwise.h"
#include "ops/reduction/reduce.h"

namespace argand::ops {
namespace {

using compute::WindowOp, compute::Window, compute::WindowAxis;

// A larger window is summed in parts.
constexpr Int kMostPoolTerms = 4096;

/// tfjs defines the pooling of images by one pixel as the identity, if padding on every side makes
/// up for the strides so that the output has the input's size. Its specs require that.
Window forPooling(Window window, const Shape& input, const WindowOptions& options) {
  const auto keepsPixels = [](const WindowAxis& axis) {
    return axis.filter == 1 && axis.output == axis.input;
  };
  const Int* pad = std::get_if<Int>(&options.pad);
  if (input.size() == 4 && pad != nullptr && *pad > 0 &&
      std::ranges::all_of(window.axes, keepsPixels)) {
    for (WindowAxis& axis : window.axes) axis = {.input = axis.input, .output = axis.input};
  }
  return window;
}

/// A dilation has its filter as a second input.
Tensor applyWindow(WindowOp kind, Inputs inputs, const Window& window) {
  const Shape shape = outputShapeOf(window, inputs[0]->rank(), window.channels);
  if (elementCount(shape) == 0) return Tensor::allocate(DType::Float32, shape);
  const auto run = [kind, window](const Memory& memory) {
    compute::poolOrDepthwise(kind, window, memory.input<float>(0),
                             kind == WindowOp::Dilation ? memory.input<float>(1) : nullptr, {},
                             memory.output<float>());
  };
  return applyPlan(inputs, {DType::Float32, shape}, {run});
}

/// The engine adds a window's values one by one, so a large window is summed in halves.
Tensor sumWindows(const Tensor& input, const Window& window) {
  // A filter far longer than its input lies mostly on padding, and halving it would not help.
  const auto taps = [](const WindowAxis& axis) {
    return axis.filter <= 4 * Int{axis.input} ? axis.filter : 1;
  };
  const double terms = 1.0 * taps(window.depth()) * taps(window.height()) * taps(window.width());
  if (terms <= kMostPoolTerms) return applyWindow(WindowOp::Sum, {input}, window);
  const auto longest = std::ranges::max_element(window.axes, {}, taps) - window.axes.begin();
  Window first = window, second = window;
  const Index half = first.axes[longest].filter /= 2;
  second.axes[longest].filter -= half;
  second.axes[longest].before -= half * window.axes[longest].dilation;
  return add(sumWindows(input, first), sumWindows(input, second));
}

/// The flat index of each window's maximum in the input. A dilation has its filter as a second
/// input, and the index in that as a second result.
Tensors locateMaxima(Inputs inputs, const Window& window) {
  const Shape shape = outputShapeOf(window, inputs[0]->rank(), window.channels);
  if (elementCount(shape) == 0)
    return Tensors(inputs.size(), Tensor::allocate(DType::Int32, shape));
  const auto run = [window, hasFilter = inputs.size() > 1](const Memory& memory) {
    compute::locateMaxima(
        window, memory.input<float>(0), hasFilter ? memory.input<float>(1) : nullptr,
        memory.output<std::int32_t>(0), hasFilter ? memory.output<std::int32_t>(1) : nullptr);
  };
  return applyPlanForMany(inputs, std::vector<TensorType>(inputs.size(), {DType::Int32, shape}),
                          {run});
}

/// Sends each output's gradient to where its maximum came from: in the input, or in the filter.
Tensor gradientOfMaxima(const Tensor& dy, const Tensor& x, const Ints& size,
                        const OptionalTensor& filter, const WindowOptions& options, bool toFilter) {
  const Int channels = spatialShapeOf(x.shape(), options.format).channels;
  Window window = windowForGradient(dy, channels, x.shape(), size, options);
  if (!filter) window = forPooling(window, x.shape(), options);
  const Tensor input = toFloatChannelsLast(x, options.format);
  const Tensors places =
      filter ? locateMaxima({input, *filter}, window) : locateMaxima({input}, window);
  const Tensor& target = toFilter ? *filter : input;
  const Tensor gradient = unsortedSegmentSum(toFloatChannelsLast(dy, options.format),
                                             places[toFilter ? 1 : 0], target.size())
                              .withShape(target.shape());
  return toFilter ? gradient : fromChannelsLast(gradient, options.format);
}

Ints dilationSizeOf(const Tensor& filter, const Tensor& x, DataFormat format) {
  return filterSizeOf(joined(filter.shape(), {1}), x.shape(), format);
}

Window poolingWindowFor(const Shape& input, const Ints& size, const WindowOptions& options) {
  return forPooling(windowFor(input, size, options), input, options);
}

/// Whether there is one window, over all of the input.
bool coversWholeImage(const Window& window) {
  return std::ranges::all_of(window.axes, [](const WindowAxis& axis) {
    return axis.output == 1 && axis.before == 0 && axis.dilation == 1 && axis.after() >= 0;
  });
}

/// How many inputs lie in the window of each output pixel of one image, but at least one.
Tensor tapCountsOf(const Window& window, int rank) {
  if (std::ranges::none_of(window.axes, &WindowAxis::isPadded)) {
    return scalar(1.0 * window.depth().filter * window.height().filter * window.width().filter,
                  DType::Float32);
  }
  Shape shape = outputShapeOf(window, rank, 1);
  shape[0] = 1;
  Tensor counts = Tensor::allocate(DType::Float32, shape);
  if (counts.size() > 0) compute::countTapsInside(window, counts.writable<float>());
  return counts;
}

}  // namespace

Tensor maxPool(const Tensor& x, const Ints& size, const WindowOptions& options) {
  const Window window = poolingWindowFor(x.shape(), size, options);
  return cast(
      fromChannelsLast(applyWindow(WindowOp::Max, {toFloatChannelsLast(x, options.format)}, window),
                       options.format),
      x.dtype());
}

Tensor maxPoolGradient(const Tensor& dy, const Tensor& x, const Ints& size,
                       const WindowOptions& options) {
  return gradientOfMaxima(dy, x, size, {}, options, false);
}

Tensors maxPoolWithArgmax(const Tensor& x, const Ints& size, const WindowOptions& options,
                          bool countsBatch) {
  requireRank(x, 4, "x");
  const Tensor values = maxPool(x, size, options);
  const Window window = poolingWindowFor(x.shape(), size, options);
  Tensor indices = locateMaxima({toFloatChannelsLast(x, options.format)}, window)[0];
  if (!countsBatch && x.size() > 0) {
    // Each index loses the offset of its image, but the -1 of a window that is all padding stays.
    const Tensor offsets = range(0, x.size(), productOf(x.shape(), 1, 4), DType::Int32);
    indices = maximum(sub(indices, offsets.withShape({x.dim(0), 1, 1, 1})), -1.0);
  }
  return {values, fromChannelsLast(indices, options.format)};
}

Tensor avgPool(const Tensor& x, const Ints& size, const WindowOptions& options) {
  const Window window = poolingWindowFor(x.shape(), size, options);
  const Tensor input = toFloatChannelsLast(x, options.format);
  const Tensor sums = coversWholeImage(window)
                          ? sum(input, subrange(iota(x.rank()), 1, x.rank() - 1), true)
                          : sumWindows(input, window);
  return fromChannelsLast(divide(sums, tapCountsOf(window, x.rank())), options.format);
}

Tensor avgPoolGradient(const Tensor& dy, const Tensor& x, const Ints& size,
                       const WindowOptions& options) {
  if (!promotesToFloat32(x.dtype())) refuse(x.dtype());
  const Int channels = spatialShapeOf(x.shape(), options.format).channels;
  const Window window =
      forPooling(windowForGradient(dy, channels, x.shape(), size, options), x.shape(), options);
  const Tensor shares =
      divide(toFloatChannelsLast(dy, options.format), tapCountsOf(window, x.rank()));
  return fromChannelsLast(spreadOverWindows({shares}, window), options.format);
}

Tensor dilate(const Tensor& x, const Tensor& filter, const WindowOptions& options) {
  const Window window = windowFor(x.shape(), dilationSizeOf(filter, x, options.format), options);
  const Tensor weights = toFloatChannelsLast(filter);
  return fromChannelsLast(
      applyWindow(WindowOp::Dilation, {toFloatChannelsLast(x, options.format), weights}, window),
      options.format);
}

Tensor dilateInputGradient(const Tensor& dy, const Tensor& x, const Tensor& filter,
                           const WindowOptions& options) {
  return gradientOfMaxima(dy, x, dilationSizeOf(filter, x, options.format),
                          toFloatChannelsLast(filter), options, false);
}

Tensor dilateFilterGradient(const Tensor& dy, const Tensor& x, const Tensor& filter,
                            const WindowOptions& options) {
  return gradientOfMaxima(dy, x, dilationSizeOf(filter, x, options.format),
                          toFloatChannelsLast(filter), options, true);
}

}  // namespace argand::ops
