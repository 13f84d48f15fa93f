#pragma once

#include "compute/fft/planes.h"
#include "core/block.h"

/// The core of the butterfly for any odd radix: two small products with real matrices.
namespace argand::compute {

template <class T>
struct Radix {
  int size;
  const T* weights;  // from oddRadixWeights
};

/// The cosines and sines of a radix, in the order in which combineFolded reads them.
template <class T>
Array<T> oddRadixWeights(int size);

/// `folded` has the first input, and then the sum and the difference of each other input and its
/// mirror image. For each bin k from 1 to size / 2, this writes the first input plus the sums by
/// their cosines, and then the differences by their sines. It may write two bins more.
template <class T>
void combineFolded(Radix<T> radix, const Point<T>* folded, Point<T>* sums);

}  // namespace argand::compute
