#include "compute/fft/split_fft.h"

#include <algorithm>

#include "core/parallel.h"
#include "simd/shuffle.h"

namespace argand::compute {
namespace {

using simd::kLanes;

constexpr Index kBlocksWorthSharing = 1024;

/// A block is one vector of bins. The last block overlaps the one before, so that none is partial.
template <class T>
ARGAND_INLINE Index startOfBlock(Index block, Index span) {
  return std::min(block * kLanes<T>, span - kLanes<T>);
}

template <class T, int R, bool IsScaled>
void joinLanes(const typename SplitFft<T>::Join& join, const Point<T>* parts, Planes<T> out,
               T scale, Index begin, Index end) {
  constexpr int kSide = kLanes<T>;
  const Butterfly<T, R> fly{join.radix};
  const Index span = join.span;
  const Point<T>* twiddles = join.twiddles + begin * (fly.size() - 1);
  for (Index block = begin; block < end; ++block, twiddles += fly.size() - 1) {
    const Index k = startOfBlock<T>(block, span);
    typename Butterfly<T, R>::Points x;
    fly.template each<kSide>([&](int first) __attribute__((always_inline)) {
      const Point<T>* points = parts + first / kSide * span + k;
      std::array<simd::Vec<T>, kSide> re, im;
      simd::unrolled<kSide>([&](int i) { re[i] = points[i].re; });
      simd::transpose(re.data());
      simd::unrolled<kSide>([&](int i) { im[i] = points[i].im; });
      simd::transpose(im.data());
      simd::unrolled<kSide>([&](int i) { x[first + i] = {re[i], im[i]}; });
    });
    if constexpr (R == 4) simd::scheduleHere(twiddles, 0, x[0], x[1], x[2], x[3]);
    const auto fetch = [&](int j) __attribute__((always_inline)) {
      return j == 0 ? x[0] : x[j] * twiddles[j - 1];
    };
    const Planes<T> to = out + k;
    fly.transform(twiddles, fetch, [&](int j, Point<T> point) {
      to.store(j * span, IsScaled ? point * simd::splat(scale) : point);
    });
  }
}

}  // namespace

template <class T>
[[gnu::cold]] SplitFft<T>::SplitFft(Index length, Half half)
    : ways_(bestSplit(length, kLanes<T>, half).ways),
      span_(length / ways_),
      isReal_(half == Half::Lower),
      lanes_(span_),
      weights_(oddRadixWeights<T>(ways_)),
      twiddles_(ceilDiv(span_, kLanes<T>) * (ways_ - 1)) {
  for (Index i = 0; i < twiddles_.size(); ++i) {
    const Int way = i % (ways_ - 1) + 1;
    const Index first = startOfBlock<T>(i / (ways_ - 1), span_);
    for (int lane = 0; lane < kLanes<T>; ++lane) {
      const Root<double> root = rootOfUnity(way * (first + lane), length);
      twiddles_[i].re[lane] = static_cast<T>(root.re);
      twiddles_[i].im[lane] = static_cast<T>(root.im);
    }
  }
  // To keep the download small, radix 8 is not instantiated, since `ways` is never 8. Only radix 4,
  // the usual one, has a version that does not scale.
  joins_ = withButterfly<T>(ways_, []<int R> {
    constexpr int kWays = R == 8 ? 4 : R;
    return std::array<JoinLanes, 2>{joinLanes<T, kWays, kWays != 4>, joinLanes<T, kWays, true>};
  });
}

template <class T>
void SplitFft<T>::transform(Planes<const T> in, Planes<T> out, T scale, T* scratch) const {
  auto* parts = reinterpret_cast<Point<T>*>(scratch);
  for (int first = 0; first < ways_; first += kLanes<T>) {
    lanes_.transform(in + first, ways_, parts + first / kLanes<T> * span_);
  }
  join(parts, span_, out, scale);
}

/// Each lane transforms two real subsequences, as its real and imaginary parts. The symmetry of
/// real spectra then separates the two, and only half of each spectrum needs to be combined.
template <class T>
void SplitFft<T>::transformReal(Planes<T> work, Planes<T> bins, T scale, T* scratch) const {
  auto* parts = reinterpret_cast<Point<T>*>(scratch);
  const Index wanted = span_ / 2 + 1;
  const auto half = simd::constantOf<simd::Vec<T>, 0.5>();
  for (int first = 0; first < ways_; first += 2 * kLanes<T>) {
    Point<T>* const both = parts + first / kLanes<T> * span_;
    lanes_.transform({work.re + first, work.re + first + kLanes<T>}, ways_, both);
    both[span_] = both[0];
    for (Index k = 0; k < wanted; ++k) {
      const Point<T> low = both[k] * half, high = conj(both[span_ - k]) * half;
      both[k] = low + high;
      both[span_ + k] = overI(low - high);
    }
    // The last block of the join reads these, and stale subnormal numbers would slow it.
    simd::unrolled<kLanes<T> - 1>([&](int i) { both[span_ + std::min(wanted + i, span_)] = {}; });
  }
  join(parts, wanted, ways_ == 1 ? bins : work, scale);
  if (ways_ > 1) collectLowerHalf(work, bins);
}

/// Computes the first `wanted` bins of each span.
template <class T>
void SplitFft<T>::join(const Point<T>* parts, Index wanted, Planes<T> out, T scale) const {
  if (ways_ == 1) {
    for (Index k = 0; k < wanted; ++k) out.store(k, parts[k] * simd::splat(scale), 1);
    return;
  }
  const Index blocks = (wanted + kLanes<T> - 1) / kLanes<T>;
  const Join pass{{ways_, weights_.data()}, span_, twiddles_.data()};
  const JoinLanes joinBlocks = joins_[scale != 1];
  if (blocks < kBlocksWorthSharing) {
    joinBlocks(pass, parts, out, scale, 0, blocks);
  } else {
    // The two blocks that may overlap stay on one thread.
    parallelFor(blocks - 1, 8.0 * ways_, [=](Index begin, Index end) {
      joinBlocks(pass, parts, out, scale, begin, end == blocks - 1 ? blocks : end);
    });
  }
}

/// Only the first half of each span has been computed; the rest are conjugates of upper bins.
template <class T>
void SplitFft<T>::collectLowerHalf(Planes<const T> spectrum, Planes<T> bins) const {
  const Index length = ways_ * span_, count = length / 2 + 1;
  // A span's last store may pass its end. The next span then overwrites those bins.
  for (Index first = 0; first < count; first += span_) {
    const Index middle = first + span_ / 2 + 1;
    for (Index k = first; k < middle; k += kLanes<T>) bins.store(k, spectrum.load(k), count - k);
    for (Index k = middle; k < std::min(first + span_, count); k += kLanes<T>)
      bins.store(k, conj(reversed<T>(spectrum.load(length - k - (kLanes<T> - 1)))), count - k);
  }
}

template <class T>
Int SplitFft<T>::scratchCount() const {
  const Int groups = isReal_ ? 2 * ceilDiv(ways_, 2 * kLanes<T>) : ceilDiv(ways_, kLanes<T>);
  return 2 * kLanes<T> * (groups * span_ + 1);
}

template class SplitFft<float>;
template class SplitFft<double>;

}  // namespace argand::compute
