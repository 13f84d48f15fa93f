#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

#include "core/types.h"

namespace argand::testing {

/// How the test programs' operator new behaves while a WatchedHeap exists.
struct HeapRules {
  static constexpr Int kNever = std::numeric_limits<Int>::max();

  /// A larger request fails, so that an absurd size costs no time.
  std::size_t largest = std::size_t{1} << 30;

  /// The requests that fail, counted from 0, both ends included.
  Int firstFailure = kNever, lastFailure = kNever;

  /// What a new Block holds. The default reads as NaN.
  std::uint8_t paint = 0xFF;
};

/// Also guards each Block made meanwhile, whose padding would hide a small overrun from
/// AddressSanitizer: a write past its end, or a read past kReadSlack, stops the program.
class WatchedHeap {
 public:
  explicit WatchedHeap(const HeapRules& rules = {});
  WatchedHeap(const WatchedHeap&) = delete;
  WatchedHeap& operator=(const WatchedHeap&) = delete;
  ~WatchedHeap();

  [[nodiscard]] static Int requests();
};

/// Bytes from operator new that have not been deleted, on any thread.
Int bytesInUse();

}  // namespace argand::testing
