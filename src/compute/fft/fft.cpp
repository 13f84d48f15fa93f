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
BatchFft<T>::BatchFft(FftKind kind, const AxisView& view, T scale)
    : kind_(kind), view_(view), scale_(scale) {
  if (view.inner == 1) {
    if (kind == FftKind::RealForward || kind == FftKind::RealInverse) {
      real_ = planOf<RealFft, T>(view.length);
    } else {
      complex_ = planOf<ComplexFft, T>(view.length);
    }
    const double cycles = real_ ? real_->cycles() : complex_->cycles();
    if (kind == FftKind::RealInverse || !isFasterAcross<T>(view.outer, view.length, cycles)) return;
    real_ = nullptr;
    complex_ = nullptr;
  }
  lanes_ = planOf<LaneFft, T>(view.length);
}

template <class T>
Int BatchFft<T>::bytes() const {
  if (lanes_) return lanes_->bytes();
  return real_ ? real_->bytes() : complex_->bytes();
}

template <class T>
void BatchFft<T>::run(Planes<const T> in, Planes<T> out) const {
  // The inverse transform is the forward one with the real and imaginary parts exchanged.
  if (kind_ == FftKind::Inverse) {
    in = in.swapped();
    out = out.swapped();
  }
  if (kind_ == FftKind::RealForward) in.im = nullptr;
  if (view_.inner > 1) return transformColumns<T>(*lanes_, view_, in, out, scale_);
  const Index rows = view_.outer, length = view_.length, bins = length / 2 + 1;
  if (lanes_) return transformShortRows<T>(*lanes_, rows, length, in, out, scale_);
  if (complex_) {
    return forEachRow<T>(*complex_, rows, [&](Index row, T* scratch) {
      complex_->transform(in + row * length, out + row * length, scale_, scratch);
    });
  }
  forEachRow<T>(*real_, rows, [&](Index row, T* scratch) {
    if (kind_ == FftKind::RealForward) {
      real_->forward({in.re + row * length, length, nullptr}, out + row * bins, scale_, scratch);
    } else {
      real_->inverse(in + row * bins, out.re + row * length, scale_, scratch);
    }
  });
}

template class BatchFft<float>;
template class BatchFft<double>;

}  // namespace argand::compute
