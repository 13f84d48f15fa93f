#include "program/stream/rate_converter.h"

#include "core/error.h"
#include "core/shape.h"

namespace argand::program {

RateConverter::RateConverter(Int from, Int to, Int mostSamples, Int rateOfMost)
    : RateChange(from, to) {
  require(std::max(from, to) <= compute::kLargestRateRatio * std::min(from, to), "the rates ", from,
          " and ", to, " differ by more than a factor of ", compute::kLargestRateRatio);
  if (from == to) return;
  const Index mostOutputs = elementCount({ceilDiv(mostSamples * to, rateOfMost)});
  resample_ = compute::prepareExcerptResampling(from, to, mostOutputs);
}

void RateConverter::convert(SampleQueue& in, Int inEnd, SampleQueue& out, Int outEnd) const {
  const Int inFirst = std::max<Int>(in.first(), 0), outFirst = out.end();
  const auto inputs = static_cast<Index>(inEnd - inFirst),
             outputs = static_cast<Index>(outEnd - outFirst);
  out.extendTo(outEnd);
  for (Index channel = 0; outputs > 0 && channel < out.channels(); ++channel) {
    float* const to = out.at(channel, outFirst);
    if (resample_) {
      resample_({in.at(channel, inFirst), inFirst, inputs}, {to, outFirst, outputs});
    } else {
      std::copy_n(in.at(channel, outFirst), outputs, to);
    }
  }
  in.dropBefore(std::min(firstInputOf(outEnd), inEnd));
}

}  // namespace argand::program
