#include "ops/sparse/sparse.h"

#include "compute/sparse.h"
#include "core/error.h"
#include "ops/elementwise/arithmetic.h"
#include "ops/elementwise/cast.h"
#include "ops/movement/create.h"
#include "ops/movement/gather.h"
#include "ops/movement/slice.h"

namespace argand::ops {
namespace {

void requireIntegers(const Tensor& x, int rank, const char* name) {
  requireRank(x, rank, name);
  requireDType(x, DType::Int32, name);
}

/// The number of elements in a sparse tensor's dense form. That form is never allocated, so the
/// number may be far above the size limit of a tensor.
Int denseSizeOf(const Shape& shape) {
  double size = 1;
  for (const Int extent : shape) {
    require(extent >= 0, "shape ", shape, " has a negative dimension");
    size *= static_cast<double>(extent);
    require(size < 0x1p53, "shape ", shape, " is too large: its size is 2^53 or more");
  }
  return static_cast<Int>(size);
}

/// Replaces a -1 in `shape` so that it has `size` elements, and throws if it cannot have that many.
Shape resolvedShape(Shape shape, Int size) {
  Int* unknown = nullptr;
  for (Int& extent : shape) {
    const Index axis = &extent - shape.data();
    if (extent < -1) failVerbatim("size ", axis, " must be non-negative, not ", extent);
    if (extent != -1) continue;
    require(unknown == nullptr, "only one output dimension may be -1");
    unknown = &extent;
    extent = 1;
  }
  const Int known = denseSizeOf(shape);
  if (unknown == nullptr) {
    require(known == size, "Input to reshape is a tensor with ", size, " dense values, but shape ",
            shape, " has ", known);
    return shape;
  }
  require(known > 0, "-1 cannot be resolved unless all specified input sizes are non-zero");
  require(size % known == 0, "the dense size, ", size, ", must be a multiple of ", known);
  *unknown = size / known;
  return shape;
}

}  // namespace

Tensors sparseFillEmptyRows(const Tensor& indices, const Tensor& values, const Tensor& denseShape,
                            const Tensor& defaultValue) {
  requireIntegers(indices, 2, "indices");
  requireIntegers(denseShape, 1, "denseShape");
  const Index count = indices.dim(0);
  const Index rank = indices.dim(1);
  requireShape(values, {count}, "values");
  requireRank(defaultValue, 0, "defaultValue");
  requireDType(defaultValue, values.dtype(), "defaultValue");
  require(rank > 0 && denseShape.size() > 0, "a sparse scalar has no rows");
  const Index rows = *denseShape.data<std::int32_t>();
  require(rows != 0 || count == 0, "there are no rows, but indices.shape[0] = ", count);
  const compute::SparseIndices entries{indices.data<std::int32_t>(), count, rank};

  Tensor perRow = Tensor::zeros(DType::Int32, {rows});
  const Int total =
      count + compute::countEntriesPerRow(entries, rows, perRow.writable<std::int32_t>());
  Tensor filled = Tensor::zeros(DType::Int32, {total, rank});
  Tensor sources = Tensor::allocate(DType::Int32, {total});
  Tensor wasEmpty = Tensor::allocate(DType::Bool, {rows});
  Tensor places = Tensor::allocate(DType::Int32, {count});
  compute::fillEmptyRows(entries, rows, perRow.writable<std::int32_t>(),
                         {filled.writable<std::int32_t>(), sources.writable<std::int32_t>(),
                          wasEmpty.writable<std::uint8_t>(), places.writable<std::int32_t>()});
  const Tensor valuesAndDefault = concat({values, defaultValue.withShape({1})}, 0);
  return {filled, gather(valuesAndDefault, sources, 0, 0), wasEmpty, places};
}

Tensors sparseReshape(const Tensor& indices, const Tensor& shape, const Tensor& newShape) {
  requireIntegers(indices, 2, "inputIndices");
  requireShape(shape, {indices.dim(1)}, "inputShape");
  requireRank(newShape, 1, "newShape");
  const Shape from = intsOf(shape, "inputShape");
  const Shape to = resolvedShape(intsOf(newShape, "newShape"), denseSizeOf(from));
  const Tensor resolved = vectorOf(to);

  const Index rank = std::ssize(to);
  Tensor result = Tensor::allocate(DType::Int32, {indices.dim(0), rank});
  if (indices.size() == 0) return {zerosLike(result), resolved};
  compute::reshapeIndices({indices.data<std::int32_t>(), indices.dim(0), indices.dim(1)}, from, to,
                          result.writable<std::int32_t>());
  return {result, resolved};
}

Tensor sparseSegmentSum(const Tensor& data, const Tensor& indices, const Tensor& segmentIds) {
  requireMinRank(data, 1, "data");
  requireIntegers(indices, 1, "indices");
  requireDType(segmentIds, DType::Int32, "segmentIds");
  requireShape(segmentIds, indices.shape(), "segmentIds");
  const Int segments = compute::countSortedSegments(segmentIds.values<std::int32_t>());
  if (const auto* row = compute::firstOutside(indices.values<std::int32_t>(), 0, data.dim(0))) {
    fail("indices[", row - indices.data<std::int32_t>(), "] == ", *row, " out of range [0, ",
         data.dim(0), ")");
  }
  return unsortedSegmentSum(gather(data, indices, 0, 0), segmentIds, segments);
}

Tensor sparseSegmentMean(const Tensor& data, const Tensor& indices, const Tensor& segmentIds) {
  const DType dtype = data.dtype();

  const Tensor sums =
      sparseSegmentSum(isInexact(dtype) ? data : toDoubles(data), indices, segmentIds);
  const Tensor counts = unsortedSegmentSum(onesLike(segmentIds), segmentIds, sums.dim(0));
  Shape column(data.rank(), 1);
  column[0] = sums.dim(0);
  const Tensor divisors = maximum(cast(counts, realOf(sums.dtype())), 1.0).withShape(column);
  return cast(divide(sums, divisors), dtype);
}

}  // namespace argand::ops
