#include "compute/indices.h"

#include <algorithm>
#include <limits>

#include "core/error.h"
#include "simd/vec.h"

namespace argand::compute {

const std::int32_t* firstOutside(Indices values, Int low, Int end) {
  using Limits = std::numeric_limits<std::int32_t>;
  std::int32_t least = Limits::max(), most = Limits::min();
  // This loop has no early exit, so it is vectorised. The second runs only if a value is outside.
  for (const std::int32_t value : values) {
    least = std::min(least, value);
    most = std::max(most, value);
  }
  if (least >= low && most < end) return nullptr;
  for (const std::int32_t& value : values) {
    if (value < low || value >= end) return &value;
  }
  return nullptr;
}

const double* firstNotWhole(std::span<const double> values, double low, double high) {
  for (Index i = 0; i < std::ssize(values); i += 2) {
    const simd::Doubles pair = simd::load(&values[i]);
    // An infinity leaves a fraction of NaN.
    const auto isBad = (pair - simd::floor(pair) != 0) | (pair < low) | (pair > high);
    if (!simd::any(isBad)) continue;
    if (isBad[0] != 0) return &values[i];
    if (i + 1 < std::ssize(values)) return &values[i + 1];
  }
  return nullptr;
}

void ravelIndices(Index count, Index depth, const Shape& shape, const std::int32_t* tuples,
                  std::int32_t* out) {
  for (Index i = 0; i < count; ++i) {
    Int offset = 0;
    for (Index axis = 0; axis < depth; ++axis, ++tuples) {
      require(*tuples >= 0 && *tuples < shape[axis], "index ", *tuples,
              " is out of range for axis ", axis, " of shape ", shape);
      offset = offset * shape[axis] + *tuples;
    }
    out[i] = static_cast<std::int32_t>(offset);
  }
}

void binsByRow(Indices values, Index rowLength, Int size, std::int32_t* out) {
  for (Index first = 0, firstBin = 0; first < std::ssize(values);
       first += rowLength, firstBin += size) {
    for (Index i = first; i < first + rowLength; ++i)
      out[i] = values[i] < size ? static_cast<std::int32_t>(firstBin + values[i]) : -1;
  }
}

void countByRow(Indices values, Index rowLength, Index size, std::int32_t* counts) {
  for (Index first = 0; first < std::ssize(values); first += rowLength, counts += size) {
    const std::int32_t *at = &values[first], *const end = at + rowLength;
    const auto countOne = [&](std::int32_t value) {
      if (value < size) ++counts[value];
    };
    for (; end - at >= 4; at += 4) simd::unrolled<4>([&](int i) { countOne(at[i]); });
    for (; at != end; ++at) countOne(*at);
  }
}

}  // namespace argand::compute
