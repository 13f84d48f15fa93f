#pragma once

#include <atomic>

#include "compute/epilogue.h"
#include "compute/window.h"

namespace argand::compute {

/// Keeps the error of each result of Winograd's method small beside its own sum of |x||w|.
///
/// The method mixes the pixels of an output's window, and the taps, before it multiplies. Its error
/// therefore grows with the window's peak times the norm of the output channel's weights, even if
/// the peak has no weight. A result is accepted if its sum of |x||w| reaches a fraction of that
/// product.
///
/// Usually the window as a whole proves that, because it has more large values than the filter has
/// small weights. Otherwise a result's own magnitude may prove it, or else its first few terms. A
/// result that falls short is replaced by the plain sum.
class WinogradCheck {
 public:
  /// An undilated convolution of images. Its filter is a [depth, channels] matrix, packed in
  /// panels.
  struct Convolution {
    const Window& window;
    const float *in, *filter;
    const float* measures;  // from measureFilter
    Index channels;
    const Epilogue& epilogue;
    float* out;
  };

  /// Writes what a check needs to know of a filter, which is `measureCount(channels)` floats.
  static void measureFilter(const float* filter, Index depth, Index inputChannels, Index channels,
                            float* measures);
  static Int measureCount(Index channels) { return channels + 1; }

  /// The number of floats of scratch that a check needs while it lives.
  static Int scratchCount(const Window& window);

  /// Measures each window of the input.
  WinogradCheck(const Convolution& convolution, float* scratch);

  [[nodiscard]] const Convolution& convolution() const { return convolution_; }

  /// Checks the sums that the method has stored for `pixels` pixels of a row, and then applies the
  /// epilogue. Threads may call it at once.
  void finish(Index image, Index y, Index left, Index pixels);

  /// Applies only the epilogue, to pixels whose sums are plain.
  void finishUnchecked(Index image, Index y, Index left, Index pixels) const;

  /// Whether so many results need plain sums that a matrix product should make them all. After the
  /// last call of `finish`, that depends only on the values, and not on the order of the calls.
  [[nodiscard]] bool hasGivenUp() const { return termsLeft_.load(std::memory_order_relaxed) < 0; }

 private:
  struct Pixel;

  /// These return how many terms of plain sums they went through.
  [[nodiscard]] Int recomputePixel(const Pixel& pixel) const;
  [[nodiscard]] Index recomputeVector(const Pixel& pixel, Index channel) const;

  Convolution convolution_;

  /// The largest magnitude in each window, and the sum of all, at the window's top left corner in
  /// the padded images.
  float *peaks_, *totals_;
  std::atomic<Int> termsLeft_;
};

}  // namespace argand::compute
