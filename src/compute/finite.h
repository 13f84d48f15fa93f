#pragma once

#include <span>

#include "core/types.h"

/// Finds values that are NaN or infinite, and keeps them out of a signal.
namespace argand::compute {

/// Whether any value is NaN. T is float or double.
template <class T>
bool hasNan(const T* values, Index count);

/// Whether no value is NaN or infinite.
bool areAllFinite(std::span<const float> values);

/// Copies values, with 0 for each NaN or infinity.
void copyFinite(const float* from, Index count, float* to);

}  // namespace argand::compute
