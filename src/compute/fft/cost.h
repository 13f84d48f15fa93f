#pragma once

#include <cstdint>

#include "core/types.h"

/// Chooses how to transform a length, by rough counts of cycles. `lanes` is the vectors' width.
namespace argand::compute {

/// A larger prime factor needs a convolution.
inline constexpr int kMaxRadix = 109;

/// For real input of odd length, the upper half of the spectrum is the conjugate of the lower half.
enum class Half : std::uint8_t { Both, Lower };

/// The cycles of a LaneFft. Infinite if it cannot do this length.
double laneCycles(Int length);

/// Into how many subsequences SplitFft should split a length.
struct Split {
  int ways;
  double cycles;
};
Split bestSplit(Int length, int lanes, Half half);

enum class FftMethod : std::uint8_t { Split, Rader, Bluestein };

struct FftChoice {
  FftMethod method;
  Int splitLength;  // the length itself, or that of the convolution
  double cycles;
};

/// Throws if the memory for it could never be had.
FftChoice bestMethod(Int length, int lanes, Half half);

}  // namespace argand::compute
