#pragma once

#include <cstdint>

namespace argand {

/// SplitMix64's finaliser: a bijection in which each input bit flips half of the output bits.
constexpr std::uint64_t mixBits(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

}  // namespace argand
