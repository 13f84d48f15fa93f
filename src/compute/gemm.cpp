#include "compute/gemm.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "compute/epilogue_stage.h"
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
  bool accumulates;                      // adds to what `out` holds, such as earlier blocks' sums
  const EpilogueStage* stage = nullptr;  // none before the last block of depth
  Index firstChannel;
  const float* residual;  // laid out as `out`

  /// Applies the stage to the sums of rows from `row` on. Any past the last row repeat it.
  template <int Vectors, std::size_t Count>
  ARGAND_INLINE void finish(Index row, Index column, std::array<Vec<T>, Count>& sums) const {
    if constexpr (std::same_as<T, float>) {
      const auto residualOf = [&](int r) {
        return residual + std::min(row + r, rowCount - 1) * outStride + column;
      };
      applyStage<Vectors>(stage, firstChannel + column, residualOf, sums);
    }
  }
};

template <class T>
using Sums = std::array<Vec<T>, 2 * kTileRows>;

/// Finishes and stores some rows of a panel, which may lie partly beyond the tile's columns.
template <class T>
[[gnu::noinline]] void storeEdge(const Tile<T>& tile, Index row, Index rows, Index column,
                                 const Sums<T>& given) {
  T* const corner = tile.out + row * tile.outStride + column;
  const auto place = [&](Index i) { return corner + i / 2 * tile.outStride + i % 2 * kLanes<T>; };
  const auto count = [&](Index i) { return tile.columns - column - i % 2 * kLanes<T>; };
  Sums<T> sums = given;
  for (Index i = 0; tile.accumulates && i < 2 * rows; ++i)
    sums[i] += simd::loadUpTo(place(i), count(i));
  tile.template finish<2>(row, column, sums);
  for (Index i = 0; i < 2 * rows; ++i) simd::storeUpTo(place(i), sums[i], count(i));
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
    for (Index p = 0; p < kPanels && column + p * kPanel < tile.columns; ++p)
      storeEdge<float>(tile, row, 1, column + p * kPanel, {copy[2 * p], copy[2 * p + 1]});
  }
}

/// Not inlined: V8 cannot replace a running function by its optimised code, so calls must be short.
template <class T>
[[gnu::noinline]] void multiplyPanels(const Tile<T>& tile) {
  constexpr Index kPanel = 2 * kLanes<T>;
  constexpr int kUnroll = std::same_as<T, float> ? 4 : 1;
  for (Index column = 0; column < tile.columns; column += kPanel) {
    Sums<T> sums{};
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
      storeEdge(tile, 0, tile.rowCount, column, copy);
      continue;
    }
    T* const corner = tile.out + column;
    const Index stride = tile.outStride;
    const auto place = [&](int i) { return i / 2 * stride + i % 2 * kLanes<T>; };
    if (tile.accumulates)
      unrolled<2 * kTileRows>([&](int i) { sums[i] += simd::load(corner + place(i)); });
    tile.template finish<2>(0, column, sums);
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
    T* const out = tile.out + column;
    std::array<Vec<T>, kTileRows> totals;  // only the first lane of each counts
    unrolled<kTileRows>([&](int r) {
      T total = simd::sumOfLanes(sums[2 * r] + sums[2 * r + 1]);
      if (tile.accumulates && r < tile.rowCount) total += out[r * tile.outStride];
      totals[r] = simd::splat(total);
    });
    tile.template finish<1>(0, column, totals);
    unrolled<kTileRows>([&](int r) {
      if (r < tile.rowCount) out[r * tile.outStride] = totals[r][0];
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
  tile.firstChannel = column;

  const Run* run = product.runs.data();
  for (Index done = 0; done < packing.depth;) {
    tile.packed =
        product.packed + column * packing.depth + done * (packing.byColumns ? 1 : 2 * kLanes<T>);
    tile.accumulates = done > 0 || product.epilogue.accumulates;
    const Run* firstRun = run;
    const Index target =
        packing.depth - done < kBlockDepth * 3 / 2 ? packing.depth : done + kBlockDepth;
    while (done < target) done += run++->length;
    tile.runs = {firstRun, run};
    if (done == packing.depth) tile.stage = product.epilogue.firstStage();

    for (Index row = firstRow; row < firstRow + rowCount; row += kTileRows) {
      tile.rowCount = std::min<Index>(kTileRows, firstRow + rowCount - row);
      unrolled<kTileRows>([&](int r) {
        tile.rows[r] =
            product.left + product.rowOffsets[row + std::min<Index>(r, tile.rowCount - 1)];
      });
      tile.out = product.out + row * packing.columns + column;
      tile.residual = product.epilogue.from(row * packing.columns + column).residual;
      multiplyTile(tile, packing.byColumns);
    }
  }
  if constexpr (std::same_as<T, float>) {
    const Index offset = firstRow * packing.columns;
    product.epilogue.from(offset).finish(product.out + offset,
                                         {rowCount, packing.columns, column, columns});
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
