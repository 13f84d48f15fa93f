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

  /// The number of floats that packWeights writes. `row` is the packing of one row of the filter.
  static Int weightCount(Index filterRows, const Packing& row);
  static void packWeights(Index filterRows, const Packing& row, const float* filter, float* packed);

  RowWinograd(const Window& window, Index outputChannels);

  [[nodiscard]] const Packing& rowPacking() const { return row_; }

  /// Leaves the output unfinished if `check` gives up.
  void convolve(const float* in, const float* weights, WinogradCheck& check, float* out) const;

  /// A row convolution: of input row `first` plus `sign` times row `second`, with the filter's rows
  /// from `top` on mixed by `shares`. It is added to one of the method's four sums.
  struct Term {
    int sum;
    Index first, second;
    float sign;
    Index top;
    std::array<float, 3> shares;
  };

 private:
  /// Leaves the four sums, for `count` pixels of the two output rows whose input starts at `in`.
  void multiply(const float* in, Index count, const float* weights, float* mixed,
                float* sums) const;

  Window window_;
  Packing row_;
  std::vector<Term> terms_;  // in the order of their sums
  Index strip_;              // how many pixels of a row are done at once
  Index mixedPitch_, sumPitch_;
  std::vector<LeftLayout> layouts_;  // one for each sum
};

}  // namespace argand::compute
