#include "ops/signal/exact_convolution.h"

#include <algorithm>
#include <cmath>

#include "compute/fft/overlap_save.h"
#include "compute/magnitudes.h"
#include "ops/elementwise/arithmetic.h"

namespace argand::ops {
namespace {

constexpr double kLargestWholeSingle = 0x1p24;

// Up to this product of the operands' norms, a transform's outputs round to the exact sums. It also
// leaves room to add several sums.
constexpr double kLargestExactSize = 0.25 / compute::kTransformError;

/// Bounds for an operand, if it is whole.
std::optional<compute::Magnitudes> magnitudesIfWhole(const Tensor& x) {
  compute::Magnitudes total{};
  for (int plane = 0; plane < x.planes(); ++plane) {
    const bool isWhole = dispatchFloat(realOf(x.dtype()), [&]<class T> {
      if (!compute::isWhole(x.data<T>(plane), x.size())) return false;
      const auto [largest, norm] = compute::magnitudesOf(x.data<T>(plane), x.size());
      total = {total.largest + largest, total.norm + norm};
      return largest <= kLargestWhole;
    });
    if (!isWhole) return {};
  }
  return total;
}

/// The digits of whole numbers, lowest first. None is larger than half of the base.
Tensors digitsOf(Tensor x, double largest, double base) {
  Tensors digits;
  for (; largest > base / 2; largest = std::round(largest / base)) {
    const Tensor higher = onEachPlane(multiply(x, 1 / base), round);
    digits.push_back(sub(x, multiply(higher, base)));
    x = higher;
  }
  digits.push_back(x);
  return digits;
}

}  // namespace

OptionalTensor convolveExactly(const Convolution& problem, bool usesFft) {
  const auto kernel = magnitudesIfWhole(problem.kernels);
  const auto signal = kernel ? magnitudesIfWhole(problem.signals) : std::nullopt;
  if (!signal) return {};

  // A bound on the product of the norms of what is summed together, and so on any partial sum.
  const double taps = static_cast<double>(problem.kernels.size()) / problem.kernels.dim(0);
  const double samples = usesFft ? problem.blockLength() : taps;
  const double size = std::min(signal->norm, signal->largest * std::sqrt(samples)) *
                      std::min(kernel->norm, kernel->largest * std::sqrt(taps));
  const auto convolved = [&](const Tensor& signals, const Tensor& kernels) {
    const Convolution part{signals, kernels, problem.axes};
    return usesFft ? part.byFft(compute::Rounding::ToWhole) : part.directly();
  };
  // The norms are rounded, so half of the range is left spare.
  if (size <= kLargestWholeSingle / 2) return convolved(problem.signals, problem.kernels);
  const Tensor signals = widened(problem.signals, DType::Float64);
  const Tensor kernels = widened(problem.kernels, DType::Float64);
  if (size <= kLargestExactSize) return convolved(signals, kernels);

  // Long multiplication, in a base so small that the convolution of two digits is exact.
  const double base = std::ldexp(1, std::ilogb(kLargestExactSize / std::sqrt(samples * taps)) / 2);
  const Tensors a = digitsOf(signals, signal->largest, base);
  const Tensors b = digitsOf(kernels, kernel->largest, base);
  OptionalTensor total;
  for (Int place = std::ssize(a) + std::ssize(b) - 2; place >= 0; --place) {
    OptionalTensor column;
    for (Int i = std::max<Int>(place + 1 - std::ssize(b), 0); i <= place && i < std::ssize(a);
         ++i) {
      const Tensor product = convolved(a[i], b[place - i]);
      column = column ? add(*column, product) : product;
    }
    total = total ? add(multiply(*total, base), *column) : column;
  }
  return total;
}

}  // namespace argand::ops
