#include "compute/fft/roots.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace argand::compute {

Root<double> rootOfUnity(Int numerator, Int denominator) {
  // Whole quarter turns are removed exactly, in integers, so the angle that is rounded is at most
  // 45 degrees.
  const Int scaled = 4 * (numerator % denominator);
  const Int quarters = (scaled + denominator / 2) / denominator;
  const double angle = std::numbers::pi / 2 * static_cast<double>(scaled - quarters * denominator) /
                       static_cast<double>(denominator);
  Root<double> root{std::cos(angle), -std::sin(angle)};
  for (Int turn = 0; turn < quarters; ++turn) root = {root.im, -root.re};
  return root;
}

Ints primeFactors(Int n) {
  Ints factors;
  for (Int divisor = 2; divisor * divisor <= n; ++divisor) {
    for (; n % divisor == 0; n /= divisor) factors.push_back(divisor);
  }
  if (n > 1) factors.push_back(n);
  return factors;
}

Int primitiveRoot(Int prime) {
  const Ints factors = primeFactors(prime - 1);
  for (Int root = 2;; ++root) {
    const auto repeatsEarly = [&](Int factor) {
      Int power = 1;
      for (Int left = (prime - 1) / factor, square = root; left > 0;
           left /= 2, square = square * square % prime) {
        if (left % 2 == 1) power = power * square % prime;
      }
      return power == 1;
    };
    if (std::ranges::none_of(factors, repeatsEarly)) return root;
  }
}

Int fastLength(Int n) {
  Int best = 4 * std::max<Int>(n, 32);
  for (const Int odd : {1, 3, 5, 9, 15, 25}) {
    Int length = 32 * odd;
    while (length < n) length *= 2;
    best = std::min(best, length);
  }
  return best;
}

}  // namespace argand::compute
