#pragma once

#include <optional>
#include <vector>

#include "compute/gemm.h"
#include "compute/window.h"
#include "compute/winograd_check.h"

namespace argand::compute {

/// Winograd's method for the filters that winograd.h does not take. The taps along an axis are
/// split into groups of three and two. For two outputs, a group then needs four or three products
/// instead of six or four. That is done down the rows, along them, or both, and the products of all
/// groups are added up in a few matrix products.
class SplitWinograd {
 public:
  /// A filter as a grid of taps. An axis of one tap is not split. A tap covers as many pixels as
  /// the horizontal stride, or a whole row of the filter if there is only one column.
  struct Taps {
    Index rows = 1, columns = 1;
  };

  /// The grid for which the method is fastest, unless plain sums are. `window` has no padding.
  static std::optional<Taps> tapsFor(const Window& window, Index outputChannels);

  /// The number of floats that `transformFilter` writes.
  static Int transformedCount(const Gemm& plain, Taps taps);

  /// Makes the method's packed matrices from a filter that is packed for `plain`.
  static void transformFilter(const Gemm& plain, Taps taps, const float* filter,
                              float* transformed);

  SplitWinograd(const Window& window, Index outputChannels, Taps taps);

  /// The product that makes plain sums.
  [[nodiscard]] const Gemm& plain() const { return plain_; }

  /// Does the check's convolution. If the check gives up, it starts again with plain sums.
  void convolve(const float* transformed, WinogradCheck& check) const;

  /// What a group adds to one of the sums of an axis. Its input is that under the group's tap
  /// `first`, plus `sign` times that under `second`. Its weight is the taps', in these `shares`.
  struct Term {
    Index first, second;
    float sign;
    std::array<float, 3> shares;
  };

  /// `count` neighbouring groups of `size` taps, from tap `start` on, and their term in one sum.
  struct Groups {
    Index start, count, size;
    Term term;
  };

  /// The groups that have a term in one sum: those of three taps, and then those of two.
  using Sum = std::array<Groups, 2>;

  /// The method makes four sums, s0 to s3, for two outputs: s0 + s1 + s2, and s1 - s2 - s3.
  static constexpr int kSums = 4;
  using Sums = std::array<Sum, kSums>;

 private:
  struct Scratch;

  /// Writes the sums down the rows, for `count` pixels of the output whose input starts at `in`.
  void sumDown(const float* in, Index count, const float* weights, const Scratch& scratch,
               float* out) const;

  /// Writes the left matrix of one sum along the rows, from `rows` mixed rows.
  void mixAlong(const Sum& sum, Index rows, Index pairs, const Scratch& scratch) const;

  Window window_;
  Taps taps_;
  Sums down_, along_;
  Index tapDepth_;      // the weights of one output channel in a tap
  Index strip_;         // how many pixels of a row are done at once
  LeftLayout patches_;  // of a strip, for plain sums
  Gemm plain_;
  Index rowPitch_, planePitch_ = 0, sumPitch_;

  /// One for each sum down the rows and sum along them that have terms, in that order.
  std::vector<std::pair<LeftLayout, Gemm>> products_;
};

}  // namespace argand::compute
