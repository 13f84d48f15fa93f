#include "compute/fft/real_fft.h"

#include <algorithm>

#include "compute/interleave.h"
#include "simd/shuffle.h"

namespace argand::compute {
namespace {

using simd::kLanes;

/// Turns the transform of packed samples into their spectrum, or back. Bins k and `points - k` are
/// computed together, from the same two inputs. Both arrays have `points + 1` values.
template <class T, bool IsInverse>
[[gnu::noinline]] void untangle(Planes<const T> in, Planes<T> out, const Point<T>* twiddles,
                                Index points) {
  const auto half = simd::constantOf<simd::Vec<T>, 0.5>();
  const auto mix = [&](Point<T> twiddle, Point<T>& low, Point<T>& high)
                       __attribute__((always_inline)) {
                         // The twiddles include the factor 1/2 of the forward direction, so
                         // the caller doubles the inverse.
                         const Point<T> even = Point<T>{low.re + high.re, low.im - high.im} * half;

                         const Point<T> odd = Point<T>{low.re - high.re, low.im + high.im} *
                                              (IsInverse ? conj(twiddle) : twiddle);
                         low = even + odd;
                         high = {even.re - odd.re, odd.im - even.im};
                       };
  // The last vector may cross the middle, and write some bins twice. The scalar loop below is only
  // for tiny lengths.
  const Index vectors = std::min(points / 2 / kLanes<T> + 1, (points + 1) / kLanes<T>);
  const Index k = vectors * kLanes<T>;
  Planes<const T> inLow = in, inHigh = in + (points + 1);
  Planes<T> outLow = out, outHigh = out + (points + 1);
  for (const Point<T>* end = twiddles + vectors; twiddles != end; ++twiddles) {
    inHigh = inHigh + -kLanes<T>;
    outHigh = outHigh + -kLanes<T>;
    Point<T> low = inLow.load(0);
    Point<T> high = reversed<T>(inHigh.load(0));
    mix(*twiddles, low, high);
    outHigh.store(0, reversed<T>(high));
    outLow.store(0, low);
    inLow = inLow + kLanes<T>;
    outLow = outLow + kLanes<T>;
  }
  for (int lane = 0; k + lane <= points / 2; ++lane) {
    Point<T> low = splatRoot<T>({in.re[k + lane], in.im[k + lane]});
    Point<T> high = splatRoot<T>({in.re[points - k - lane], in.im[points - k - lane]});
    mix(splatRoot<T>({twiddles->re[lane], twiddles->im[lane]}), low, high);
    out.store(points - k - lane, high, 1);
    out.store(k + lane, low, 1);
  }
}

template <class T>
T sampleOf(const typename RealFft<T>::Frame& frame, Index i) {
  if (i >= frame.count) return 0;
  return frame.window != nullptr ? frame.samples[i] * frame.window[i] : frame.samples[i];
}

/// Even samples go to the real plane and odd ones to the imaginary.
template <class T, bool HasWindow>
void packPairs(const typename RealFft<T>::Frame& frame, Index points, Planes<T> out) {
  constexpr int kVectors = 4;
  constexpr Index kStep = kVectors * kLanes<T>;
  const T* from = frame.samples;
  const T* weights = frame.window;
  const Index whole = frame.count / (2 * kStep) * kStep;
  for (Planes<T> to = out; to.re != out.re + whole; to = to + kStep, from += 2 * kStep) {
    simd::unrolled<kVectors>([&](int v) {
      const Index at = 2 * v * kLanes<T>;
      Point<T> pair{simd::load(from + at), simd::load(from + at + kLanes<T>)};
      if constexpr (HasWindow) {
        pair.re *= simd::load(weights + at);
        pair.im *= simd::load(weights + at + kLanes<T>);
      }
      simd::deinterleave(pair.re, pair.im);
      to.store(v * kLanes<T>, pair);
    });
    if constexpr (HasWindow) weights += 2 * kStep;
  }
  Index i = whole;
  for (; 2 * i < frame.count; ++i) {
    out.re[i] = sampleOf<T>(frame, 2 * i);
    out.im[i] = sampleOf<T>(frame, 2 * i + 1);
  }
  for (; i < points; i += kLanes<T>) out.store(i, Point<T>{});
}

/// Writes `length` samples, and two vectors of zeros after them.
template <class T>
[[gnu::noinline]] void copyFrame(const typename RealFft<T>::Frame& frame, Index length, T* out) {
  constexpr Index kStep = 4 * kLanes<T>;
  const T *from = frame.samples, *weights = frame.window;
  T* to = out;
  for (T* const end = out + frame.count; to < end; to += kStep, from += kStep) {
    std::array<simd::Vec<T>, 4> samples;
    simd::unrolled<4>([&](int v) { samples[v] = simd::load(from + v * kLanes<T>); });
    if (weights != nullptr) {
      simd::unrolled<4>([&](int v) { samples[v] *= simd::load(weights + v * kLanes<T>); });
      weights += kStep;
    }
    simd::unrolled<4>([&](int v) { simd::store(to + v * kLanes<T>, samples[v]); });
  }
  for (to = out + frame.count; to < out + length + 2 * kLanes<T>; to += 2 * kLanes<T>)
    simd::unrolled<2>([&](int v) { simd::store(to + v * kLanes<T>, simd::Vec<T>{}); });
}

/// Writes the Hartley transform, which is the real part minus the imaginary part of the whole
/// spectrum. It is real and is its own inverse, so a forward real transform can invert it.
template <class T>
[[gnu::noinline]] void toHartley(Planes<const T> bins, Index length, T* out) {
  out[0] = bins.re[0];
  Index k = 1;
  for (; k + kLanes<T> - 1 <= length / 2; k += kLanes<T>) {
    const Point<T> z = bins.load(k);
    simd::store(out + k, z.re - z.im);
    simd::store(out + length - k - (kLanes<T> - 1), simd::reversed(z.re + z.im));
  }
#pragma GCC unroll 1
  for (; k <= length / 2; ++k) {
    out[k] = bins.re[k] - bins.im[k];
    out[length - k] = bins.re[k] + bins.im[k];
  }
}

}  // namespace

template <class T>
[[gnu::cold]] RealFft<T>::RealFft(Index length)
    : length_(length),
      points_(isEven() ? length / 2 : length),
      complex_(points_, isEven() ? Half::Both : Half::Lower) {
  if (!isEven()) return;
  if (std::same_as<T, float> && complex_.quarter() != nullptr && length / 8 >= RealJoin::kLeastSpan)
    join_ = RealJoin(length / 8);
  twiddles_ = Array<Point<T>>(points_ / 2 / kLanes<T> + 1);
  for (Index k = 0; k < twiddles_.size() * kLanes<T>; ++k) {
    const Root<double> root = rootOfUnity(k, length);
    twiddles_[k / kLanes<T>].re[k % kLanes<T>] = static_cast<T>(root.im / 2);
    twiddles_[k / kLanes<T>].im[k % kLanes<T>] = static_cast<T>(-root.re / 2);
  }
}

template <class T>
void RealFft<T>::forward(const Frame& frame, Planes<T> bins, T scale, T* scratch) const {
  const Planes<T> work{scratch, scratch + workCount_ / 2};
  T* rest = scratch + workCount_;
  if constexpr (std::same_as<T, float>) {
    if (join_.bytes() > 0 && scale == 1) {
      const bool isWhole = frame.window == nullptr && frame.count == length_;
      if (!isWhole) copyFrame<T>(frame, length_, scratch);
      const T* samples = isWhole ? frame.samples : scratch;
      auto* parts = reinterpret_cast<Point<T>*>(rest);
      complex_.quarter()->transform({samples, samples + 4}, 8, parts);
      return join_.run(parts, bins);
    }
  }
  if (isEven()) {
    (frame.window != nullptr ? packPairs<T, true> : packPairs<T, false>)(frame, points_, work);
    complex_.transform(work, work, scale, rest);
    work.re[points_] = work.re[0];
    work.im[points_] = work.im[0];
    untangle<T, false>(work, bins, twiddles_.data(), points_);
    bins.im[points_] = 0;
  } else {
    copyFrame<T>(frame, length_, work.re);
    complex_.transformReal(work, bins, scale, rest);
  }
  bins.im[0] = 0;
}

template <class T>
void RealFft<T>::inverse(Planes<const T> bins, T* samples, T scale, T* scratch) const {
  const Planes<T> work{scratch, scratch + workCount_ / 2};
  T* rest = scratch + workCount_;
  if (isEven()) {
    untangle<T, true>(bins, work, twiddles_.data(), points_);
    work.re[0] = (bins.re[0] + bins.re[points_]) / 2;
    work.im[0] = (bins.re[0] - bins.re[points_]) / 2;
    complex_.transform(work.swapped(), work.swapped(), 2 * scale, rest);
    return joinPairs<T>(work.re, work.im, points_, samples);
  }
  toHartley(bins, length_, work.re);
  simd::unrolled<2>([&](int i) { simd::store(work.re + length_ + i * kLanes<T>, simd::Vec<T>{}); });
  const Planes<T> spectrum = planesAt(rest + complex_.scratchCount(), length_ / 2 + 1);
  complex_.transformReal(work, spectrum, scale, rest);
  toHartley<T>(spectrum, length_, samples);
}

template class RealFft<float>;
template class RealFft<double>;

}  // namespace argand::compute
