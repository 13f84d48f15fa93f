#include "ops/sparse/ragged.h"

#include <algorithm>

#include "compute/gather_scatter.h"
#include "compute/ragged.h"
#include "compute/sequence.h"
#include "core/choice.h"
#include "core/error.h"
#include "ops/elementwise/cast.h"
#include "ops/movement/create.h"
#include "ops/movement/gather.h"
#include "ops/movement/region.h"

namespace argand::ops {
namespace {

/// `limit` is the length of the dimension that the splits divide.
void requireSplits(const Tensor& splits, Int limit) {
  requireDType(splits, DType::Int32, "splits");
  if (splits.rank() == 0) failVerbatim("Split tensors must not be scalars");
  requireRank(splits, 1, "splits");
  const auto offsets = splits.values<std::int32_t>();
  if (offsets.empty()) failVerbatim("Ragged splits may not be empty");
  if (offsets.front() < 0) failVerbatim("Ragged splits must be non-negative");
  if (offsets.back() > limit) failVerbatim("Ragged splits must not point past values");
  if (!std::ranges::is_sorted(offsets)) {
    failVerbatim("Ragged splits must be sorted in ascending order");
  }
}

void requireRowsExist(const Tensor& indices, Int rows) {
  const auto* row = compute::firstOutside(indices.values<std::int32_t>(), 0, rows);
  if (row == nullptr) return;
  Ints location = stridesOf(indices.shape());
  for (int axis = 0; axis < indices.rank(); ++axis) {
    location[axis] = (row - indices.data<std::int32_t>()) / location[axis] % indices.dim(axis);
  }
  failVerbatim("indices", location, " = ", *row, " is not in [0, ", rows, ")");
}

Tensor allocateSplits(Index rows) { return Tensor::allocate(DType::Int32, {Int{rows} + 1}); }

enum class Partition : std::uint8_t { FirstDimSize, ValueRowIds, RowSplits };

/// Removes the first word from `words`, and parses it.
Partition takePartitionType(std::string_view& words) {
  const std::string_view word = words.substr(0, words.find(' '));
  words.remove_prefix(std::min(word.size() + 1, words.size()));
  return choose<Partition>("each partition's type", word,
                           {{"FIRST_DIM_SIZE", Partition::FirstDimSize},
                            {"VALUE_ROWIDS", Partition::ValueRowIds},
                            {"ROW_SPLITS", Partition::RowSplits}});
}

/// The row of each item that a partition divides, checked to be sorted and below `rows`.
Tensor rowIdsOf(const Tensor& partition, Partition type, Int rows, Int itemLimit) {
  require(type != Partition::FirstDimSize, "FIRST_DIM_SIZE must be the first partition type");
  if (type == Partition::ValueRowIds) {
    requireDType(partition, DType::Int32, "row ids");
    requireRank(partition, 1, "row ids");
    const auto ids = partition.values<std::int32_t>();
    require(ids.empty() || (std::ranges::is_sorted(ids) && ids.front() >= 0 && ids.back() < rows),
            "row ids must be sorted and in [0, ", rows, ")");
    require(partition.size() <= itemLimit, "there are more row ids than values");
    return partition;
  }
  requireSplits(partition, itemLimit);
  const auto offsets = partition.values<std::int32_t>();
  require(offsets.front() == 0, "row splits must start at 0");
  require(partition.size() - 1 <= rows, "row splits describe ", partition.size() - 1,
          " rows, but there are ", rows);
  Tensor ids = Tensor::allocate(DType::Int32, {offsets.back()});
  compute::rowIdsFromSplits(offsets, ids.writable<std::int32_t>());
  return ids;
}

/// The result's shape. `needed` is the smallest shape that holds every value, and the caller's
/// `shape` may change its first `adjustable` dimensions. A -1 keeps a dimension, and a scalar -1
/// keeps them all.
Shape denseShapeOf(const Tensor& shape, Shape needed, Index adjustable) {
  const Ints given = intsOf(shape, "shape");
  if (shape.rank() == 0 && given[0] == -1) return needed;
  bool fits = shape.rank() == 1 && given.size() == needed.size();
  Shape dense = needed;
  for (Index axis = 0; fits && axis < std::ssize(given); ++axis) {
    if (given[axis] == -1) continue;
    fits = axis < adjustable || given[axis] == needed[axis];
    dense[axis] = given[axis];
  }
  require(fits, "shape ", given, " and the ragged tensor's, ", needed, ", are incompatible");
  return dense;
}

}  // namespace

Tensors raggedGather(const Tensors& nestedSplits, const Tensor& values, const Tensor& indices) {
  require(!nestedSplits.empty(), "paramsNestedSplits must not be empty");
  requireDType(indices, DType::Int32, "indices");
  if (values.rank() == 0) failVerbatim("params.rank must be nonzero");
  Int rowCount = values.dim(0);
  for (auto splits = nestedSplits.rbegin(); splits != nestedSplits.rend(); ++splits) {
    requireSplits(*splits, rowCount);
    rowCount = splits->size() - 1;
  }
  requireRowsExist(indices, rowCount);

  Tensors outputs;
  for (int axis = 1; axis < indices.rank(); ++axis) {
    const Index rows = productOf(indices.shape(), 0, axis);
    Tensor splits = allocateSplits(rows);
    compute::arithmeticSequence(DType::Int32, 0, indices.dim(axis), splits.size(),
                                splits.writable<void>());
    outputs.push_back(splits);
  }
  // The items of the rows picked in one ragged dimension are the rows to pick in the next.
  Tensor picks = indices;
  for (const Tensor& splits : nestedSplits) {
    const auto* offsets = splits.data<std::int32_t>();
    const auto rows = picks.values<std::int32_t>();
    Tensor picked = allocateSplits(picks.size());
    Tensor items = Tensor::allocate(
        DType::Int32, {compute::gatherSplits(offsets, rows, picked.writable<std::int32_t>())});
    compute::itemsOfRows(offsets, rows, items.writable<std::int32_t>());
    if (picks.rank() > 0) outputs.push_back(picked);
    picks = items;
  }
  outputs.push_back(gather(values, picks, 0, 0));
  return outputs;
}

Tensors raggedRange(const Tensor& starts, const Tensor& limits, const Tensor& deltas) {
  const Tensor* vector = nullptr;
  for (const Tensor* given : {&starts, &limits, &deltas}) {
    requireDType(*given, starts.dtype(), "each of starts, limits and deltas");
    if (given->rank() > 1) {
      failVerbatim(given == &starts   ? "starts"
                   : given == &limits ? "limits"
                                      : "deltas",
                   " must be a scalar or vector");
    }
    if (given->rank() == 0) continue;
    if (vector != nullptr && vector->size() != given->size()) {
      failVerbatim("starts, limits, and deltas must have the same shape");
    }
    vector = given;
  }
  const Index rows = vector != nullptr ? vector->size() : 1;
  const auto perRow = [&](const Tensor& x) { return broadcastTo(toDoubles(x), {rows}); };
  const Tensor start = perRow(starts);
  const Tensor limit = perRow(limits);
  const Tensor delta = perRow(deltas);

  const compute::Ranges ranges{rows, start.data<double>(), limit.data<double>(),
                               delta.data<double>()};
  Tensor splits = allocateSplits(rows);
  const Int total =
      compute::splitsOfRanges(ranges, starts.dtype(), splits.writable<std::int32_t>());
  Tensor values = Tensor::allocate(DType::Float64, {total});
  compute::writeRanges(ranges, splits.data<std::int32_t>(), values.writable<double>());
  return {splits, cast(values, starts.dtype())};
}

Tensor raggedToDense(const Tensor& shape, const Tensor& values, const Tensor& defaultValue,
                     const Tensors& partitions, std::string_view partitionTypes) {
  requireMinRank(values, 1, "values");
  requireDType(defaultValue, values.dtype(), "defaultValue");
  Shape needed;
  Tensors levels;
  for (const Tensor& partition : partitions) {
    const Partition type = takePartitionType(partitionTypes);
    if (needed.empty()) {
      require(type != Partition::ValueRowIds, "FIRST_DIM_SIZE must come before VALUE_ROWIDS");
      if (type == Partition::FirstDimSize) {
        needed = intsOf(partition, "the first dimension's size");
        require(needed.size() == 1 && needed[0] >= 0, "FIRST_DIM_SIZE cannot be ", needed);
        continue;
      }
      needed.push_back(partition.size() - 1);
    }
    levels.push_back(rowIdsOf(partition, type, levels.empty() ? needed[0] : levels.back().size(),
                              &partition == &partitions.back() ? values.dim(0) : kMaxElements));
    needed.push_back(compute::longestRow(levels.back().values<std::int32_t>()));
  }
  require(partitionTypes.empty(), "there are more partition types than partitions");
  require(!levels.empty(), "needs a partition into rows");

  const Shape itemShape = subrange(values.shape(), 1, values.rank());
  const Shape dense = denseShapeOf(shape, joined(needed, itemShape), std::ssize(needed));
  require(std::ssize(dense) <= kMaxRank, "the result has rank ", dense.size(), " and the limit is ",
          kMaxRank);
  elementCount(dense);
  Tensor result =
      copyOf(broadcastTo(defaultValue, itemShape), dense, {0, broadcastStrides(itemShape, dense)});

  // Where each item of the current dimension goes, or -1 if it is cropped.
  Array<std::int32_t> places;
  for (Index axis = 1; const Tensor& rowIds : levels) {
    Array<std::int32_t> next(rowIds.size());
    compute::placeItems(rowIds.values<std::int32_t>(), axis > 1 ? places.data() : nullptr, dense[0],
                        dense[axis], next.data());
    places = std::move(next);
    ++axis;
  }
  for (int plane = 0; plane < result.planes(); ++plane) {
    compute::scatterRows(planeElementBytes(result.dtype()), elementCount(itemShape), places,
                         result.writable<void>(plane), values.data<void>(plane));
  }
  return result;
}

}  // namespace argand::ops
