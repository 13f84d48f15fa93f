#include "compute/fft/across.h"

#include <algorithm>

#include "compute/copy.h"
#include "compute/fft/plans.h"
#include "core/parallel.h"

namespace argand::compute {
namespace {

using simd::kLanes, simd::unrolled, simd::Vec;

/// Pointers to one row for each lane, from row `first` on. Lanes past the last row repeat it.
template <class T>
ARGAND_INLINE auto rowsAt(T* data, Index first, Index rows, Index length) {
  std::array<T*, kLanes<std::remove_const_t<T>>> starts;
  unrolled<starts.size()>(
      [&](int lane) { starts[lane] = data + std::min(first + lane, rows - 1) * length; });
  return starts;
}

/// Transposes one plane of those rows into every other vector of `to`, which gives the real or the
/// imaginary parts of an array of points.
template <class T>
[[gnu::noinline]] void loadPart(const T* plane, Index first, Index rows, Index length, Vec<T>* to) {
  const auto starts = rowsAt(plane, first, rows, length);
  for (Index j = 0; j < length; j += kLanes<T>, to += 2 * kLanes<T>) {
    std::array<Vec<T>, kLanes<T>> square;
    unrolled<kLanes<T>>([&](int lane) { square[lane] = simd::load(starts[lane] + j); });
    simd::transpose(square.data());
    unrolled<kLanes<T>>([&](int i) { to[2 * i] = square[i]; });
  }
}

/// The reverse of loadPart, times `scale`. The last tile may overlap the one before it.
template <class T>
[[gnu::noinline]] void storePart(const Vec<T>* from, T scale, T* plane, Index first, Index rows,
                                 Index length) {
  const auto starts = rowsAt(plane, first, rows, length);
  const Index last = std::max<Index>(length - kLanes<T>, 0);
  for (Index next = 0; next < length; next += kLanes<T>) {
    const Index k = std::min(next, last);
    std::array<Vec<T>, kLanes<T>> square;
    unrolled<kLanes<T>>([&](int i) { square[i] = from[2 * (k + i)] * simd::splat(scale); });
    simd::transpose(square.data());
    unrolled<kLanes<T>>([&](int lane) { simd::storeUpTo(starts[lane] + k, square[lane], length); });
  }
}

}  // namespace

/// Each strip of columns, one cache line wide, is copied to scratch, transformed and copied back.
template <class T>
void transformColumns(const LaneFft<T>& plan, const AxisView& view, Planes<const T> in,
                      Planes<T> out, T scale) {
  constexpr Index kStrip = kCacheLine / sizeof(T);
  const Index length = view.length;
  const Index strips = ceilDiv(view.inner, kStrip);
  const Index stageCount = 2 * planePitch(length * kStrip);
  const auto doStrips = [&](Index begin, Index end, T* scratch) {
    const Planes<T> stage = planesAt(scratch, length * kStrip);
    auto* points = reinterpret_cast<Point<T>*>(scratch + stageCount);
    for (Index strip = begin; strip < end; ++strip) {
      const Index first = strip % strips * kStrip;
      const Index width = std::min(kStrip, view.inner - first);
      const Index offset = strip / strips * view.inner * length + first;
      for (const auto& [to, from] : {std::pair{stage.re, in.re}, {stage.im, in.im}})
        copyMatrix(sizeof(T), length, width, {to, kStrip, 1}, {from + offset, view.inner, 1});
      for (Index lane = 0; lane < width; lane += kLanes<T>) {
        plan.transform(stage + lane, kStrip, points);
        for (Index k = 0; k < length; ++k)
          stage.store(k * kStrip + lane, points[k] * simd::splat(scale));
      }
      for (const auto& [to, from] : {std::pair{out.re, stage.re}, {out.im, stage.im}})
        copyMatrix(sizeof(T), length, width, {to + offset, view.inner, 1}, {from, kStrip, 1});
    }
  };
  parallelFor<T>(view.outer * strips, kStrip * transformCycles(length),
                 stageCount + 2 * kLanes<T> * length, doStrips);
}

template <class T>
void transformShortRows(const LaneFft<T>& plan, Index rows, Index length, Planes<const T> in,
                        Planes<T> out, T scale) {
  const Index room = 2 * roundUp(length, kLanes<T>);
  const Index bins = in.im == nullptr ? length / 2 + 1 : length;
  const auto doGroups = [&](Index begin, Index end, Vec<T>* stage) {
    Vec<T>* const results = stage + room;
    std::fill_n(stage, 2 * room, Vec<T>{});
    const T* const values = reinterpret_cast<const T*>(stage);
    for (Index first = begin * kLanes<T>; first < end * kLanes<T>; first += kLanes<T>) {
      loadPart(in.re, first, rows, length, stage);
      if (in.im != nullptr) loadPart(in.im, first, rows, length, stage + 1);
      plan.transform({values, values + kLanes<T>}, 2 * kLanes<T>,
                     reinterpret_cast<Point<T>*>(results));
      if (in.im == nullptr) {
        // The first bin, and the last for an even length, must be exactly real, as RealFft's are.
        results[1] = results[length % 2 == 0 ? length + 1 : 1] = Vec<T>{};
      }
      storePart(results, scale, out.re, first, rows, bins);
      storePart(results + 1, scale, out.im, first, rows, bins);
    }
  };
  parallelFor<Vec<T>>(ceilDiv(rows, kLanes<T>), kLanes<T> * transformCycles(length), 2 * room,
                      doGroups);
}

template void transformColumns(const LaneFft<float>&, const AxisView&, Planes<const float>,
                               Planes<float>, float);
template void transformColumns(const LaneFft<double>&, const AxisView&, Planes<const double>,
                               Planes<double>, double);
template void transformShortRows(const LaneFft<float>&, Index, Index, Planes<const float>,
                                 Planes<float>, float);
template void transformShortRows(const LaneFft<double>&, Index, Index, Planes<const double>,
                                 Planes<double>, double);

}  // namespace argand::compute
