#pragma once

#include "core/types.h"

/// Conversion between (re, im) pairs and separate planes. T is float or double.
namespace argand::compute {

/// Splits `count` pairs into two planes.
template <class T>
void splitPairs(const T* pairs, Index count, T* first, T* second);

/// Joins `count` values from each of two planes into pairs.
template <class T>
void joinPairs(const T* first, const T* second, Index count, T* pairs);

}  // namespace argand::compute
