#include "compute/multinomial.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <span>

#include "core/error.h"
#include "core/hash.h"

namespace argand::compute {
namespace {

/// The SplitMix64 generator.
class UniformNumbers {
 public:
  explicit UniformNumbers(double seed) : state_(mixBits(std::bit_cast<std::uint64_t>(seed))) {}

  /// Returns a number in [0, 1).
  double next() {
    state_ += 0x9e3779b97f4a7c15;
    return static_cast<double>(mixBits(state_) >> 11) * 0x1p-53;
  }

 private:
  std::uint64_t state_;
};

/// Writes the running totals of a row's weights, and returns the last.
double accumulateWeights(std::span<const double> row, bool normalized, double* totals) {
  double largest = std::numeric_limits<double>::lowest();
  for (const double value : row) {
    if (std::isfinite(value)) largest = std::max(largest, value);
  }
  double total = 0;
  for (const double value : row) {
    require(!normalized || !(value < 0), "the probability ", value, " is negative");
    if (std::isfinite(value)) total += normalized ? value : std::exp(value - largest);
    *totals++ = total;
  }
  return total;
}

}  // namespace

void multinomial(const Draws& draws, const double* weights, std::int32_t* out, double* scratch) {
  const std::span<double> totals(scratch, draws.outcomes);
  UniformNumbers uniform(draws.seed);
  for (Index row = 0; row < draws.rows; ++row, weights += draws.outcomes) {
    const double total =
        accumulateWeights(std::span(weights, draws.outcomes), draws.normalized, totals.data());
    require(total > 0, "row ", row, " has no outcome that can be drawn");
    for (Index i = 0; i < draws.samples; ++i) {
      const auto drawn = std::upper_bound(totals.begin(), totals.end() - 1, uniform.next() * total);
      *out++ = static_cast<std::int32_t>(drawn - totals.begin());
    }
  }
}

}  // namespace argand::compute
