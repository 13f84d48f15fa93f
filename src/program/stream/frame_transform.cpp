#include "program/stream/frame_transform.h"

#include <cstring>

#include "compute/fft/plans.h"
#include "compute/framing.h"
#include "core/error.h"
#include "ops/signal/stft.h"

namespace argand::program {
namespace {

// Overlap-adding divides by the summed squared window, and so amplifies any change to a frame where
// that sum is small.
constexpr double kLeastEvenness = 1e-3;

}  // namespace

FrameTransform::FrameTransform(Tensor window, Int fftLength)
    : window_(std::move(window)), fftLength_(static_cast<Index>(fftLength)), used_(frameLength()) {
  requireDType(window_, DType::Float32, "window");
  ops::requireLength("frameLength", frameLength());
  if (fftLength == 0) return;
  ops::requireLength("fftLength", fftLength);
  used_ = std::min(used_, fftLength_);
  fft_ = compute::planOf<compute::RealFft, float>(fftLength_);
  scratch_ = Array<float>(compute::planePitch(fftLength_) + fft_->scratchCount());
}

void FrameTransform::prepareSynthesis(Index step) {
  synthesisWindow_ = Array<float>(used_);
  std::ranges::fill(synthesisWindow_, 1.0F);
  if (!fft_) return;
  const double evenness =
      compute::synthesisWindow(window_.data<float>(), used_, step, synthesisWindow_.data());
  require(evenness >= kLeastEvenness, "frames of ", used_, " samples at frameStep ", step,
          " overlap too little to be put together again, with this window. Use a smaller frameStep",
          used_ < frameLength() ? ", or an fftLength of at least frameLength" : "");
}

Tensor FrameTransform::analyze(const SampleQueue& signal) const {
  Tensor frame = Tensor::allocate(dtype(), {signal.channels(), width()});
  for (Index channel = 0; channel < signal.channels(); ++channel) {
    const float* const samples = signal.at(channel, signal.end() - frameLength());
    float* const row = frame.writable<float>(0) + channel * width();
    if (fft_) {
      fft_->forward({samples, used_, window_.data<float>()},
                    {row, frame.writable<float>(1) + channel * width()}, 1, scratch_.data());
    } else {
      std::memset(row, 0, used_ * sizeof(float));
      compute::addProducts(samples, window_.data<float>(), used_, row);
    }
  }
  return frame;
}

void FrameTransform::synthesize(const Tensor& frame, SampleQueue& sums) const {
  for (Index channel = 0; channel < sums.channels(); ++channel) {
    const float* samples = frame.data<float>(0) + channel * width();
    if (fft_) {
      fft_->inverse({samples, frame.data<float>(1) + channel * width()}, scratch_.data(),
                    1 / static_cast<float>(fftLength_),
                    scratch_.data() + compute::planePitch(fftLength_));
      samples = scratch_.data();
    }
    compute::addProducts(samples, synthesisWindow_.data(), used_,
                         sums.at(channel, sums.end() - frameLength()));
  }
}

}  // namespace argand::program
