#include "compute/fft/dct.h"

#include <algorithm>

#include "compute/fft/plans.h"
#include "compute/fft/roots.h"
#include "compute/interleave.h"
#include "core/parallel.h"

namespace argand::compute {
namespace {

using simd::kLanes, simd::Vec;

/// `exp(-2 pi i * (first + k * step) / period)` for k below `count`. Each is the product of two
/// entries of short tables, since a table of them all would be larger than the signal.
template <class T>
class Rotations {
 public:
  static std::shared_ptr<const Rotations> of(Int count, Int first, Int step, Int period) {
    return planCache().obtain<Rotations>(
        {0, CacheKind::Rotations, {sizeof(T), count, first, step, period}},
        [&] { return Rotations(count, first, step, period); });
  }

  /// One vector of rotations, from k on. k must be a multiple of the number of lanes.
  [[nodiscard]] ARGAND_INLINE Point<T> at(std::size_t k) const {
    return fine_[k % kFine / kLanes<T>] * coarse_[k / kFine];
  }
  [[nodiscard]] Int bytes() const { return fine_.bytes() + coarse_.bytes(); }

 private:
  static constexpr Int kFine = 2048;

  [[gnu::cold]] Rotations(Int count, Int first, Int step, Int period)
      : fine_(ceilDiv(std::min(count, kFine), kLanes<T>)), coarse_(ceilDiv(count, kFine)) {
    const auto set = [&](const Array<Point<T>>& table, Index k, Int numerator) {
      const Root<double> root = rootOfUnity(numerator, period);
      table[k / kLanes<T>].re[k % kLanes<T>] = static_cast<T>(root.re);
      table[k / kLanes<T>].im[k % kLanes<T>] = static_cast<T>(root.im);
    };
    for (Index k = 0; k < fine_.size() * kLanes<T>; ++k) set(fine_, k, first + k * step);
    for (Index k = 0; k < coarse_.size() * kLanes<T>; ++k)
      set(coarse_, k, k / kLanes<T> * kFine * step);
  }

  Array<Point<T>> fine_, coarse_;
};

/// Loads backwards from `last`: a whole vector, or `count` values if that is fewer.
template <class T>
ARGAND_INLINE Vec<T> loadDown(const T* last, Index count) {
  if (count >= kLanes<T>) [[likely]]
    return simd::reversed(simd::load(last - (kLanes<T> - 1)));
  Vec<T> values{};
  for (Index lane = 0; lane < count; ++lane) values[lane] = *(last - lane);
  return values;
}

template <class T>
ARGAND_INLINE void storeDown(T* last, Vec<T> values, Index count) {
  if (count >= kLanes<T>) [[likely]]
    return simd::store(last - (kLanes<T> - 1), simd::reversed(values));
  for (Index lane = 0; lane < count; ++lane) *(last - lane) = values[lane];
}

/// Puts samples in Makhoul's order, which turns a cosine transform into a Fourier transform of the
/// same length. The even samples come first, and then the odd ones, reversed and times `sign`.
template <class T>
[[gnu::noinline]] void fold(const T* x, Index n, T sign, T* folded) {
  for (Index j = 0; j < n / 2; j += kLanes<T>) {
    Vec<T> even = simd::load(x + 2 * j), odd = simd::load(x + 2 * j + kLanes<T>);
    simd::deinterleave(even, odd);
    simd::storeUpTo(folded + j, even, n / 2 - j);
    storeDown(folded + n - 1 - j, odd * sign, n / 2 - j);
  }
  if (n % 2 == 1) folded[n / 2] = x[n - 1];
}

template <class T>
void unfold(const T* folded, Index n, T* x) {
  for (Index j = 0; 2 * j < n; j += kLanes<T>) {
    Vec<T> low = simd::load(folded + j), high = loadDown(folded + n - 1 - j, n / 2 - j);
    simd::interleave(low, high);
    simd::storeUpTo(x + 2 * j, low, n - 2 * j);
    if (n - 2 * j > kLanes<T>) simd::storeUpTo(x + 2 * j + kLanes<T>, high, n - 2 * j - kLanes<T>);
  }
}

/// Types 2 and 3 are a real transform and its inverse. Types 1 and 4 are a complex transform.
template <class T>
class Dct {
 public:
  Dct(const CosineTransform& how, Index length) : how_(how), n_(length) {
    const Int n = length;
    if (how.type == 2 || how.type == 3) {
      points_ = n / 2 + 1;
      real_ = planOf<RealFft, T>(n);
      bins_ = Rotations<T>::of(n / 2, 1, 1, 4 * n);
      return;
    }
    complex_ = planOf<ComplexFft, T>(how.type == 1 ? n - 1 : n);
    bins_ =
        how.type == 1 ? Rotations<T>::of(n, 0, 1, 2 * (n - 1)) : Rotations<T>::of(n, 1, 2, 8 * n);
    if (how.type == 4) samples_ = Rotations<T>::of(n, 0, 1, 2 * n);
  }

