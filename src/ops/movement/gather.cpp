#include "ops/movement/gather.h"

#include "compute/gather_scatter.h"
#include "compute/indices.h"
#include "compute/weighted_gather.h"
#include "core/choice.h"
#include "core/error.h"
#include "ops/elementwise/cast.h"
#include "ops/movement/region.h"
#include "ops/movement/strided_box.h"
#include "ops/value_check.h"

namespace argand::ops {
namespace {

/// Index tuples into the leading dimensions of a shape, as row numbers.
struct Rows {
  Tensor numbers;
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
  Shape tupleGrid = subrange(indices.shape(), 0, indices.rank() - 1);
  const Index count = elementCount(tupleGrid);
  auto run = [count, depth, shape](const Memory& memory) {
    compute::ravelIndices(count, depth, shape, memory.input<std::int32_t>(0),
                          memory.output<std::int32_t>());
  };
  return {applyPlan({indices}, {DType::Int32, {count}}, {std::move(run)}), std::move(tupleGrid),
          subrange(shape, depth, std::ssize(shape))};
}

/// The scatter ops read a vector or scalar of indices as tuples of one.
Rows scatteredRows(const Tensor& indices, const Shape& shape) {
  return rowsAt(indices.rank() < 2 ? indices.withShape({indices.size(), 1}) : indices, shape);
}

void requireOneRowEach(const Rows& rows, const Tensor& updates) {
  require(updates.size() == elementCount(rows.stackedShape()), "updates must have shape ",
          rows.stackedShape(), " but has shape ", updates.shape());
}

/// The updates replace rows of `base`, or are combined with them if `how` is given.
Tensor updated(const Tensor& base, const Shape& shape, const Rows& rows, const Tensor& updates,
               std::optional<compute::Combination> how = {}) {
  requireDType(updates, base.dtype(), "updates");
  requireOneRowEach(rows, updates);
  if (!how && base.rank() > 0) {
    if (auto copy = overwrittenByStrides(base, rows.length(), rows.numbers, updates)) return *copy;
  }
  const auto run = [how, dtype = base.dtype(), size = elementCount(shape),
                    isScalar = base.rank() == 0, count = rows.numbers.size(),
                    length = rows.length()](const Memory& memory) {
    const int bytes = planeElementBytes(dtype);
    for (int plane = 0; plane < planeCount(dtype); ++plane) {
      compute::writeBackground(bytes, size, memory.output(0, plane), memory.input(0, plane),
                               isScalar);
      const compute::Indices places(memory.input<std::int32_t>(1), count);
      if (how) {
        compute::combineRowsAt(*how, dtype, length, places, memory.output(), memory.input(2));
      } else {
        compute::scatterRows(bytes, length, places, memory.output(0, plane),
                             memory.input(2, plane));
      }
    }
  };
  return applyPlan({base, rows.numbers, updates}, {base.dtype(), shape}, {run});
}

Tensor checkedPicks(const Tensor& indices, Index length) {
  return withRangeChecked(indices, 0, length, [](Int pick, Int end) {
    fail("the index value ", pick, " is not in [0, ", end - 1, "]");
  });
}

/// Picks along the middle of `view`. Each run of `slicesPerBatch` outer slices has its own
/// `picksEach` picks, which have been checked.
Tensor picked(const Tensor& x, const AxisView& view, const Tensor& picks, Index picksEach,
              Index slicesPerBatch, Shape shape) {
  if (elementCount(shape) == 0) return Tensor::allocate(x.dtype(), std::move(shape));
  if (picksEach == picks.size()) {
    if (auto slice = pickedByStrides(x, view, picks, shape)) return *slice;
  }
  const auto run = [=, dtype = x.dtype()](const Memory& memory) {
    for (int plane = 0; plane < planeCount(dtype); ++plane) {
      compute::gatherRows(planeElementBytes(dtype), view,
                          {memory.input<std::int32_t>(1), picksEach, slicesPerBatch},
                          memory.output(0, plane), memory.input(0, plane));
    }
  };
  return applyPlan({x, picks}, {x.dtype(), std::move(shape)}, {run});
}

/// Sums the slices along the middle of `view` into a result of `shape`, whose middle may differ.
Tensor summed(const Tensor& x, const AxisView& view, const Tensor& places, const Shape& shape) {
  if (x.dtype() == DType::Bool)
    return cast(summed(cast(x, DType::Int32), view, places, shape), DType::Bool);
  const Index size = elementCount(shape);
  if (size == 0) return Tensor::allocate(x.dtype(), shape);
  if (x.dtype() == DType::String) refuse(x.dtype());
  const Index rows = size / view.outer / view.inner;
  const auto run = [view, rows, dtype = x.dtype()](const Memory& memory) {
    const std::size_t rowBytes = static_cast<std::size_t>(view.inner) * planeElementBytes(dtype);
    for (int plane = 0; plane < planeCount(dtype); ++plane) {
      for (Index slice = 0; slice < view.outer; ++slice) {
        compute::sumRowsAt(realOf(dtype), rows, view.inner,
                           compute::Indices(memory.input<std::int32_t>(1), view.length),
                           memory.output<std::byte>(0, plane) + rowBytes * slice * rows,
                           memory.input<std::byte>(0, plane) + rowBytes * slice * view.length,
                           memory.scratch);
      }
    }
  };
  return applyPlan(
      {x, places}, {x.dtype(), shape},
      {run, compute::rowSumScratchBytes(realOf(x.dtype()), rows, view.inner, view.length)});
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
  const Tensor picks = checkedPicks(indices, view.length);
  Shape shape = x.shape();
  shape.insert(shape.erase(shape.begin() + along), indices.shape().begin() + batched,
               indices.shape().end());
  return picked(x, view, picks, productOf(indices.shape(), batched, indices.rank()),
                productOf(x.shape(), batched, along), std::move(shape));
}

Tensor weightedGather(const Tensor& x, const Tensor& indices, const Tensor& weights, Axis axis) {
  if (!isFloat(x.dtype())) refuse(x.dtype());
  requireDType(indices, DType::Int32, "indices");
  requireRank(indices, 2, "indices");
  requireShape(weights, indices.shape(), "weights");
  if (isComplex(weights.dtype())) refuse(weights.dtype());
  const int along = normalizeAxis(axis, x.rank());
  const AxisView view = viewAround(x.shape(), along);
  const Tensor picks = checkedPicks(indices, view.length);
  Shape shape = x.shape();
  shape[along] = indices.dim(0);
  if (elementCount(shape) == 0) return Tensor::allocate(x.dtype(), std::move(shape));
  const auto run = [view, dtype = x.dtype(), count = indices.dim(0),
                    width = indices.dim(1)](const Memory& memory) {
    compute::weightedGather(dtype, view,
                            {count, width, memory.input<std::int32_t>(1), memory.input(2)},
                            memory.output(), memory.input(0));
  };
  return applyPlan({x, picks, cast(weights, x.dtype())}, {x.dtype(), std::move(shape)}, {run});
}

Tensor gatherNd(const Tensor& x, const Tensor& indices) {
  const Rows rows = rowsAt(indices, x.shape());
  return picked(x, {1, productOf(x.shape(), 0, indices.dim(-1)), rows.length()}, rows.numbers,
                rows.numbers.size(), 1, rows.stackedShape());
}

Tensor scatterNd(const Tensor& indices, const Tensor& updates, const Shape& shape) {
  const Rows rows = scatteredRows(indices, shape);
  requireOneRowEach(rows, updates);
  return summed(updates, {1, rows.numbers.size(), rows.length()}, rows.numbers, shape);
}

Tensor tensorScatterUpdate(const Tensor& x, const Tensor& indices, const Tensor& updates) {
  return updated(x, x.shape(), scatteredRows(indices, x.shape()), updates);
}

Tensor tensorScatterReduce(const Tensor& x, const Tensor& indices, const Tensor& updates,
                           std::string_view reduction) {
  using enum compute::Combination;
  if (!isFloat(x.dtype()) && x.dtype() != DType::Int32) refuse(x.dtype());
  return updated(x, x.shape(), scatteredRows(indices, x.shape()), updates,
                 choose<compute::Combination>(
                     "reduction", reduction,
                     {{"add", Add}, {"mul", Multiply}, {"max", Maximum}, {"min", Minimum}}));
}

Tensor sparseToDense(const Tensor& indices, const Tensor& values, const Tensor& defaultValue,
                     const Shape& shape) {
  requireRank(defaultValue, 0, "defaultValue");
  const Rows rows = scatteredRows(indices, shape);
  return updated(defaultValue, shape, rows,
                 values.rank() == 0 ? broadcastTo(values, rows.stackedShape()) : values);
}

Tensor unsortedSegmentSum(const Tensor& x, const Tensor& segmentIds, Int segments) {
  requireDType(segmentIds, DType::Int32, "segmentIds");
  const int indexed = segmentIds.rank();
  require(indexed <= x.rank() && subrange(x.shape(), 0, indexed) == segmentIds.shape(), "shape ",
          x.shape(), " must start with the shape of segmentIds, ", segmentIds.shape());
  const Tensor ids = withRangeChecked(segmentIds, -kMaxElements - 1, segments, [](Int id, Int end) {
    fail("segment id ", id, " is out of range for ", end, " segments");
  });
  const Shape rowShape = subrange(x.shape(), indexed, x.rank());
  return summed(x, {1, ids.size(), elementCount(rowShape)}, ids, joined({segments}, rowShape));
}

Tensor sumSlicesAt(const Tensor& x, const Tensor& places, int axis, Int length) {
  Shape shape = x.shape();
  shape[axis] = length;
  return summed(x, viewAround(x.shape(), axis), places, shape);
}

}  // namespace argand::ops
