#pragma once

#include <cstdint>

#include "core/types.h"

namespace argand::compute {

/// Whether a value is placed before or after its equals.
enum class Side : std::uint8_t { Left, Right };

/// For each of `rows` sorted rows of `length` numbers, writes where each of its `perRow` values
/// would be inserted.
void searchSorted(Side side, Index rows, Index length, Index perRow, const double* sorted,
                  const double* values, std::int32_t* out);

}  // namespace argand::compute
