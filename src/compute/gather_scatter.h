#pragma once

#include <cstdint>
#include <span>

#include "core/dtype.h"
#include "core/types.h"

/// Moves rows of `rowLength` elements by index. The caller has checked the indices.
namespace argand::compute {

/// Row i of `to` becomes row `picks[i]` of `from`.
void gatherRows(int elementBytes, Index rowLength, std::span<const std::int32_t> picks, void* to,
                const void* from);

/// Row `places[i]` of `to` becomes row i of `from`, in order. A negative place is skipped.
void scatterRows(int elementBytes, Index rowLength, std::span<const std::int32_t> places, void* to,
                 const void* from);

/// Row i of `from` is added to row `places[i]` of `to`, which has `rows` rows. A negative place is
/// skipped. A float32 row that gets many terms is summed in double, so that it does not drift.
void scatterAddRows(DType dtype, Index rows, Index rowLength, std::span<const std::int32_t> places,
                    void* to, const void* from);

}  // namespace argand::compute
