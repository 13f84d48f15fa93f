#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace argand {

/// A position or stride inside a tensor that exists, and so is known to fit the address space.
using Index = std::ptrdiff_t;

/// A size, axis or count from a caller. Callers' values stay within 32 bits, so the sum or product
/// of two cannot overflow.
using Int = std::int64_t;
using Ints = std::vector<Int>;
using Reals = std::vector<double>;

constexpr Int ceilDiv(Int value, Int divisor) { return (value + divisor - 1) / divisor; }
constexpr Int roundUp(Int value, Int multiple) { return ceilDiv(value, multiple) * multiple; }

}  // namespace argand
