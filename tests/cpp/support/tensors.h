#pragma once

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cmath>
#include <complex>
#include <random>
#include <vector>

#include "core/tensor.h"

namespace argand::testing {

using Catch::Matchers::ContainsSubstring;
using Values = std::vector<std::complex<double>>;

template <class T>
Tensor tensorOf(const Shape& shape, const std::vector<T>& values) {
  Tensor x = Tensor::allocate(dtypeOf<T>(), shape);
  REQUIRE(x.size() == std::ssize(values));
  std::ranges::copy(values, x.writable<T>());
  return x;
}

/// Floats between -1 and 1, or small integers.
Tensor randomTensor(DType dtype, const Shape& shape, unsigned seed = 1);

/// Any numeric tensor's elements, read with a plain loop.
Values valuesOf(const Tensor& x);

/// The largest difference, as a fraction of the largest expected magnitude. NaN if any is NaN.
double relativeError(const Values& actual, const Values& expected);

}  // namespace argand::testing
