#include "compute/byte_weights.h"

#include <algorithm>

#include "core/parallel.h"
#include "simd/vec.h"

namespace argand::compute {
namespace {

using simd::bitCast, simd::load;
using Bytes = simd::Vec<std::uint8_t>;
using Int16s = simd::Vec<std::int16_t>;

/// The low halves of eight int32.
ARGAND_INLINE Int16s loadNarrowed(const void* from) {
  const auto* const bytes = static_cast<const std::uint8_t*>(from);
  return __builtin_shufflevector(bitCast<Int16s>(load(bytes)), bitCast<Int16s>(load(bytes + 16)), 0,
                                 2, 4, 6, 8, 10, 12, 14);
}

/// Bytes that lie `stride` apart, each in the low half of a lane. Lanes from `count` on are zero.
[[gnu::noinline]] Int16s loadColumns(const void* first, Index stride, Index count) {
  const auto* const from = static_cast<const std::uint8_t*>(first);
  if (count == kBytePanel && stride == 4) return loadNarrowed(from) & 255;
  Int16s lanes{};
  if (count == kBytePanel) {
    simd::unrolled<kBytePanel>([&](int lane) { lanes[lane] = from[lane * stride]; });
    return lanes;
  }
  for (Index lane = 0; lane < count; ++lane) lanes[lane] = from[lane * stride];
  return lanes;
}

}  // namespace

void packBytePanels(const ByteWeights& given, const std::uint8_t* weights,
                    const std::int32_t* zeroPoints, std::uint8_t* panels) {
  const auto [groups, taps, channels, columns, bytes, isTransposed, isSigned, hasOneZeroPoint] =
      given;
  const Index channelStride = bytes * (isTransposed ? taps : columns),
              tapStride = isTransposed ? bytes : channels * channelStride,
              columnStride = isTransposed ? channels * channelStride : bytes,
              zeroStride = hasOneZeroPoint ? 0 : 1;
  const Bytes flip = simd::splat<std::uint8_t>(isSigned ? 0 : 128);
  const auto putStep = [&](Int16s even, Int16s odd) {
    simd::store(panels, bitCast<Bytes>(even | odd << 8) ^ flip);
    panels += kBytePanelStep;
  };
  for (Index group = 0; group < groups;
       ++group, weights += Int{bytes} * taps * channels * columns) {
    for (Index column = 0; column < columns; column += kBytePanel) {
      const Index count = std::min(kBytePanel, columns - column);
      const Int16s zeros =
          loadColumns(zeroPoints + (group * columns + column) * zeroStride, 4 * zeroStride, count);
      putStep(zeros, zeros);
      for (Index tap = 0; tap < taps; ++tap) {
        const std::uint8_t* const first = weights + tap * tapStride + column * columnStride;
        const auto weightsOf = [&](Index channel) {
          if (channel == channels) return zeros;
          return loadColumns(first + channel * channelStride, columnStride, count);
        };
        for (Index channel = 0; channel < channels; channel += 2)
          putStep(weightsOf(channel), weightsOf(channel + 1));
      }
    }
  }
}

void narrowToPairs(Index rows, Index channels, const std::int32_t* in, std::int16_t* out) {
  parallelFor(rows, 0.2 * channels + 2, [=](Index begin, Index end) {
    const Index stride = roundUp(channels, 2);
    const std::int32_t* from = in + begin * channels;
    std::int16_t* to = out + Int{begin} * stride;
    const std::int16_t* const last = out + Int{end} * stride;
    for (; to != last; from += channels, to += stride) {
      // A vector may run on into the next rows, which are written later.
      Index i = 0;
      for (; i < channels && last - to >= i + 8; i += 8)
        simd::store(to + i, loadNarrowed(from + i));
      for (; i < channels; ++i) to[i] = static_cast<std::int16_t>(from[i]);
      if (stride > channels) to[channels] = 0;
    }
  });
}

void widenBytes(Index count, bool isSigned, const std::uint8_t* in, std::int32_t* out) {
  const std::int32_t signBit = isSigned ? 128 : 0;
  for (Index i = 0; i < count; i += 4) {
    simd::Vec<std::uint8_t, 4> bytes;
    std::memcpy(&bytes, in + i, sizeof bytes);
    const simd::Int32s wide = __builtin_convertvector(bytes, simd::Int32s);
    simd::storeUpTo(out + i, (wide ^ signBit) - signBit, count - i);
  }
}

}  // namespace argand::compute
