#include <algorithm>

#include "compute/gemm.h"
#include "compute/loop_nest.h"

namespace argand::compute {
namespace {

// Longer runs are cut, so that gemm can stop between them to keep its operands in cache.
constexpr Index kLongestRun = 512;

Array<Index> positionsOf(const Shape& shape, const Ints& strides) {
  Array<Index> positions(elementCount(shape));
  LoopNest nest(shape, std::span(&strides, 1));
  const LoopNest::Loop inner = nest.takeInnermost();
  Index* out = positions.data();
  for (Index step = 0, steps = nest.steps(); step < steps; ++step) {
    const Index first = nest.offsetsAt(step)[0];
    for (Index i = 0; i < inner.extent; ++i) *out++ = first + i * inner.strides[0];
  }
  return positions;
}

}  // namespace

LeftLayout::LeftLayout(const Shape& rowShape, const Ints& rowStrides, const Shape& runShape,
                       const Ints& runStrides, Index runLength)
    : rows_(positionsOf(rowShape, rowStrides)) {
  for (Index offset : positionsOf(runShape, runStrides)) {
    for (const Index end = offset + runLength; offset < end;) {
      const bool continues = !runs_.empty() &&
                             runs_.back().offset + runs_.back().length == offset &&
                             runs_.back().length < kLongestRun;
      if (!continues) runs_.push_back({offset, 0});
      const Index taken = std::min(end - offset, kLongestRun - runs_.back().length);
      runs_.back().length += taken;
      offset += taken;
    }
  }
}

Packing Packing::choose(const LeftLayout& left, Index columns) {
  Index depth = 0;
  for (const LeftLayout::Run& run : left.runs()) depth += run.length;
  // In cycles for four rows: a panel takes four for each step of depth, and a column's dot products
  // take fewer, but more at the end of each run.
  const double dotCycles = 0.7 * depth + 8.0 * static_cast<double>(left.runs().size()) + 30;
  return {depth, columns, columns * dotCycles < 4.0 * depth && columns < 8};
}

template <class T>
void pack(const Packing& packing, MatrixAt<const T> right, T* packed) {
  constexpr Index kPanel = 2 * simd::kLanes<T>;
  if (packing.byColumns) {
    return copyMatrix(sizeof(T), packing.columns, packing.depth, {packed, packing.depth, 1},
                      {right.data, right.columnStride, right.rowStride});
  }
  // A few rows at a time, so that each cache line of the source is fetched once.
  constexpr Index kRowsAtOnce = 32;
  if (packing.columns % kPanel != 0) {
    std::fill_n(packed + packing.columns / kPanel * kPanel * packing.depth, kPanel * packing.depth,
                T{0});
  }
  const Index rowsAtOnce = right.columnStride == 1 ? kRowsAtOnce : packing.depth;
  for (Index row = 0; row < packing.depth; row += rowsAtOnce) {
    for (Index column = 0; column < packing.columns; column += kPanel) {
      copyMatrix(sizeof(T), std::min(rowsAtOnce, packing.depth - row),
                 std::min(kPanel, packing.columns - column),
                 {packed + column * packing.depth + row * kPanel, kPanel, 1},
                 {right.data + row * right.rowStride + column * right.columnStride, right.rowStride,
                  right.columnStride});
    }
  }
}

template void pack(const Packing&, MatrixAt<const float>, float*);
template void pack(const Packing&, MatrixAt<const double>, double*);
template void pack(const Packing&, MatrixAt<const std::int32_t>, std::int32_t*);

}  // namespace argand::compute
