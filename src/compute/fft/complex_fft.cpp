#include "compute/fft/complex_fft.h"

#include <algorithm>

namespace argand::compute {
namespace {

template <class T>
[[gnu::noinline]] void multiplyPlanes(Planes<const T> a, Planes<const T> b, T scale, Index count,
                                      Planes<T> out) {
  for (Index i = 0; i < count; i += simd::kLanes<T>) {
    out.store(i, a.load(i) * b.load(i) * simd::splat(scale), count - i);
  }
}

/// Sets out[i] to in[order[i]]. Scalar moves are faster here than filling vectors lane by lane.
template <class T>
[[gnu::noinline]] void permute(Planes<const T> in, const std::int32_t* order, Index count,
                               Planes<T> out) {
  const auto moveOne = [&](int i) {
    const Index from = order[i];
    out.re[i] = in.re[from];
    out.im[i] = in.im[from];
  };
  for (; count >= 8; count -= 8, order += 8, out = out + 8) simd::unrolled<8>(moveOne);
  for (; count > 0; --count, ++order, out = out + 1) moveOne(0);
}

}  // namespace

template <class T>
[[gnu::cold]] ComplexFft<T>::ComplexFft(Index length, Half half)
    : length_(length),
      outputs_(half == Half::Lower ? length / 2 + 1 : length),
      choice_(bestMethod(length, simd::kLanes<T>, half)),
      split_(splitLength_, choice_.method == FftMethod::Split ? half : Half::Both) {
  if (choice_.method == FftMethod::Split) return;
  response_ = Array<T>(2 * planePitch(splitLength_));
  std::ranges::fill(response_, T{0});
  const Planes<T> response = planesAt(response_.data(), splitLength_);
  choice_.method == FftMethod::Rader ? planRader(response) : planBluestein(response);
  const Array<T> scratch(split_.scratchCount());
  split_.transform(response, response, 1, scratch.data());
}

/// Plans Rader's algorithm. Let g be a primitive root of the length, and w the root of unity. Bin
/// g^-m is then input 0 plus the sum over q of input g^q times w^(g^(q - m)), which is a cyclic
/// convolution.
template <class T>
[[gnu::cold]] void ComplexFft<T>::planRader(Planes<T> kernel) {
  inputOrder_ = Array<std::int32_t>(splitLength_);
  outputOrder_ = Array<std::int32_t>(length_);
  outputOrder_[0] = 0;
  const Int generator = primitiveRoot(length_);
  for (Int q = 0, power = 1; q < splitLength_; ++q, power = power * generator % length_) {
    const Index opposite = q == 0 ? 0 : splitLength_ - q;
    inputOrder_[q] = static_cast<std::int32_t>(power);
    outputOrder_[power] = static_cast<std::int32_t>(opposite);
    const Root<double> root = rootOfUnity(power, length_);
    kernel.re[opposite] = static_cast<T>(root.re);
    kernel.im[opposite] = static_cast<T>(root.im);
  }
}

template <class T>
[[gnu::cold]] void ComplexFft<T>::planBluestein(Planes<T> kernel) {
  chirp_ = Array<T>(2 * planePitch(length_));
  const Planes<T> chirp = planesAt(chirp_.data(), length_);
  for (Index j = 0; j < length_; ++j) {
    const Root<double> root = rootOfUnity(Int{j} * j, 2 * Int{length_});
    chirp.re[j] = static_cast<T>(root.re);
    chirp.im[j] = static_cast<T>(root.im);
    for (const Index at : {j < outputs_ ? j : -1, j > 0 ? splitLength_ - j : -1}) {
      if (at < 0) continue;
      kernel.re[at] = chirp.re[j];
      kernel.im[at] = -chirp.im[j];
    }
  }
}

template <class T>
void ComplexFft<T>::convolve(Planes<const T> in, Planes<T> out, T scale, T* scratch) const {
  const bool isRader = choice_.method == FftMethod::Rader;
  const Planes<T> work = planesAt(scratch, splitLength_);
  T* rest = scratch + 2 * planePitch(splitLength_);
  const Root<T> first{*in.re, *in.im};
  if (isRader) {
    permute<T>(in, inputOrder_.data(), splitLength_, work);
  } else {
    multiplyPlanes<T>(in, planesAt(chirp_.data(), length_), 1, length_, work);
    for (T* plane : {work.re, work.im}) std::fill(plane + length_, plane + splitLength_, T{0});
  }
  split_.transform(work, work, 1, rest);
  const Root<T> sum{*work.re, *work.im};
  multiplyPlanes<T>(work, planesAt(response_.data(), splitLength_),
                    (isRader ? scale : 1) / splitLength_, splitLength_, work);
  if (isRader) {
    // Input 0 belongs in every bin. Added here, it is spread to them by the inverse transform.
    *work.re += first.re * scale;
    *work.im += first.im * scale;
  }
  split_.transform(work.swapped(), work.swapped(), 1, rest);
  if (!isRader)
    return multiplyPlanes<T>(work, planesAt(chirp_.data(), length_), scale, outputs_, out);
  permute<T>(work, outputOrder_.data(), outputs_, out);
  *out.re = (first.re + sum.re) * scale;
  *out.im = (first.im + sum.im) * scale;
}

template <class T>
void ComplexFft<T>::transformReal(Planes<T> work, Planes<T> bins, T scale, T* scratch) const {
  if (choice_.method == FftMethod::Split) return split_.transformReal(work, bins, scale, scratch);
  std::fill_n(work.im, length_, T{0});
  convolve(work, bins, scale, scratch);
}

template <class T>
Int ComplexFft<T>::scratchCount() const {
  return split_.scratchCount() +
         (choice_.method == FftMethod::Split ? 0 : 2 * planePitch(splitLength_));
}

template class ComplexFft<float>;
template class ComplexFft<double>;

}  // namespace argand::compute
