// Many processors multiply four bytes by four, and add them, in one instruction. That is twice the
// work of a product of int16 pairs. A left row fits in bytes once it is moved by an offset of its
// own, and the offsets and the weights' zero points are then taken out of the finished sums.
#include <algorithm>
#include <array>

#include "compute/byte_weights.h"
#include "compute/micro_kernel.h"
#include "simd/schedule.h"

namespace argand::compute {
namespace {

using simd::bitCast, simd::load, simd::unrolled;
using Bytes = simd::Vec<std::int8_t>;
using Int16s = simd::Vec<std::int16_t>;
using Sums = simd::Int32s;

constexpr int kTileRows = 5;
constexpr Index kMostQuadBytes = 2 * kMostQuadDepth;

/// Multiplies the lanes, and adds each four neighbours to a sum. Relaxed SIMD leaves it to the
/// processor whether `left` is signed, and whether two products may overflow 16 bits.
ARGAND_INLINE Sums addDotOfQuads(Bytes weights, Bytes left, Sums sums) {
#ifdef __wasm_relaxed_simd__
  return bitCast<Sums>(wasm_i32x4_relaxed_dot_i8x16_i7x16_add(
      bitCast<v128_t>(weights), bitCast<v128_t>(left), bitCast<v128_t>(sums)));
#else
  for (int i = 0; i < 16; ++i) sums[i / 4] += weights[i] * left[i];
  return sums;
#endif
}

/// The number that the byte 0x80 is in `left`: 128 or -128 if the dot product is exact. An engine
/// must make the same choice each time.
int valueOfHighBit() {
  static const volatile std::int8_t kHighBit = -128;
  const Bytes extreme = simd::splat<std::int8_t>(kHighBit);
  // With 0xFF too, a pair of products overflows 16 bits whichever way the bytes are read.
  const Sums sums = addDotOfQuads(extreme, extreme | bitCast<Bytes>(Sums{0, -1, 0, 0}), Sums{});
  if (sums[0] == 4 * -128 * 128 && sums[1] == 4 * -128 * 255) return 128;
  return sums[0] == 4 * -128 * -128 && sums[1] == 4 * -128 * -1 ? -128 : 0;
}

/// A row of the left matrix, as bytes.
struct QuadRow {
  std::int32_t offset;  // what was added to each value
  std::int32_t sum;     // of the values
  alignas(kCacheLine) std::array<std::int8_t, kMostQuadBytes> bytes;
};

/// Moves a row's least value to `leastByte`. Returns false if its values are too far apart.
[[gnu::noinline]] bool narrowRow(const std::int32_t* pairs, std::span<const LeftLayout::Run> runs,
                                 std::int16_t leastByte, QuadRow& row) {
  std::array<std::int32_t, kMostQuadDepth + 8> joined;
  std::int32_t* end = joined.data();
  for (const auto [offset, length] : runs) {
    for (Index i = 0; i < length; i += 4) simd::store(end + i, load(pairs + offset + i));
    end += length;
  }
  unrolled<2>([&](int half) { simd::store(end + 4 * half, Sums{}); });

  Int16s low{}, high{};
  Sums sums{};
  for (const std::int32_t* from = joined.data(); from < end; from += 4) {
    const Sums both = load(from);
    const auto values = bitCast<Int16s>(both);
    low = values < low ? values : low;
    high = values > high ? values : high;
    sums += (both >> 16) + (both << 16 >> 16);
  }
  const int least = __builtin_reduce_min(low);
  if (__builtin_reduce_max(high) - least > 255) return false;
  row.offset = leastByte - least;
  row.sum = simd::sumOfLanes(sums);

  const Bytes offset = simd::splat(static_cast<std::int8_t>(row.offset));
  std::int8_t* to = row.bytes.data();
  for (const std::int32_t* from = joined.data(); from < end; from += 8, to += 16) {
    const auto lowBytes = [&](int i) { return bitCast<Bytes>(load(from + i) & 0x00FF00FF); };
    simd::store(to, offset + __builtin_shufflevector(lowBytes(0), lowBytes(4), 0, 2, 4, 6, 8, 10,
                                                     12, 14, 16, 18, 20, 22, 24, 26, 28, 30));
  }
  return true;
}

using TileSums = std::array<Sums, 2 * kTileRows>;

/// Two steps of a panel make a quad for each column. As in gemm.cpp, this is not inlined.
[[gnu::noinline]] void multiplyTile(const QuadRow* rows, const std::int8_t* steps, Index quads,
                                    TileSums& out) {
  TileSums sums{};
  const std::int8_t* left = rows->bytes.data();
  for (const std::int8_t* const end = left + 4 * quads; left != end;
       left += 4, steps += 2 * kBytePanelStep) {
    const auto even = bitCast<Int16s>(load(steps)),
               odd = bitCast<Int16s>(load(steps + kBytePanelStep));
    const std::array weights{
        bitCast<Bytes>(__builtin_shufflevector(even, odd, 0, 8, 1, 9, 2, 10, 3, 11)),
        bitCast<Bytes>(__builtin_shufflevector(even, odd, 4, 12, 5, 13, 6, 14, 7, 15))};
    unrolled<kTileRows>([&](int r) __attribute__((always_inline)) {
      const auto* const quad = reinterpret_cast<const std::int32_t*>(left + r * sizeof(QuadRow));
      const auto repeated = bitCast<Bytes>(simd::splat(*quad));
      unrolled<2>([&](int half) {
        sums[2 * r + half] = addDotOfQuads(weights[half], repeated, sums[2 * r + half]);
      });
      if (r == 1) simd::scheduleHere(left, 0, sums[0], sums[1], sums[2], sums[3]);
    });
  }
  out = sums;
}

}  // namespace

bool hasExactDotOfQuads() {
#if defined(__wasm__) && !defined(__wasm_relaxed_simd__)
  return false;
#else
  return valueOfHighBit() != 0;
#endif
}

void multiplyByByteQuads(const Gemm& gemm, const GemmOperands& operands, const GemmBlock& block) {
  const Index quads = ceilDiv(gemm.depth(), 2), panelBytes = (gemm.depth() + 1) * kBytePanelStep;
  const std::int16_t leastByte = valueOfHighBit() < 0 ? -128 : 0;
  const auto* const firstPanel = static_cast<const std::int8_t*>(operands.weights) +
                                 block.firstColumn / kBytePanel * panelBytes;
  std::array<QuadRow, kTileRows> rows;
  std::array<Sums, kMostCachedColumns / 4> columnSums;

  // A row of ones goes before the block, and gives the sum of each column's weights. If the depth
  // is odd, the last quad reads beyond its panel, and that cancels with the same bytes in this sum.
  std::fill_n(rows[0].bytes.data(), 4 * quads, 1);
  for (Index top = -1; top < block.rows; top += kTileRows) {
    const Index first = top < 0 ? 1 : 0, count = std::min<Index>(kTileRows, block.rows - top);
    for (Index r = first; r < count; ++r) {
      const auto* const pairs = static_cast<const std::int32_t*>(operands.left) +
                                operands.rowOffsets[block.firstRow + top + r];
      if (!narrowRow(pairs, operands.runs, leastByte, rows[r]))
        return multiplyByBytePanels(gemm, operands, block);
    }
    const std::int8_t* panel = firstPanel;
    for (Index column = 0; column < block.columns; column += kBytePanel, panel += panelBytes) {
      TileSums sums;
      multiplyTile(rows.data(), panel + kBytePanelStep, quads, sums);
      for (int half = 0; half < 2; ++half) {
        const Index left = column + 4 * half;
        if (top < 0) columnSums[left / 4] = sums[half];
        simd::Vec<std::int16_t, 4> twice;
        std::memcpy(&twice, panel + half * kBytePanel, sizeof twice);
        const Sums zeroPoints = __builtin_convertvector(twice, Sums) >> 8;
        auto* out = static_cast<std::int32_t*>(operands.out) +
                    (block.firstRow + top + first) * gemm.columns() + block.firstColumn + left;
        for (Index r = first; r < count; ++r, out += gemm.columns()) {
          const Sums excess = rows[r].offset * columnSums[left / 4] + rows[r].sum * zeroPoints;
          simd::storeUpTo(out, sums[2 * r + half] - excess, block.columns - left);
        }
      }
    }
  }
}

}  // namespace argand::compute
