#include "program/stream.h"

#include <algorithm>
#include <numeric>

#include "compute/fft/plans.h"
#include "compute/finite.h"
#include "compute/framing.h"
#include "core/error.h"
#include "ops/signal/stft.h"

namespace argand::program {
namespace {

// Overlap-adding divides by the summed squared window, and so amplifies any change to a frame where
// that sum is small.
constexpr double kLeastEvenness = 1e-3;

bool hasNan(const Tensor& x) {
  if (!isFloat(realOf(x.dtype()))) return false;
  return dispatchFloat(realOf(x.dtype()), [&]<class T> {
    return compute::hasNan(x.data<T>(0), x.size()) ||
           (isComplex(x.dtype()) && compute::hasNan(x.data<T>(1), x.size()));
  });
}

Index lengthOf(const char* name, Int value) {
  ops::requireLength(name, value);
  return static_cast<Index>(value);
}

/// Moves a row `step` places towards its start, with zeros after it.
void shift(float* row, Index length, Index step) {
  std::fill_n(std::copy(row + step, row + length, row), step, 0.0F);
}

}  // namespace

Stream::Stream(std::unique_ptr<Program> program, Ints sources, Tensors state,
               const StreamOptions& options)
    : program_(std::move(program)),
      sources_(std::move(sources)),
      firstState_(std::move(state)),
      inputs_(sources_.size()),
      channels_(lengthOf("channels", options.channels)),
      step_(lengthOf("frameStep", options.frameStep)),
      frameLength_(options.window ? lengthOf("frameLength", options.window->size()) : step_),
      blockLength_(lengthOf("blockLength", options.blockLength)),
      unit_(std::gcd(step_, lengthOf("blockUnit", options.blockUnit))),
      block_(Int{channels_} * blockLength_),
      history_(Int{channels_} * frameLength_),
      totals_(channels_ * (Int{step_} + frameLength_)) {
  require(step_ <= frameLength_, "frameStep must be at most frameLength, ", frameLength_, ", not ",
          step_);
  for (const Int source : sources_)
    require(source >= 0 && source <= std::ssize(firstState_), "the program has an unknown input");
  if (options.window) prepareTransforms(*options.window, options.fftLength);
  reset();
}

void Stream::prepareTransforms(const Tensor& window, Int fftLength) {
  requireDType(window, DType::Float32, "window");
  window_ = window;
  fftLength_ = lengthOf("fftLength", fftLength);
  fft_ = compute::planOf<compute::RealFft, float>(fftLength_);
  scratch_ = Array<float>(compute::planePitch(fftLength_) + fft_->scratchCount());

  // A shorter transform drops the end of each frame.
  const Index used = std::min(frameLength_, fftLength_);
  synthesisWindow_ = Array<float>(used);
  const double evenness =
      compute::synthesisWindow(window.data<float>(), used, step_, synthesisWindow_.data());
  require(evenness >= kLeastEvenness, "frames of ", used, " samples at frameStep ", step_,
          " overlap too little to be put together again, with this window. Use a smaller frameStep",
          used < frameLength_ ? ", or an fftLength of at least frameLength" : "");
}

float* Stream::blockOf(Index channel) const { return &block_[channel * blockLength_]; }
float* Stream::historyOf(Index channel) const { return &history_[channel * frameLength_]; }
float* Stream::totalsOf(Index channel) const { return &totals_[channel * (step_ + frameLength_)]; }

void Stream::process(Index count) {
  require(count >= 0 && count <= blockLength_ && count % unit_ == 0, "a block cannot have ", count,
          " samples");
  try {
    for (Index done = 0; done < count;) {
      const Index piece = std::min(count - done, step_ - filled_);
      exchange(done, piece);
      done += piece;
    }
  } catch (...) {
    forgetSignal();
    throw;
  }
}

/// The samples lie within one step.
void Stream::exchange(Index offset, Index count) {
  for (Index channel = 0; channel < channels_; ++channel) {
    compute::copyFinite(blockOf(channel) + offset, count,
                        historyOf(channel) + frameLength_ - step_ + filled_);
  }
  const bool isFrameComplete = filled_ + count == step_;
  if (isFrameComplete) runFrame();

  // What the first frames spread over the zeros before the signal is left out.
  const Index silent = std::min(silenceLeft_, count);
  silenceLeft_ -= silent;
  for (Index channel = 0; channel < channels_; ++channel) {
    std::copy_n(totalsOf(channel) + unit_ + filled_, count, blockOf(channel) + offset);
    std::fill_n(blockOf(channel) + offset, silent, 0.0F);
  }
  filled_ += count;
  if (isFrameComplete) advance();
}

void Stream::runFrame() {
  const Tensor frame = analyze();
  for (std::size_t k = 0; k < sources_.size(); ++k)
    inputs_[k] = sources_[k] == 0 ? &frame : &state_[sources_[k] - 1];
  Tensors results = program_->run(inputs_);
  require(results.size() == 1 + state_.size() && results[0].dtype() == frame.dtype() &&
              results[0].size() == frame.size(),
          "the program does not give a frame and the state");
  synthesize(results[0]);
  require(!compute::hasNan(totals_.data(), channels_ * (step_ + frameLength_)),
          "the function left NaN in the output");
  for (std::size_t k = 0; k < state_.size(); ++k) {
    const Tensor& next = results[k + 1];
    require(next.sharesDataWith(state_[k]) || !hasNan(next), "the function left NaN in state ", k);
  }
  std::move(results.begin() + 1, results.end(), state_.begin());
}

/// It makes a new tensor each time, because the program may keep it as state.
Tensor Stream::analyze() const {
  if (!window_) {
    Tensor samples = Tensor::allocate(DType::Float32, {channels_, step_});
    std::ranges::copy(history_, samples.writable<float>());
    return samples;
  }
  const Index bins = fftLength_ / 2 + 1, used = std::min(frameLength_, fftLength_);
  Tensor spectrum = Tensor::allocate(DType::Complex64, {channels_, bins});
  const compute::Planes<float> planes{spectrum.writable<float>(0), spectrum.writable<float>(1)};
  for (Index channel = 0; channel < channels_; ++channel) {
    fft_->forward({historyOf(channel), used, window_->data<float>()}, planes + channel * bins, 1,
                  scratch_.data());
  }
  return spectrum;
}

void Stream::synthesize(const Tensor& frame) {
  const Index width = frame.size() / channels_;
  for (Index channel = 0; channel < channels_; ++channel) {
    float* const totals = totalsOf(channel) + step_;
    if (!window_) {
      std::copy_n(frame.data<float>() + channel * width, width, totals);
      continue;
    }
    const compute::Planes<const float> planes{frame.data<float>(0), frame.data<float>(1)};
    fft_->inverse(planes + channel * width, scratch_.data(), 1 / static_cast<float>(fftLength_),
                  scratch_.data() + compute::planePitch(fftLength_));
    compute::addProducts(scratch_.data(), synthesisWindow_.data(),
                         std::min(frameLength_, fftLength_), totals);
  }
}

void Stream::advance() {
  for (Index channel = 0; channel < channels_; ++channel) {
    shift(historyOf(channel), frameLength_, step_);
    shift(totalsOf(channel), step_ + frameLength_, step_);
  }
  filled_ = 0;
}

void Stream::setState(Int index, const Tensor& values) {
  require(index >= 0 && index < std::ssize(state_), "there is no state ", index);
  Tensor& state = state_[index];
  require(values.dtype() == state.dtype() && values.size() == state.size(), "state ", index,
          " has ", state.size(), " values of dtype ", state.dtype());
  state = values;
}

void Stream::reset() {
  state_ = firstState_;
  forgetSignal();
}

void Stream::forgetSignal() {
  std::ranges::fill(history_, 0.0F);
  std::ranges::fill(totals_, 0.0F);
  filled_ = 0;
  silenceLeft_ = latency();
}

}  // namespace argand::program
