#include "ops/search/bincount.h"

#include "compute/indices.h"
#include "core/error.h"
#include "ops/elementwise/cast.h"
#include "ops/movement/gather.h"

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
  if (const auto* value = compute::firstOutside(x.values<std::int32_t>(), 0, kMaxElements + 1)) {
    fail("x must be non-negative, but holds ", *value);
  }
  if (binary || weights.size() == 0) {
    // Counted as integers, since float32 stops counting at 2^24.
    Tensor counts = Tensor::zeros(DType::Int32, shape);
    compute::countByRow(x.values<std::int32_t>(), rowLength, size, counts.writable<std::int32_t>());
    return cast(binary ? cast(counts, DType::Bool) : counts, weights.dtype());
  }
  Tensor bins = Tensor::allocate(DType::Int32, {x.size()});
  compute::binsByRow(x.values<std::int32_t>(), rowLength, size, bins.writable<std::int32_t>());
  const Tensor totals = unsortedSegmentSum(weights.withShape(bins.shape()), bins, binCount);
  return cast(totals.withShape(shape), weights.dtype());
}

}  // namespace argand::ops
