#include <algorithm>
#include <array>

#include "compute/byte_weights.h"
#include "compute/micro_kernel.h"
#include "simd/vec.h"

namespace argand::compute {
namespace {

using simd::bitCast, simd::unrolled;
using Int16s = simd::Vec<std::int16_t>;
using Sums = simd::Vec<std::uint32_t>;  // unsigned, so that they may wrap around

constexpr int kTileRows = 4;

// This many steps are widened to 16 bits at once. They take 24 KB, and stay in the first-level
// cache while all rows of a block pass over them.
constexpr Index kWidenedSteps = 768;
static_assert(kWidenedSteps >= LeftLayout::kLongestRun);

/// Multiplies the lanes, and adds each two neighbours.
ARGAND_INLINE Sums dotOfPairs(Int16s a, Int16s b) {
#ifdef __wasm_simd128__
  return bitCast<Sums>(wasm_i32x4_dot_i16x8(bitCast<v128_t>(a), bitCast<v128_t>(b)));
#else
  Sums sums;
  for (int i = 0; i < 4; ++i)
    sums[i] = static_cast<std::uint32_t>(a[2 * i] * b[2 * i] + a[2 * i + 1] * b[2 * i + 1]);
  return sums;
#endif
}

/// One step of a panel: the pairs of four columns, twice.
using Step = std::array<Int16s, 2>;

ARGAND_INLINE Step loadStep(const std::int8_t* from, const Step& zeroPoints) {
  Step step;
  unrolled<2>([&](int half) {
    simd::Vec<std::int8_t, kBytePanel> bytes;
    std::memcpy(&bytes, from + half * kBytePanel, sizeof bytes);
    step[half] = __builtin_convertvector(bytes, Int16s) - zeroPoints[half];
  });
  return step;
}

/// Some rows of the result, over some columns and runs.
struct Tile {
  const std::int32_t* left;  // each element is a pair
  const Index* rowOffsets;
  std::span<const LeftLayout::Run> runs;
  Index columns;
  std::uint32_t* out;
  Index outStride;
  const std::int8_t* panels;
  Index panelBytes;
  Index firstStep;  // that of the runs; `out` has the sums of those before it
  std::int16_t* widened;
};

/// Stores the sums of a panel, which may lie partly beyond the tile's columns.
[[gnu::noinline]] void storeEdge(const Tile& tile, Index column, const Sums* sums, Index rows) {
  for (Index row = 0; row < rows; ++row) {
    std::uint32_t* const out = tile.out + row * tile.outStride + column;
    const auto* const lanes = reinterpret_cast<const std::uint32_t*>(sums + 2 * row);
    for (Index i = 0; i < std::min(kBytePanel, tile.columns - column); ++i)
      out[i] = lanes[i] + (tile.firstStep > 0 ? out[i] : 0);
  }
}

/// The first tile of a block widens the weights as it goes, which hides the wait for memory, and
/// keeps them for the others. As in gemm.cpp, this is not inlined, and each step ends in a branch.
template <int Rows, bool Widens>
[[gnu::noinline]] void multiplyTile(const Tile& tile) {
  constexpr int kUnroll = Widens ? 1 : 4;
  std::int16_t* widened = tile.widened;
  for (Index column = 0; column < tile.columns; column += kBytePanel) {
    std::array<Sums, 2 * Rows> sums{};
    const std::int8_t* bytes = tile.panels + column / kBytePanel * tile.panelBytes;
    const Step zeroPoints = loadStep(bytes, {});
    bytes += (tile.firstStep + 1) * kBytePanelStep;
    for (const LeftLayout::Run& run : tile.runs) {
      std::array<const std::int32_t*, Rows> rows;
      unrolled<Rows>([&](int r) { rows[r] = tile.left + tile.rowOffsets[r] + run.offset; });
      const std::int8_t* from = bytes;
      std::int16_t* kept = widened;
      const auto isLastStep = [&](int k, Index left) __attribute__((always_inline)) {
        std::int16_t* const step = kept + k * kBytePanelStep;
        const Step weights = Widens ? loadStep(from + k * kBytePanelStep, zeroPoints)
                                    : Step{simd::load(step), simd::load(step + kBytePanel)};
        if constexpr (Widens && Rows > 1)
          unrolled<2>([&](int half) { simd::store(step + half * kBytePanel, weights[half]); });
        unrolled<Rows>([&](int r) __attribute__((always_inline)) {
          const auto pair = bitCast<Int16s>(simd::splat(rows[r][k]));
          unrolled<2>([&](int half) { sums[2 * r + half] += dotOfPairs(pair, weights[half]); });
        });
        return left == k + 1;
      };
      for (Index left = run.length; !simd::anyOf<kUnroll>(
               [&](int k) __attribute__((always_inline)) { return isLastStep(k, left); });
           left -= kUnroll) {
        unrolled<Rows>([&](int r) { rows[r] += kUnroll; });
        from += kUnroll * kBytePanelStep;
        kept += kUnroll * kBytePanelStep;
      }
      bytes += run.length * kBytePanelStep;
      widened += run.length * kBytePanelStep;
    }

    if (column + kBytePanel > tile.columns) {
      const auto copy = sums;
      return storeEdge(tile, column, copy.data(), Rows);
    }
    std::uint32_t* const corner = tile.out + column;
    const Index stride = tile.outStride;
    const auto place = [&](int i) { return corner + i / 2 * stride + i % 2 * 4; };
    if (tile.firstStep > 0) unrolled<2 * Rows>([&](int i) { sums[i] += simd::load(place(i)); });
    unrolled<2 * Rows>([&](int i) { simd::store(place(i), sums[i]); });
  }
}

}  // namespace

void multiplyByBytePanels(const Gemm& gemm, const GemmOperands& operands, const GemmBlock& block) {
  alignas(kCacheLine) std::array<std::int16_t, kWidenedSteps * kBytePanelStep> widened;
  const Index depth = gemm.depth();
  Tile tile;
  tile.left = static_cast<const std::int32_t*>(operands.left);
  tile.outStride = gemm.columns();
  tile.panelBytes = (depth + 1) * kBytePanelStep;
  tile.widened = widened.data();

  const LeftLayout::Run* run = operands.runs.data();
  for (Index done = 0, steps = 0; done < depth; done += steps) {
    const LeftLayout::Run* const firstRun = run;
    for (steps = 0; done + steps < depth && steps + run->length <= kWidenedSteps;)
      steps += run++->length;
    tile.runs = {firstRun, run};
    tile.firstStep = done;

    const Index endRow = block.firstRow + block.rows, endColumn = block.firstColumn + block.columns;
    for (Index column = block.firstColumn; column < endColumn; column += tile.columns) {
      tile.columns = std::min(kWidenedSteps / steps * kBytePanel, endColumn - column);
      tile.panels =
          static_cast<const std::int8_t*>(operands.weights) + column / kBytePanel * tile.panelBytes;
      for (Index row = block.firstRow; row < endRow;) {
        tile.rowOffsets = &operands.rowOffsets[row];
        tile.out = static_cast<std::uint32_t*>(operands.out) + row * tile.outStride + column;
        if (endRow - row < kTileRows) {
          multiplyTile<1, true>(tile);
          ++row;
          continue;
        }
        row == block.firstRow ? multiplyTile<kTileRows, true>(tile)
                              : multiplyTile<kTileRows, false>(tile);
        row += kTileRows;
      }
    }
  }
}

}  // namespace argand::compute
