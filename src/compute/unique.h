#pragma once

#include <cstdint>

#include "core/types.h"

namespace argand::compute {

/// Finds the distinct rows among `count` rows of `length` values, and returns how many there are.
/// `firsts` gets where each first appears, and `places` gets each row's position in `firsts`. NaN
/// equals NaN, and the two zeros are equal.
Index uniqueRows(Index count, Index length, const double* rows, std::int32_t* firsts,
                 std::int32_t* places);

}  // namespace argand::compute
