#include "ops/movement/gather.h"

#include "compute/gather_scatter.h"
#include "compute/indices.h"
#include "core/error.h"
#include "ops/elementwise/cast.h"
#include "ops/movement/region.h"

namespace argand::ops {
namespace {

/// Index tuples into the leading dimensions of a shape, as row numbers.
struct Rows {
  Array<std::int32_t> numbers;
  Shape tupleGrid;
  Shape rowShape;

  [[nodiscard]] Shape stackedShape() const { return joined(tupleGrid, rowShape); }
  [[nodiscard]] Index length() const { return elementCount(rowShape); }
};

Rows rowsAt(const Tensor& indices, const Shape& shape) {
  requireDType(indices, DType::Int32, "indices");
  requireMinRank(indices, 1, "indices");
  elementCount(shape);
  const Index depth = indices.dim(-1);
  require(depth <= std::ssize(shape), "indices of length ", depth, " are too long for shape ",
          shape);
  Rows rows{{},
            subrange(indices.shape(), 0, indices.rank() - 1),
            subrange(shape, depth, std::ssize(shape))};
  rows.numbers = Array<std::int32_t>(elementCount(rows.tupleGrid));
  compute::ravelIndices(rows.numbers.size(), depth, shape, indices.data<std::int32_t>(),
                        rows.numbers.data());
  return rows;
}

/// The scatter ops read a vector or scalar of indices as tuples of one.
Rows scatteredRows(const Tensor& indices, const Shape& shape) {
  return rowsAt(indices.rank() < 2 ? indices.withShape({indices.size(), 1}) : indices, shape);
}

void requireOneRowEach(const Rows& rows, const Tensor& updates) {
  require(updates.size() == elementCount(rows.stackedShape()), "updates must have shape ",
          rows.stackedShape(), " but has shape ", updates.shape());
}

Tensor overwritten(const Tensor& base, const Shape& shape, const Rows& rows,
                   const Tensor& updates) {
  requireDType(updates, base.dtype(), "updates");
  requireOneRowEach(rows, updates);
  Tensor result = copyOf(base, shape, {0, broadcastStrides(base.shape(), shape)});
  for (int plane = 0; plane < result.planes(); ++plane) {
    compute::scatterRows(planeElementBytes(result.dtype()), rows.length(), rows.numbers,
                         result.writable<void>(plane), updates.data<void>(plane));
  }
  return result;
}

Tensor summed(const Shape& shape, Index rowLength, std::span<const std::int32_t> places,
              const Tensor& updates) {
  if (updates.dtype() == DType::Bool) {
    return cast(summed(shape, rowLength, places, cast(updates, DType::Int32)), DType::Bool);
  }
  Tensor result = Tensor::zeros(updates.dtype(), shape);
  if (result.size() == 0) return result;
  for (int plane = 0; plane < result.planes(); ++plane) {
    compute::scatterAddRows(realOf(result.dtype()), result.size() / rowLength, rowLength, places,
                            result.writable<void>(plane), updates.data<void>(plane));
  }
  return result;
}

}  // namespace

Tensor gather(const Tensor& x, const Tensor& indices, Axis axis, std::optional<Int> batchDims) {
  requireDType(indices, DType::Int32, "indices");
  const int along = normalizeAxis(axis, x.rank());
  Int batched = batchDims.value_or(0);
  require(std::abs(batched) <= indices.rank(), "Expect batchDims in the range of [",
          -indices.rank(), ", ", indices.rank(), "], but got ", batched);
  if (batched < 0) batched += indices.rank();
  require(batched <= along, "batchDims, ", batched, ", must be less than or equal to axis, ",
          along);
  require(subrange(x.shape(), 0, batched) == subrange(indices.shape(), 0, batched), "x.shape ",
          x.shape(), " should be equal to indices.shape ", indices.shape(),
          " in the batch dimensions");
  const AxisView view = viewAround(x.shape(), along);
  const auto picks = indices.values<std::int32_t>();
  if (const auto* pick = compute::firstOutside(picks, 0, view.length)) {
    fail("the index value ", *pick, " is not in [0, ", view.length - 1, "]");
  }

  const Shape picked = subrange(indices.shape(), batched, indices.rank());
  Tensor result = Tensor::allocate(x.dtype(), joined(joined(subrange(x.shape(), 0, along), picked),
                                                     subrange(x.shape(), along + 1, x.rank())));
  if (result.size() == 0) return result;
  const int bytes = planeElementBytes(x.dtype());
  const Index picksEach = elementCount(picked);
  const Index slicesPerBatch = productOf(x.shape(), batched, along);
  const std::size_t rowBytes = static_cast<std::size_t>(view.inner) * bytes;
  for (int plane = 0; plane < x.planes(); ++plane) {
    for (Index slice = 0; slice < view.outer; ++slice) {
      compute::gatherRows(bytes, view.inner,
                          picks.subspan(slice / slicesPerBatch * picksEach, picksEach),
                          result.writable<std::byte>(plane) + rowBytes * slice * picksEach,
                          x.data<std::byte>(plane) + rowBytes * slice * view.length);
    }
  }
  return result;
}

Tensor gatherNd(const Tensor& x, const Tensor& indices) {
  const Rows rows = rowsAt(indices, x.shape());
  Tensor result = Tensor::allocate(x.dtype(), rows.stackedShape());
  for (int plane = 0; plane < x.planes(); ++plane) {
    compute::gatherRows(planeElementBytes(x.dtype()), rows.length(), rows.numbers,
                        result.writable<void>(plane), x.data<void>(plane));
  }
  return result;
}

Tensor scatterNd(const Tensor& indices, const Tensor& updates, const Shape& shape) {
  const Rows rows = scatteredRows(indices, shape);
  requireOneRowEach(rows, updates);
  return summed(shape, rows.length(), rows.numbers, updates);
}

Tensor tensorScatterUpdate(const Tensor& x, const Tensor& indices, const Tensor& updates) {
  return overwritten(x, x.shape(), scatteredRows(indices, x.shape()), updates);
}

Tensor sparseToDense(const Tensor& indices, const Tensor& values, const Tensor& defaultValue,
                     const Shape& shape) {
  requireRank(defaultValue, 0, "defaultValue");
  const Rows rows = scatteredRows(indices, shape);
  return overwritten(defaultValue, shape, rows,
                     values.rank() == 0 ? broadcastTo(values, rows.stackedShape()) : values);
}

Tensor unsortedSegmentSum(const Tensor& x, const Tensor& segmentIds, Int segments) {
  requireDType(segmentIds, DType::Int32, "segmentIds");
  const int indexed = segmentIds.rank();
  require(indexed <= x.rank() && subrange(x.shape(), 0, indexed) == segmentIds.shape(), "shape ",
          x.shape(), " must start with the shape of segmentIds, ", segmentIds.shape());
  if (const auto* id =
          compute::firstOutside(segmentIds.values<std::int32_t>(), -kMaxElements - 1, segments)) {
    fail("segment id ", *id, " is out of range for ", segments, " segments");
  }
  const Shape rowShape = subrange(x.shape(), indexed, x.rank());
  return summed(joined({segments}, rowShape), elementCount(rowShape),
                segmentIds.values<std::int32_t>(), x);
}

}  // namespace argand::ops
