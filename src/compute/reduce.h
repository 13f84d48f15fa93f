#pragma once

#include <cstdint>

#include "core/dtype.h"
#include "core/shape.h"

namespace argand::compute {

/// Max and Min give NaN if there is one. Only they take bool, where they mean any and all.
enum class Reduction : std::uint8_t { Sum, Product, Max, Min };

/// Reduces a plane of [outer, length, inner] to [outer, inner], pairwise, so that the error of a
/// sum grows with the logarithm of its length. If `inner` is 1, the order does not depend on
/// `outer`.
void reduce(Reduction kind, DType dtype, const AxisView& view, const void* in, void* out);

/// `reduce` cuts a longer contiguous run into blocks of this length, and joins their results.
inline constexpr Index kReductionBlock = 1024;

/// Reduces each of some adjacent runs by blocks, on the calling thread. It lets a loop that sees
/// one block at a time round as `reduce` does: that reduces each block, and then their results in
/// blocks of one.
void reduceByBlocks(Reduction kind, DType dtype, Index runs, Index length, Index block,
                    const void* in, void* out);

}  // namespace argand::compute
