#include <numeric>

#include "compute/all_finite.h"
#include "ops/elementwise/arithmetic.h"
#include "ops/movement/region.h"
#include "ops/movement/slice.h"
#include "ops/network/conv.h"
#include "ops/network/conv_plan.h"
#include "ops/network/matmul.h"
#include "ops/network/packed_weights.h"

namespace argand::ops {
namespace {

using compute::Window, compute::WindowAxis;

// The filter gradient works on parts of the output that are at most this large, in pixels and in
// copied input values. That bounds its scratch, and its sums are then added pairwise.
constexpr double kMostPartPixels = 1 << 16;
constexpr double kMostPartValues = 1 << 21;
constexpr double kLeastPartPixels = 512;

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
  const Tensor part =
      applyProduct({Product::Kind::Convolution, window},
                   {dy, copyOf(filter, joined(tapShape, {filter.dim(-1), filter.dim(-2)}), taps)},
                   outputShapeOf(window, kFullRank, filter.dim(-2)));
  copyRegion(part.shape(), dx, places, part, layoutOf(part.shape()));
}

/// One product, with a row for each weight. Returns [taps * channels, output channels].
Tensor filterGradientAtOnce(const Tensor& x, const Tensor& dy, const Window& given) {
  // A row's runs are output rows. To make those contiguous, the input is copied to
  // [tap across, channel, batch, depth, height, output across].
  const compute::ConvPadding padding(given);
  const Window& window = padding.window();
  const Shape shape = inputShapeOf(window, kFullRank);
  Tensor input = padding.count() > 0 ? Tensor::allocate(DType::Float32, shape) : x;
  padding.apply(x.data<float>(), input.writable<float>());
  const Ints from = stridesOf(shape);
  const WindowAxis& width = window.width();
  const Tensor lines =
      copyOf(input, {width.filter, window.channels, window.batch, shape[1], shape[2], width.output},
             {0, {width.dilation * from[3], 1, from[0], from[1], from[2], width.stride * from[3]}});
  const Ints strides = stridesOf(lines.shape());
  const Ints imageStrides = subrange(strides, 2, 5);
  const Walk taps = overTaps(window, imageStrides, 2), rows = overOutputs(window, imageStrides, 2);
  const Shape weights = joined(taps.shape, {width.filter, window.channels});
  Tensor dw = Tensor::allocate(DType::Float32, {elementCount(weights), dy.dim(-1)});
  const compute::LeftLayout layout(weights, joined(taps.strides, {strides[0], strides[1]}),
                                   rows.shape, rows.strides, width.output);
  const auto packing = compute::Packing::choose(layout, dy.dim(-1));
  const PackedWeights packed(dy, WeightFormat::forGemm(DType::Float32, packing, false));
  compute::gemm<float>({lines.data<float>(),
                        layout.rowOffsets(),
                        layout.runs(),
                        static_cast<const float*>(packed.data()),
                        packing,
                        dw.writable<float>(),
                        {}});
  return dw;
}

/// `x` and `dy` have rank 5, and neither is empty.
Tensor filterGradientOfPart(const Tensor& x, const Tensor& dy, const Window& window) {
  const auto pixels = static_cast<double>(productOf(dy.shape(), 0, kFullRank - 1));
  const double copied = pixels * window.width().filter * window.channels;
  if (pixels <= kLeastPartPixels || (pixels <= kMostPartPixels && copied <= kMostPartValues)) {
    return filterGradientAtOnce(x, dy, window);
  }
  int axis = 0;
  while (dy.dim(axis) == 1) ++axis;
  const auto ofOutputs = [&](Index begin, Index end) {
    Window part = window;
    if (axis == 0) {
      part.batch = end - begin;
      return filterGradientOfPart(sliceAlong(x, 0, begin, end), sliceAlong(dy, 0, begin, end),
                                  part);
    }
    WindowAxis& along = part.axes[axis - 1];
    const Index first = std::clamp<Index>(along.position(begin, 0), 0, along.input - 1);
    const Index last =
        std::clamp<Index>(along.position(end - 1, along.filter - 1), first, along.input - 1);
    along = {last + 1 - first,
             along.filter,
             along.stride,
             along.dilation,
             first - along.position(begin, 0),
             end - begin};
    return filterGradientOfPart(sliceAlong(x, axis, first, last + 1),
                                sliceAlong(dy, axis, begin, end), part);
  };
  return add(ofOutputs(0, dy.dim(axis) / 2), ofOutputs(dy.dim(axis) / 2, dy.dim(axis)));
}

/// The pixels that one tap joins: a box of the output, and the inputs that the tap lies on there.
struct TapReach {
  Shape pixels;
  Layout inputs, outputs;

