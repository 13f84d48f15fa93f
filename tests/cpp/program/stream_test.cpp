#include "program/stream/stream.h"

#include <catch2/generators/catch_generators.hpp>
#include <numeric>

#include "core/error.h"
#include "ops/elementwise/arithmetic.h"
#include "ops/movement/pad.h"
#include "ops/signal/stft.h"
#include "ops/signal/windows.h"
#include "program/graphs.h"
#include "support/watched_heap.h"

namespace argand::testing {
namespace {

using program::Stream, program::StreamOptions;

constexpr Index kChannels = 2, kSamples = 1920, kBlockLength = 384;

std::unique_ptr<program::Program> programOf(TestGraph& g, const Tensors& results) {
  return std::make_unique<program::Program>(g.optimized(results));
}

/// Multiplies each spectrum by a mask, which is the state.
Stream maskingStream(const Tensor& mask, const StreamOptions& options) {
  TestGraph g;
  const Tensor spectrum = g.input({kChannels, mask.size()}, DType::Complex64),
               gains = g.input(mask);
  const Tensor masked = g.multiply(spectrum, gains);
  return {programOf(g, {masked, gains}), {0, 1}, {mask}, options};
}

/// Gives the sum of all steps so far. It reads its state first.
Stream summingStream(Index step, Index blockUnit) {
  TestGraph g;
  const Tensor zeros = Tensor::zeros(DType::Float32, {kChannels, step});
  const Tensor before = g.input(zeros);
  const Tensor total = g.add(before, g.input({kChannels, step}));
  return {programOf(g, {total, total}),
          {1, 0},
          {zeros},
          {kChannels, step, kBlockLength, blockUnit, std::nullopt, 0}};
}

Values feed(Stream& stream, const Tensor& signal, Index blockLength) {
  Values output(signal.size());
  for (Index at = 0; at < kSamples; at += blockLength) {
    const Index count = std::min(blockLength, kSamples - at);
    const auto rowOf = [&](Index channel) { return &stream.block()[channel * kBlockLength]; };
    for (Index channel = 0; channel < kChannels; ++channel)
      std::copy_n(signal.data<float>() + channel * kSamples + at, count, rowOf(channel));
    stream.process(count);
    for (Index channel = 0; channel < kChannels; ++channel)
      std::copy_n(rowOf(channel), count, &output[channel * kSamples + at]);
  }
  return output;
}

/// Rows of kSamples: `latency` zeros, and then those of `rows` from `first` on.
Values delayed(const Values& rows, Index first, Index latency) {
  Values result(kChannels * kSamples);
  for (Index channel = 0; channel < kChannels; ++channel) {
    std::copy_n(&rows[channel * std::ssize(rows) / kChannels + first], kSamples - latency,
                &result[channel * kSamples + latency]);
  }
  return result;
}

}  // namespace

TEST_CASE("a stream gives the istft of the masked stft, in blocks of any length", "[stream]") {
  const auto [length, step, fftLength] = GENERATE(table<Index, Index, Index>(
      {{512, 128, 512}, {400, 160, 512}, {63, 20, 75}, {64, 64, 256}, {48, 12, 32}, {5, 1, 5}}));
  const auto [blockLength, blockUnit] =
      GENERATE(table<Index, Index>({{1, 1}, {37, 1}, {384, 1}, {128, 128}, {384, 128}}));
  CAPTURE(length, step, fftLength, blockLength, blockUnit);
  const Tensor window = ops::frameWindow("hamming", length, DType::Float32);
  const Tensor mask = randomTensor(DType::Float32, {fftLength / 2 + 1}, 2);
  const Tensor signal = randomTensor(DType::Float32, {kChannels, kSamples});

  const ops::StftOptions framing{window, length, step, fftLength, false};
  const Tensor spectra = ops::stft(ops::pad(signal, {0, 0, length - step, length}, 0), framing, {});
  const Tensor expected = ops::istft(ops::multiply(spectra, mask), framing, std::nullopt, false);

  Stream stream =
      maskingStream(mask, {kChannels, step, kBlockLength, blockUnit, window, fftLength});
  CHECK(stream.latency() == length - std::gcd(step, blockUnit));
  CHECK(relativeError(feed(stream, signal, blockLength),
                      delayed(valuesOf(expected), length - step, stream.latency())) < 1e-5);
}

TEST_CASE("a stream carries its state from step to step, until it is set or reset", "[stream]") {
  const Index step = 48;
  const Tensor signal = randomTensor(DType::Float32, {kChannels, kSamples});
  const auto sumsFrom = [&](const Tensor& start) {
    Values sums = valuesOf(signal);
    for (Index i = 0; i < std::ssize(sums); ++i) {
      const Index at = i % kSamples;
      sums[i] += at < step ? valuesOf(start)[i / kSamples * step + at] : sums[i - step];
    }
    return delayed(sums, 0, step - 1);
  };
  Stream stream = summingStream(step, 1);
  const Values fromZeros = sumsFrom(Tensor::zeros(DType::Float32, {kChannels, step}));
  CHECK(relativeError(feed(stream, signal, 100), fromZeros) < 1e-6);
  stream.reset();
  CHECK(relativeError(feed(stream, signal, 7), fromZeros) < 1e-6);

  const Tensor start = randomTensor(DType::Float32, {kChannels, step}, 3);
  stream.reset();
  stream.setState(0, start);
  CHECK(relativeError(feed(stream, signal, 100), sumsFrom(start)) < 1e-6);
  CHECK_THROWS_WITH(stream.setState(1, start), ContainsSubstring("no state 1"));
  CHECK_THROWS_WITH(stream.setState(0, signal), ContainsSubstring("has 96 values"));
}

TEST_CASE("a stream refuses blocks and steps that it has no room for", "[stream]") {
  Stream stream = summingStream(48, 16);
  for (const Index count : {Index{-16}, Index{8}, kBlockLength + 16})
    CHECK_THROWS_WITH(stream.process(count), ContainsSubstring("a block cannot have"));
  const Tensor window = ops::frameWindow("hann", 8, DType::Float32);
  CHECK_THROWS_WITH(maskingStream(Tensor::zeros(DType::Float32, {5}), {2, 9, 16, 1, window, 8}),
                    ContainsSubstring("frameStep must be at most frameLength"));
}

TEST_CASE("a stream refuses frames that cannot be put together again", "[stream]") {
  const Tensor window = ops::frameWindow("hann", 64, DType::Float32);
  CHECK_THROWS_WITH(maskingStream(Tensor::zeros(DType::Float32, {33}), {2, 64, 64, 1, window, 64}),
                    ContainsSubstring("overlap too little"));
}

TEST_CASE("after any failed allocation, a stream starts again from silence", "[stream]") {
  const Tensor signal = randomTensor(DType::Float32, {kChannels, kSamples});
  Stream stream = maskingStream(
      randomTensor(DType::Float32, {33}),
      {kChannels, 16, kBlockLength, 1, ops::frameWindow("hann", 64, DType::Float32), 64});
  const Values expected = feed(stream, signal, 40);
  const Int bytes = bytesInUse();
  for (Int failure = 0; failure < 30; ++failure) {
    bool hasFailed = false;
    try {
      const WatchedHeap heap({.firstFailure = failure});
      stream.process(kBlockLength);
    } catch (const std::exception&) {
      hasFailed = true;
    }
    const bool hasLeaked = bytesInUse() > bytes;
    REQUIRE((hasFailed && !hasLeaked));
    REQUIRE(relativeError(feed(stream, signal, 40), expected) == 0);
  }
}

}  // namespace argand::testing
