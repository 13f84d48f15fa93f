#pragma once

#include <memory>

#include "compute/fft/real_fft.h"
#include "core/tensor.h"
#include "program/stream/sample_queue.h"

namespace argand::program {

/// Turns a frame of samples into what a stream's program takes, and its output back into samples.
class FrameTransform {
 public:
  /// With an `fftLength` of 0, the program works on the windowed samples.
  FrameTransform(Tensor window, Int fftLength);

  /// Lets `synthesize` be called. Throws if spectra `step` apart cannot be put together again.
  void prepareSynthesis(Index step);

  [[nodiscard]] Index frameLength() const { return window_.size(); }

  /// A frame is [channels, width] of this dtype.
  [[nodiscard]] DType dtype() const { return fft_ ? DType::Complex64 : DType::Float32; }
  [[nodiscard]] Index width() const { return fft_ ? fftLength_ / 2 + 1 : frameLength(); }

  // The frame is the last `frameLength` samples of the queue.

  /// It makes a new tensor each time, because the program may keep it as state.
  [[nodiscard]] Tensor analyze(const SampleQueue& signal) const;
  void synthesize(const Tensor& frame, SampleQueue& sums) const;

 private:
  Tensor window_;
  Index fftLength_;
  Index used_;  // of a frame's samples, since a shorter transform drops the others
  std::shared_ptr<const compute::RealFft<float>> fft_;
  Array<float> synthesisWindow_, scratch_;
};

}  // namespace argand::program
