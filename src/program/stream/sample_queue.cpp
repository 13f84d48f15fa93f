#include "program/stream/sample_queue.h"

#include <cstring>

#include "compute/finite.h"
#include "core/error.h"
#include "core/shape.h"

namespace argand::program {

// With twice the room that is needed, each sample is moved back to the start once at most.
SampleQueue::SampleQueue(Index channels, Int mostSamples)
    : channels_(channels),
      pitch_(elementCount({2, mostSamples})),
      samples_(elementCount({channels, pitch_})) {}

void SampleQueue::restart(Int first) {
  origin_ = first_ = end_ = first;
  extendTo(0);
}

void SampleQueue::extendTo(Int end) {
  require(2 * (end - first_) <= pitch_, "a queue of the stream is too short");
  if (end - origin_ > pitch_) {
    for (Index channel = 0; channel < channels_; ++channel)
      std::memmove(at(channel, origin_), at(channel, first_), (end_ - first_) * sizeof(float));
    origin_ = first_;
  }
  for (Index channel = 0; channel < channels_; ++channel)
    std::memset(at(channel, end_), 0, (end - end_) * sizeof(float));
  end_ = end;
}

bool SampleQueue::hasNanFrom(Int first) const {
  for (Index channel = 0; channel < channels_; ++channel)
    if (compute::hasNan(at(channel, first), static_cast<Index>(end_ - first))) return true;
  return false;
}

}  // namespace argand::program
