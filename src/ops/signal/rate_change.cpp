#include "ops/signal/rate_change.h"

#include <algorithm>
#include <limits>

#include "compute/resample.h"
#include "core/error.h"

namespace argand::ops {

RateChange::RateChange(Int from, Int to) : from_(from), to_(to) {
  constexpr Int kHighestRate = std::numeric_limits<std::int32_t>::max();
  require(std::min(from, to) > 0 && std::max(from, to) <= kHighestRate,
          "the rates must be from 1 to ", kHighestRate, ", not ", from, " and ", to);
  reach_ = from == to ? 0 : ceilDiv(compute::kResamplingReach * from, std::min(from, to));
}

// Whole seconds are taken apart, so that no product overflows however long the signal is.

Int RateChange::outputsFrom(Int inputs) const {
  const Int settled = std::max<Int>(inputs - reach_, 0);
  return settled / from_ * to_ + ceilDiv(settled % from_ * to_, from_);
}

Int RateChange::inputAt(Int output) const {
  return output / to_ * from_ + output % to_ * from_ / to_;
}

}  // namespace argand::ops
