#include <cstring>
#include <numeric>

#include "compute/conv_gradient_repair.h"
#include "compute/finite.h"
#include "ops/movement/region.h"
#include "ops/movement/slice.h"
#include "ops/network/channel_groups.h"
#include "ops/network/conv.h"
#include "ops/network/conv_plan.h"
#include "ops/network/depthwise.h"

namespace argand::ops {
namespace {

using compute::Window, compute::WindowAxis;

/// With stride s, input i gets gradient only from the taps k for which s divides
/// i + before - k * dilation. So the gradient of all inputs with the same i % s, which are called a
/// phase, is a convolution of dy with those taps, reversed.
struct AxisPhase {
  WindowAxis axis;  // slides over dy, and has no taps if none reaches these inputs
  Int lastTap, tapStep;
};

AxisPhase phaseOf(const WindowAxis& forward, Index remainder) {
  const Index common = std::gcd(forward.stride, forward.dilation);
  AxisPhase phase{{forward.output, 0, 1, forward.dilation / common, 0,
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

/// The convolution that makes one phase of the gradient.
struct Phase {
  std::shared_ptr<const ConvPlan> engine;
  PackedWeights weights;
  int tapsInput;  // the position of its taps among the plan's inputs, unless `weights` holds them

  /// The size of its result, and how that is copied to its places. The size is 0 if it is the only
  /// phase, which writes the gradient directly.
  Int resultBytes;
  std::vector<compute::LoopNest::Loop> loops;
  Int offset;

  [[nodiscard]] Int scratchBytes() const {
    return weights.scratchBytes() + resultBytes + engine->scratchBytes();
  }

  void run(const Memory& memory) const {
    std::byte* const rest = static_cast<std::byte*>(memory.scratch) + weights.scratchBytes();
    auto* const result = resultBytes > 0 ? reinterpret_cast<float*>(rest) : memory.output<float>();
    engine->run(memory.input<float>(0), weights.data(memory.input(tapsInput), memory.scratch), {},
                result, rest + resultBytes);
    if (resultBytes > 0)
      compute::copyByLoops(sizeof(float), loops, memory.output<float>() + offset, result);
  }
};

/// Plans the phase whose first input is at `remainders`, unless no tap reaches it. The plan's
/// inputs start with dy and the filter, and the phase adds its taps to them if it needs to.
std::optional<Phase> planPhase(const Window& forward, const Ints& remainders, Tensors& inputs) {
  const Tensor filter = inputs[1];
  const Ints filterStrides = stridesOf(filter.shape());
  const Shape whole = inputShapeOf(forward, kFullRank);
  Window window{forward.batch, filter.dim(-1), {}};
  Shape tapShape;
  Layout reversed{}, places = layoutFrom(whole, joined({0}, remainders));
  for (int i = 0; i < 3; ++i) {
    const AxisPhase phase = phaseOf(forward.axes[i], remainders[i]);
    if (phase.axis.filter == 0) return std::nullopt;
    window.axes[i] = phase.axis;
    tapShape.push_back(phase.axis.filter);
    reversed.offset += phase.lastTap * filterStrides[i];
    reversed.strides.push_back(-phase.tapStep * filterStrides[i]);
    places.strides[i + 1] *= forward.axes[i].stride;
  }
  reversed.strides = joined(reversed.strides, {1, filter.dim(-1)});
  const Tensor taps = copyOf(filter, joined(tapShape, {filter.dim(-1), filter.dim(-2)}), reversed);
  const auto engine = ConvPlan::cached(window, forward.channels);
  const PackedWeights weights(taps.hasValues() ? &taps : nullptr, engine->format());
  if (!weights.isKept()) inputs.push_back(taps);
  const Shape shape = outputShapeOf(window, kFullRank, forward.channels);
  const compute::LoopNest nest(shape, places.strides, stridesOf(shape));
  return Phase{engine,
               weights,
               static_cast<int>(inputs.size()) - 1,
               shape == whole ? 0 : scratchPart(elementCount(shape) * Int{sizeof(float)}),
               {nest.loops().begin(), nest.loops().end()},
               places.offset};
}

/// Nothing is empty, and the filter has rank 5.
Tensor gradientByPhases(const Tensor& dy, const Tensor& filter, const Window& window) {
  Shape counts;
  for (const WindowAxis& axis : window.axes) counts.push_back(std::min(axis.stride, axis.input));
  Tensors inputs{dy, filter};
  std::vector<Phase> phases;
  Plan plan;
  const Index count = elementCount(counts);
  for (Index i = 0; i < count; ++i) {
    const Ints remainders{i / counts[2] / counts[1], i / counts[2] % counts[1], i % counts[2]};
    std::optional<Phase> phase = planPhase(window, remainders, inputs);
    if (!phase) continue;
    plan.scratchBytes = std::max(plan.scratchBytes, phase->scratchBytes());
    plan.keptBytes += phase->weights.keptBytes();
    phases.push_back(std::move(*phase));
  }
  const Shape shape = inputShapeOf(window, dy.rank());
  const Index zeroCount = std::ssize(phases) < count ? elementCount(shape) : 0;
  const bool isKnownFinite = filter.hasValues() && compute::areAllFinite(filter.values<float>());
  const std::size_t checkedWeights = isKnownFinite ? 0 : filter.size();
  if (isKnownFinite) plan.unreadInput = 1;
  plan.run = [phases = std::move(phases), window, zeroCount, checkedWeights,
              outputChannels = dy.dim(-1)](const Memory& memory) {
    std::memset(memory.output(), 0, zeroCount * sizeof(float));
    for (const Phase& phase : phases) phase.run(memory);
    if (compute::areAllFinite({memory.input<float>(1), checkedWeights})) return;
    compute::repairInputGradient(window, outputChannels, memory.input<float>(0),
                                 memory.input<float>(1), memory.output<float>());
  };
  return applyPlan(std::vector<Input>(inputs.begin(), inputs.end()), {DType::Float32, shape},
                   std::move(plan));
}

/// If the horizontal stride divides the filter, its phases have the same window over the padded
/// input. Then a stride of pixels counts as the channels of one, and the phases are one product.
Tensor gradientByJoinedPhases(const Tensor& dy, const Tensor& filter, const Window& window) {
  const auto [input, taps, stride, dilation, before, output] = window.width();
  const Index joinedTaps = taps / stride, joinedInput = output + joinedTaps - 1;
  const bool applies = stride > 1 && dilation == 1 && taps % stride == 0 && before >= 0 &&
                       before + input <= Int{joinedInput} * stride;
  // The padding is computed too. That must be a small share, unless a phase would fill no panel.
  const Index share = window.channels < compute::kFloatPanel ? 1 : 32;
  if (!applies || joinedTaps - 1 > output / share) return gradientByPhases(dy, filter, window);
  Window wide = window;
  wide.channels *= stride;
  wide.axes[2] = {joinedInput, joinedTaps, 1, 1, 0, output};
  const Tensor padded = gradientByPhases(
      dy,
      filter.withShape({filter.dim(0), filter.dim(1), joinedTaps, wide.channels, filter.dim(4)}),
      wide);
  Shape shape = padded.shape();
  const int axis = padded.rank() - 2;
  shape[axis] *= stride;
  shape.back() = window.channels;
  return sliceAlong(padded.withShape(shape), axis, before, before + input);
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
  const Int groups = groupCountOf(filter.shape(), inputShape, options.format);
  const Ints size = filterSizeOf(filter.shape(), inputShape, options.format, groups);
  const Tensor used = croppedToWindow(dy, windowFor(inputShape, size, options), options);
  if (groups > 1 && filter.dim(-2) == 1) {
    const Tensor taps = filter.withShape(joined(size, {groups, filter.dim(-1) / groups}));
    return depthwiseInputGradient(used, taps, inputShape, options);
  }
  Window window = windowForGradient(used, filter.dim(-1), inputShape, size, options);
  const Tensor gradient = toFloatChannelsLast(used, options.format);
  const Tensor weights = toFloatChannelsLast(filter).withShape(
      joined(Shape(kFullRank - filter.rank(), 1), filter.shape()));
  if (elementCount(inputShape) == 0 || used.size() == 0)
    return Tensor::zeros(DType::Float32, inputShape);
  window.channels = filter.dim(-2);
  const Tensor dx =
      mapChannelGroups(groups, gradient, weights, [&](const Tensor& part, const Tensor& taps) {
        return gradientByJoinedPhases(part, taps, window);
      });
  return fromChannelsLast(dx, options.format);
}

}  // namespace argand::ops
