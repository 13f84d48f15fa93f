#include "ops/network/conv.h"

#include <numeric>

#include "compute/winograd.h"
#include "core/error.h"
#include "ops/movement/pad.h"
#include "ops/movement/region.h"
#include "ops/movement/reshape.h"
#include "ops/movement/slice.h"
#include "ops/network/packed_weights.h"

namespace argand::ops {
namespace {

using compute::Window, compute::WindowAxis;

constexpr int kFullRank = 5;

/// The input at rank 5, with zeros wherever a tap would lie outside it.
Tensor padded(const Tensor& x, const Window& window) {
  Ints paddings{0, 0};
  for (const WindowAxis& axis : window.axes)
    paddings = joined(paddings, {axis.before, std::max<Int>(axis.after(), 0)});
  return padOrCrop(x.withShape(inputShapeOf(window, kFullRank)), joined(paddings, {0, 0}), 0);
}

/// The positions of a window's outputs, or of its taps, in a padded input.
struct Walk {
  Shape shape;
  Ints strides;
};

Walk overOutputs(const Window& window, const Ints& strides, int axes) {
  Walk walk{{window.batch}, {strides[0]}};
  for (int i = 0; i < axes; ++i) {
    walk.shape.push_back(window.axes[i].output);
    walk.strides.push_back(strides[i + 1] * window.axes[i].stride);
  }
  return walk;
}

Walk overTaps(const Window& window, const Ints& strides, int axes) {
  Walk walk;
  for (int i = 0; i < axes; ++i) {
    walk.shape.push_back(window.axes[i].filter);
    walk.strides.push_back(strides[i + 1] * window.axes[i].dilation);
  }
  return walk;
}

/// Convolves tensors that are not empty, as a matrix product with one row for each output pixel.
/// The left matrix is read through offsets into the input, and never built.
Tensor convolveWindow(const Tensor& x, const Tensor& filter, const Window& window,
                      const compute::Epilogue& epilogue) {
  const Index channels = filter.dim(-1);
  Tensor out = Tensor::allocate(DType::Float32, outputShapeOf(window, kFullRank, channels));
  if (compute::winogradSuits(window, channels) &&
      compute::winogradConvolve(window, x.data<float>(), *winogradWeightsOf(filter), channels,
                                epilogue, out.writable<float>())) {
    return out;
  }
  const Tensor input = padded(x, window);
  const Ints strides = stridesOf(input.shape());
  const Walk pixels = overOutputs(window, strides, 3), taps = overTaps(window, strides, 3);
  multiplyPacked(input, {pixels.shape, pixels.strides, taps.shape, taps.strides, window.channels},
                 filter, false, epilogue, out);
  return out;
}

/// With stride s, input i gets gradient only from taps k where (i + before - k * dilation) % s ==
/// 0. So the gradient of all inputs with the same i % s is a convolution of dy with those taps,
/// reversed.
struct Phase {
  WindowAxis axis;  // over dy; with no taps if none reaches these inputs
  Int lastTap, tapStep;
};

Phase phaseOf(const WindowAxis& forward, Index remainder) {
  const Index common = std::gcd(forward.stride, forward.dilation);
  Phase phase{{forward.output, 0, 1, forward.dilation / common, 0,
               (forward.input - remainder - 1) / forward.stride + 1},
              0,
              forward.stride / common};
  for (Index tap = 0; tap < forward.filter; ++tap) {
    const Index distance = tap * forward.dilation - forward.before - remainder;
    if (distance % forward.stride != 0) continue;
    ++phase.axis.filter;
    phase.axis.before = distance / forward.stride;
    phase.lastTap = tap;
  }
  return phase;
}

void addPhase(const Tensor& dy, const Tensor& filter, const Window& forward, const Ints& remainders,
              Tensor& dx) {
  const Ints filterStrides = stridesOf(filter.shape());
  Window window{forward.batch, filter.dim(-1), {}};
  Shape tapShape;
  Layout taps{}, places = layoutFrom(dx.shape(), joined({0}, remainders));
  for (int i = 0; i < 3; ++i) {
    const Phase phase = phaseOf(forward.axes[i], remainders[i]);
    if (phase.axis.filter == 0) return;
    window.axes[i] = phase.axis;
    tapShape.push_back(phase.axis.filter);
    taps.offset += phase.lastTap * filterStrides[i];
    taps.strides.push_back(-phase.tapStep * filterStrides[i]);
    places.strides[i + 1] *= forward.axes[i].stride;
  }
  taps.strides = joined(taps.strides, {1, filter.dim(-1)});
  const Tensor part = convolveWindow(
      dy, copyOf(filter, joined(tapShape, {filter.dim(-1), filter.dim(-2)}), taps), window, {});
  copyRegion(part.shape(), dx, places, part, layoutOf(part.shape()));
}

/// tfjs lets conv2dTranspose ask for a smaller result than its input makes, and ignores the rest.
Tensor croppedToWindow(const Tensor& dy, const Window& window, const WindowOptions& options) {
  if (!std::holds_alternative<std::string>(options.pad)) return dy;
  SpatialShape kept = spatialShapeOf(dy.shape(), options.format);
  auto axis = window.axes.rbegin();
  for (auto extent = kept.spatial.rbegin(); extent != kept.spatial.rend(); ++extent, ++axis) {
    *extent = std::min<Int>(*extent, axis->output);
  }
  return slice(dy, {}, shapeFromFormat(options.format, kept));
}

}  // namespace

Tensor conv(const Tensor& x, const Tensor& filter, const WindowOptions& options,
            const Fusion& fusion) {
  const Window window =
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

Tensor convInputGradient(const Tensor& dy, const Tensor& filter, const Shape& inputShape,
                         const WindowOptions& options) {
  const Ints size = filterSizeOf(filter.shape(), inputShape, options.format);
  const Tensor used = croppedToWindow(dy, windowFor(inputShape, size, options), options);
  const Window window = windowForGradient(used, filter.dim(-1), inputShape, size, options);
  const Tensor gradient = toFloatChannelsLast(used, options.format);
  const Tensor weights = toFloatChannelsLast(filter).withShape(
      joined(Shape(kFullRank - filter.rank(), 1), filter.shape()));
  Tensor dx = Tensor::zeros(DType::Float32, inputShapeOf(window, kFullRank));

  Shape phases;
  for (const WindowAxis& axis : window.axes) phases.push_back(std::min(axis.stride, axis.input));
  const Index count = dx.size() > 0 && used.size() > 0 ? elementCount(phases) : 0;
  for (Index i = 0; i < count; ++i) {
    addPhase(gradient, weights, window,
             {i / phases[2] / phases[1], i / phases[2] % phases[1], i % phases[2]}, dx);
  }
  return fromChannelsLast(dx.withShape(inputShapeOf(window, dy.rank())), options.format);
}

Tensor convFilterGradient(const Tensor& x, const Tensor& dy, const Shape& filterShape,
                          const WindowOptions& options) {
  const Ints size = filterSizeOf(filterShape, x.shape(), options.format);
  const Window window = windowForGradient(dy, filterShape.back(), x.shape(), size, options);
  const Tensor given = toFloatChannelsLast(x, options.format),
               gradient = toFloatChannelsLast(dy, options.format);
  if (x.size() == 0 || dy.size() == 0) return Tensor::zeros(DType::Float32, filterShape);
  Tensor dw = Tensor::allocate(DType::Float32, filterShape);

  // Each weight is now a row, and its runs are output rows. To make those contiguous, the input is
  // copied to [tap across, channel, batch, depth, height, output across].
  const Tensor input = padded(given, window);
  const Ints from = stridesOf(input.shape());
  const WindowAxis& width = window.width();
  const Tensor lines = copyOf(
      input,
      {width.filter, window.channels, window.batch, input.dim(1), input.dim(2), width.output},
      {0, {width.dilation * from[3], 1, from[0], from[1], from[2], width.stride * from[3]}});
  const Ints strides = stridesOf(lines.shape());
  const Ints imageStrides = subrange(strides, 2, 5);
  const Walk taps = overTaps(window, imageStrides, 2), rows = overOutputs(window, imageStrides, 2);
  multiplyPacked(
      lines,
      {joined(taps.shape, {width.filter, window.channels}),
       joined(taps.strides, {strides[0], strides[1]}), rows.shape, rows.strides, width.output},
      gradient, false, {}, dw);
  return dw;
}

}  // namespace argand::ops
