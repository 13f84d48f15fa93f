#include "compute/softmax.h"

#include <algorithm>
#include <numbers>

#include "compute/reduce_run.h"
#include "core/parallel.h"

namespace argand::compute {
namespace {

using simd::kLanes, simd::Vec;

// Weights are summed this many at a time, and those sums are added in double.
constexpr Index kSoftmaxRun = 256;

/// A weight is e^x times a constant, which cancels in the quotient. x is at most 0.
ARGAND_INLINE auto startWeight(simd::Floats x) {
  // At this exponent the power of two has no bits left, so the weight is exactly 0.
  constexpr float kVanishing = -151 * std::numbers::ln2_v<float>;
  return simd::startBoostedExp(simd::max(x, simd::constant<kVanishing>));
}
ARGAND_INLINE simd::Floats finishWeight(simd::detail::ReducedExp x) { return simd::finishExp(x); }

ARGAND_INLINE simd::Doubles startWeight(simd::Doubles x) { return x; }
ARGAND_INLINE simd::Doubles finishWeight(simd::Doubles x) { return simd::exp(x); }

/// Writes the weights of whole vectors, and returns their sum.
template <class T>
[[gnu::noinline]] T writeWeights(const T* in, Index count, Vec<T> largest, T* __restrict out) {
  // In one loop, the chain of dependent steps would be too long for the processor to overlap many.
  std::array<decltype(startWeight(largest)), kSoftmaxRun / kLanes<T>> started;
  auto* end = started.data();
  for (const T* last = in + count; in < last; in += kLanes<T>)
    *end++ = startWeight(simd::load(in) - largest);
  Vec<T> total{};
  for (const auto* next = started.data(); next != end; ++next, out += kLanes<T>) {
    const Vec<T> weight = finishWeight(*next);
    simd::store(out, weight);
    total += weight;
  }
  return simd::sumOfLanes(total);
}

template <class T>
[[gnu::noinline]] void softmaxRow(const T* in, Index length, T* out) {
  constexpr Index kStep = kLanes<T>;
  const Vec<T> largest = simd::splat(reduceRun<MaximumIgnoringNan>(in, length));
  const Index whole = length - length % kStep;
  const Vec<T> last = simd::firstLanes<Vec<T>>(length - whole)
                          ? finishWeight(startWeight(simd::load(in + whole) - largest))
                          : Vec<T>{};
  double total = simd::sumOfLanes(last);
  for (Index i = 0; i < whole; i += kSoftmaxRun)
    total += writeWeights(in + i, std::min(kSoftmaxRun, whole - i), largest, out + i);

  const Vec<T> scale = simd::splat(static_cast<T>(1 / total));
  const auto normalize = [&](T* at) { simd::store(at, simd::load(at) * scale); };
  T* const end = out + whole;
  for (; end - out >= 4 * kStep; out += 4 * kStep)
    simd::unrolled<4>([&](int i) { normalize(out + i * kStep); });
  for (; out < end; out += kStep) normalize(out);
  simd::storeUpTo(end, last * scale, length - whole);
}

constexpr Index kLongestTinyRow = 4;

/// The weights of several tiny rows share vectors, and one call of `writeWeights`.
template <class T>
[[gnu::noinline]] void softmaxTinyRows(const T* in, Index rows, Index length, T* out) {
  std::array<T, kSoftmaxRun> shifted{}, weights;
  const Index count = rows * length;
  for (Index first = 0; first < count; first += length) {
    Vec<T> largest = simd::splat(in[first]);
    for (Index i = first + 1; i < first + length; ++i)
      largest = simd::max(largest, simd::splat(in[i]));
#pragma GCC unroll 1
    for (Index i = first; i < first + length; ++i) shifted[i] = in[i] - largest[0];
  }
  writeWeights(shifted.data(), count, Vec<T>{}, weights.data());
  for (Index first = 0; first < count; first += length) {
    T total = 0;
    for (Index i = first; i < first + length; ++i) total += weights[i];
#pragma GCC unroll 1
    for (Index i = first; i < first + length; ++i) out[i] = weights[i] / total;
  }
}

}  // namespace

void softmaxRows(DType dtype, Index rows, Index length, const void* in, void* out) {
  dispatchFloat(dtype, [&]<class T> {
    const bool isTiny = length > 0 && length <= kLongestTinyRow;
    const Index step = isTiny ? kSoftmaxRun / length : 1;
    parallelFor(rows, isTiny ? 5.0 * length : 3.0 * length + 40, [&](Index begin, Index end) {
      for (Index row = begin; row < end; row += step) {
        const T* const from = static_cast<const T*>(in) + row * length;
        T* const to = static_cast<T*>(out) + row * length;
        isTiny ? softmaxTinyRows(from, std::min(step, end - row), length, to)
               : softmaxRow(from, length, to);
      }
    });
  });
}

}  // namespace argand::compute
