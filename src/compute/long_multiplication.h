#pragma once

#include <array>
#include <functional>

#include "core/dtype.h"
#include "core/types.h"

/// Exact convolution of large whole numbers. They are split into digits, in a base so small that a
/// convolution of two digits is exact in double.
namespace argand::compute {

/// `count` dense whole numbers of an inexact dtype, with a pointer for each plane.
struct WholeOperand {
  DType dtype;
  Index count;
  std::array<const void*, 2> planes;
};

struct Digits {
  double base;
  int ofSignal, ofKernel;
};

/// Writes the convolution of one real digit of the signal with one of the kernel.
using DigitConvolution =
    std::function<void(const double* signal, const double* kernel, double* out)>;

/// How many doubles of scratch `convolveByDigits` needs.
constexpr Int digitScratchCount(Int samples, Int taps, Int outputs) {
  return samples + taps + 3 * outputs;
}

/// Writes `outputs` sums of the inexact `dtype`, which is complex if an operand is.
void convolveByDigits(const Digits& digits, const WholeOperand& signal, const WholeOperand& kernel,
                      const DigitConvolution& convolve, DType dtype, Index outputs,
                      std::array<void*, 2> out, double* scratch);

}  // namespace argand::compute
