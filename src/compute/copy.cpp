#include "compute/copy.h"

#include "compute/copy_run.h"
#include "compute/loop_nest.h"
#include "core/block.h"
#include "core/parallel.h"
#include "simd/shuffle.h"

namespace argand::compute {
namespace {

using simd::kLanes;

constexpr Index kTileElements = 8192;
constexpr Index kTransposeTileSide = 64;

// Finding and starting a tile takes as long as copying about this many elements.
constexpr Index kLeastTileElements = 64;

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
    const auto copyOne = [&](auto...) {
      *out = *in;
      out += to.columnStride;
      in += from.columnStride;
    };
    Index left = columns;
    for (; left >= 4; left -= 4) simd::unrolled<4>(copyOne);
    for (; left > 0; --left) copyOne();
  }
}

/// `to` runs along its rows and `from` down its columns. The last square each way may overlap.
template <class T>
void transposeSquares(Index rows, Index columns, MatrixAt<T> to, MatrixAt<const T> from) {
  constexpr int kSide = kLanes<T>;
  const Index inStride = from.columnStride, outStride = to.rowStride;
  const auto copySquare = [&](T* out, const T* in) __attribute__((always_inline)) {
    std::array<simd::Vec<T>, kSide> square;
    simd::unrolled<kSide>([&](int k) { square[k] = simd::load(in + k * inStride); });
    simd::transpose(square.data());
    simd::unrolled<kSide>([&](int k) { simd::store(out + k * outStride, square[k]); });
  };
  for (Index top = 0; top < rows; top += kSide) {
    const Index row = std::min(top, rows - kSide);
    T* out = to.data + row * outStride;
    const T* in = from.data + row;
    T* const last = out + columns - kSide;
    for (; out < last; out += kSide, in += kSide * inStride) copySquare(out, in);
    copySquare(last, from.data + row + (columns - kSide) * inStride);
  }
}

/// The same, a few of the source's runs at a time, so that each of its cache lines is fetched once.
/// Runs that lie a multiple of 2 KiB apart compete for the same few places in the first-level
/// cache, so those are first copied side by side.
template <class T>
void copyTransposed(Index rows, Index columns, MatrixAt<T> to, MatrixAt<const T> from) {
  constexpr Index kRuns = 32, kCacheWays = 8;
  const bool competes = columns > kCacheWays && from.columnStride * sizeof(T) % 2048 == 0;
  alignas(kCacheLine) std::array<T, kRuns * kTransposeTileSide> buffer;
  for (Index left = 0; left < columns; left += kRuns) {
    const Index first = std::min<Index>(left, columns - kLanes<T>),
                count = std::min(kRuns, columns - first);
    MatrixAt<const T> runs{from.data + first * from.columnStride, 1, from.columnStride};
    if (competes && rows <= kTransposeTileSide) {
      for (Index i = 0; i < count; ++i)
        copyRun(&buffer[i * rows], runs.data + i * runs.columnStride, rows);
      runs = {buffer.data(), 1, rows};
    }
    transposeSquares<T>(rows, count, {to.data + first, to.rowStride, 1}, runs);
  }
}

/// As transposeSquares, for 2 or 3 rows, such as the channels of interleaved pixels.
void splitChannels(Index rows, Index columns, MatrixAt<std::uint32_t> to,
                   MatrixAt<const std::uint32_t> from) {
  Index left = 0;
  if (rows == 2 && from.columnStride == 2) {
    for (std::uint32_t* const second = to.data + to.rowStride; left + 4 <= columns; left += 4) {
      auto even = simd::load(from.data + 2 * left), odd = simd::load(from.data + 2 * left + 4);
      simd::deinterleave(even, odd);
      simd::store(to.data + left, even);
      simd::store(second + left, odd);
    }
  }
  for (; left < columns; left += 4) {
    const Index column = std::min(left, columns - 4);
    const std::uint32_t* in = from.data + column * from.columnStride;
    std::array<simd::Vec<std::uint32_t>, 4> square;
    simd::unrolled<4>([&](int k) { square[k] = simd::load(in + k * from.columnStride); });
    simd::transpose(square.data());
    simd::unrolled<3>([&](int k) {
      if (k < 2 || k < rows) simd::store(to.data + column + k * to.rowStride, square[k]);
    });
  }
}

