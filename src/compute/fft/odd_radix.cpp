#include "compute/fft/odd_radix.h"

#include <array>

#include "compute/fft/roots.h"
#include "simd/schedule.h"

namespace argand::compute {
namespace {

// Bins are computed three at a time: their six sums, one input and three weights fit in registers.
constexpr int kBins = 3;

/// The loop over the pairs of inputs is unrolled if `Pairs` gives their number.
template <class T, int Pairs>
[[gnu::noinline]] void combine(int pairs, const T* weights, const Point<T>* folded,
                               Point<T>* sums) {
  for (const Point<T>* const end = sums + 2 * pairs; sums < end; sums += 2 * kBins) {
    for (int isOdd = 0; isOdd < 2; ++isOdd, weights += kBins * pairs) {
      auto totals = simd::repeated<kBins>(isOdd == 1 ? Point<T>{} : folded[0]);
      const auto add = [&](const Point<T>* input, const T* factors) __attribute__((always_inline)) {
        const Point<T> z = *input;
        simd::unrolled<kBins>([&](int k) {
          const simd::Vec<T> factor = simd::splat(factors[k]);
          totals[k] = {simd::madd(z.re, factor, totals[k].re),
                       simd::madd(z.im, factor, totals[k].im)};
        });
      };
      const Point<T>* input = folded + 1 + isOdd;
      if constexpr (Pairs > 0) {
        simd::unrolled<Pairs>([&](int j) __attribute__((always_inline)) {
          add(input + 2 * j, weights + kBins * j);
          if (j + 1 < Pairs) simd::scheduleHere(weights, j, totals[0], totals[1], totals[2]);
        });
      } else {
        for (const T *at = weights, *last = at + kBins * pairs; at != last; at += kBins, input += 2)
          add(input, at);
      }
      simd::unrolled<kBins>([&](int k) { sums[2 * k + isOdd] = totals[k]; });
    }
  }
}

}  // namespace

template <class T>
[[gnu::cold]] Array<T> oddRadixWeights(int size) {
  const int pairs = size / 2;
  Array<T> weights(2 * roundUp(pairs, kBins) * pairs);
  for (Index i = 0; i < weights.size(); ++i) {
    const Index matrix = i / (kBins * pairs);
    const Root<double> root =
        rootOfUnity((i / kBins % pairs + 1) * (matrix / 2 * kBins + i % kBins + 1), size);
    weights[i] = static_cast<T>(matrix % 2 == 0 ? root.re : -root.im);
  }
  return weights;
}

template <class T>
void combineFolded(Radix<T> radix, const Point<T>* folded, Point<T>* sums) {
  if constexpr (std::same_as<T, float>) {
    if (radix.size == 11) return combine<T, 5>(5, radix.weights, folded, sums);
    if (radix.size == 13) return combine<T, 6>(6, radix.weights, folded, sums);
  }
  combine<T, 0>(radix.size / 2, radix.weights, folded, sums);
}

template Array<float> oddRadixWeights(int);
template Array<double> oddRadixWeights(int);
template void combineFolded(Radix<float>, const Point<float>*, Point<float>*);
template void combineFolded(Radix<double>, const Point<double>*, Point<double>*);

}  // namespace argand::compute
