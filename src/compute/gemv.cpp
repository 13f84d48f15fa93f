#include <algorithm>
#include <array>

#include "compute/dot_products.h"
#include "compute/micro_kernel.h"
#include "simd/schedule.h"

namespace argand::compute {
namespace {

using simd::kLanes, simd::Vec;

constexpr int kStreams = 6;

template <class T, int Rows>
[[gnu::noinline]] void addScaledRows(const T* factors, Index apart, const T* rows, Index rowStride,
                                     Index width, T* sums) {
  std::array<Vec<T>, Rows> splats;
  simd::unrolled<Rows>([&](int r) { splats[r] = simd::splat(factors[r * apart]); });
  for (const T* end = sums + width; sums < end; sums += 4 * kLanes<T>, rows += 4 * kLanes<T>) {
    std::array<Vec<T>, 4> totals;
    simd::unrolled<4>([&](int v) { totals[v] = simd::load(sums + v * kLanes<T>); });
    simd::unrolled<Rows>([&](int r) {
      const T* row = rows + r * apart * rowStride;
      simd::unrolled<4>([&](int v) {
        totals[v] = simd::madd(splats[r], simd::load(row + v * kLanes<T>), totals[v]);
      });
      if (r + 1 < Rows) simd::scheduleHere(sums, r, totals[0], totals[1], totals[2], totals[3]);
    });
    simd::unrolled<4>([&](int v) { simd::store(sums + v * kLanes<T>, totals[v]); });
  }
}

template <class T>
void multiplyStrip(const T* vector, Index depth, const T* matrix, Index rowStride, Index width,
                   bool accumulates, T* out) {
  std::array<T, kStreamedBytes / sizeof(T)> sums;
  for (Index k = 0; k < depth;) {
    const bool isFirst = k == 0 && !accumulates;
    const Index end = k + std::min(depth - k, kBlockDepth);
    std::fill_n(sums.begin(), roundUp(width, 4 * kLanes<T>), T{0});
    // The rows of one call lie far apart, so that each is part of a long stream for the prefetcher.
    const Index apart = (end - k) / kStreams;
    for (Index i = k; i < k + apart; ++i)
      addScaledRows<T, kStreams>(vector + i, apart, matrix + i * rowStride, rowStride, width,
                                 sums.data());
    for (k += kStreams * apart; k < end; ++k)
      addScaledRows<T, 1>(vector + k, 0, matrix + k * rowStride, 0, width, sums.data());
    for (Index i = 0; i < width; ++i) out[i] = isFirst ? sums[i] : out[i] + sums[i];
  }
}

/// Writes the dot products of a vector with `count` columns, or adds them to the output.
template <class T>
[[gnu::noinline]] void multiplyColumns(const T* vector, Index depth, const T* matrix, Index stride,
                                       Index count, bool accumulates, T* out) {
  constexpr int kColumns = DotProducts<T>::kRows;
  for (; count > 0; count -= kColumns, matrix += kColumns * stride, out += kColumns) {
    std::array<const T*, kColumns> columns;
    simd::unrolled<kColumns>(
        [&](int c) { columns[c] = matrix + std::min<Index>(c, count - 1) * stride; });
    DotProducts<T> products;
    products.add(columns, vector, depth);
    auto totals = products.totals();
    simd::unrolled<kColumns / kLanes<T>>([&](int v) {
      const int first = v * kLanes<T>;
      if (accumulates) totals[v] += simd::loadUpTo(out + first, count - first);
      simd::storeUpTo(out + first, totals[v], count - first);
    });
  }
}

}  // namespace

template <class T>
void multiplyRowByColumns(const Gemm& gemm, const GemmOperands& operands, const GemmBlock& block) {
  const Index depth = gemm.depth();
  const T* const matrix = static_cast<const T*>(operands.weights) + block.firstColumn * depth;
  for (Index k = 0; k < depth; k += kBlockDepth) {
    multiplyColumns(static_cast<const T*>(operands.left) + k, std::min(depth - k, kBlockDepth),
                    matrix + k, depth, block.columns, k > 0 || operands.epilogue.accumulates,
                    static_cast<T*>(operands.out) + block.firstColumn);
  }
}

template <class T>
void multiplyRowByRows(const Gemm& gemm, const GemmOperands& operands, const GemmBlock& block) {
  multiplyStrip(static_cast<const T*>(operands.left), gemm.depth(),
                static_cast<const T*>(operands.weights) + block.firstColumn, gemm.columns(),
                block.columns, operands.epilogue.accumulates,
                static_cast<T*>(operands.out) + block.firstColumn);
}

template void multiplyRowByColumns<float>(const Gemm&, const GemmOperands&, const GemmBlock&);
template void multiplyRowByColumns<double>(const Gemm&, const GemmOperands&, const GemmBlock&);
template void multiplyRowByRows<float>(const Gemm&, const GemmOperands&, const GemmBlock&);
template void multiplyRowByRows<double>(const Gemm&, const GemmOperands&, const GemmBlock&);

}  // namespace argand::compute
