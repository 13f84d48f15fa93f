#pragma once

#include <cstdint>

#include "core/types.h"

/// The operands of a product with 8-bit weights. One instruction multiplies two neighbours along
/// the depth and adds them, so both operands come in pairs, and the product's depth counts pairs.
/// An odd channel at the end is paired with zero.
namespace argand::compute {

/// The columns of a panel of 8-bit weights.
inline constexpr Index kBytePanel = 8;

/// One step of a panel's depth has a pair of int8 for each column. A panel starts with one more
/// step, which has each column's zero point twice.
inline constexpr Index kBytePanelStep = 2 * kBytePanel;

/// Weights as they are given: [groups, taps, channels, columns], or if they are transposed
/// [groups, columns, channels, taps].
struct ByteWeights {
  Index groups, taps, channels, columns;
  int elementBytes;  // of wider integers, only the lowest byte is read
  bool isTransposed, isSigned;
  bool hasOneZeroPoint;  // or else one for each column of each group
};

/// Writes the panels of each group. Unsigned weights and their zero points move down by 128.
void packBytePanels(const ByteWeights& given, const std::uint8_t* weights,
                    const std::int32_t* zeroPoints, std::uint8_t* panels);

/// Makes a left operand: rows of int32 become rows of pairs of int16, which keep the low bits.
void narrowToPairs(Index rows, Index channels, const std::int32_t* in, std::int16_t* out);

void widenBytes(Index count, bool isSigned, const std::uint8_t* in, std::int32_t* out);

}  // namespace argand::compute
