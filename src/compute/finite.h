#pragma once

#include "core/types.h"

/// Keeps values that are not numbers out of a signal.
namespace argand::compute {

/// For T float or double.
template <class T>
bool hasNan(const T* values, Index count);

/// Copies values, with 0 for each NaN or infinity.
void copyFinite(const float* from, Index count, float* to);

}  // namespace argand::compute