  [[nodiscard]] Int bytes() const {
    return (real_ ? real_->bytes() : complex_->bytes()) + bins_->bytes() +
           (samples_ ? samples_->bytes() : 0);
  }

  void run(Index rows, const T* in, T* out) const {
    const Int room = 2 * planePitch(points_);
    const auto doRows = [&](Index begin, Index end, T* scratch) {
      constexpr std::array kTypes{&Dct::type1, &Dct::type2, &Dct::type3, &Dct::type4};
      for (Index row = begin; row < end; ++row) {
        (this->*kTypes[how_.type - 1])(in + row * n_, out + row * n_, planesAt(scratch, points_),
                                       scratch + room);
      }
    };
    parallelFor<T>(rows, transformCycles(n_),
                   room + (real_ ? real_->scratchCount() : complex_->scratchCount()), doRows);
  }

 private:
  /// Type 1 is the spectrum of the signal followed by its mirror image. Each pair of those samples
  /// is packed into one complex point.
  void type1(const T* x, T* y, Planes<T> z, T* scratch) const {
    const Index m = n_ - 1;
    splitPairs(x, (n_ + 1) / 2, z.re, z.im);
    std::reverse_copy(z.re + 1, z.re + (m + 1) / 2, z.re + m / 2 + 1);
    std::reverse_copy(z.im, z.im + m / 2, z.im + (m + 1) / 2);
    // The mirrored signal has each inner sample twice but the two ends once, so those are doubled.
    z.re[0] *= 2 * how_.inputEnds;
    (m % 2 == 0 ? z.re : z.im)[m / 2] *= 2 * how_.inputEnds;
    complex_->transform(z, z, how_.scale / 4, scratch);
    z.re[m] = z.re[0];
    z.im[m] = z.im[0];
    for (Index k = 0; k < n_; k += kLanes<T>) {
      const Point<T> a = z.load(k), turn = bins_->at(k);
      const Point<T> b{loadDown(z.re + m - k, n_ - k), loadDown(z.im + m - k, n_ - k)};
      simd::storeUpTo(y + k, a.re + b.re + turn.re * (a.im + b.im) + turn.im * (a.re - b.re),
                      n_ - k);
    }
    y[0] *= how_.outputEnds;
    y[m] *= how_.outputEnds;
  }

  /// After its rotation, bin k has output k as its real part, and minus output n - k as its
  /// imaginary part.
  void type2(const T* x, T* y, Planes<T> z, T* scratch) const {
    const Index n = n_, half = n / 2;
    fold<T>(x, n, 1, z.re);
    real_->forward({z.re, n, nullptr}, z, 1, scratch);
    const Vec<T> scale = simd::splat<T>(how_.scale);
    for (Index k = 0; k < half; k += kLanes<T>) {
      const Point<T> turned = z.load(k + 1) * bins_->at(k) * scale;
      storeDown(y + n - 1 - k, -turned.im, half - k);
      simd::storeUpTo(y + k + 1, turned.re, half - k);
    }
    y[0] = z.re[0] * how_.scale * how_.outputEnds;
  }

  void type3(const T* x, T* y, Planes<T> z, T* scratch) const {
    const Index n = n_, half = n / 2;
    for (Index k = 0; k < half; k += kLanes<T>) {
      const Point<T> pair{simd::load(x + k + 1), loadDown(x + n - 1 - k, half - k)};
      z.store(k + 1, conj(pair * bins_->at(k)));
    }
    // The inverse real transform counts the inner bins twice but bin 0 once, so that is doubled.
    z.re[0] = x[0] * 2 * how_.inputEnds;
    z.im[0] = 0;
    real_->inverse(z, z.re, how_.scale / 2, scratch);
    unfold(z.re, n, y);
  }

  void type4(const T* x, T* y, Planes<T> z, T* scratch) const {
    fold<T>(x, n_, -1, z.re);
    for (Index j = 0; j < n_; j += kLanes<T>) z.store(j, samples_->at(j) * simd::load(z.re + j));
    complex_->transform(z, z, how_.scale, scratch);
    for (Index k = 0; k < n_; k += kLanes<T>)
      simd::storeUpTo(y + k, (z.load(k) * bins_->at(k)).re, n_ - k);
  }

  CosineTransform how_;
  Index n_, points_ = n_;
  std::shared_ptr<const RealFft<T>> real_;
  std::shared_ptr<const ComplexFft<T>> complex_;
  std::shared_ptr<const Rotations<T>> samples_, bins_;
};

}  // namespace

PreparedRows prepareDct(const CosineTransform& how, DType dtype, Index rows, Index length) {
  return dispatchFloat(dtype, [&]<class T> {
    const Dct<T> dct(how, length);
    const auto run = [dct, rows](const void* in, void* out, void*) {
      dct.run(rows, static_cast<const T*>(in), static_cast<T*>(out));
    };
    return PreparedRows{run, dct.bytes()};
  });
}

}  // namespace argand::compute
