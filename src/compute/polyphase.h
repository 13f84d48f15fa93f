#pragma once

#include <functional>

#include "core/block.h"

namespace argand::compute {

/// Samples [first, first + count) of a signal that is zero everywhere else.
template <class T>
struct Excerpt {
  T* samples;
  Int first;
  Index count;
};

/// Output m of a polyphase filter is the sum over j of `h(m * down + offset - j * up) * x[j]`,
/// where h is zero outside [0, length). That is: spread the samples `up` apart, filter them, and
/// keep one result in `down`, but with no product by the zeros between.
struct PolyphaseShape {
  Int up, down, offset, length;
};

/// Such a filter, for T float or double. Its table has a row of taps for each phase, and each
/// output is one dot product.
template <class T>
class Polyphase {
 public:
  /// With fewer `phases` than `up`, h is also taken between whole numbers, and the phases that have
  /// no row are interpolated linearly.
  Polyphase(const PolyphaseShape& shape, Index phases, const std::function<double(double)>& h);

  /// Uses a table that the caller owns. With a null one, it can only measure and write tables.
  Polyphase(const PolyphaseShape& shape, Index phases, const T* table);

  [[nodiscard]] Int tableSize() const { return (Int{phases_} + 1) * pitch_; }
  void writeTable(const std::function<double(double)>& h, T* table) const;

  /// It allocates nothing, so a parallel loop may call it.
  void filter(Excerpt<const T> in, Excerpt<T> out) const;

  /// All outputs of `rows` signals: `in` and `out` describe the first, and the others follow it.
  void filterRows(Index rows, Excerpt<const T> in, Excerpt<T> out) const;

  /// The first output whose newest sample is `sample` or a later one.
  [[nodiscard]] Int firstOutputFrom(Int sample) const;

  /// Rough cycles for each output.
  [[nodiscard]] double cycles() const { return 4 + taps_ / 4.0; }
  [[nodiscard]] Int bytes() const { return ownTable_.bytes(); }

 private:
  template <bool Interpolates>
  void filterInside(Excerpt<const T> in, Excerpt<T> out) const;
  void filterEdge(Excerpt<const T> in, Excerpt<T> out) const;

  PolyphaseShape shape_;
  Index phases_, taps_, pitch_;
  Array<T> ownTable_;
  const T* table_;
};

/// Adds to `sums[k]` every `x[j] * y[m]` that h(k) joins: the gradient with respect to the taps.
template <class T>
void addTapProducts(const PolyphaseShape& shape, Excerpt<const T> x, Excerpt<const T> y,
                    double* sums);

}  // namespace argand::compute
