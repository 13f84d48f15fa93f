#include "compute/polyphase.h"

#include <algorithm>
#include <span>

#include "core/parallel.h"
#include "simd/shuffle.h"

namespace argand::compute {
namespace {

using simd::kLanes, simd::unrolled, simd::Vec;

// Outputs that are summed side by side, so that one's latency hides behind the others.
constexpr int kGroup = 4;

constexpr Index kOutputsPerPiece = 1024;

constexpr Int floorDiv(Int value, Int divisor) { return value / divisor - (value % divisor < 0); }

/// Where an output lies: `phase` steps of 1 / up after its newest sample.
struct Place {
  Int sample, phase;
};

Place placeOf(const PolyphaseShape& shape, Int output) {
  const Int position = output * shape.down + shape.offset;
  const Int sample = floorDiv(position, shape.up);
  return {sample, position - sample * shape.up};
}

/// `count` is positive.
template <class T>
ARGAND_INLINE T dot(const T* a, const T* b, Index count) {
  const Index last = (count - 1) & -kLanes<T>;
  const auto isInside = simd::firstLanes<Vec<T>>(count - last);
  Vec<T> sum = isInside ? simd::load(a + last) * simd::load(b + last) : Vec<T>{};
  for (Index i = 0; i != last; i += kLanes<T>)
    sum = simd::madd(simd::load(a + i), simd::load(b + i), sum);
  return simd::sumOfLanes(sum);
}

}  // namespace

template <class T>
[[gnu::cold]] Polyphase<T>::Polyphase(const PolyphaseShape& shape, Index phases, const T* table)
    : shape_(shape),
      phases_(phases),
      taps_(ceilDiv(shape.length, shape.up)),
      pitch_(roundUp(taps_, kLanes<T>)),
      table_(table) {}

template <class T>
[[gnu::cold]] Polyphase<T>::Polyphase(const PolyphaseShape& shape, Index phases,
                                      const std::function<double(double)>& h)
    : Polyphase(shape, phases, static_cast<const T*>(nullptr)) {
  ownTable_ = Array<T>(tableSize());
  table_ = ownTable_.data();
  writeTable(h, ownTable_.data());
}

template <class T>
[[gnu::cold]] void Polyphase<T>::writeTable(const std::function<double(double)>& h,
                                            T* table) const {
  // A row runs from its oldest sample to its newest.
  for (Index row = 0; row <= phases_; ++row) {
    for (Index i = 0; i < pitch_; ++i) {
      const double k = static_cast<double>(row * shape_.up) / phases_ + (taps_ - 1 - i) * shape_.up;
      table[row * pitch_ + i] = i < taps_ && k <= shape_.length - 1 ? static_cast<T>(h(k)) : 0;
    }
  }
}

template <class T>
[[gnu::noinline]] Int Polyphase<T>::firstOutputFrom(Int sample) const {
  return floorDiv(sample * shape_.up - shape_.offset - 1, shape_.down) + 1;
}

/// Whole groups of outputs, all of whose samples are in the excerpt.
template <class T>
template <bool Interpolates>
[[gnu::noinline]] void Polyphase<T>::filterInside(Excerpt<const T> in, Excerpt<T> out) const {
  const Int up = shape_.up, phaseStep = shape_.down % up;
  const Index sampleStep = shape_.down / up, pitch = pitch_, last = pitch - kLanes<T>;
  const double rowsPerPhase = static_cast<double>(phases_) / up;
  const T* const table = table_;
  // What lies past an output's newest sample may be NaN, which a tap of zero would not hide.
  const auto isInside = simd::firstLanes<Vec<T>>(taps_ - last);

  const Place start = placeOf(shape_, out.first);
  const T* oldest = in.samples + (start.sample - taps_ + 1 - in.first);
  Int phase = start.phase;
  for (T *to = out.samples, *end = to + out.count; to != end; to += kGroup) {
    std::array<const T*, kGroup> samples, rows;
    std::array<Vec<T>, kGroup> sums, fractions;
    unrolled<kGroup>([&](int i) __attribute__((always_inline)) {
      Index row = phase;
      if constexpr (Interpolates) {
        row = static_cast<Index>(phase * rowsPerPhase);
        fractions[i] = simd::splat(static_cast<T>(phase * rowsPerPhase - row));
      }
      samples[i] = oldest;
      rows[i] = table + row * pitch;
      phase += phaseStep;
      const bool carries = phase >= up;
      phase -= carries ? up : 0;
      oldest += sampleStep + carries;
    });
    const auto tapsAt = [&](int i, Index k) __attribute__((always_inline)) {
      const Vec<T> taps = simd::load(rows[i] + k);
      if constexpr (!Interpolates) return taps;
      return simd::madd(simd::load(rows[i] + pitch + k) - taps, fractions[i], taps);
    };
    unrolled<kGroup>([&](int i) __attribute__((always_inline)) {
      sums[i] = (isInside ? simd::load(samples[i] + last) : Vec<T>{}) * tapsAt(i, last);
    });
    for (Index k = 0; k != last; k += kLanes<T>) {
      unrolled<kGroup>([&](int i) __attribute__((always_inline)) {
        sums[i] = simd::madd(simd::load(samples[i] + k), tapsAt(i, k), sums[i]);
      });
    }
    for (int i = 0; i < kGroup; i += kLanes<T>) {
      simd::transpose(&sums[i]);
      Vec<T> totals = sums[i] + sums[i + 1];
      if constexpr (kLanes<T> == 4) totals += sums[i + 2] + sums[i + 3];
      simd::store(to + i, totals);
    }
  }
}

/// Any outputs, each from those of its samples that are in the excerpt.
template <class T>
[[gnu::noinline]] void Polyphase<T>::filterEdge(Excerpt<const T> in, Excerpt<T> out) const {
  if (out.count == 0) return;
  const Int up = shape_.up, phaseStep = shape_.down % up, sampleStep = shape_.down / up;
  const double rowsPerPhase = static_cast<double>(phases_) / up;
  auto [newest, phase] = placeOf(shape_, out.first);
  for (T& result : std::span(out.samples, out.count)) {
    const Int oldest = newest - taps_ + 1;
    const Int begin = std::max(oldest, in.first), end = std::min(newest + 1, in.first + in.count);
    result = 0;
    if (begin < end) {
      const Index row = phases_ == up ? phase : static_cast<Index>(phase * rowsPerPhase);
      const T* const samples = in.samples + (begin - in.first);
      const T* const taps = table_ + row * pitch_ + (begin - oldest);
      result = dot(samples, taps, end - begin);
      if (phases_ != up && phase * rowsPerPhase != row)
        result +=
            (phase * rowsPerPhase - row) * (dot(samples, taps + pitch_, end - begin) - result);
    }
    phase += phaseStep;
    const bool carries = phase >= up;
    phase -= carries ? up : 0;
    newest += sampleStep + carries;
  }
}

template <class T>
void Polyphase<T>::filter(Excerpt<const T> in, Excerpt<T> out) const {
  const auto indexOf = [&](Int sample) {
    return static_cast<Index>(std::clamp<Int>(firstOutputFrom(sample) - out.first, 0, out.count));
  };
  const Index begin = indexOf(in.first + taps_ - 1);
  const Index inside = std::max<Index>(indexOf(in.first + in.count) - begin, 0) / kGroup * kGroup;
  if (inside > 0) {
    const Excerpt<T> middle{out.samples + begin, out.first + begin, inside};
    phases_ == shape_.up ? filterInside<false>(in, middle) : filterInside<true>(in, middle);
  }
  const Index before = indexOf(in.first), after = indexOf(in.first + in.count + taps_ - 1);
  std::fill(out.samples, out.samples + before, T{0});
  filterEdge(in, {out.samples + before, out.first + before, begin - before});
  filterEdge(in,
             {out.samples + begin + inside, out.first + begin + inside, after - begin - inside});
  std::fill(out.samples + after, out.samples + out.count, T{0});
}

template <class T>
void Polyphase<T>::filterRows(Index rows, Excerpt<const T> in, Excerpt<T> out) const {
  const Index pieces = ceilDiv(out.count, kOutputsPerPiece);
  const double pieceCycles = cycles() * std::min(out.count, kOutputsPerPiece);
  parallelFor(rows * pieces, pieceCycles, [&](Index begin, Index end) {
    for (Index piece = begin; piece < end; ++piece) {
      const Index row = piece / pieces, done = piece % pieces * kOutputsPerPiece;
      filter({in.samples + row * in.count, in.first, in.count},
             {out.samples + row * out.count + done, out.first + done,
              std::min(kOutputsPerPiece, out.count - done)});
    }
  });
}

template <class T>
void addTapProducts(const PolyphaseShape& shape, Excerpt<const T> x, Excerpt<const T> y,
                    double* sums) {
  for (Index m = 0; m < y.count; ++m) {
    const auto [newest, phase] = placeOf(shape, y.first + m);
    const double factor = y.samples[m];
    Int j = std::min(newest, x.first + x.count - 1);
    for (Int k = phase + (newest - j) * shape.up; k < shape.length && j >= x.first; k += shape.up)
      sums[k] += factor * x.samples[j-- - x.first];
  }
}

template class Polyphase<float>;
template class Polyphase<double>;
template void addTapProducts(const PolyphaseShape&, Excerpt<const float>, Excerpt<const float>,
                             double*);
template void addTapProducts(const PolyphaseShape&, Excerpt<const double>, Excerpt<const double>,
                             double*);

}  // namespace argand::compute
