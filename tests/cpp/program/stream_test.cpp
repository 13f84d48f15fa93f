#include "program/stream/stream.h"

#include <catch2/generators/catch_generators.hpp>
#include <numeric>

#include "core/error.h"
#include "ops/elementwise/arithmetic.h"
#include "ops/movement/pad.h"
#include "ops/movement/slice.h"
#include "ops/signal/resample.h"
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

/// Spectra, or with an `fftLength` of 0 samples, at the host's rate.
StreamOptions optionsOf(Index step, Index fftLength, Index blockUnit = 1) {
  return {kChannels, kChannels, step, fftLength, 1, 1, kBlockLength, blockUnit};
}

Tensor boxcar(Index length) { return ops::frameWindow("boxcar", length, DType::Float32); }

/// Multiplies each spectrum by a mask, which is the state.
Stream maskingStream(const Tensor& mask, const Tensor& window, const StreamOptions& options) {
  TestGraph g;
  const Tensor spectrum = g.input({kChannels, mask.size()}, DType::Complex64),
               gains = g.input(mask);
  const Tensor masked = g.multiply(spectrum, gains);
  return {programOf(g, {masked, gains}), {0, 1}, {mask}, window, options};
}

/// Gives the sum of all steps so far. It reads its state first.
Stream summingStream(Index step, Index blockUnit) {
  TestGraph g;
  const Tensor zeros = Tensor::zeros(DType::Float32, {kChannels, step});
  const Tensor before = g.input(zeros);
  const Tensor total = g.add(before, g.input({kChannels, step}));
  return {
      programOf(g, {total, total}), {1, 0}, {zeros}, boxcar(step), optionsOf(step, 0, blockUnit)};
}

/// Gives the square of each frame of samples, and reports the frame.
Stream squaringStream(const Tensor& window, const StreamOptions& options) {
  TestGraph g;
  const Tensor frame = g.input({kChannels, window.size()});
  const Tensor square = g.multiply(frame, frame);
  return {programOf(g, {square, frame}), {0}, {}, window, options};
}

