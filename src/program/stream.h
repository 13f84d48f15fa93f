#pragma once

#include <memory>

#include "compute/fft/real_fft.h"
#include "program/program.h"

namespace argand::program {

struct StreamOptions {
  Int channels, frameStep;

  /// The most samples that one call processes, and a number that divides the length of every call.
  Int blockLength, blockUnit;

  /// Without a window, the program works on steps of samples instead of spectra.
  OptionalTensor window;
  Int fftLength;
};

/// Runs a program on each frame of an endless float32 signal, and overlap-adds its results.
///
/// Frame k ends just before sample `(k + 1) * frameStep`, and zeros precede the signal. The program
/// works on the frame and the state, and its results are the new frame and the new state.
class Stream {
 public:
  /// Input k of the program is the frame if `sources[k]` is 0, and else `state[sources[k] - 1]`.
  Stream(std::unique_ptr<Program> program, Ints sources, Tensors state,
         const StreamOptions& options);

  /// A row of `blockLength` samples for each channel.
  [[nodiscard]] std::span<float> block() const { return {block_.begin(), block_.end()}; }

  /// Replaces the first `count` samples of each row of the block by the output. One that is
  /// not finite counts as 0. If the program throws, or leaves NaN in the output or the state, this
  /// throws: the signal starts again from silence, and the state is as before that frame.
  void process(Index count);

  /// The delay of the output, in samples. It is the least that blocks of such lengths allow.
  [[nodiscard]] Index latency() const { return frameLength_ - unit_; }

  /// The values have the state's dtype and size.
  void setState(Int index, const Tensor& values);

  /// Back to silence and the first state.
  void reset();

 private:
  void prepareTransforms(const Tensor& window, Int fftLength);
  void exchange(Index offset, Index count);
  void runFrame();
  [[nodiscard]] Tensor analyze() const;
  void synthesize(const Tensor& frame);
  void advance();
  void forgetSignal();
  [[nodiscard]] float* blockOf(Index channel) const;
  [[nodiscard]] float* historyOf(Index channel) const;
  [[nodiscard]] float* totalsOf(Index channel) const;

  std::unique_ptr<Program> program_;
  Ints sources_;
  Tensors firstState_, state_;
  std::vector<const Tensor*> inputs_;

  Index channels_, step_, frameLength_, blockLength_, unit_;
  Array<float> block_;
  Array<float> history_;  // the frame that is being filled
  Array<float> totals_;   // a step of finished output, and then the sums under that frame
  Index filled_ = 0;      // of the frame's last step
  Index silenceLeft_ = 0;

  std::shared_ptr<const compute::RealFft<float>> fft_;
  Index fftLength_ = 0;
  OptionalTensor window_;
  Array<float> synthesisWindow_, scratch_;
};

}  // namespace argand::program
