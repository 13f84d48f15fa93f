#include "ops/search/search.h"

#include "compute/convert.h"
#include "compute/search_sorted.h"
#include "compute/unique.h"
#include "core/choice.h"
#include "core/error.h"
#include "ops/elementwise/cast.h"
#include "ops/movement/gather.h"
#include "ops/movement/pad.h"
#include "ops/movement/reshape.h"
#include "ops/movement/slice.h"
#include "ops/plan.h"

namespace argand::ops {
namespace {

/// A float64 tensor whose slices along the first axis are equal exactly where those of `x` are.
/// Strings are compared by their ids.
Tensor comparisonKeysOf(const Tensor& x) {
  if (isComplex(x.dtype())) return toDoubles(stack({x.plane(0), x.plane(1)}, 1));
  if (x.dtype() != DType::String) return toDoubles(x);
  Tensor numbers = Tensor::allocate(DType::Float64, x.shape());
  compute::convert(x.size(), DType::Float64, numbers.writable<void>(), DType::Int32,
                   x.data<void>());
  return numbers;
}

}  // namespace

Tensors unique(const Tensor& x, std::optional<Int> axis) {
  const int along = normalizeAxis(axis.value_or(0), x.rank());
  const Index count = x.dim(along);
  const Tensor keys = comparisonKeysOf(swapAxes(x, 0, along));
  const Index length = productOf(keys.shape(), 1, keys.rank());
  Tensor firsts = Tensor::allocate(DType::Int32, {count});
  Tensor places = Tensor::allocate(DType::Int32, {count});
  const Index distinct =
      compute::uniqueRows(count, length, keys.data<double>(), firsts.writable<std::int32_t>(),
                          places.writable<std::int32_t>());
  return {gather(x, withLength(firsts, 0, distinct), along, 0), places};
}

Tensor searchSorted(const Tensor& sorted, const Tensor& values, std::string_view side) {
  requireRank(sorted, 2, "sortedSequence");
  requireRank(values, 2, "values");
  requireShape(values, {sorted.dim(0), values.dim(1)}, "values");
  using compute::Side;
  const auto whichSide = choose<Side>("side", side, {{"left", Side::Left}, {"right", Side::Right}});
  const auto run = [whichSide, rows = sorted.dim(0), length = sorted.dim(1),
                    perRow = values.dim(1)](const Memory& memory) {
    compute::searchSorted(whichSide, rows, length, perRow, memory.input<double>(0),
                          memory.input<double>(1), memory.output<std::int32_t>());
  };
  return applyPlan({toDoubles(sorted), toDoubles(values)}, {DType::Int32, values.shape()}, {run});
}

}  // namespace argand::ops
