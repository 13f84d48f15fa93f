#include "ops/signal/windows.h"

#include <bit>

#include "compute/window_functions.h"
#include "core/cache.h"
#include "core/choice.h"
#include "ops/elementwise/cast.h"

namespace argand::ops {
namespace {

// A longer window would push the plan of its own transform out of the cache.
constexpr Int kLongestCached = 1 << 20;

// I0(beta) overflows a little above this.
constexpr double kLargestBeta = 700;

enum class Kind : std::uint8_t {
  Boxcar,
  Hann,
  Hamming,
  Blackman,
  BlackmanHarris,
  FlatTop,
  Bartlett,
  Kaiser
};

/// For the kinds before Bartlett, in their order.
constexpr std::array<compute::CosineWeights, 6> kCosineWeights{{
    {1},
    {0.5, 0.5},
    {0.54, 0.46},
    {0.42, 0.5, 0.08},
    {0.35875, 0.48829, 0.14128, 0.01168},
    {0.21557895, 0.41663158, 0.277263158, 0.083578947, 0.006947368},
}};

double valueAt(Kind kind, double beta, Int i, Int span) {
  if (kind == Kind::Bartlett) return compute::bartlettWindow(i, span);
  if (kind == Kind::Kaiser) return compute::kaiserWindow(beta, i, span);
  return compute::cosineWindow(kCosineWeights[static_cast<int>(kind)], i, span);
}

}  // namespace

Tensor frameWindow(std::string_view name, Int length, DType dtype, bool symmetric,
                   std::optional<double> beta) {
  const Kind kind = choose<Kind>("window", name,
                                 {{"boxcar", Kind::Boxcar},
                                  {"hann", Kind::Hann},
                                  {"hamming", Kind::Hamming},
                                  {"blackman", Kind::Blackman},
                                  {"blackmanharris", Kind::BlackmanHarris},
                                  {"bartlett", Kind::Bartlett},
                                  {"flattop", Kind::FlatTop},
                                  {"kaiser", Kind::Kaiser}});
  require(kind != Kind::Kaiser || beta.has_value(),
          "the window 'kaiser' needs beta: make it with getWindow('kaiser', length, {beta})");
  require(kind == Kind::Kaiser || !beta.has_value(), "only the window 'kaiser' takes beta");
  const double shape = std::abs(beta.value_or(0));
  require(shape <= kLargestBeta, "beta must be at most ", kLargestBeta, ", not ", shape);
  require(isInexact(dtype), "a window cannot have dtype ", dtype);
  elementCount({length});

  const Int span = symmetric ? length - 1 : length;
  const auto make = [&] {
    Array<double> values(length);
    for (Int i = 0; i < length; ++i) values[i] = length == 1 ? 1 : valueAt(kind, shape, i, span);
    return values;
  };
  if (length > kLongestCached) return tensorOf(make(), dtype);
  const Cache::Key key{
      0, CacheKind::Window, {static_cast<Int>(kind), length, span, std::bit_cast<Int>(shape)}};
  return tensorOf(*planCache().obtain<Array<double>>(key, make), dtype);
}

}  // namespace argand::ops
