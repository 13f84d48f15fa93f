#include "ops/network/pool.h"

#include "compute/slide.h"
#include "compute/slide_backward.h"
#include "core/error.h"
#include "ops/elementwise/arithmetic.h"
#include "ops/elementwise/cast.h"
#include "ops/movement/gather.h"
#include "ops/network/conv.h"
#include "ops/reduction/reduce.h"

namespace argand::ops {
namespace {

using compute::Slide, compute::Window, compute::WindowAxis;

/// tfjs's specs have a filter of one pixel ignore its padding, if the output is the input's size.
Window forPooling(Window window) {
  const auto keepsPixels = [](const WindowAxis& axis) {
    return axis.filter == 1 && axis.output == axis.input;
  };
  if (std::ranges::all_of(window.axes, keepsPixels)) {
    for (WindowAxis& axis : window.axes) axis = {.input = axis.input, .output = axis.input};
  }
  return window;
}

Tensor slideOver(Slide kind, const Tensor& input, const Window& window,
                 const float* weights = nullptr) {
  Tensor out =
      Tensor::allocate(DType::Float32, outputShapeOf(window, input.rank(), window.channels));
  if (out.size() > 0)
    compute::slide(kind, window, input.data<float>(), weights, {}, out.writable<float>());
  return out;
}

/// How many inputs lie under the filter at each output pixel, but at least one.
Tensor coverageOf(const Window& window, int rank) {
  Shape shape = outputShapeOf(window, rank, 1);
  shape[0] = 1;
  Tensor counts = Tensor::allocate(DType::Float32, shape);
  for (Index pixel = 0; pixel < counts.size(); ++pixel) {
    Index rest = pixel, count = 1;
    for (auto axis = window.axes.rbegin(); axis != window.axes.rend(); rest /= axis++->output) {
      const WindowAxis::Taps taps = axis->tapsInside(rest % axis->output);
      count *= taps.end - taps.begin;
    }
    counts.writable<float>()[pixel] = static_cast<float>(std::max<Index>(count, 1));
  }
  return counts;
}

struct Maxima {
  Tensor inInput, inFilter;
};

Maxima locate(const Tensor& input, const Window& window, const OptionalTensor& filter) {
  const Shape shape = outputShapeOf(window, input.rank(), window.channels);
  Maxima maxima{Tensor::allocate(DType::Int32, shape),
                Tensor::allocate(DType::Int32, filter ? shape : Shape{})};
  if (maxima.inInput.size() > 0) {
    compute::locateMaxima(window, input.data<float>(), filter ? filter->data<float>() : nullptr,
                          maxima.inInput.writable<std::int32_t>(),
                          maxima.inFilter.writable<std::int32_t>());
  }
  return maxima;
}

/// Sends each output's gradient to where its maximum came from: in the input, or in the filter.
Tensor routeGradient(const Tensor& dy, const Tensor& x, const Ints& size,
                     const OptionalTensor& filter, const WindowOptions& options, bool toFilter) {
  const Int channels = spatialShapeOf(x.shape(), options.format).channels;
  Window window = windowBehind(dy, channels, x.shape(), size, options);
  if (!filter) window = forPooling(window);
  const Tensor input = forEngine(x, options.format);
  const Maxima maxima = locate(input, window, filter);
  const Tensor& target = toFilter ? *filter : input;
  const Tensor gradient =
      unsortedSegmentSum(forEngine(dy, options.format), toFilter ? maxima.inFilter : maxima.inInput,
                         target.size())
          .withShape(target.shape());
  return toFilter ? gradient : fromEngine(gradient, options.format);
}

/// The engine compares in float32, which would return a neighbour of a larger integer.
void requireExactInFloat(const Tensor& x) {
  if (x.dtype() != DType::Int32) return;
  for (const Int value : x.values<std::int32_t>()) {
    require(std::abs(value) <= 1 << 24, "int32 values must be within 2^24 of zero, but one is ",
            value);
  }
}

Ints dilationSizeOf(const Tensor& filter, const Tensor& x, DataFormat format) {
  return filterSizeOf(joined(filter.shape(), {1}), x.shape(), format);
}

}  // namespace

Tensor maxPool(const Tensor& x, const Ints& size, const WindowOptions& options) {
  requireExactInFloat(x);
  const Window window = forPooling(windowOver(x.shape(), size, options));
  return cast(
      fromEngine(slideOver(Slide::Max, forEngine(x, options.format), window), options.format),
      x.dtype());
}

Tensor maxPoolGradient(const Tensor& dy, const Tensor& x, const Ints& size,
                       const WindowOptions& options) {
  return routeGradient(dy, x, size, {}, options, false);
}

Tensors maxPoolWithArgmax(const Tensor& x, const Ints& size, const WindowOptions& options,
                          bool countsBatch) {
  requireRank(x, 4, "x");
  const Tensor values = maxPool(x, size, options);
  const Window window = forPooling(windowOver(x.shape(), size, options));
  Tensor indices = locate(forEngine(x, options.format), window, {}).inInput;
  if (!countsBatch && x.size() > 0) {
    const Index imageSize = x.size() / x.dim(0);
    for (std::int32_t& index : std::span(indices.writable<std::int32_t>(), indices.size()))
      index %= imageSize;
  }
  return {values, fromEngine(indices, options.format)};
}

Tensor avgPool(const Tensor& x, const Ints& size, const WindowOptions& options) {
  const Window window = forPooling(windowOver(x.shape(), size, options));
  const Tensor input = forEngine(x, options.format);
  const auto coversAll = [](const WindowAxis& axis) {
    return axis.output == 1 && axis.before == 0 && axis.dilation == 1 && axis.after() >= 0;
  };
  const Tensor sums = std::ranges::all_of(window.axes, coversAll)
                          ? sum(input, subrange(firstIntegers(x.rank()), 1, x.rank() - 1), true)
                          : slideOver(Slide::Sum, input, window);
  return fromEngine(divide(sums, coverageOf(window, x.rank())), options.format);
}

Tensor avgPoolGradient(const Tensor& dy, const Tensor& x, const Ints& size,
                       const WindowOptions& options) {
  if (x.dtype() > DType::Float32) refuse(x.dtype());
  const Int channels = spatialShapeOf(x.shape(), options.format).channels;
  const Window window = forPooling(windowBehind(dy, channels, x.shape(), size, options));
  // With padding given as pairs, tfjs's specs count it in the gradient, though not in the average.
  const double taps = 1.0 * window.depth().filter * window.height().filter * window.width().filter;
  const TensorOrNumber divisor = std::holds_alternative<Ints>(options.pad)
                                     ? TensorOrNumber(taps)
                                     : coverageOf(window, x.rank());
  const Tensor shares = divide(forEngine(dy, options.format), divisor);
  Tensor dx = Tensor::zeros(DType::Float32, inputShapeOf(window, x.rank()));
  if (dy.size() > 0)
    compute::spreadToInputs(window, shares.data<float>(), nullptr, dx.writable<float>());
  return fromEngine(dx, options.format);
}

Tensor dilate(const Tensor& x, const Tensor& filter, const WindowOptions& options) {
  const Window window = windowOver(x.shape(), dilationSizeOf(filter, x, options.format), options);
  const Tensor weights = forEngine(filter);
  return fromEngine(
      slideOver(Slide::WeightedMax, forEngine(x, options.format), window, weights.data<float>()),
      options.format);
}

Tensor dilateInputGradient(const Tensor& dy, const Tensor& x, const Tensor& filter,
                           const WindowOptions& options) {
  return routeGradient(dy, x, dilationSizeOf(filter, x, options.format), forEngine(filter), options,
                       false);
}

Tensor dilateFilterGradient(const Tensor& dy, const Tensor& x, const Tensor& filter,
                            const WindowOptions& options) {
  return routeGradient(dy, x, dilationSizeOf(filter, x, options.format), forEngine(filter), options,
                       true);
}

}  // namespace argand::ops
