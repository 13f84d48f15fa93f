#pragma once

#include <memory>

#include "program/program.h"
#include "program/stream/frame_transform.h"
#include "program/stream/rate_converter.h"

namespace argand::program {

struct StreamOptions {
  /// A stream without output channels only listens.
  Int channels, outputChannels;

  /// With an `fftLength` of 0, frames are samples, not spectra.
  Int frameStep, fftLength;

  /// The program works at the first rate, and blocks come and go at the second.
  Int sampleRate, hostRate;

  /// The most samples that one call processes, and a number that divides the length of every call.
  Int blockLength, blockUnit;
};

/// Runs a program on each frame of an endless float32 signal, and overlap-adds its results.
///
/// Frame k ends just before sample `(k + 1) * frameStep`, and zeros precede the signal. The program
/// works on the frame and the state. Its results are the output, if there is one, then the new
/// state, and then any number of tensors to report.
///
/// Rates are converted once for each frame, so no result depends on the lengths of the blocks.
class Stream {
 public:
  /// Input k of the program is the frame if `sources[k]` is 0, and else `state[sources[k] - 1]`.
  /// The window is as long as a frame.
  Stream(std::unique_ptr<Program> program, Ints sources, Tensors state, Tensor window,
         const StreamOptions& options);

  /// A row of `blockLength` samples for each channel of the input or the output, whichever has
  /// more.
  [[nodiscard]] std::span<float> block() const { return {block_.begin(), block_.end()}; }

  /// Replaces the first `count` samples of the block's rows by the output. An input that is not
  /// finite counts as 0. After each frame that has a report it returns true, and the same call must
  /// be made again to go on.
  ///
  /// If the program throws, or leaves NaN in the output or the state, this throws: the signal
  /// starts again from silence, and the state is as before that frame.
  bool process(Index count);

  /// The last frame's values of a reported tensor, at a fixed address. Complex ones are
  /// interleaved.
  [[nodiscard]] std::span<const std::uint8_t> report(Index index) const;

  /// The delay of the output, in the host's samples.
  [[nodiscard]] Index latency() const { return latency_; }

  [[nodiscard]] const Tensor& state(Int index) const;

  /// The values have the state's dtype and size.
  void setState(Int index, const Tensor& values);

  /// Back to silence and the first state.
  void reset();

 private:
  void checkResults() const;
  [[nodiscard]] Int samplesUntilFrame() const;
  void take(Index count);
  void runFrame();
  void addOutput(const Tensor& frame);
  void give(Index count);
  void forgetSignal();

  std::unique_ptr<Program> program_;
  Ints sources_;
  Tensors firstState_, state_;
  std::vector<const Tensor*> inputs_;
  std::vector<Array<std::uint8_t>> report_;

  FrameTransform transform_;
  Index step_, blockLength_, unit_;
  RateConverter fromHost_, toHost_;
  Index latency_;

  // A sample passes through these in order. The first and the last are at the host's rate.
  SampleQueue arrived_, signal_, sums_, leaving_;
  Array<float> block_;
  Index taken_ = 0;  // of the block's samples
};

}  // namespace argand::program
