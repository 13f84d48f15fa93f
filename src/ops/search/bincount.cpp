#include "ops/search/bincount.h"

#include <algorithm>

#include "compute/indices.h"
#include "core/error.h"
#include "ops/elementwise/cast.h"
#include "ops/movement/gather.h"
#include "ops/value_check.h"

namespace argand::ops {

Tensor bincount(const Tensor& x, const Tensor& weights, Int size) {
  return denseBincount(x.withShape({x.size()}), weights, size, false);
}

Tensor denseBincount(const Tensor& x, const Tensor& weights, Int size, bool binary) {
  requireDType(x, DType::Int32, "x");
  require(x.rank() <= 2, "x must have rank 2 or less but has shape ", x.shape());
  require(weights.size() == 0 || weights.size() == x.size(), "weights of shape ", weights.shape(),
          " must be empty or match x, of shape ", x.shape());
  if (weights.dtype() == DType::String) refuse(weights.dtype());
  const Shape shape = x.rank() == 2 ? Shape{x.dim(0), size} : Shape{size};
  const Index binCount = elementCount(shape);

  const Index rowLength = x.rank() == 2 ? x.dim(1) : x.size();
  const Tensor values = withRangeChecked(x, 0, kMaxElements + 1, [](Int value, Int) {
    fail("x must be non-negative, but holds ", value);
  });
  const bool isCounting = binary || weights.size() == 0;
  const auto run = [=, count = x.size()](const Memory& memory) {
    const compute::Indices all(memory.input<std::int32_t>(0), count);
    auto* const out = memory.output<std::int32_t>();
    if (!isCounting) return compute::binsByRow(all, rowLength, size, out);
    std::fill_n(out, binCount, 0);
    compute::countByRow(all, rowLength, size, out);
  };
  if (isCounting) {
    // The counts are integers, since float32 stops counting at 2^24.
    const Tensor counts = applyPlan({values}, {DType::Int32, shape}, {run});
    return cast(binary ? cast(counts, DType::Bool) : counts, weights.dtype());
  }
  const Tensor bins = applyPlan({values}, {DType::Int32, {x.size()}}, {run});
  const Tensor totals = sumSlicesAt(weights.withShape(bins.shape()), bins, 0, binCount);
  return cast(totals.withShape(shape), weights.dtype());
}

}  // namespace argand::ops
