#include <algorithm>
#include <array>
#include <tuple>

#include "compute/dot_products.h"
#include "compute/epilogue_stage.h"
#include "compute/micro_kernel.h"
#include "simd/schedule.h"

namespace argand::compute {
namespace {

using simd::kLanes, simd::unrolled, simd::Vec;
using Run = LeftLayout::Run;

// V8 has fifteen vector registers on x64. Four rows need twelve: eight for the sums, two for the
// panel, one for a factor and one for a product.
constexpr int kTileRows = 4;

/// Some rows of the result, over one block of the weights.
template <class T>
struct Tile {
  std::array<const T*, kTileRows> rows;  // those past rowCount repeat the last
  Index rowCount;
  std::span<const Run> runs;
  const T* packed;
  Index packedDepth;
  Index columns;
  T* out;
  Index outStride;
  bool accumulates;                      // adds to what `out` holds, such as earlier blocks' sums
  const EpilogueStage* stage = nullptr;  // null until the last block of depth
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

/// It is not inlined, because V8 cannot replace a running function by its optimised code. Short
/// calls let that code take over soon.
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
    DotProducts<T> products;
    const T* weights = tile.packed + column * tile.packedDepth;
    for (const Run& run : tile.runs) {
      std::array<const T*, kTileRows> rows;
      unrolled<kTileRows>([&](int r) { rows[r] = tile.rows[r] + run.offset; });
      products.add(rows, weights, run.length);
      weights += run.length;
    }
    T* const out = tile.out + column;
    const auto sums = products.totals();
    std::array<Vec<T>, kTileRows> totals;  // only the first lane of each counts
    unrolled<kTileRows>([&](int r) {
      T total = sums[r / kLanes<T>][r % kLanes<T>];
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
void multiplyPanelsOrRows(const Tile<T>& tile) {
  if constexpr (std::same_as<T, float>) {
    if (tile.rowCount <= kTileRows / 2 && tile.columns > 4 * kLanes<T>) {
      for (Index row = 0; row < tile.rowCount; ++row) multiplyRow(tile, row);
      return;
    }
  }
  multiplyPanels(tile);
}

/// Calls `MultiplyTile` on each tile of a block, for one block of depth after another. The weights
/// are in panels of `Panel` columns.
template <class T, Index Panel, void (&MultiplyTile)(const Tile<T>&)>
void forEachTile(Index depth, Index outStride, const GemmOperands& operands,
                 const GemmBlock& block) {
  const auto [firstRow, rowCount, column, columns] = block;
  Tile<T> tile;
  tile.packedDepth = depth;
  tile.columns = columns;
  tile.outStride = outStride;
  tile.firstChannel = column;

  const Run* run = operands.runs.data();
  for (Index done = 0; done < depth;) {
    tile.packed = static_cast<const T*>(operands.weights) + column * depth + done * Panel;
    tile.accumulates = done > 0 || operands.epilogue.accumulates;
    const Run* firstRun = run;
    const Index target = depth - done < kBlockDepth * 3 / 2 ? depth : done + kBlockDepth;
    while (done < target) done += run++->length;
    tile.runs = {firstRun, run};
    if (done == depth) tile.stage = operands.epilogue.firstStage();

    for (Index row = firstRow; row < firstRow + rowCount; row += kTileRows) {
      tile.rowCount = std::min<Index>(kTileRows, firstRow + rowCount - row);
      unrolled<kTileRows>([&](int r) {
        tile.rows[r] = static_cast<const T*>(operands.left) +
                       operands.rowOffsets[row + std::min<Index>(r, tile.rowCount - 1)];
      });
      tile.out = static_cast<T*>(operands.out) + row * outStride + column;
      tile.residual = operands.epilogue.from(row * outStride + column).residual;
      MultiplyTile(tile);
    }
  }
}

}  // namespace

template <class T>
void multiplyByPanels(const Gemm& gemm, const GemmOperands& operands, const GemmBlock& block) {
  forEachTile<T, 2 * kLanes<T>, multiplyPanelsOrRows<T>>(gemm.depth(), gemm.columns(), operands,
                                                         block);
}

template <class T>
void multiplyByColumns(const Gemm& gemm, const GemmOperands& operands, const GemmBlock& block) {
  forEachTile<T, 1, multiplyColumns<T>>(gemm.depth(), gemm.columns(), operands, block);
}

template void multiplyByPanels<float>(const Gemm&, const GemmOperands&, const GemmBlock&);
template void multiplyByPanels<double>(const Gemm&, const GemmOperands&, const GemmBlock&);
template void multiplyByPanels<std::int32_t>(const Gemm&, const GemmOperands&, const GemmBlock&);
template void multiplyByColumns<float>(const Gemm&, const GemmOperands&, const GemmBlock&);
template void multiplyByColumns<double>(const Gemm&, const GemmOperands&, const GemmBlock&);
template void multiplyByColumns<std::int32_t>(const Gemm&, const GemmOperands&, const GemmBlock&);

}  // namespace argand::compute