/// The reverse, into rows of 2 or 3 with no gaps. Each store spills into the next row, which is
/// written after it, so the last rows are left to the caller. Returns how many are done.
Index joinChannels(Index rows, Index columns, std::uint32_t* to,
                   MatrixAt<const std::uint32_t> from) {
  Index row = 0;
  for (; row + 4 < rows; row += 4, to += 4 * columns) {
    const auto channel = [&](Index k) {
      return simd::load(from.data + row + k * from.columnStride);
    };
    const auto last = channel(columns - 1);
    std::array square{channel(0), channel(1), last, last};
    simd::transpose(square.data());
    simd::unrolled<4>([&](int k) { simd::store(to + k * columns, square[k]); });
  }
  return row;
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
  if constexpr (kLanes<T> == 4) {
    if (to.columnStride == 1 && from.rowStride == 1 && std::min(rows, columns) > 1) {
      if (columns >= 4) return splitChannels(rows, columns, to, from);
      const Index done = to.rowStride == columns ? joinChannels(rows, columns, to.data, from) : 0;
      rows -= done;
      to.data += done * columns;
      from.data += done;
    }
  }
  copyOneByOne(rows, columns, to, from);
}

/// The position of the loop to pair with the innermost: the one that the source runs along, if that
/// is another.
int positionOfRows(std::span<const LoopNest::Loop> loops, const LoopNest::Loop& columns) {
  const bool isContiguous = columns.strides[1] == 0 || columns.strides[1] == 1;
  for (int position = 0; position < std::ssize(loops) && !isContiguous; ++position) {
    if (loops[position].strides[1] == 1) return position;
  }
  return static_cast<int>(loops.size()) - 1;
}

/// Fills `rows` runs of `to`, each with the elements at `places` from its own start in `from`.
template <class T>
[[gnu::noinline]] void copyByTable(Index rows, std::span<const Index> places, MatrixAt<T> to,
                                   MatrixAt<const T> from) {
  const Index count = std::ssize(places);
  for (Index row = 0; row < rows; ++row) {
    T* const out = to.data + row * to.rowStride;
    const T* const in = from.data + row * from.rowStride;
    // The last four may overlap those before.
    for (Index next = 0; next < count; next += 4) {
      const Index first = std::min(next, count - 4);
      simd::unrolled<4>([&](int i) { (out + first)[i] = in[(&places[first])[i]]; });
    }
  }
}

/// Small matrices are too small for tiles, so a table lists where one's elements come from. Returns
/// false if the innermost loops are not of that kind.
bool permuteSmallBlocks(LoopNest nest, int elementBytes, void* to, const void* from) {
  std::array<Index, kLeastTileElements> places{};
  Index count = 1;
  int taken = 0;
  for (; nest.loops().size() > 1; ++taken) {
    const LoopNest::Loop loop = nest.loops().back();
    const bool isRun = taken == 0 && loop.strides[1] <= 1 && loop.strides[1] >= 0;
    if (isRun || loop.strides[0] != count || loop.extent > kLeastTileElements / count) break;
    for (Index i = count; i < count * loop.extent; ++i)
      places[i] = places[i - count] + loop.strides[1];
    count *= nest.takeInnermost().extent;
  }
  if (taken < 2) return false;
  const LoopNest::Loop rows = nest.takeInnermost(), block{1, {}};
  const Tiling tiles(nest, rows, kTileElements / count, block, 1);
  parallelFor(tiles.count(), 1.0 * count * tiles.elementsPerTile(), [&](Index begin, Index end) {
    for (Index number = begin; number < end; ++number) {
      const Tiling::Tile tile = tiles[number];
      withElementType(elementBytes, [&]<class T> {
        copyByTable<T>(tile.rows, std::span(places).first(count),
                       {static_cast<T*>(to) + tile.offsets[0], rows.strides[0], 1},
                       {static_cast<const T*>(from) + tile.offsets[1], rows.strides[1], 1});
      });
    }
  });
  return true;
}

