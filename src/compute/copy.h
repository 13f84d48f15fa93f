#pragma once

#include <cstdint>
#include <span>

#include "core/shape.h"

/// Data movement, once per element size: 1, 4 or 8 bytes. Offsets and strides count elements.
namespace argand::compute {

/// Where the elements of a shape lie in a plane. A stride may be zero or negative.
struct Layout {
  Int offset;
  Ints strides;
};

void copyStrided(int elementBytes, const Shape& shape, void* to, const Layout& toLayout,
                 const void* from, const Layout& fromLayout);

template <class Pointee>
struct MatrixAt {
  Pointee* data;
  Index rowStride, columnStride;
};

/// One tile of copyStrided, on the calling thread.
void copyMatrix(int elementBytes, Index rows, Index columns, MatrixAt<void> to,
                MatrixAt<const void> from);

/// Row i of `to` becomes row `picks[i]` of `from`.
void gatherRows(int elementBytes, Index rowLength, std::span<const std::int32_t> picks, void* to,
                const void* from);

/// Row `places[i]` of `to` becomes row i of `from`, in order. A negative place is skipped.
void scatterRows(int elementBytes, Index rowLength, std::span<const std::int32_t> places, void* to,
                 const void* from);

/// Between (re, im) pairs and two planes; T is float or double.
template <class T>
void splitPairs(const T* pairs, Index count, T* first, T* second);
template <class T>
void joinPairs(const T* first, const T* second, Index count, T* pairs);

}  // namespace argand::compute
