#pragma once

#include <cstdint>

#include "core/types.h"

/// Surveys of an operand, by which an op chooses a method that is accurate enough for it.
namespace argand::compute {

struct Magnitudes {
  double largest;  // NaN is passed over
  double norm;     // Euclidean, or an upper bound where squares leave the range; NaN if a value is
};

/// For T float or double.
template <class T>
Magnitudes magnitudesOf(const T* values, Index count);

double sumOfMagnitudes(const float* values, Index count);

bool hasNegative(const float* values, Index count);

/// Whether every value is finite and whole.
template <class T>
bool isWhole(const T* values, Index count);

/// How many bools lie in runs of 16 of which one is set. Vector loops do such runs whole.
Index countNearSet(const std::uint8_t* bools, Index count);

}  // namespace argand::compute
