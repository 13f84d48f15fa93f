#include "compute/copy.h"

#include <cstring>

#include "compute/loop_nest.h"
#include "core/parallel.h"
#include "simd/shuffle.h"

namespace argand::compute {
namespace {

using simd::kLanes;

constexpr Index kTileElements = 8192;
constexpr Index kTransposeTileSide = 32;

// memcpy leaves WebAssembly for the engine's runtime, which pays off only for long runs.
constexpr std::size_t kLeastBytesForMemcpy = 1024;

template <class Body>
void withElementType(int bytes, const Body& body) {
  if (bytes == 4) return body.template operator()<std::uint32_t>();
  if (bytes == 8) return body.template operator()<std::uint64_t>();
  body.template operator()<std::uint8_t>();
}

/// Writes `source(i)` at every vector of a run that has at least one; the last may overlap.
template <class T, class Source>
ARGAND_INLINE void writeVectors(T* to, Index count, const Source& source) {
  constexpr Index kStep = kLanes<T>;
  Index i = 0;
  for (; i + 4 * kStep <= count; i += 4 * kStep) {
    simd::unrolled<4>([&](int k) { simd::store(to + i + k * kStep, source(i + k * kStep)); });
  }
  for (; i + kStep < count; i += kStep) simd::store(to + i, source(i));
  if (i < count) simd::store(to + count - kStep, source(count - kStep));
}

template <class T>
ARGAND_INLINE void copyRun(T* to, const T* from, Index count) {
  if (count < kLanes<T>) {
    if (count > 0) simd::storeUpTo(to, simd::load(from), count);
  } else if (count * sizeof(T) >= kLeastBytesForMemcpy) {
    std::memcpy(to, from, count * sizeof(T));
  } else {
    writeVectors(to, count, [from](Index i) { return simd::load(from + i); });
  }
}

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

void gatherRows(int elementBytes, Index rowLength, std::span<const std::int32_t> picks, void* to,
                const void* from) {
  withElementType(elementBytes, [&]<class T> {
    T* out = static_cast<T*>(to);
    for (const Index pick : picks) {
      copyRun(out, static_cast<const T*>(from) + pick * rowLength, rowLength);
      out += rowLength;
    }
  });
}

void scatterRows(int elementBytes, Index rowLength, std::span<const std::int32_t> places, void* to,
                 const void* from) {
  withElementType(elementBytes, [&]<class T> {
    const T* in = static_cast<const T*>(from);
    for (const Index place : places) {
      if (place >= 0) copyRun(static_cast<T*>(to) + place * rowLength, in, rowLength);
      in += rowLength;
    }
  });
}

template <class T>
void splitPairs(const T* pairs, Index count, T* first, T* second) {
  for (Index i = 0; i < count; i += kLanes<T>) {
    auto a = simd::load(pairs + 2 * i);
    auto b = simd::load(pairs + 2 * i + kLanes<T>);
    simd::deinterleave(a, b);
    simd::storeUpTo(first + i, a, count - i);
    simd::storeUpTo(second + i, b, count - i);
  }
}

template <class T>
void joinPairs(const T* first, const T* second, Index count, T* pairs) {
  for (Index i = 0; i < count; i += kLanes<T>) {
    auto a = simd::load(first + i);
    auto b = simd::load(second + i);
    simd::interleave(a, b);
    simd::storeUpTo(pairs + 2 * i, a, 2 * (count - i));
    simd::storeUpTo(pairs + 2 * i + kLanes<T>, b, 2 * (count - i) - kLanes<T>);
  }
}

template void splitPairs(const float*, Index, float*, float*);
template void splitPairs(const double*, Index, double*, double*);
template void joinPairs(const float*, const float*, Index, float*);
template void joinPairs(const double*, const double*, Index, double*);

}  // namespace argand::compute
