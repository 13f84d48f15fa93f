#pragma once

#include "core/types.h"

namespace argand::compute {

/// One of a batch of operands, `stride` elements apart: 0 if all are the same.
template <class T>
struct Batched {
  const T* data;
  Index stride;
};

struct GemvSize {
  Index count, depth, columns;
  bool accumulates = false;  // adds to what `out` holds
};

/// Multiplies `count` row vectors by matrices whose rows are `rowStride` apart. Each matrix element
/// is used once, so the matrices are streamed as they lie, unpacked.
template <class T>
void multiplyVectors(const GemvSize& size, Batched<T> vectors, Batched<T> matrices, Index rowStride,
                     T* out);

}  // namespace argand::compute
