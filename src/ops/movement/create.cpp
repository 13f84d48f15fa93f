#include "ops/movement/create.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "compute/convert.h"
#include "compute/gather_scatter.h"
#include "compute/sequence.h"
#include "core/error.h"
#include "ops/elementwise/cast.h"
#include "ops/movement/region.h"

namespace argand::ops {
namespace {

Tensor progression(double start, double step, Int count, DType dtype) {
  Tensor result = Tensor::allocate(dtype, {count});
  compute::arithmeticSequence(dtype, start, step, result.size(), result.writable<void>());
  return result;
}

}  // namespace

Tensor scalar(double value, DType dtype) {
  if (dtype == DType::String && value == 0) return Tensor::zeros(dtype, {});
  Tensor real = Tensor::allocate(realOf(dtype), {});
  dispatchReal(real.dtype(),
               [&]<class T> { *real.writable<T>() = compute::convertValue<T>(value); });
  return cast(real, dtype);
}

Tensor vectorOf(const Ints& values) {
  Tensor result = Tensor::allocate(DType::Int32, {std::ssize(values)});
  auto* out = result.writable<std::int32_t>();
  for (const Int value : values) {
    require(std::abs(value) <= kMaxElements, "the value ", value, " does not fit int32");
    *out++ = static_cast<std::int32_t>(value);
  }
  return result;
}

Tensor doublesOf(const Reals& values) {
  Tensor result = Tensor::allocate(DType::Float64, {std::ssize(values)});
  std::ranges::copy(values, result.writable<double>());
  return result;
}

Ints intsOf(const Tensor& x, const char* name) {
  requireDType(x, DType::Int32, name);
  const auto values = x.values<std::int32_t>();
  return {values.begin(), values.end()};
}

Tensor fill(const Shape& shape, double value, DType dtype) {
  return broadcastTo(scalar(value, dtype), shape);
}

Tensor zerosLike(const Tensor& x) {
  if (x.dtype() == DType::String) refuse(x.dtype());
  return Tensor::zeros(x.dtype(), x.shape());
}

Tensor onesLike(const Tensor& x) { return fill(x.shape(), 1, x.dtype()); }

Tensor range(double start, double stop, double step, DType dtype) {
  // tfjs counts down by default.
  if (stop < start && step == 1) step = -1;
  const double count = std::max(std::ceil((stop - start) / step), 0.0);
  require(step != 0 && count <= kMaxElements, "the range from ", start, " to ", stop,
          " in steps of ", step, " is too large: its size is ", count);
  return progression(start, step, static_cast<Int>(count), dtype);
}

Tensor linSpace(double start, double stop, Int count, DType dtype) {
  return dispatchFloat(dtype, [&]<class T> {
    Tensor result =
        progression(start, (stop - start) / static_cast<double>(count - 1), count, dtype);
    if (count > 1) result.writable<T>()[count - 1] = static_cast<T>(stop);
    return result;
  });
}

Tensor oneHot(const Tensor& indices, Int depth, double onValue, double offValue, DType dtype) {
  requireDType(indices, DType::Int32, "indices");
  if (dtype == DType::String) refuse(dtype);
  Shape shape = joined(indices.shape(), {depth});
  const auto run = [real = realOf(dtype), count = static_cast<std::size_t>(indices.size()),
                    size = elementCount(shape), depth, onValue](const Memory& memory) {
    compute::writeBackground(planeElementBytes(real), size, memory.output(), memory.input(1), true);
    compute::writeOneHot(real, {memory.input<std::int32_t>(0), count}, static_cast<Index>(depth),
                         onValue, memory.output());
  };
  return cast(applyPlan({indices, scalar(offValue, realOf(dtype))},
                        {realOf(dtype), std::move(shape)}, {run}),
              dtype);
}

Tensor diag(const Tensor& x) {
  const auto run = [n = x.size(), bytes = planeElementBytes(x.dtype())](const Memory& memory) {
    std::memset(memory.output(), 0, static_cast<std::size_t>(n) * n * bytes);
    compute::copyMatrix(bytes, n, 1, {memory.output(), n + 1, 1}, {memory.input(0), 1, 1});
  };
  return onEachPlane(x, [&](const Tensor& plane) {
    return applyPlan({plane}, {plane.dtype(), joined(x.shape(), x.shape())}, {run});
  });
}

Tensor broadcastArgs(const Tensor& first, const Tensor& second) {
  requireRank(first, 1, "s0");
  requireRank(second, 1, "s1");
  return vectorOf(broadcastShapes(intsOf(first, "s0"), intsOf(second, "s1")));
}

}  // namespace argand::ops
