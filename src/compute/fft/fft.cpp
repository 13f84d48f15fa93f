#include "compute/fft/fft.h"

#include <algorithm>

#include "compute/copy.h"
#include "compute/fft/plans.h"
#include "core/parallel.h"

namespace argand::compute {
namespace {

// Beyond this, a strip of transforms outgrows the second-level cache.
constexpr Index kLongestAcross = 2048;
constexpr Index kLongestAlwaysAcross = 32;

bool fitsAcross(Index length, Index count) {
  return count >= 4 && length > 1 && length <= kLongestAcross &&
         primeFactors(length).back() <= kMaxRadix;
}

/// `count` transforms in each of `slices`, with the given distances between their elements.
struct Grid {
  Index slices, count, length, pointStride, transformStride;
};

/// One transform in each lane. A strip one cache line wide is copied out, transformed and copied
/// back.
template <class T>
void transformAcross(const Grid& grid, Planes<const T> in, Planes<T> out, T scale) {
  constexpr Index kStrip = kCacheLine / sizeof(T);
  const auto plan = planOf<LaneFft, T>(grid.length);
  const Index strips = ceilDiv(grid.count, kStrip);
  const Index stageCount = 2 * planePitch(grid.length * kStrip);
  const auto doStrips = [&](Index begin, Index end, T* scratch) {
    const Planes<T> stage = planesAt(scratch, grid.length * kStrip);
    auto* points = reinterpret_cast<Point<T>*>(scratch + stageCount);
    for (Index strip = begin; strip < end; ++strip) {
      const Index first = strip % strips * kStrip;
      const Index width = std::min(kStrip, grid.count - first);
      const Index offset = strip / strips * grid.count * grid.length + first * grid.transformStride;
      for (const auto& [to, from] : {std::pair{stage.re, in.re}, {stage.im, in.im}}) {
        copyMatrix(sizeof(T), grid.length, width, {to, kStrip, 1},
                   {from + offset, grid.pointStride, grid.transformStride});
      }
      for (Index lane = 0; lane < width; lane += simd::kLanes<T>) {
        plan->transform(stage + lane, kStrip, points);
        for (Index k = 0; k < grid.length; ++k)
          stage.store(k * kStrip + lane, points[k] * simd::splat(scale));
      }
      for (const auto& [to, from] : {std::pair{out.re, stage.re}, {out.im, stage.im}}) {
        copyMatrix(sizeof(T), grid.length, width,
                   {to + offset, grid.pointStride, grid.transformStride}, {from, kStrip, 1});
      }
    }
  };
  parallelFor<T>(grid.slices * strips, kStrip * transformCycles(grid.length),
                 stageCount + 2 * simd::kLanes<T> * grid.length, doStrips);
}

/// Calls `body(plan, row, scratch)` for each row.
template <template <class> class Plan, class T, class Body>
void forEachRow(Index rows, Index length, const Body& body) {
  const auto plan = planOf<Plan, T>(length);
  parallelFor<T>(rows, transformCycles(length), plan->scratchCount(),
                 [&](Index begin, Index end, T* scratch) {
                   for (Index row = begin; row < end; ++row) body(*plan, row, scratch);
                 });
}

}  // namespace

bool fftSuits(const AxisView& view) {
  return view.inner == 1 || fitsAcross(view.length, view.inner);
}

template <class T>
void fft(const AxisView& view, Planes<const T> in, Planes<T> out, T scale) {
  const Index length = view.length;
  if (view.inner > 1)
    return transformAcross<T>({view.outer, view.inner, length, view.inner, 1}, in, out, scale);
  if (fitsAcross(length, view.outer) &&
      (length <= kLongestAlwaysAcross || SplitFft<T>::occupancy(length) < 0.7)) {
    return transformAcross<T>({1, view.outer, length, 1, length}, in, out, scale);
  }
  forEachRow<ComplexFft, T>(view.outer, length, [&](const auto& plan, Index row, T* scratch) {
    plan.transform(in + row * length, out + row * length, scale, scratch);
  });
}

template <class T>
void rfft(Index rows, Index length, const T* samples, Planes<T> bins, T scale) {
  forEachRow<RealFft, T>(rows, length, [&](const auto& plan, Index row, T* scratch) {
    plan.forward({samples + row * length, length, nullptr}, bins + row * (length / 2 + 1), scale,
                 scratch);
  });
}

template <class T>
void irfft(Index rows, Index length, Planes<const T> bins, T* samples, T scale) {
  forEachRow<RealFft, T>(rows, length, [&](const auto& plan, Index row, T* scratch) {
    plan.inverse(bins + row * (length / 2 + 1), samples + row * length, scale, scratch);
  });
}

template void fft(const AxisView&, Planes<const float>, Planes<float>, float);
template void fft(const AxisView&, Planes<const double>, Planes<double>, double);
template void rfft(Index, Index, const float*, Planes<float>, float);
template void rfft(Index, Index, const double*, Planes<double>, double);
template void irfft(Index, Index, Planes<const float>, float*, float);
template void irfft(Index, Index, Planes<const double>, double*, double);

}  // namespace argand::compute
