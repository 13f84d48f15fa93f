#include "ops/search/order.h"

#include <algorithm>
#include <cmath>

#include "compute/order/peaks.h"
#include "compute/order/quantile.h"
#include "compute/order/running_median.h"
#include "compute/order/sort.h"
#include "core/error.h"
#include "ops/elementwise/cast.h"
#include "ops/movement/create.h"
#include "ops/movement/gather.h"
#include "ops/movement/reshape.h"
#include "ops/plan.h"

namespace argand::ops {
namespace {

using compute::Direction;

/// A window is held in memory, however short its line is.
constexpr Int kLargestWindow = (1 << 24) - 1;

/// In one of the three dtypes that the engines take.
Tensor ordered(const Tensor& x) {
  require(!isComplex(x.dtype()), "dtype ", x.dtype(), " has no order: take abs() or real() first");
  if (x.dtype() == DType::String) refuse(x.dtype());
  return x.dtype() == DType::Bool ? cast(x, DType::Int32) : x;
}

/// Engines get no empty tensors.
Tensor applyUnlessEmpty(const Tensor& x, TensorType result, Plan plan) {
  if (elementCount(result.shape) == 0) return Tensor::allocate(result.dtype, result.shape);
  return applyPlan({x}, std::move(result), std::move(plan));
}

Tensor leadingPositions(const Tensor& x, Direction direction, Index k) {
  const Tensor rows = ordered(x);
  Shape shape = rows.shape();
  shape.back() = k;
  const auto run = [dtype = rows.dtype(), direction, view = viewAround(rows.shape(), x.rank() - 1),
                    k](const Memory& memory) {
    compute::leadingPositions(dtype, direction, view.outer, view.length, k, memory.input(0),
                              memory.output<std::int32_t>());
  };
  return applyUnlessEmpty(rows, {DType::Int32, shape}, {run});
}

Tensor runningMedian(const Tensor& x, Int size, Int axis, bool givesPositions) {
  require(size > 0 && size % 2 == 1, "size must be an odd number from 1 up, not ", size);
  require(size <= kLargestWindow, "size is ", size, " and the limit is ", kLargestWindow);
  const AxisView view = viewAround(x.shape(), normalizeAxis(axis, x.rank()));
  // The values of such a column would all compete for a few sets of the cache.
  if (view.inner > 0 && view.inner % 256 == 0)
    return swapAxes(runningMedian(swapAxes(x, axis, -1), size, -1, givesPositions), axis, -1);
  const Tensor lines = ordered(x);
  const auto run = [dtype = lines.dtype(), view, size, givesPositions](const Memory& memory) {
    const void* const in = memory.input(0);
    if (!givesPositions) return compute::runningMedian(dtype, view, size, in, memory.output());
    compute::runningMedianPositions(dtype, view, size, in, memory.output<std::int32_t>());
  };
  return applyUnlessEmpty(lines, {givesPositions ? DType::Int32 : lines.dtype(), x.shape()}, {run});
}

}  // namespace

Tensor sort(const Tensor& x, Int axis) {
  const Tensor rows = swapAxes(ordered(x), axis, -1);
  const auto run = [dtype = rows.dtype(),
                    view = viewAround(rows.shape(), x.rank() - 1)](const Memory& memory) {
    compute::sortRows(dtype, view.outer, view.length, memory.input(0), memory.output());
  };
  const Tensor sorted = applyUnlessEmpty(rows, {rows.dtype(), rows.shape()}, {run});
  return cast(swapAxes(sorted, axis, -1), x.dtype());
}

Tensor argsort(const Tensor& x, Int axis) {
  const Tensor rows = swapAxes(x, axis, -1);
  return swapAxes(leadingPositions(rows, Direction::Ascending, rows.dim(-1)), axis, -1);
}

Tensors topK(const Tensor& x, Int k) {
  requireMinRank(x, 1, "x");
  require(k >= 0 && k <= x.dim(-1), "k must be in [0, ", x.dim(-1), "], not ", k);
  const Tensor positions = leadingPositions(x, Direction::Descending, static_cast<Index>(k));
  if (positions.size() == 0) return {Tensor::allocate(x.dtype(), positions.shape()), positions};
  return {gather(x, positions, -1, x.rank() - 1), positions};
}

Tensor quantile(const Tensor& x, double q, Int axis) {
  require(q >= 0 && q <= 1, "q must be from 0 to 1, not ", q);
  const Tensor lines = ordered(x);
  const int along = normalizeAxis(axis, x.rank());
  Shape shape = x.shape();
  shape.erase(shape.begin() + along);
  const DType dtype = promote(x.dtype(), DType::Float32);
  if (x.size() == 0) return fill(shape, NAN, dtype);
  const auto run = [dtype = lines.dtype(), view = viewAround(x.shape(), along),
                    q](const Memory& memory) {
    compute::quantileOfLines(dtype, view, q, memory.input(0), memory.output<double>());
  };
  return cast(applyPlan({lines}, {DType::Float64, shape}, {run}), dtype);
}

Tensor medianFilter(const Tensor& x, Int size, Int axis) {
  return cast(runningMedian(x, size, axis, false), x.dtype());
}

Tensor medianFilterPositions(const Tensor& x, Int size, Int axis) {
  return runningMedian(x, size, axis, true);
}

Tensor findPeaks(const Tensor& x, std::optional<double> height, std::optional<double> distance,
                 std::optional<double> prominence) {
  requireRank(x, 1, "x");
  require(distance.value_or(1) >= 1, "distance must be at least 1, not ", distance.value_or(1));
  require(!std::isnan(height.value_or(0)), "height is NaN");
  require(!std::isnan(prominence.value_or(0)), "prominence is NaN");
  const Tensor signal = ordered(x);
  const std::vector<std::int32_t> peaks = compute::findPeaks(
      signal.dtype(), signal.size(), signal.data<void>(), {height, distance, prominence});
  Tensor positions = Tensor::allocate(DType::Int32, {std::ssize(peaks)});
  std::ranges::copy(peaks, positions.writable<std::int32_t>());
  return positions;
}

}  // namespace argand::ops
