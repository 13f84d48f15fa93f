#include "compute/copy.h"

#include "compute/copy_run.h"
#include "compute/loop_nest.h"
#include "core/parallel.h"
#include "simd/shuffle.h"

namespace argand::compute {
namespace {

using simd::kLanes;

constexpr Index kTileElements = 8192;
constexpr Index kTransposeTileSide = 32;

template <class T>
void copyOneByOne(Index rows, Index columns, MatrixAt<T> to, MatrixAt<const T> from) {
  if (rows > columns) {
    std::swap(rows, columns);
    std::swap(to.rowStride, to.columnStride);
    std::swap(from.rowStride, from.columnStride);
  }
  for (Index row = 0; row < rows; ++row) {
    T* out = to.data + row * to.rowStride;
    const T* in = from.data + row * from.rowStride;
    for (Index column = 0; column < columns; ++column) {
      out[column * to.columnStride] = in[column * from.columnStride];
    }
  }
}

/// `to` runs along its rows and `from` down its columns. The last square each way may overlap.
template <class T>
void copyTransposed(Index rows, Index columns, MatrixAt<T> to, MatrixAt<const T> from) {
  constexpr int kSide = kLanes<T>;
  for (Index top = 0; top < rows; top += kSide) {
    const Index row = std::min(top, rows - kSide);
    T* out = to.data + row * to.rowStride;
    for (Index left = 0; left < columns; left += kSide) {
      const Index column = std::min(left, columns - kSide);
      const T* in = from.data + row + column * from.columnStride;
      std::array<simd::Vec<T>, kSide> square;
      simd::unrolled<kSide>([&](int k) { square[k] = simd::load(in + k * from.columnStride); });
      simd::transpose(square.data());
      simd::unrolled<kSide>(
          [&](int k) { simd::store(out + column + k * to.rowStride, square[k]); });
    }
  }
}

template <class T>
void copyTile(Index rows, Index columns, MatrixAt<T> to, MatrixAt<const T> from) {
  if (to.columnStride == 1 && from.columnStride == 1) {
    for (Index row = 0; row < rows; ++row) {
      copyRun(to.data + row * to.rowStride, from.data + row * from.rowStride, columns);
    }
    return;
  }
  if (to.columnStride == 1 && from.columnStride == 0 && columns >= kLanes<T>) {
    for (Index row = 0; row < rows; ++row) {
      const auto value = simd::splat(from.data[row * from.rowStride]);
      writeVectors(to.data + row * to.rowStride, columns, [value](Index) { return value; });
    }
    return;
  }
  if constexpr (kLanes<T> <= 4) {
    if (to.columnStride == 1 && from.rowStride == 1 && std::min(rows, columns) >= kLanes<T>) {
      return copyTransposed(rows, columns, to, from);
    }
  }
  copyOneByOne(rows, columns, to, from);
}

/// The loop to pair with the innermost: the one that the source runs along, if that is another.
LoopNest::Loop takeRows(LoopNest& nest, const LoopNest::Loop& columns) {
  const auto loops = nest.loops();
  const bool isContiguous = columns.strides[1] == 0 || columns.strides[1] == 1;
  for (int position = 0; position < std::ssize(loops) && !isContiguous; ++position) {
    if (loops[position].strides[1] == 1) return nest.take(position);
  }
  if (loops.empty() || loops.back().extent * columns.extent >= 32) return nest.takeInnermost();
  const auto longest = std::ranges::max_element(loops, {}, &LoopNest::Loop::extent);
  return nest.take(static_cast<int>(longest - loops.begin()));
}

}  // namespace

void copyMatrix(int elementBytes, Index rows, Index columns, MatrixAt<void> to,
                MatrixAt<const void> from) {
  withElementType(elementBytes, [&]<class T> {
    copyTile<T>(rows, columns, {static_cast<T*>(to.data), to.rowStride, to.columnStride},
                {static_cast<const T*>(from.data), from.rowStride, from.columnStride});
  });
}

void copyStrided(int elementBytes, const Shape& shape, void* to, const Layout& toLayout,
                 const void* from, const Layout& fromLayout) {
  if (elementCount(shape) == 0) return;
  LoopNest nest(shape, std::array{toLayout.strides, fromLayout.strides});
  const LoopNest::Loop columns = nest.takeInnermost();
  const LoopNest::Loop rows = takeRows(nest, columns);
  const bool transposes = rows.strides[1] == 1 && columns.strides[1] > 1;
  const Index tileColumns = transposes ? kTransposeTileSide * kTransposeTileSide /
                                             std::min(rows.extent, kTransposeTileSide)
                                       : kTileElements;
  const Index tileElements = transposes ? kTransposeTileSide * kTransposeTileSide : kTileElements;
  const Tiling tiles(nest, rows, tileElements / std::min(columns.extent, tileColumns), columns,
                     tileColumns);

  const auto bytesTo = [&](const Layout& layout, Index offset) {
    return static_cast<std::size_t>(layout.offset + offset) * elementBytes;
  };
  parallelFor(tiles.count(), 0.5 * tiles.elementsPerTile(), [&](Index begin, Index end) {
    for (Index number = begin; number < end; ++number) {
      const Tiling::Tile tile = tiles[number];
      copyMatrix(elementBytes, tile.rows, tile.columns,
                 {static_cast<std::byte*>(to) + bytesTo(toLayout, tile.offsets[0]), rows.strides[0],
                  columns.strides[0]},
                 {static_cast<const std::byte*>(from) + bytesTo(fromLayout, tile.offsets[1]),
                  rows.strides[1], columns.strides[1]});
    }
  });
}

}  // namespace argand::compute