template <class Void>
Void* advanced(Void* plane, Index elements, int elementBytes) {
  using Byte = std::conditional_t<std::is_const_v<Void>, const std::byte, std::byte>;
  return static_cast<Byte*>(plane) + elements * elementBytes;
}

void copyRectangle(int elementBytes, const Tiling::Tile& tile, const LoopNest::Loop& rows,
                   const LoopNest::Loop& columns, void* to, const void* from) {
  copyMatrix(elementBytes, tile.rows, tile.columns,
             {advanced(to, tile.offsets[0], elementBytes), rows.strides[0], columns.strides[0]},
             {advanced(from, tile.offsets[1], elementBytes), rows.strides[1], columns.strides[1]});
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
  const LoopNest nest(shape, toLayout.strides, fromLayout.strides);
  copyByLoops(elementBytes, nest.loops(), advanced(to, toLayout.offset, elementBytes),
              advanced(from, fromLayout.offset, elementBytes));
}

void copyByLoops(int elementBytes, std::span<const LoopNest::Loop> given, void* to,
                 const void* from) {
  if (given.size() <= 2) {
    constexpr LoopNest::Loop kOnce{1, {1, 1}};
    const LoopNest::Loop &rows = given.size() == 2 ? given[0] : kOnce,
                         &columns = given.empty() ? kOnce : given.back();
    if (rows.extent * columns.extent <= kTransposeTileSide * kTransposeTileSide)
      return copyRectangle(elementBytes, {{}, rows.extent, columns.extent}, rows, columns, to,
                           from);
  }
  LoopNest nest(given);
  if (given.size() > 2 && permuteSmallBlocks(nest, elementBytes, to, from)) return;
  const LoopNest::Loop columns = nest.takeInnermost();
  const auto loops = nest.loops();
  int position = positionOfRows(loops, columns);
  const bool isTiny = position >= 0 && loops[position].extent * columns.extent < kLeastTileElements;
  if (isTiny) {
    const auto longest = std::ranges::max_element(loops, {}, &LoopNest::Loop::extent);
    position = static_cast<int>(longest - loops.begin());
  }
  const LoopNest::Loop rows = position >= 0 ? nest.take(position) : nest.takeInnermost();
  const bool transposes = rows.strides[1] == 1 && columns.strides[1] > 1;
  const bool isWide = transposes && std::min(rows.extent, columns.extent) >= 4;
  // A tile that transposes touches far more cache lines than it fills, so it is kept small.
  const Index tileElements =
      isWide || isTiny ? kTransposeTileSide * kTransposeTileSide : kTileElements;
  const Index tileColumns =
      tileElements / (transposes ? std::min(rows.extent, kTransposeTileSide) : 1);
  const Tiling tiles(nest, rows, tileElements / std::min(columns.extent, tileColumns), columns,
                     tileColumns);

  // Tiles along a long outer loop share cache lines with those of the other loops' next steps.
  const Index turns = isTiny ? nest.steps() : 1, tilesPerTurn = tiles.count() / turns;

  parallelFor(tiles.count(), 0.5 * tiles.elementsPerTile(), [&](Index begin, Index end) {
    for (Index number = begin; number < end; ++number) {
      copyRectangle(elementBytes, tiles[number % turns * tilesPerTurn + number / turns], rows,
                    columns, to, from);
    }
  });
}

}  // namespace argand::compute
