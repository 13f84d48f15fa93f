#include "compute/fft/cost.h"

#include <cmath>

#include "compute/fft/roots.h"
#include "core/error.h"

namespace argand::compute {
namespace {

constexpr double kCallCycles = 40;

/// The cycles that a pass of this radix spends on each point.
double passCycles(Int radix) {
  if (radix == 2) return 1.8;
  if (radix <= 7) return 0.8 * static_cast<double>(radix) + 0.6;
  return radix <= kMaxRadix ? 0.7 * static_cast<double>(radix) + 6 : HUGE_VAL;
}

double splitCycles(Int length, Int ways, int lanes, Half half) {
  const Int span = length / ways;
  const bool isReal = half == Half::Lower;
  const auto groups = static_cast<double>(ceilDiv(ways, isReal ? 2 * lanes : lanes));
  const Int wanted = isReal ? span / 2 + 1 : span;
  const auto joined =
      static_cast<double>(ways == 1 ? wanted : roundUp(ways, lanes) * ceilDiv(wanted, lanes));
  return groups * (laneCycles(span) + (isReal ? 3.0 * static_cast<double>(span) : 0)) +
         joined * (passCycles(ways) + 2);
}

}  // namespace

double laneCycles(Int length) {
  double cycles = kCallCycles;
  for (const Int factor : primeFactors(length))
    cycles += static_cast<double>(length) * passCycles(factor);
  return cycles;
}

Split bestSplit(Int length, int lanes, Half half) {
  // A split into four subsequences fills the lanes, and has the fastest last pass.
  if (length % 4 == 0 && length / 4 >= lanes) return {4, splitCycles(length, 4, lanes, half)};
  Split best{1, splitCycles(length, 1, lanes, half)};
  for (int ways = 2; ways <= kMaxRadix && length / ways >= lanes; ways += 1 + ways % 2) {
    if (length % ways != 0) continue;
    const double cycles = splitCycles(length, ways, lanes, half);
    if (cycles < best.cycles) best = {ways, cycles};
  }
  return best;
}

FftChoice bestMethod(Int length, int lanes, Half half) {
  FftChoice best{FftMethod::Split, length, bestSplit(length, lanes, half).cycles};
  const Ints factors = primeFactors(length);
  if (length <= 16 || factors.back() <= 7) return best;
  const auto consider = [&](FftMethod method, Int points, double cyclesEach) {
    const double cycles = 2 * bestSplit(points, lanes, Half::Both).cycles +
                          cyclesEach * static_cast<double>(points) + 3 * kCallCycles;
    if (cycles < best.cycles) best = {method, points, cycles};
  };
  // Rader's permutations miss the caches at great lengths.
  if (factors.size() == 1) consider(FftMethod::Rader, length - 1, length < (1 << 18) ? 4 : 30);
  consider(FftMethod::Bluestein,
           fastLength(length + (half == Half::Lower ? length / 2 : length - 1)), 8.0 / lanes);
  // The scratch, with four values for each point, is the largest allocation. It must fit in 4 GiB.
  require(best.splitLength * 4 * (16 / lanes) < Int{1} << 32,
          "out of memory for a transform of length ", length);
  return best;
}

}  // namespace argand::compute
