#include "compute/long_multiplication.h"

#include <algorithm>
#include <cmath>

#include "compute/convert.h"

namespace argand::compute {
namespace {

/// The digit at `place` of one plane, counted from the lowest. None exceeds half of the base.
[[gnu::noinline]] void writeDigit(const WholeOperand& x, int plane, double base, int place,
                                  bool isHighest, double* digit) {
  const Index count = x.count;
  const double inverse = 1 / base;
  convertOrCopy(count, DType::Float64, digit, realOf(x.dtype), x.planes[plane]);
  for (int lower = 0; lower < place; ++lower) {
    for (Index i = 0; i < count; ++i) digit[i] = std::rint(digit[i] * inverse);
  }
  if (isHighest) return;
  for (Index i = 0; i < count; ++i) digit[i] -= std::rint(digit[i] * inverse) * base;
}

/// `totals[i] = totals[i] * factor + terms[i] * sign`. Both products are exact.
[[gnu::noinline]] void accumulate(double* __restrict totals, double factor,
                                  const double* __restrict terms, double sign, Index count) {
  for (Index i = 0; i < count; ++i) totals[i] = totals[i] * factor + terms[i] * sign;
}

}  // namespace

void convolveByDigits(const Digits& digits, const WholeOperand& signal, const WholeOperand& kernel,
                      const DigitConvolution& convolve, DType dtype, Index outputs,
                      std::array<void*, 2> out, double* scratch) {
  const auto [base, ofSignal, ofKernel] = digits;
  double *const samples = scratch, *const taps = samples + signal.count;
  double *const product = taps + kernel.count, *const column = product + outputs;
  double* const total = column + outputs;
  for (int plane = 0; plane < planeCount(dtype); ++plane) {
    std::fill_n(total, outputs, 0.0);
    for (int place = ofSignal + ofKernel - 2; place >= 0; --place) {
      std::fill_n(column, outputs, 0.0);
      for (int signalPlane = 0; signalPlane < planeCount(signal.dtype); ++signalPlane) {
        // Like parts multiply to the real part, and unlike ones to the imaginary part.
        const int kernelPlane = plane ^ signalPlane;
        if (kernelPlane >= planeCount(kernel.dtype)) continue;
        for (int i = std::max(place + 1 - ofKernel, 0); i <= place && i < ofSignal; ++i) {
          writeDigit(signal, signalPlane, base, i, i + 1 == ofSignal, samples);
          writeDigit(kernel, kernelPlane, base, place - i, place - i + 1 == ofKernel, taps);
          convolve(samples, taps, product);
          accumulate(column, 1, product, signalPlane + kernelPlane == 2 ? -1 : 1, outputs);
        }
      }
      accumulate(total, base, column, 1, outputs);
    }
    convertOrCopy(outputs, realOf(dtype), out[plane], DType::Float64, total);
  }
}

}  // namespace argand::compute
