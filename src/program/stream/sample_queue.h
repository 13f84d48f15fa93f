#pragma once

#include <algorithm>

#include "core/block.h"

namespace argand::program {

/// The samples [first, end) of an endless signal with any number of channels. They are added at the
/// end and dropped from the front, and those of a channel always lie side by side.
class SampleQueue {
 public:
  SampleQueue(Index channels, Int mostSamples);

  [[nodiscard]] Index channels() const { return channels_; }
  [[nodiscard]] Int first() const { return first_; }
  [[nodiscard]] Int end() const { return end_; }

  /// The address is good until the queue is extended.
  [[nodiscard]] float* at(Index channel, Int sample) const {
    return &samples_[channel * pitch_ + static_cast<Index>(sample - origin_)];
  }

  /// Leaves only zeros, from `first` up to sample 0.
  void restart(Int first);

  /// Adds zeros.
  void extendTo(Int end);

  void dropBefore(Int sample) { first_ = std::clamp(sample, first_, end_); }

  /// Whether any sample from `first` on is NaN.
  [[nodiscard]] bool hasNanFrom(Int first) const;

 private:
  Index channels_, pitch_;
  Array<float> samples_;
  Int origin_ = 0;  // the sample at the start of each row
  Int first_ = 0, end_ = 0;
};

}  // namespace argand::program
