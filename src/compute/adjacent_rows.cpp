#include <array>

#include "compute/micro_kernel.h"
#include "simd/vec.h"

namespace argand::compute {
namespace {

using simd::Floats, simd::unrolled;

// A tile of more vectors would read too far past the last row.
constexpr int kVectors = 4;
constexpr Index kTileRows = 4 * kVectors;

/// Writes the sums of `count` rows, the first of which starts at `left`.
[[gnu::noinline]] void multiplyTile(const float* left, std::span<const LeftLayout::Run> runs,
                                    const float* weights, Index count, float* out) {
  std::array<Floats, kVectors> totals{};
  for (const LeftLayout::Run& run : runs) {
    // Each run has sums of its own, which keeps the error down and lets runs overlap in time.
    std::array<Floats, kVectors> sums{};
    for (const float *at = left + run.offset, *end = at + run.length; at != end; ++at) {
      const Floats weight = simd::splat(*weights++);
      unrolled<kVectors>(
          [&](int v) { sums[v] = simd::madd(simd::load(at + 4 * v), weight, sums[v]); });
    }
    unrolled<kVectors>([&](int v) { totals[v] += sums[v]; });
  }
  unrolled<kVectors>([&](int v) { simd::storeUpTo(out + 4 * v, totals[v], count - 4 * v); });
}

}  // namespace

void multiplyAdjacentRows(const Gemm& /*gemm*/, const GemmOperands& operands,
                          const GemmBlock& block) {
  const Index* const offsets = operands.rowOffsets.data();
  for (Index row = block.firstRow, end = row + block.rows; row < end;) {
    // The offsets rise, so the last of a tile shows whether there is a gap among them.
    Index count = std::min(kTileRows, end - row);
    while (offsets[row + count - 1] != offsets[row] + count - 1) --count;
    multiplyTile(static_cast<const float*>(operands.left) + offsets[row], operands.runs,
                 static_cast<const float*>(operands.weights), count,
                 static_cast<float*>(operands.out) + row);
    row += count;
  }
}

}  // namespace argand::compute
