#include "ops/search/search.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "compute/top_k.h"
#include "core/error.h"
#include "core/hash.h"
#include "ops/elementwise/cast.h"
#include "ops/movement/gather.h"
#include "ops/movement/pad.h"
#include "ops/movement/reshape.h"
#include "ops/movement/slice.h"

namespace argand::ops {
namespace {

/// float64 values, equal where those of `x` are, with the same first dimension.
Tensor comparableOf(const Tensor& x) {
  if (isComplex(x.dtype())) return toDoubles(stack({x.plane(0), x.plane(1)}, 1));
  if (x.dtype() != DType::String) return toDoubles(x);
  Tensor numbers = Tensor::allocate(DType::Float64, x.shape());
  std::copy_n(x.data<std::int32_t>(), x.size(), numbers.writable<double>());
  return numbers;
}

/// The value's bits, with one pattern for both zeros and one for every NaN.
std::uint64_t identityOf(double value) {
  return std::isnan(value) ? ~std::uint64_t{0} : std::bit_cast<std::uint64_t>(value + 0.0);
}

}  // namespace

Tensors topK(const Tensor& x, Int k) {
  requireMinRank(x, 1, "x");
  if (isComplex(x.dtype()) || x.dtype() == DType::String) refuse(x.dtype());
  const Index length = x.dim(-1);
  require(k >= 0 && k <= length, "k must be in [0, ", length, "], not ", k);
  Shape shape = x.shape();
  shape.back() = k;
  Tensor positions = Tensor::allocate(DType::Int32, shape);
  if (positions.size() > 0) {
    compute::topPositions(x.dtype(), x.size() / length, length, static_cast<Index>(k),
                          x.data<void>(), positions.writable<std::int32_t>());
  }
  return {gather(x, positions, -1, x.rank() - 1), positions};
}

Tensors unique(const Tensor& x, std::optional<Int> axis) {
  const int along = normalizeAxis(axis.value_or(0), x.rank());
  const Index count = x.dim(along);
  const Tensor keys = comparableOf(swapAxes(x, 0, along));
  const Index length = productOf(keys.shape(), 1, keys.rank());
  const auto sliceAt = [&](Index i) { return keys.data<double>() + i * length; };

  // An open-addressed table, at most half full, of the first slice of each kind.
  constexpr std::int32_t kFree = -1;
  const Array<std::int32_t> table(static_cast<Int>(std::bit_ceil(2 * std::uint64_t(count))));
  std::fill_n(table.data(), table.size(), kFree);
  std::int32_t* slots = table.data();
  const std::size_t mask = table.size() - 1;

  Tensor firsts = Tensor::allocate(DType::Int32, {count});
  Tensor places = Tensor::allocate(DType::Int32, {count});
  auto* place = places.writable<std::int32_t>();
  std::int32_t distinct = 0;
  for (std::int32_t i = 0; i < count; ++i) {
    const std::span<const double> slice(sliceAt(i), length);
    const auto matches = [&](Index other) {
      return std::equal(slice.begin(), slice.end(), sliceAt(other),
                        [](double a, double b) { return identityOf(a) == identityOf(b); });
    };
    std::uint64_t hash = 0;
    for (const double key : slice) hash = mixBits(hash + identityOf(key));
    std::size_t slot = hash & mask;
    while (slots[slot] != kFree && !matches(slots[slot])) slot = (slot + 1) & mask;
    if (slots[slot] != kFree) {
      place[i] = place[slots[slot]];
      continue;
    }
    slots[slot] = i;
    firsts.writable<std::int32_t>()[distinct] = i;
    place[i] = distinct++;
  }
  return {gather(x, withLength(firsts, 0, distinct), along, 0), places};
}

Tensor searchSorted(const Tensor& sorted, const Tensor& values, std::string_view side) {
  requireRank(sorted, 2, "sortedSequence");
  requireRank(values, 2, "values");
  requireShape(values, {sorted.dim(0), values.dim(1)}, "values");
  const bool passesEquals = indexOfChoice("side", side, {"left", "right"}) == 1;
  const Tensor sequences = toDoubles(sorted);
  const Tensor sought = toDoubles(values);
  Tensor result = Tensor::allocate(DType::Int32, values.shape());
  const Index length = sorted.dim(1);
  const Index perRow = values.dim(1);
  for (Index i = 0; i < result.size(); ++i) {
    const double* row = sequences.data<double>() + i / perRow * length;
    const double value = sought.data<double>()[i];
    // By position: in WebAssembly, pointers 2 GiB apart have a negative difference.
    Index low = 0;
    for (Index high = length; low < high;) {
      const Index middle = low + (high - low) / 2;
      if (passesEquals ? row[middle] <= value : row[middle] < value) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    result.writable<std::int32_t>()[i] = static_cast<std::int32_t>(low);
  }
  return result;
}

}  // namespace argand::ops
