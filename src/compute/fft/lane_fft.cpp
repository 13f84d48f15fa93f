#include "compute/fft/lane_fft.h"

#include <algorithm>
#include <bit>

#include "core/parallel.h"
#include "core/shape.h"

namespace argand::compute {
namespace {

// 16 KB of points, which stay in the first-level cache through all of their passes.
constexpr Index kPointsInCache = 512;

constexpr double kCyclesPerPoint = 4;

/// The radix of each pass, in order. Radix 8 spills registers, but saves enough passes over the
/// data to be worth it.
[[gnu::cold]] Ints radicesOf(Int length) {
  int twos = std::countr_zero(static_cast<std::uint64_t>(length));
  Ints odd = primeFactors(length >> twos);
  std::ranges::reverse(odd);
  Ints radices;
  while (twos > 0) {
    const int taken = twos == 4 ? 2 : std::min(twos, 3);
    radices.push_back(1 << taken);
    twos -= taken;
  }
  // The first pass needs no twiddles, and that saves more with a large radix than with radix 2.
  return length % 4 == 0 ? joined(radices, odd) : joined(odd, radices);
}

/// The first pass. Each butterfly reads inputs that are `apart` elements apart, and writes its
/// outputs side by side at its entry of `places`.
template <class T, int R>
void gatherPass(Radix<T> radix, Planes<const T> in, Index stride, Index apart,
                const std::int32_t* places, Index count, Point<T>* out) {
  const Butterfly<T, R> fly{radix};
  for (const std::int32_t* end = places + count; places != end; ++places, in = in + stride) {
    Point<T>* to = out + *places;
    fly.transform(
        to, [&](int j) { return in.load(j * apart); },
        [&](int k, Point<T> point) { to[k] = point; });
  }
}

/// A later pass, in place. It does butterflies [begin, end) of each block of the data.
template <class T, int R>
void joinPass(const typename LaneFft<T>::Pass& pass, Point<T>* data, Point<T>* dataEnd, Index begin,
              Index end) {
  const Butterfly<T, R> fly{pass.radix};
  const int size = fly.size();
  const Index span = pass.span;
  const Root<T>* firstTwiddles = pass.twiddles.data() + begin * (size - 1);
  for (; data != dataEnd; data += size * span) {
    const Root<T>* twiddles = firstTwiddles;
    for (Point<T>*at = data + begin, *last = data + end; at != last; ++at, twiddles += size - 1) {
      const auto fetch = [&](int j) __attribute__((always_inline)) {
        return j == 0 ? *at : at[j * span] * splatRoot(twiddles[j - 1]);
      };
      fly.transform(at, fetch, [&](int k, Point<T> point) { at[k * span] = point; });
    }
  }
}

template <class T>
Root<T> narrowed(Root<double> root) {
  return {static_cast<T>(root.re), static_cast<T>(root.im)};
}

template <class T>
typename LaneFft<T>::Pass planPass(int size, Index span) {
  typename LaneFft<T>::Pass pass{{size, nullptr},
                                 span,
                                 oddRadixWeights<T>(size),
                                 Array<Root<T>>(span * (size - 1)),
                                 withButterfly<T>(size, []<int R> { return joinPass<T, R>; })};
  pass.radix.weights = pass.weights.data();
  Root<T>* twiddle = pass.twiddles.data();
  for (Int k = 0; k < span; ++k) {
    for (int j = 1; j < size; ++j) *twiddle++ = narrowed<T>(rootOfUnity(j * k, size * span));
  }
  return pass;
}

}  // namespace

template <class T>
[[gnu::cold]] LaneFft<T>::LaneFft(Index length) : length_(length) {
  Index span = 1;
  for (const Int size : radicesOf(length)) {
    passes_.push_back(planPass<T>(static_cast<int>(size), span));
    span *= size;
  }
  if (passes_.empty()) return;
  gather_ = withButterfly<T>(passes_[0].radix.size, []<int R> { return gatherPass<T, R>; });
  gathers_ = length / passes_[0].radix.size;
  places_ = Array<std::int32_t>(gathers_);
  for (Index butterfly = 0; butterfly < places_.size(); ++butterfly) {
    Index digits = butterfly;
    Index place = 0;
    for (Index level = std::ssize(passes_) - 1; level > 0; --level) {
      place += digits % passes_[level].radix.size * passes_[level].span;
      digits /= passes_[level].radix.size;
    }
    places_[butterfly] = static_cast<std::int32_t>(place);
  }
}

template <class T>
ARGAND_INLINE void LaneFft<T>::joinInCache(Index level, Point<T>* data) const {
  const Pass* top = &passes_[level];
  Point<T>* const end = data + top->span * top->radix.size;
  for (const Pass* pass = passes_.data() + 1; pass <= top; ++pass)
    pass->join(*pass, data, end, 0, pass->span);
}

template <class T>
void LaneFft<T>::joinUpTo(Index level, Point<T>* data) const {
  const Pass& top = passes_[level];
  const Index points = top.span * top.radix.size;
  if (points <= kPointsInCache || level <= 1) return joinInCache(level, data);
  parallelFor(top.radix.size, kCyclesPerPoint * level * top.span, [&](Index begin, Index end) {
    for (Index part = begin; part < end; ++part) joinUpTo(level - 1, data + part * top.span);
  });
  parallelFor(top.span, kCyclesPerPoint * top.radix.size,
              [&](Index begin, Index end) { top.join(top, data, data + points, begin, end); });
}

template <class T>
void LaneFft<T>::transform(Planes<const T> in, Index stride, Point<T>* out) const {
  if (passes_.empty()) {
    *out = in.load(0);
    return;
  }
  const Radix<T> radix = passes_[0].radix;
  if (length_ <= kPointsInCache) {
    gather_(radix, in, stride, gathers_ * stride, places_.data(), gathers_, out);
    return joinInCache(std::ssize(passes_) - 1, out);
  }
  parallelFor(gathers_, kCyclesPerPoint * radix.size, [=, this](Index begin, Index end) {
    gather_(radix, in + begin * stride, stride, gathers_ * stride, &places_[begin], end - begin,
            out);
  });
  joinUpTo(std::ssize(passes_) - 1, out);
}

template <class T>
Int LaneFft<T>::bytes() const {
  Int total = places_.bytes();
  for (const Pass& pass : passes_) total += pass.weights.bytes() + pass.twiddles.bytes();
  return total;
}

template class LaneFft<float>;
template class LaneFft<double>;

}  // namespace argand::compute
