#include "program/stream/stream.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "compute/finite.h"
#include "compute/interleave.h"
#include "core/error.h"
#include "ops/signal/stft.h"

namespace argand::program {
namespace {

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

void copyInterleaved(const Tensor& x, void* to) {
  if (!isComplex(x.dtype())) {
    std::memcpy(to, x.data<void>(), x.planeBytes());
    return;
  }
  dispatchFloat(realOf(x.dtype()), [&]<class T> {
    compute::joinPairs(x.data<T>(0), x.data<T>(1), x.size(), static_cast<T*>(to));
  });
}

}  // namespace

Stream::Stream(std::unique_ptr<Program> program, Ints sources, Tensors state, Tensor window,
               const StreamOptions& options)
    : program_(std::move(program)),
      sources_(std::move(sources)),
      firstState_(std::move(state)),
      inputs_(sources_.size()),
      transform_(std::move(window), options.fftLength),
      step_(lengthOf("frameStep", options.frameStep)),
      blockLength_(lengthOf("blockLength", options.blockLength)),
      // At another rate, frames end anywhere in a block.
      unit_(options.sampleRate == options.hostRate
                ? std::gcd(step_, lengthOf("blockUnit", options.blockUnit))
                : 1),
      fromHost_(options.hostRate, options.sampleRate, step_, options.sampleRate),
      toHost_(options.sampleRate, options.hostRate, step_, options.sampleRate),
      // A sample waits for each converter's reach, and for the last frame that covers it.
      latency_(
          elementCount({fromHost_.reach() + toHost_.outputsFrom(transform_.frameLength() - unit_ +
                                                                2 * toHost_.reach())})),
      arrived_(lengthOf("channels", options.channels),
               fromHost_.inputsFor(step_) + fromHost_.reach() + 1),
      signal_(arrived_.channels(), transform_.frameLength()),
      sums_(elementCount({options.outputChannels}), transform_.frameLength() + 2 * toHost_.reach()),
      leaving_(sums_.channels(), Int{latency_} + blockLength_),
      block_(Int{std::max(signal_.channels(), sums_.channels())} * blockLength_) {
  require(step_ <= transform_.frameLength(), "frameStep must be at most frameLength, ",
          transform_.frameLength(), ", not ", step_);
  for (const Int source : sources_)
    require(source >= 0 && source <= std::ssize(firstState_), "the program has an unknown input");
  checkResults();
  const bool hasOutput = sums_.channels() > 0;
  if (hasOutput) transform_.prepareSynthesis(step_);
  for (const Value& x : std::span(program_->results()).subspan(hasOutput + firstState_.size()))
    report_.emplace_back(Int{elementCount(x.shape)} * std::ssize(x.views()) *
                         planeElementBytes(x.dtype));
  reset();
}

void Stream::checkResults() const {
  auto result = program_->results().begin();
  const auto expect = [&](DType dtype, Int size) {
    require(result != program_->results().end() && result->dtype == dtype &&
                elementCount(result->shape) == size,
            "the program does not give the output and the state");
    ++result;
  };
  if (sums_.channels() > 0) expect(transform_.dtype(), Int{sums_.channels()} * transform_.width());
  for (const Tensor& x : firstState_) expect(x.dtype(), x.size());
}

bool Stream::process(Index count) {
  require(count >= taken_ && count <= blockLength_ && count % unit_ == 0, "a block cannot have ",
          count, " samples");
  try {
    while (true) {
      const Int lacking = samplesUntilFrame();
      if (lacking <= 0) {
        runFrame();
        if (!report_.empty()) return true;
      } else if (taken_ < count) {
        take(static_cast<Index>(std::min<Int>(count - taken_, lacking)));
      } else {
        give(std::exchange(taken_, 0));
        return false;
      }
    }
  } catch (...) {
    taken_ = 0;
    forgetSignal();
    throw;
  }
}

Int Stream::samplesUntilFrame() const {
  return fromHost_.inputsFor(signal_.end() + step_) - arrived_.end();
}

void Stream::take(Index count) {
  const Int first = arrived_.end();
  arrived_.extendTo(first + count);
  for (Index channel = 0; channel < arrived_.channels(); ++channel)
    compute::copyFinite(&block_[channel * blockLength_ + taken_], count,
                        arrived_.at(channel, first));
  taken_ += count;
}

void Stream::runFrame() {
  const Int end = signal_.end() + step_;
  signal_.dropBefore(end - transform_.frameLength());
  fromHost_.convert(arrived_, arrived_.end(), signal_, end);
  const Tensor frame = transform_.analyze(signal_);
  for (std::size_t k = 0; k < sources_.size(); ++k)
    inputs_[k] = sources_[k] == 0 ? &frame : &state_[sources_[k] - 1];

  Tensors results = program_->run(inputs_);
  const bool hasOutput = sums_.channels() > 0;
  const std::span<Tensor> next = std::span(results).subspan(hasOutput, state_.size());
  if (hasOutput) addOutput(results[0]);
  for (std::size_t k = 0; k < next.size(); ++k) {
    require(next[k].sharesDataWith(state_[k]) || !hasNan(next[k]),
            "the function left NaN in state ", k);
  }
  std::ranges::move(next, state_.begin());
  for (std::size_t k = 0; k < report_.size(); ++k)
    copyInterleaved(results[results.size() - report_.size() + k], report_[k].data());
}

void Stream::addOutput(const Tensor& frame) {
  const Int first = signal_.first(), finished = first + step_, converted = leaving_.end();
  sums_.extendTo(signal_.end());
  transform_.synthesize(frame, sums_);
  const bool isSpoiled = sums_.hasNanFrom(first);
  // What the first frames spread over the zeros before the signal is left out.
  toHost_.convert(sums_, finished, leaving_, toHost_.outputsFrom(finished));
  require(!isSpoiled && !leaving_.hasNanFrom(converted), "the function left NaN in the output");
}

void Stream::give(Index count) {
  for (Index channel = 0; channel < leaving_.channels(); ++channel)
    std::copy_n(leaving_.at(channel, leaving_.first()), count, &block_[channel * blockLength_]);
  leaving_.dropBefore(leaving_.first() + count);
}

std::span<const std::uint8_t> Stream::report(Index index) const {
  return {report_[index].begin(), report_[index].end()};
}

const Tensor& Stream::state(Int index) const {
  require(index >= 0 && index < std::ssize(state_), "there is no state ", index);
  return state_[index];
}

void Stream::setState(Int index, const Tensor& values) {
  const Tensor& old = state(index);
  require(values.dtype() == old.dtype() && values.size() == old.size(), "state ", index, " has ",
          old.size(), " values of dtype ", old.dtype());
  state_[index] = values;
}

void Stream::reset() {
  state_ = firstState_;
  forgetSignal();
}

/// In the middle of a block, what has been taken of it gives silence.
void Stream::forgetSignal() {
  arrived_.restart(0);
  signal_.restart(step_ - transform_.frameLength());
  sums_.restart(signal_.first());
  leaving_.restart(-latency_ - taken_);
}

}  // namespace argand::program