  /// The channels of those pixels of a tensor, as the rows of a matrix.
  [[nodiscard]] Tensor rowsOf(const Tensor& x, const Layout& layout) const {
    return copyOf(x, joined(pixels, {x.dim(-1)}), layout)
        .withShape({elementCount(pixels), x.dim(-1)});
  }
};

/// Calls `visit(tap, reach)` for each tap that lies on the input anywhere.
///
/// The fast methods pad an operand with zeros, and zero times infinity is NaN. So if the other
/// operand is not finite, a gradient is made tap by tap, from only the pixels that meet.
template <class Visit>
void forEachTap(const Window& window, Int outputChannels, const Visit& visit) {
  const Shape input = inputShapeOf(window, kFullRank);
  const Shape output = outputShapeOf(window, kFullRank, outputChannels);
  const Index rows = window.height().filter, columns = window.width().filter;
  for (Index tap = 0; tap < window.depth().filter * rows * columns; ++tap) {
    const std::array place{tap / columns / rows, tap / columns % rows, tap % columns};
    TapReach reach{{window.batch}, layoutOf(input), layoutOf(output)};
    for (int i = 0; i < 3; ++i) {
      const WindowAxis& axis = window.axes[i];
      const auto [begin, end] = axis.outputsReaching(place[i]);
      reach.pixels.push_back(end - begin);
      reach.outputs.offset += begin * reach.outputs.strides[i + 1];
      reach.inputs.offset += axis.position(begin, place[i]) * reach.inputs.strides[i + 1];
      reach.inputs.strides[i + 1] *= axis.stride;
    }
    if (elementCount(reach.pixels) > 0) visit(tap, reach);
  }
}

void addInputGradientByTaps(const Tensor& dy, const Tensor& filter, const Window& window,
                            Tensor& dx) {
  const Shape matrix{window.channels, dy.dim(-1)};
  forEachTap(window, dy.dim(-1), [&](Index tap, const TapReach& reach) {
    const Tensor weights = copyOf(filter, matrix, {tap * elementCount(matrix), stridesOf(matrix)});
    const Tensor sums = add(reach.rowsOf(dx, reach.inputs),
                            matMul(reach.rowsOf(dy, reach.outputs), weights, false, true));
    const Shape box = joined(reach.pixels, {window.channels});
    copyRegion(box, dx, reach.inputs, sums, layoutOf(box));
  });
}

void addInputGradientByPhases(const Tensor& dy, const Tensor& filter, const Window& window,
                              Tensor& dx) {
  Shape phases;
  for (const WindowAxis& axis : window.axes) phases.push_back(std::min(axis.stride, axis.input));
  for (Index i = 0, count = elementCount(phases); i < count; ++i) {
    addPhase(dy, filter, window,
             {i / phases[2] / phases[1], i / phases[2] % phases[1], i % phases[2]}, dx);
  }
}

Tensor filterGradientByTaps(const Tensor& x, const Tensor& dy, const Window& window,
                            const Shape& filterShape) {
  Tensor dw = Tensor::zeros(DType::Float32, filterShape);
  forEachTap(window, dy.dim(-1), [&](Index tap, const TapReach& reach) {
    const Tensor sums =
        matMul(reach.rowsOf(x, reach.inputs), reach.rowsOf(dy, reach.outputs), true, false);
    copyRegion({sums.size()}, dw, {Int{tap} * sums.size(), {1}}, sums, {0, {1}});
  });
  return dw;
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

Tensor convInputGradient(const Tensor& dy, const Tensor& filter, const Shape& inputShape,
                         const WindowOptions& options) {
  const Ints size = filterSizeOf(filter.shape(), inputShape, options.format);
  const Tensor used = croppedToWindow(dy, windowFor(inputShape, size, options), options);
  const Window window = windowForGradient(used, filter.dim(-1), inputShape, size, options);
  const Tensor gradient = toFloatChannelsLast(used, options.format);
  const Tensor weights = toFloatChannelsLast(filter).withShape(
      joined(Shape(kFullRank - filter.rank(), 1), filter.shape()));
  Tensor dx = Tensor::zeros(DType::Float32, inputShapeOf(window, kFullRank));
  if (dx.size() > 0 && used.size() > 0) {
    const bool isFinite = compute::areAllFinite(weights.values<float>());
    (isFinite ? addInputGradientByPhases : addInputGradientByTaps)(gradient, weights, window, dx);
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
  const Tensor dw = filterGradientOfPart(
      given.withShape(inputShapeOf(window, kFullRank)),
      gradient.withShape(outputShapeOf(window, kFullRank, filterShape.back())), window);
  // The result is mostly far smaller than `dy`, and shows if that is not finite.
  const bool isPadded = std::ranges::any_of(window.axes, &WindowAxis::isPadded);
  return isPadded && !compute::areAllFinite(dw.values<float>())
             ? filterGradientByTaps(given, gradient, window, filterShape)
             : dw.withShape(filterShape);
}

}  // namespace argand::ops
