#pragma once

#include <vector>

#include "compute/gemm.h"
#include "compute/window.h"
#include "compute/winograd_check.h"

namespace argand::compute {

/// Winograd's method down the rows alone, for the filters that winograd.h does not take. The
/// filter's rows are cut into groups of three and two. For two rows of output, a group then needs
/// four or three row convolutions instead of six or four, and each of those is a matrix product.
class RowWinograd {
 public:
  /// Whether the method applies and is faster. `window` has no padding.
  static bool suits(const Window& window, Index outputChannels);

  /// The number of floats that `transformFilter` writes.
  static Int transformedCount(const Gemm& plain, Index filterRows);

  /// Makes the method's four packed matrices from a filter that is packed for `plain`.
  static void transformFilter(const Gemm& plain, Index filterRows, const float* filter,
                              float* transformed);

  RowWinograd(const Window& window, Index outputChannels);

  /// The product that makes plain sums.
  [[nodiscard]] const Gemm& plain() const { return plain_; }

  /// Does the check's convolution. If the check gives up, it starts again with plain sums.
  void convolve(const float* transformed, WinogradCheck& check) const;

  /// One row convolution, which is added to one of the method's four sums. Its input is row `first`
  /// plus `sign` times row `second`. Its filter is the rows from `top` on, weighted by `shares`.
  struct Term {
    int sum;
    Index first, second;
    float sign;
    Index top;
    std::array<float, 3> shares;
  };

 private:
  /// Writes the four sums, for `count` pixels of the two output rows whose input starts at `in`.
  void multiply(const float* in, Index count, const float* weights, float* mixed,
                float* sums) const;

  Window window_;
  Index rowDepth_;      // the weights of one output channel in a row of the filter
  Index strip_;         // how many pixels of a row are done at once
  LeftLayout patches_;  // of a strip, for plain sums
  Gemm plain_;
  std::vector<Term> terms_;  // in the order of their sums
  Index mixedPitch_, sumPitch_;
  std::vector<std::pair<LeftLayout, Gemm>> products_;  // one for each sum
};

}  // namespace argand::compute