Values feed(Stream& stream, const Tensor& signal, Index blockLength,
            const std::function<void()>& onReport = {}) {
  Values output(signal.size());
  for (Index at = 0; at < kSamples; at += blockLength) {
    const Index count = std::min(blockLength, kSamples - at);
    const auto rowOf = [&](Index channel) { return &stream.block()[channel * kBlockLength]; };
    for (Index channel = 0; channel < kChannels; ++channel)
      std::copy_n(signal.data<float>() + channel * kSamples + at, count, rowOf(channel));
    while (stream.process(count))
      if (onReport) onReport();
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

  Stream stream = maskingStream(mask, window, optionsOf(step, fftLength, blockUnit));
  CHECK(stream.latency() == length - std::gcd(step, blockUnit));
  CHECK(relativeError(feed(stream, signal, blockLength),
                      delayed(valuesOf(expected), length - step, stream.latency())) < 1e-5);
}

TEST_CASE("at another rate, a stream works between two calls of resample", "[stream]") {
  const auto [hostRate, sampleRate] = GENERATE(table<Int, Int>(
      {{48000, 16000}, {44100, 16000}, {16000, 22050}, {8000, 48000}, {8001, 8000}, {5, 5}}));
  const auto [length, step] = GENERATE(table<Index, Index>({{160, 160}, {72, 64}, {9, 1}}));
  CAPTURE(hostRate, sampleRate, length, step);
  const Tensor window = randomTensor(DType::Float32, {length}, 2);
  const Tensor signal = randomTensor(DType::Float32, {kChannels, kSamples});
  const Tensor slow = ops::resample(signal, hostRate, sampleRate, std::nullopt);
  const Index count = slow.dim(1);
  const auto windowed = [&](Index frame, Index channel, Index i) {
    const Index at = (frame + 1) * step - length + i;
    return at < 0 ? 0 : slow.data<float>()[channel * count + at] * window.data<float>()[i];
  };
  std::vector<float> sums(slow.size());
  Values frames;
  for (Index frame = 0; frame < count / step; ++frame) {
    for (Index k = 0; k < kChannels * length; ++k) {
      const float value = windowed(frame, k / length, k % length);
      frames.emplace_back(value);
      const Index at = (frame + 1) * step - length + k % length;
      if (at >= 0) sums[k / length * count + at] += value * value;
    }
  }
  const Tensor expected =
      ops::resample(tensorOf(slow.shape(), sums), sampleRate, hostRate, kSamples);

  StreamOptions options = optionsOf(step, 0);
  options.sampleRate = sampleRate;
  options.hostRate = hostRate;
  Stream stream = squaringStream(window, options);
  const Int lower = std::min(hostRate, sampleRate);
  CHECK(stream.latency() <= length * hostRate / sampleRate + 160 * hostRate / lower);
  Values reported;
  const Values output = feed(stream, signal, kBlockLength, [&] {
    const auto* const values = reinterpret_cast<const float*>(stream.report(0).data());
    reported.insert(reported.end(), values, values + kChannels * length);
  });
  CHECK(relativeError(output, delayed(valuesOf(expected), 0, stream.latency())) < 1e-5);
  const Index reportedFrames = std::ssize(reported) / kChannels / length;
  REQUIRE(reportedFrames >= (count - 80 * sampleRate / lower) / step);
  frames.resize(reported.size());
  CHECK(relativeError(reported, frames) < 1e-5);

  for (const Index blockLength : {1, 128}) {
    stream.reset();
    CHECK(feed(stream, signal, blockLength) == output);
  }
}

TEST_CASE("the rate converters and the reports of a stream allocate nothing", "[stream]") {
  const auto allocationsOfFrames = [](Int hostRate) {
    StreamOptions options = optionsOf(32, 0);
    options.sampleRate = 16000;
    options.hostRate = hostRate;
    Stream stream = squaringStream(boxcar(64), options);
    const auto runFrames = [&] {
      for (int frames = 0; frames < 100;) frames += stream.process(kBlockLength) ? 1 : 0;
    };
    std::ranges::fill(stream.block(), 0.0F);
    runFrames();
    const WatchedHeap heap;
    runFrames();
    return WatchedHeap::requests();
  };
  // What remains is the tensors of the frame and of the program's results.
  CHECK(allocationsOfFrames(44100) == allocationsOfFrames(16000));
}

TEST_CASE("a signal that is resampled in pieces has the samples of the whole", "[stream]") {
  const auto [from, to] = GENERATE(
      table<Int, Int>({{48000, 16000}, {44100, 48000}, {1, 7}, {8001, 8000}, {9, 9}, {4099, 1}}));
  const DType dtype = GENERATE(DType::Float32, DType::Complex128);
  CAPTURE(from, to, dtype);
  const Index length = from > 100 * to ? 500000 : 9000;
  const Tensor signal = randomTensor(dtype, {length});
  Tensors outputs;
  OptionalTensor held;
  Int position = 0;
  for (const Int end : Ints{1, 1, 90, 200, 201, 8000, length - 300, length}) {
    const Tensors results = ops::resamplePiece(ops::sliceAlong(signal, 0, position, end), held,
                                               from, to, position, end == length);
    outputs.push_back(results[0]);
    held = results[1];
    position = end;
  }
  CHECK(relativeError(valuesOf(ops::concat(outputs, {0})),
                      valuesOf(ops::resample(signal, from, to, std::nullopt))) < 1e-5);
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
  CHECK_THROWS_WITH(maskingStream(Tensor::zeros(DType::Float32, {5}), window, optionsOf(9, 8)),
                    ContainsSubstring("frameStep must be at most frameLength"));
}

TEST_CASE("a stream refuses frames that cannot be put together again", "[stream]") {
  const Tensor window = ops::frameWindow("hann", 64, DType::Float32);
  CHECK_THROWS_WITH(maskingStream(Tensor::zeros(DType::Float32, {33}), window, optionsOf(64, 64)),
                    ContainsSubstring("overlap too little"));
}

TEST_CASE("after any failed allocation, a stream starts again from silence", "[stream]") {
  const Tensor signal = randomTensor(DType::Float32, {kChannels, kSamples});
  Stream stream = maskingStream(randomTensor(DType::Float32, {33}),
                                ops::frameWindow("hann", 64, DType::Float32), optionsOf(16, 64));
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
