#pragma once

#include "compute/operation.h"
#include "simd/vector_code.h"

/// The instructions of elementwise operations, for every kind of generated loop.
namespace argand::compute {

using Local = simd::VectorCode::Local;

/// How many elements a vector of the operation has: 4, or 2 for doubles. It is 0 if the operation
/// mixes the two.
int lanesOf(const Operation& operation);

/// Whether it is a few instructions. The others are calls of their RowLoop.
inline bool isShort(const Operation& operation) {
  return operation.loop.run == nullptr || operation.loop.trace != nullptr;
}

/// Writes a short operation on one vector into the current VectorCode. `values` has the local of
/// each slot, and gets those of the result.
void writeOperation(const Operation& operation, std::span<Local> values);

}  // namespace argand::compute
