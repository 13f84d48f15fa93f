#include "compute/conv_gradient_repair.h"
#include "compute/finite.h"
#include "ops/elementwise/arithmetic.h"
#include "ops/movement/region.h"
#include "ops/movement/slice.h"
#include "ops/network/channel_groups.h"
#include "ops/network/conv.h"
#include "ops/network/conv_plan.h"

namespace argand::ops {
namespace {

using compute::Window, compute::WindowAxis;

// The filter gradient works on parts of the output that are at most this large, in pixels and in
// copied input values. That bounds its scratch, and its sums are then added pairwise.
constexpr double kMostPartPixels = 1 << 16;
constexpr double kMostPartValues = 1 << 21;
constexpr double kLeastPartPixels = 512;

/// The gradient as one matrix product, with a row for each weight and dy as the right matrix.
///
/// A row's runs are output rows. To make those contiguous, the padded input is first copied to
/// lines, of shape [tap across, channel, batch, depth, height, output across].
class FilterGradientPlan {
 public:
  FilterGradientPlan(const Window& given, Index outputChannels) : window_(given), padding_(given) {
    const Window& window = padding_.window();
    const Shape padded = inputShapeOf(window, kFullRank);
    const Ints from = stridesOf(padded);
    const WindowAxis& width = window.width();
    const Shape lines{width.filter, window.channels, window.batch,
                      padded[1],    padded[2],       width.output};
    lineBytes_ = scratchPart(elementCount(lines) * Int{sizeof(float)});
    const Ints strides = stridesOf(lines), imageStrides = subrange(strides, 2, 5);
    const Ints inPadded{width.dilation * from[3], 1, from[0], from[1], from[2],
                        width.stride * from[3]};
    toLines_.emplace(lines, std::array{strides, inPadded});
    const Walk taps = overTaps(window, imageStrides, 2),
               rows = overOutputs(window, imageStrides, 2);
    layout_.emplace(joined(taps.shape, {width.filter, window.channels}),
                    joined(taps.strides, {strides[0], strides[1]}), rows.shape, rows.strides,
                    width.output);
    gemm_ = compute::Gemm(compute::GemmProblem::ofConvolution(*layout_, outputChannels));
  }

  /// The lines come first. The rest holds the padded input, and later the packed dy.
  [[nodiscard]] Int scratchBytes() const {
    return lineBytes_ + std::max(padding_.count() * Int{sizeof(float)}, gemm_.packedBytes());
  }

  void run(const float* x, const float* dy, float* dw, void* scratch) const {
    void* const rest = static_cast<std::byte*>(scratch) + lineBytes_;
    compute::copyByLoops(sizeof(float), toLines_->loops(), scratch,
                         padding_.apply(x, static_cast<float*>(rest)));
    gemm_.run({scratch, layout_->rowOffsets(), layout_->runs(), gemm_.pack(dy, rest), dw});
    // The result is usually far smaller than dy, and shows whether that is finite.
    if (std::ranges::any_of(window_.axes, &WindowAxis::isPadded) &&
        !compute::areAllFinite({dw, layout_->rowOffsets().size() * gemm_.columns()}))
      compute::repairFilterGradient(window_, gemm_.columns(), x, dy, dw);
  }

 private:
  Window window_;
  compute::ConvPadding padding_;
  Int lineBytes_;
  std::optional<compute::LoopNest> toLines_;
  std::optional<compute::LeftLayout> layout_;
  compute::Gemm gemm_;
};

Tensor filterGradientAtOnce(const Tensor& x, const Tensor& dy, const Window& window) {
  const Shape shape{window.depth().filter, window.height().filter, window.width().filter,
                    window.channels, dy.dim(-1)};
  const auto engine = std::make_shared<const FilterGradientPlan>(window, dy.dim(-1));
  const auto run = [engine](const Memory& memory) {
    engine->run(memory.input<float>(0), memory.input<float>(1), memory.output<float>(),
                memory.scratch);
  };
  return applyPlan({x, dy}, {DType::Float32, shape}, {run, engine->scratchBytes()});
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

}  // namespace

Tensor convFilterGradient(const Tensor& x, const Tensor& dy, const Shape& filterShape,
                          const WindowOptions& options) {
  const Int groups = groupCountOf(filterShape, x.shape(), options.format);
  const Ints size = filterSizeOf(filterShape, x.shape(), options.format, groups);
  Window window = windowForGradient(dy, filterShape.back(), x.shape(), size, options);
  const Tensor given = toFloatChannelsLast(x, options.format),
               gradient = toFloatChannelsLast(dy, options.format);
  if (x.size() == 0 || dy.size() == 0) return Tensor::zeros(DType::Float32, filterShape);
  window.channels /= groups;
  const auto ofGroup = [&](const Tensor& input, const Tensor& output) {
    return filterGradientOfPart(input.withShape(inputShapeOf(window, kFullRank)),
                                output.withShape(outputShapeOf(window, kFullRank, output.dim(-1))),
                                window);
  };
  return mapChannelGroups(groups, given, gradient, ofGroup).withShape(filterShape);
}

}  // namespace argand::ops
