#include "compute/fft/split_fft.h"

#include <algorithm>

#include "core/parallel.h"
#include "simd/shuffle.h"

namespace argand::compute {
namespace {

using simd::kLanes;

constexpr Index kBlocksWorthSharing = 1024;

template <class T>
double occupancyOf(Int ways) {
  return static_cast<double>(ways) / static_cast<double>(roundUp(ways, kLanes<T>));
}

template <class T>
int waysOf(Int length) {
  Ints candidates = primeFactors(length);
  candidates.insert(candidates.begin(), 4);
  Int best = 1;
  for (const Int ways : candidates) {
    const bool fits = length % ways == 0 && length / ways >= kLanes<T>;
    if (fits && occupancyOf<T>(ways) > occupancyOf<T>(best)) best = ways;
  }
  return static_cast<int>(best);
}

/// The last block overlaps the one before, so that all are whole.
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
SplitFft<T>::SplitFft(Index length, Half half)
    : ways_(waysOf<T>(length)),
      span_(length / ways_),
      half_(half),
      lanes_(span_, half),
      roots_(rootsOfOrder<T>(ways_)),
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
  // To save code, radix 8 is not instantiated, since `ways` is never 8, and only the usual radix 4
  // has a version without scaling.
  joins_ = withButterfly(ways_, []<int R> {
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
  const Index wanted = half_ == Half::Lower ? span_ / 2 + 1 : span_;
  if (ways_ == 1) {
    for (Index k = 0; k < wanted; ++k) out.store(k, parts[k] * simd::splat(scale), 1);
    return;
  }
  const Index blocks = (wanted + kLanes<T> - 1) / kLanes<T>;
  const Join join{{ways_, roots_.data()}, span_, twiddles_.data()};
  const JoinLanes joinBlocks = joins_[scale != 1];
  if (blocks < kBlocksWorthSharing) {
    joinBlocks(join, parts, out, scale, 0, blocks);
  } else {
    // The two blocks that may overlap stay on one thread.
    parallelFor(blocks - 1, 8.0 * ways_, [=](Index begin, Index end) {
      joinBlocks(join, parts, out, scale, begin, end == blocks - 1 ? blocks : end);
    });
  }
  if (half_ == Half::Lower) mirrorIntoLowerHalf(out);
}

/// Only the first half of each span has been computed; the rest are conjugates of upper bins.
template <class T>
void SplitFft<T>::mirrorIntoLowerHalf(Planes<T> out) const {
  const Index length = ways_ * span_;
  for (int way = 0; way < ways_ / 2; ++way) {
    for (Index k = way * span_ + span_ / 2 + 1; k < (way + 1) * span_; ++k) {
      out.re[k] = out.re[length - k];
      out.im[k] = -out.im[length - k];
    }
  }
}

template <class T>
Int SplitFft<T>::scratchCount() const {
  return 2 * roundUp(ways_, kLanes<T>) * span_;
}

template <class T>
double SplitFft<T>::occupancy(Int length) {
  return occupancyOf<T>(waysOf<T>(length));
}

template class SplitFft<float>;
template class SplitFft<double>;

}  // namespace argand::compute
