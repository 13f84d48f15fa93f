#include "compute/window_functions.h"

#include <algorithm>
#include <cmath>

#include "compute/fft/roots.h"

namespace argand::compute {
namespace {

/// The modified Bessel function of order 0, by its power series. All terms are positive, so nothing
/// cancels.
double besselI0(double x) {
  double sum = 1;
  double term = 1;
  for (int k = 1; term > 0x1p-54 * sum; ++k) {
    term *= x * x / (4.0 * k * k);
    sum += term;
  }
  return sum;
}

}  // namespace

double cosineWindow(const CosineWeights& weights, Int i, Int span) {
  // With the two signs summed apart, the ends of Blackman's window are exactly 0.
  std::array<double, 2> sums{weights[0], 0};
  for (Int k = 1; k < std::ssize(weights) && weights[k] != 0; ++k)
    sums[k % 2] += weights[k] * rootOfUnity(k * i, span).re;
  return sums[0] - sums[1];
}

double bartlettWindow(double i, double span) { return 2 * std::min(i, span - i) / span; }

double kaiserWindow(double beta, double i, double span) {
  return besselI0(2 * beta * std::sqrt(i * (span - i)) / span) / besselI0(beta);
}

}  // namespace argand::compute
