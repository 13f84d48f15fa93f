#pragma once

#include "core/types.h"

namespace argand::compute {

template <class T>
struct Root {
  T re, im;
};

/// exp(-2 pi i * numerator / denominator), to the last bit or so, and exact on the axes.
Root<double> rootOfUnity(Int numerator, Int denominator);

/// The prime factors, in ascending order.
Ints primeFactors(Int n);

/// A number whose powers, modulo the prime, are all those from 1 to `prime - 1`.
Int primitiveRoot(Int prime);

/// The least length from `n` up that transforms at full speed, whether real or complex.
Int fastLength(Int n);

}  // namespace argand::compute
