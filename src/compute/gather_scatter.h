#pragma once

#include <cstdint>
#include <span>

#include "core/dtype.h"
#include "core/shape.h"

/// Moves rows of `rowLength` elements by index. The caller has checked the indices.
namespace argand::compute {

/// Lists of `each` row numbers, one for each batch of consecutive slices.
struct Picks {
  const std::int32_t* rows;
  Index each, slicesPerBatch;
};

/// In each outer slice of `view`, row i of `to` becomes the row of `from` that pick i names.
void gatherRows(int elementBytes, const AxisView& view, const Picks& picks, void* to,
                const void* from);

/// Row `places[i]` of `to` becomes row i of `from`, in order. A negative place is skipped.
void scatterRows(int elementBytes, Index rowLength, std::span<const std::int32_t> places, void* to,
                 const void* from);

enum class Combination : std::uint8_t { Add, Multiply, Maximum, Minimum };

/// Combines row i of `from` into row `places[i]` of `to`, in order. The dtype is int32 or a float.
void combineRowsAt(Combination how, DType dtype, Index rowLength,
                   std::span<const std::int32_t> places, void* to, const void* from);

/// Zeroes the `rows` rows of `to`, and then adds row i of `from` to row `places[i]`. A negative
/// place is skipped. A float32 row that gets many terms is summed in double, so that rounding
/// errors do not build up.
void sumRowsAt(DType dtype, Index rows, Index rowLength, std::span<const std::int32_t> places,
               void* to, const void* from, void* scratch);

/// The scratch that `sumRowsAt` needs for this many places.
Int rowSumScratchBytes(DType dtype, Index rows, Index rowLength, Index places);

/// Copies `count` elements of `from`, or repeats its first if `isScalar`. A scatter or a one-hot
/// encoding then overwrites some of them.
void writeBackground(int elementBytes, Index count, void* to, const void* from, bool isScalar);

}  // namespace argand::compute
