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

/// `folded` holds input 0, and then the sum and the difference of inputs j and size - j, for each j
/// from 1 to size / 2. For each bin k in that range, this writes two points to `sums`: input 0 plus
/// the sums weighted by cosines, and the differences weighted by sines. `sums` needs room for two
/// more bins.
template <class T>
void combineFolded(Radix<T> radix, const Point<T>* folded, Point<T>* sums);

}  // namespace argand::compute
