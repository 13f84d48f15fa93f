#include <cmath>

#include "compute/pool_depthwise.h"
#include "ops/elementwise/functors.h"
#include "ops/movement/reshape.h"
#include "ops/network/depthwise.h"
#include "ops/network/matmul_plan.h"
#include "ops/network/pool.h"
#include "program/lowering.h"

namespace argand::program::lower {
namespace {

using compute::Window, compute::WindowOp;

Value applyFusion(Builder& to, const Value& x, const Fusion& fusion) {
  Value result = fusion.bias ? to.map(ops::kFunctors.add, {x, *fusion.bias}) : x;
  const ops::NamedActivation activation = ops::parseActivation(fusion.activation);
  if (const compute::Elementwise* functor = ops::functorOf(activation)) {
    std::vector<Builder::Operand> operands{result};
    if (activation == ops::NamedActivation::Prelu) operands.emplace_back(*fusion.preluWeights);
    if (activation == ops::NamedActivation::LeakyRelu)
      operands.emplace_back(fusion.leakyReluAlpha.value_or(ops::kDefaultLeak));
    result = to.map(*functor, operands);
  }
  return result.withShape(x.shape);
}

/// The engines take these as they are. Other operands are converted by the op, so it is replayed.
bool suitsEngine(const Value& x, const ops::WindowOptions& options) {
  return x.dtype == DType::Float32 && options.format == DataFormat::NHWC;
}

Window windowOf(const Value& x, const Value& filter, const ops::WindowOptions& options) {
  return ops::windowFor(x.shape, ops::filterSizeOf(filter.shape, x.shape, options.format), options);
}

Shape outputShapeOf(const Window& window, const Value& x, Int channels) {
  return ops::outputShapeOf(window, static_cast<int>(x.shape.size()), channels);
}

Value pool(WindowOp kind, Builder& to, const Value& x, const Window& window) {
  const auto run = [=](const void* const* in, void* const* out, std::byte*) {
    compute::poolOrDepthwise(kind, window, static_cast<const float*>(in[0]), nullptr, {},
                             static_cast<float*>(out[0]));
  };
  return to.add(Prepared{run}, {x}, x.dtype, outputShapeOf(window, x, window.channels));
}

}  // namespace

OptionalValue pad(Builder& to, const Value& x, const Ints& paddings, double value) {
  if (value != 0 || std::signbit(value)) return std::nullopt;
  Shape shape = x.shape;
  for (std::size_t i = 0; i < paddings.size(); ++i) shape[i / 2] += paddings[i];
  return to.add(ZeroPad{paddings}, {x}, x.dtype, shape);
}

OptionalValue matMul(Builder& to, const Value& a, const Value& b, bool transposeA,
                     bool transposeB) {
  return fusedMatMul(to, a, b, transposeA, transposeB, {});
}

OptionalValue fusedMatMul(Builder& to, const Value& a, const Value& b, bool transposeA,
                          bool transposeB, const Fusion& fusion) {
  DType dtype = promote(promote(a.dtype, b.dtype), DType::Int32);
  for (const OptionalValue& extra : {fusion.bias, fusion.preluWeights})
    dtype = promote(dtype, extra.value_or(a).dtype);
  Shape shape = a.shape;
  if (transposeA) std::swap(shape.back(), shape[shape.size() - 2]);
  if (isComplex(dtype) || shape.back() > ops::kDeepestPlannedProduct) return std::nullopt;
  if (transposeA && ops::isBetterReversed(a.shape, b.shape, transposeB)) return std::nullopt;

  const Value left =
      transposeA ? to.addOpaque([](const Tensor& x) { return ops::swapAxes(x, -1, -2); }, a, shape)
                 : a;
  const Linear product{.kind = Linear::Kind::Product, .transposeB = transposeB};
  return applyFusion(to,
                     to.add(product, {to.cast(left, dtype), to.cast(b, dtype)}, dtype,
                            ops::productShape(shape, b.shape, transposeB)),
                     fusion);
}

OptionalValue conv(Builder& to, const Value& x, const Value& filter,
                   const ops::WindowOptions& options, const Fusion& fusion) {
  if (!suitsEngine(x, options) || !suitsEngine(filter, options)) return std::nullopt;
  const Window window = windowOf(x, filter, options);
  const Shape shape = outputShapeOf(window, x, filter.shape.back());
  return applyFusion(
      to, to.add(Linear{Linear::Kind::Convolution, window}, {x, filter}, x.dtype, shape), fusion);
}

OptionalValue depthwise(Builder& to, const Value& x, const Value& filter,
                        const ops::WindowOptions& options, const Fusion& fusion) {
  if (!suitsEngine(x, options) || !suitsEngine(filter, options)) return std::nullopt;
  Window window = windowOf(x, filter, options);
  const Int multiplier = filter.shape.back();
  window.channels *= multiplier;
  const Shape repeated = ops::inputShapeOf(window, static_cast<int>(x.shape.size()));
  const auto repeat = [=](const Tensor& given) {
    return ops::repeatChannels(given, multiplier).withShape(repeated);
  };
  const Value input = multiplier > 1 ? to.addOpaque(repeat, x, repeated) : x;
  return applyFusion(to,
                     to.add(Linear{Linear::Kind::Depthwise, window}, {input, filter}, x.dtype,
                            outputShapeOf(window, x, window.channels)),
                     fusion);
}

OptionalValue maxPool(Builder& to, const Value& x, const Ints& size,
                      const ops::WindowOptions& options) {
  if (!suitsEngine(x, options)) return std::nullopt;
  return pool(WindowOp::Max, to, x, ops::poolingWindowFor(x.shape, size, options));
}

OptionalValue avgPool(Builder& to, const Value& x, const Ints& size,
                      const ops::WindowOptions& options) {
  if (!suitsEngine(x, options)) return std::nullopt;
  const Window window = ops::poolingWindowFor(x.shape, size, options);
  const auto rank = static_cast<int>(x.shape.size());
  const bool isGlobal = ops::coversWholeImage(window);
  if (!isGlobal && 1.0 * window.depth().filter * window.height().filter * window.width().filter >
                       ops::kMostPoolTerms)
    return std::nullopt;
  const Value sums = isGlobal ? *sum(to, x, subrange(iota(rank), 1, rank - 1), true)
                              : pool(WindowOp::Sum, to, x, window);
  return to.map(ops::kFunctors.divide, {sums, to.constant(ops::tapCountsOf(window, rank))});
}

}  // namespace argand::program::lower
