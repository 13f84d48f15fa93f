#include "ops/search/multinomial.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/error.h"
#include "core/hash.h"
#include "ops/elementwise/cast.h"

namespace argand::ops {
namespace {

/// SplitMix64.
class UniformNumbers {
 public:
  explicit UniformNumbers(double seed) : state_(mixBits(std::bit_cast<std::uint64_t>(seed))) {}

  /// In [0, 1).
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

Tensor multinomial(const Tensor& logits, Int samples, double seed, bool normalized) {
  requireRank(logits, 2, "logits");
  const Tensor values = toDoubles(logits);
  Tensor result = Tensor::allocate(DType::Int32, {logits.dim(0), samples});
  if (result.size() == 0) return result;
  const Index outcomes = logits.dim(1);
  const Array<double> totals(outcomes);
  UniformNumbers uniform(seed);
  auto* out = result.writable<std::int32_t>();
  for (Index row = 0; row < logits.dim(0); ++row) {
    const double total = accumulateWeights(
        values.values<double>().subspan(row * outcomes, outcomes), normalized, totals.data());
    require(total > 0, "row ", row, " has no outcome that can be drawn");
    for (Int i = 0; i < samples; ++i) {
      const double* drawn =
          std::upper_bound(totals.begin(), totals.end() - 1, uniform.next() * total);
      *out++ = static_cast<std::int32_t>(drawn - totals.begin());
    }
  }
  return result;
}

}  // namespace argand::ops
