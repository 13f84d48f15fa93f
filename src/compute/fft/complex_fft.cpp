#include "compute/fft/complex_fft.h"

#include <algorithm>

#include "core/error.h"

namespace argand::compute {
namespace {

/// `length` itself, or the length of the convolution if that is the cheaper way.
template <class T>
Index splitLengthFor(Int length, Int outputs) {
  const Int padded = fastLength(length + outputs - 1);
  if (length == 1) return 1;
  if (primeFactors(length).back() <= kMaxRadix) {
    const double direct =
        static_cast<double>(outputs) * LaneFft<T>::cost(length) / SplitFft<T>::occupancy(length);
    if (direct < static_cast<double>(padded) * (2 * LaneFft<T>::cost(padded) + 8)) return length;
  }
  // The scratch is the first thing that would not fit.
  require(padded * 4 * Int{sizeof(T)} < Int{1} << 32, "out of memory for a transform of length ",
          length);
  return padded;
}

template <class T>
void multiplyPlanes(Planes<const T> a, Planes<const T> b, T scale, Index count, Planes<T> out) {
  for (Index i = 0; i < count; i += simd::kLanes<T>) {
    out.store(i, a.load(i) * b.load(i) * simd::splat(scale), count - i);
  }
}

}  // namespace

template <class T>
ComplexFft<T>::ComplexFft(Index length, Half half)
    : length_(length),
      outputs_(half == Half::Lower ? length / 2 + 1 : length),
      splitLength_(splitLengthFor<T>(length, outputs_)),
      split_(splitLength_, splitLength_ == length ? half : Half::Both) {
  if (splitLength_ != length) planChirp();
}

template <class T>
void ComplexFft<T>::planChirp() {
  chirp_ = Array<T>(2 * planePitch(length_));
  response_ = Array<T>(2 * planePitch(splitLength_));
  std::ranges::fill(response_, T{0});
  const Planes<T> chirp = planesAt(chirp_.data(), length_);
  const Planes<T> response = planesAt(response_.data(), splitLength_);
  for (Index j = 0; j < length_; ++j) {
    const Root<double> root = rootOfUnity(Int{j} * j, 2 * Int{length_});
    chirp.re[j] = static_cast<T>(root.re);
    chirp.im[j] = static_cast<T>(root.im);
    for (const Index at : {j < outputs_ ? j : -1, j > 0 ? splitLength_ - j : -1}) {
      if (at < 0) continue;
      response.re[at] = chirp.re[j];
      response.im[at] = -chirp.im[j];
    }
  }
  const Array<T> scratch(split_.scratchCount());
  split_.transform(response, response, 1, scratch.data());
}

template <class T>
void ComplexFft<T>::convolveWithChirp(Planes<const T> in, Planes<T> out, T scale,
                                      T* scratch) const {
  const Planes<T> chirp = planesAt(chirp_.data(), length_);
  const Planes<T> work = planesAt(scratch, splitLength_);
  T* rest = scratch + 2 * planePitch(splitLength_);
  multiplyPlanes<T>(in, chirp, 1, length_, work);
  for (T* plane : {work.re, work.im}) std::fill(plane + length_, plane + splitLength_, T{0});
  split_.transform(work, work, 1, rest);
  multiplyPlanes<T>(work, planesAt(response_.data(), splitLength_), T{1} / splitLength_,
                    splitLength_, work);
  split_.transform(work.swapped(), work.swapped(), 1, rest);
  multiplyPlanes<T>(work, chirp, scale, outputs_, out);
}

template <class T>
Int ComplexFft<T>::scratchCount() const {
  return split_.scratchCount() + (splitLength_ == length_ ? 0 : 2 * planePitch(splitLength_));
}

template class ComplexFft<float>;
template class ComplexFft<double>;

}  // namespace argand::compute
