#include "compute/gemm.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "compute/small_product.h"
#include "core/parallel.h"
#include "simd/schedule.h"

namespace argand::compute {
namespace {

using simd::kLanes, simd::unrolled, simd::Vec;
using Run = LeftLayout::Run;

// V8 has fifteen vector registers on x64: eight sums, two of the panel, one factor and one product.
constexpr int kTileRows = 4;

// A block of the right matrix stays in the second-level cache while tiles of rows pass over it.
// Sums restart at each block of depth, which also keeps their rounding error down.
constexpr Index kBlockDepth = 1024;
constexpr Index kBlockBytes = 192 * 1024;
constexpr Index kBlockRows = 24 * kTileRows;
constexpr Index kMaxBlockColumns = 256;

/// Some rows of the result, over one block of the right matrix.
template <class T>
struct Tile {
  std::array<const T*, kTileRows> rows;  // past rowCount, the last again
  Index rowCount;
  std::span<const Run> runs;
  const T* packed;
  Index packedDepth;
  Index columns;
  T* out;
  Index outStride;
  const T* bias;
  const T* addend;  // laid out as `out`: the residual, or the sums of earlier blocks, or null
  bool clamps;
  float low, high;

  ARGAND_INLINE Vec<T> activated(Vec<T> sum) const {
    if constexpr (std::same_as<T, float>) return Epilogue::clamp(sum, low, high);
    return sum;
  }
};

template <class T>
using Sums = std::array<Vec<T>, 2 * kTileRows>;

/// Finishes one vector of a tile, which may lie partly or wholly beyond its columns.
template <class T>
ARGAND_INLINE void storeSum(const Tile<T>& tile, Index row, Index column, Vec<T> sum) {
  const Index place = row * tile.outStride + column, count = tile.columns - column;
  if (count <= 0) return;
  if (tile.addend != nullptr) sum += simd::loadUpTo(tile.addend + place, count);
  simd::storeUpTo(tile.out + place, tile.clamps ? tile.activated(sum) : sum, count);
}

template <class T>
[[gnu::noinline]] void storeEdge(const Tile<T>& tile, Index column, const Sums<T>& sums) {
  for (Index i = 0; i < 2 * tile.rowCount; ++i)
    storeSum(tile, i / 2, column + i % 2 * kLanes<T>, sums[i]);
}

/// One row of a tile that has too few to fill the registers, over three panels at a time.
[[gnu::noinline]] void multiplyRow(const Tile<float>& tile, Index row) {
  constexpr int kPanels = 3;
  constexpr Index kPanel = 8;
  for (Index column = 0; column < tile.columns; column += kPanels * kPanel) {
    std::array<simd::Floats, 2 * kPanels> sums{};
    std::array<const float*, kPanels> panels;
    unrolled<kPanels>([&](int p) {
      const Index first = column + p * kPanel < tile.columns ? column + p * kPanel : column;
      panels[p] = tile.packed + first * tile.packedDepth;
      if (tile.bias == nullptr) return;
      unrolled<2>(
          [&](int half) { sums[2 * p + half] = Epilogue::startOf(tile.bias + first + 4 * half); });
    });
    for (const Run& run : tile.runs) {
      for (const float *at = tile.rows[row] + run.offset, *end = at + run.length; at != end; ++at) {
        const simd::Floats factor = simd::splat(*at);
        unrolled<2 * kPanels>([&](int i) {
          sums[i] = simd::madd(factor, simd::load(panels[i / 2] + i % 2 * 4), sums[i]);
        });
        unrolled<kPanels>([&](int p) { panels[p] += kPanel; });
      }
    }
    const auto copy = sums;
    for (Index i = 0; i < 2 * kPanels; ++i) storeSum(tile, row, column + 4 * i, copy[i]);
  }
}

/// Not inlined: V8 cannot replace a running function by its optimised code, so calls must be short.
template <class T>
[[gnu::noinline]] void multiplyPanels(const Tile<T>& tile) {
  constexpr Index kPanel = 2 * kLanes<T>;
  constexpr int kUnroll = std::same_as<T, float> ? 4 : 1;
  for (Index column = 0; column < tile.columns; column += kPanel) {
    Sums<T> sums{};
    if (tile.bias != nullptr) {
      unrolled<2 * kTileRows>(
          [&](int i) { sums[i] = Epilogue::startOf(tile.bias + column + i % 2 * kLanes<T>); });
    }
    const T* panel = tile.packed + column * tile.packedDepth;
    for (const Run& run : tile.runs) {
      std::array<const T*, kTileRows> rows;
      unrolled<kTileRows>([&](int r) { rows[r] = tile.rows[r] + run.offset; });
      // Each step ends in a branch. Without one, the compilers merge the steps, load for all of
      // them at once, and spill.
      const auto isLastStep = [&](int k, Index left) __attribute__((always_inline)) {
        const Vec<T> low = simd::load(panel + k * kPanel);
        const Vec<T> high = simd::load(panel + k * kPanel + kLanes<T>);
        unrolled<kTileRows>([&](int r) __attribute__((always_inline)) {
          const Vec<T> factor = simd::splat(rows[r][k]);
          sums[2 * r] = simd::madd(factor, low, sums[2 * r]);
          sums[2 * r + 1] = simd::madd(factor, high, sums[2 * r + 1]);
          // AMD's Zen 3 is an eighth slower if all four rows' products and sums alternate unbroken.
          if (kUnroll > 1 && !simd::kFusesMultiplyAdd && r == 1)
            std::apply([&](auto... live) { simd::scheduleHere(panel, k, live...); }, sums);
        });
        return left == k + 1;
      };
      const T* const next = panel + run.length * kPanel;
      for (Index left = run.length; !simd::anyOf<kUnroll>(
               [&](int k) __attribute__((always_inline)) { return isLastStep(k, left); });
           left -= kUnroll) {
        unrolled<kTileRows>([&](int r) { rows[r] += kUnroll; });
        panel += kUnroll * kPanel;
      }
      panel = next;
    }

    if (tile.rowCount < kTileRows || column + kPanel > tile.columns) {
      const Sums<T> copy = sums;
      storeEdge(tile, column, copy);
      continue;
    }
    T* const corner = tile.out + column;
    const Index stride = tile.outStride;
    const auto place = [&](int i) { return i / 2 * stride + i % 2 * kLanes<T>; };
    if (tile.addend != nullptr) {
      const T* const addend = tile.addend + column;
      unrolled<2 * kTileRows>([&](int i) { sums[i] += simd::load(addend + place(i)); });
    }
    if (tile.clamps) unrolled<2 * kTileRows>([&](int i) { sums[i] = tile.activated(sums[i]); });
    unrolled<2 * kTileRows>([&](int i) { simd::store(corner + place(i), sums[i]); });
  }
}

template <class T>
[[gnu::noinline]] void multiplyColumns(const Tile<T>& tile) {
  for (Index column = 0; column < tile.columns; ++column) {
    Sums<T> sums{};
    const T* weights = tile.packed + column * tile.packedDepth;
    for (const Run& run : tile.runs) {
      std::array<const T*, kTileRows> rows;
      unrolled<kTileRows>([&](int r) { rows[r] = tile.rows[r] + run.offset; });
      Index k = 0;
      for (; k + 2 * kLanes<T> <= run.length; k += 2 * kLanes<T>) {
        unrolled<2 * kTileRows>([&](int i) {
          const Index half = i % 2 * kLanes<T>;
          sums[i] = simd::madd(simd::load(rows[i / 2] + k + half), simd::load(weights + k + half),
                               sums[i]);
        });
      }
      for (; k < run.length; k += kLanes<T>) {
        // The products are masked, not a factor: what lies past the run may be NaN.
        const auto isInside = simd::firstLanes<Vec<T>>(run.length - k);
        unrolled<kTileRows>([&](int r) {
          sums[2 * r] += isInside ? simd::load(rows[r] + k) * simd::load(weights + k) : Vec<T>{};
        });
      }
      weights += run.length;
    }
    unrolled<kTileRows>([&](int r) {
      if (r >= tile.rowCount) return;
      const Index place = r * tile.outStride + column;
      T sum = simd::sumOfLanes(sums[2 * r] + sums[2 * r + 1]);
      if (tile.bias != nullptr) sum += tile.bias[column];
      if (tile.addend != nullptr) sum += tile.addend[place];
      tile.out[place] = tile.clamps ? tile.activated(simd::splat(sum))[0] : sum;
    });
  }
}

template <class T>
void multiplyTile(const Tile<T>& tile, bool byColumns) {
  if (byColumns) return multiplyColumns(tile);
  if constexpr (std::same_as<T, float>) {
    if (tile.rowCount <= kTileRows / 2 && tile.columns > 4 * kLanes<T>) {
      for (Index row = 0; row < tile.rowCount; ++row) multiplyRow(tile, row);
      return;
    }
  }
  multiplyPanels(tile);
}

template <class T>
void multiplyBlock(const Product<T>& product, Index firstRow, Index rowCount, Index column,
                   Index columns) {
  const Packing& packing = product.packing;
  if constexpr (std::floating_point<T>) {
    // Panels would be mostly empty, or most of the time would go to storing their edges.
    const Index mostColumns = packing.depth <= 32 ? 2 * kLanes<T> - 1 : kLanes<T>;
    if (!packing.byColumns && packing.columns <= mostColumns && packing.depth <= kBlockDepth)
      return multiplySmall(product, 2 * kLanes<T>, firstRow, rowCount);
  }
  Tile<T> tile;
  tile.packedDepth = packing.depth;
  tile.columns = columns;
  tile.outStride = packing.columns;
  tile.low = product.epilogue.low;
  tile.high = product.epilogue.high;

  const Run* run = product.runs.data();
  for (Index done = 0; done < packing.depth;) {
    tile.packed =
        product.packed + column * packing.depth + done * (packing.byColumns ? 1 : 2 * kLanes<T>);
    const T* addend = done > 0 || product.epilogue.accumulates ? product.out : nullptr;
    tile.bias = nullptr;
    if constexpr (std::same_as<T, float>) {
      if (done == 0 && product.epilogue.bias != nullptr) tile.bias = product.epilogue.bias + column;
      if (addend == nullptr) addend = product.epilogue.residual;
    }
    const Run* firstRun = run;
    const Index target =
        packing.depth - done < kBlockDepth * 3 / 2 ? packing.depth : done + kBlockDepth;
    while (done < target) done += run++->length;
    tile.runs = {firstRun, run};
    tile.clamps = done == packing.depth && product.epilogue.clamps();

    for (Index row = firstRow; row < firstRow + rowCount; row += kTileRows) {
      tile.rowCount = std::min<Index>(kTileRows, firstRow + rowCount - row);
      unrolled<kTileRows>([&](int r) {
        tile.rows[r] =
            product.left + product.rowOffsets[row + std::min<Index>(r, tile.rowCount - 1)];
      });
      tile.out = product.out + row * packing.columns + column;
      tile.addend = addend != nullptr ? addend + row * packing.columns + column : nullptr;
      multiplyTile(tile, packing.byColumns);
    }
  }
  if constexpr (std::same_as<T, float>) {
    product.epilogue.finish(product.out + firstRow * packing.columns, rowCount, packing.columns,
                            column, columns);
  }
}

}  // namespace

template <class T>
void gemm(const Product<T>& product) {
  const Index rows = std::ssize(product.rowOffsets);
  const Index depth = product.packing.depth;
  const Index columns = product.packing.columns;
  const Index fitting =
      std::min<Index>(kBlockBytes / sizeof(T) / std::min(depth, kBlockDepth), kMaxBlockColumns);
  const Index width = roundUp(ceilDiv(columns, ceilDiv(columns, fitting)), 2 * kLanes<T>);
  const Index down = ceilDiv(rows, kBlockRows);
  const double cycles = 0.15 * depth * std::min(rows, kBlockRows) * width;
  parallelFor(down * ceilDiv(columns, width), cycles, [&](Index begin, Index end) {
    for (Index block = begin; block < end; ++block) {
      const Index row = block % down * kBlockRows;
      const Index column = block / down * width;
      multiplyBlock(product, row, std::min(kBlockRows, rows - row), column,
                    std::min(width, columns - column));
    }
  });
}

template void gemm(const Product<float>&);
template void gemm(const Product<double>&);
template void gemm(const Product<std::int32_t>&);

}  // namespace argand::compute
