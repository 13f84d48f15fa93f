#pragma once

#include "compute/resample.h"
#include "ops/signal/rate_change.h"
#include "program/stream/sample_queue.h"

namespace argand::program {

/// Passes a signal from one queue to another, as `resample` would. Equal rates only copy.
class RateConverter : public ops::RateChange {
 public:
  /// A call passes on at most `mostSamples` of the rate `rateOfMost`, which is one of the two.
  RateConverter(Int from, Int to, Int mostSamples, Int rateOfMost);

  /// Extends `out` to `outEnd`, from the inputs before `inEnd`, and drops those that no later
  /// output needs. Inputs before sample 0 count as zeros.
  void convert(SampleQueue& in, Int inEnd, SampleQueue& out, Int outEnd) const;

 private:
  compute::ExcerptResampler resample_;
};

}  // namespace argand::program
