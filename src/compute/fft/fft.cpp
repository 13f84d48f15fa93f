#include "compute/fft/fft.h"

#include <cmath>

#include "compute/fft/across.h"
#include "compute/fft/plans.h"
#include "core/parallel.h"

namespace argand::compute {
namespace {

bool fitsAcross(Index length, Index count) {
  return count >= 4 && length > 1 && length <= kLongestAcross && std::isfinite(laneCycles(length));
}

/// Whether rows are faster with one in each lane than one after another at `cyclesEach`.
template <class T>
bool isFasterAcross(Index rows, Index length, double cyclesEach) {
  constexpr double kCyclesPerRow = 60, kTransposeCycles = 5;
  // A single transform of such a length already uses every lane well.
  if (length % 8 == 0 && length > 64) return false;
  if (!fitsAcross(length, rows)) return false;
  const auto groups = static_cast<double>(ceilDiv(rows, simd::kLanes<T>));
  return groups * (laneCycles(length) + kTransposeCycles * length) <
         rows * (cyclesEach + kCyclesPerRow);
}

/// Calls `body(row, scratch)` for each row.
template <class T, class Plan, class Body>
void forEachRow(const Plan& plan, Index rows, const Body& body) {
  parallelFor<T>(rows, plan.cycles(), plan.scratchCount(), [&](Index begin, Index end, T* scratch) {
    for (Index row = begin; row < end; ++row) body(row, scratch);
  });
}

}  // namespace

bool fftSuits(const AxisView& view) {
  return view.inner == 1 || fitsAcross(view.length, view.inner);
}

template <class T>
void fft(const AxisView& view, Planes<const T> in, Planes<T> out, T scale) {
  if (view.inner > 1) return transformColumns<T>(view, in, out, scale);
  const Index rows = view.outer, length = view.length;
  const auto plan = planOf<ComplexFft, T>(length);
  if (isFasterAcross<T>(rows, length, plan->cycles()))
    return transformShortRows<T>(rows, length, in, out, scale);
  forEachRow<T>(*plan, rows, [&](Index row, T* scratch) {
    plan->transform(in + row * length, out + row * length, scale, scratch);
  });
}

template <class T>
void rfft(Index rows, Index length, const T* samples, Planes<T> bins, T scale) {
  const auto plan = planOf<RealFft, T>(length);
  if (isFasterAcross<T>(rows, length, plan->cycles()))
    return transformShortRows<T>(rows, length, {samples, nullptr}, bins, scale);
  forEachRow<T>(*plan, rows, [&](Index row, T* scratch) {
    plan->forward({samples + row * length, length, nullptr}, bins + row * (length / 2 + 1), scale,
                  scratch);
  });
}

template <class T>
void irfft(Index rows, Index length, Planes<const T> bins, T* samples, T scale) {
  const auto plan = planOf<RealFft, T>(length);
  forEachRow<T>(*plan, rows, [&](Index row, T* scratch) {
    plan->inverse(bins + row * (length / 2 + 1), samples + row * length, scale, scratch);
  });
}

template void fft(const AxisView&, Planes<const float>, Planes<float>, float);
template void fft(const AxisView&, Planes<const double>, Planes<double>, double);
template void rfft(Index, Index, const float*, Planes<float>, float);
template void rfft(Index, Index, const double*, Planes<double>, double);
template void irfft(Index, Index, Planes<const float>, float*, float);
template void irfft(Index, Index, Planes<const double>, double*, double);

}  // namespace argand::compute
