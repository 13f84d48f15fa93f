#pragma once

#include <cstdint>

#include "core/types.h"

/// Chooses how to transform a length, by rough counts of cycles. `lanes` is the vectors' width.
namespace argand::compute {

/// The largest butterfly. A length with a larger prime factor needs Rader's or Bluestein's method.
inline constexpr int kMaxRadix = 109;

/// Which halves of the spectrum a plan computes. Real input of odd length needs only the lower
/// half, since the upper half is its conjugate.
enum class Half : std::uint8_t { Both, Lower };

/// The cycles of a LaneFft. Infinite if it cannot do this length.
double laneCycles(Int length);

/// The number of subsequences into which SplitFft should split a length, and the cost of that.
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

/// Returns the cheapest method. Throws if its scratch could never fit in memory.
FftChoice bestMethod(Int length, int lanes, Half half);

}  // namespace argand::compute
