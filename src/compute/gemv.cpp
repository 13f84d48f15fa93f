#include "compute/gemv.h"

#include <algorithm>
#include <array>

#include "core/parallel.h"
#include "simd/schedule.h"

namespace argand::compute {
namespace {

using simd::kLanes, simd::Vec;

// The sums of a strip stay in the first-level cache while the matrix streams past.
constexpr Index kStripBytes = 4096;
constexpr Index kRowsPerPartialSum = 1024;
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
  std::array<T, kStripBytes / sizeof(T)> sums;
  for (Index k = 0; k < depth;) {
    const bool isFirst = k == 0 && !accumulates;
    const Index end = k + std::min(depth - k, kRowsPerPartialSum);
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

}  // namespace

template <class T>
void multiplyVectors(const GemvSize& size, Batched<T> vectors, Batched<T> matrices, Index rowStride,
                     T* out) {
  constexpr Index kStrip = kStripBytes / sizeof(T);
  const Index strips = ceilDiv(size.columns, kStrip);
  const double cycles = 0.25 * size.depth * std::min(size.columns, kStrip);
  parallelFor(size.count * strips, cycles, [&](Index begin, Index end) {
    for (Index item = begin; item < end; ++item) {
      const Index which = item / strips;
      const Index column = item % strips * kStrip;
      multiplyStrip(vectors.data + which * vectors.stride, size.depth,
                    matrices.data + which * matrices.stride + column, rowStride,
                    std::min(kStrip, size.columns - column), size.accumulates,
                    out + which * size.columns + column);
    }
  });
}

template void multiplyVectors(const GemvSize&, Batched<float>, Batched<float>, Index, float*);
template void multiplyVectors(const GemvSize&, Batched<double>, Batched<double>, Index, double*);

}  // namespace argand::compute
