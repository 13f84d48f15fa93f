#pragma once

#include "compute/fft/planes.h"
#include "core/tensor.h"

namespace argand::ops {

/// The planes of a complex tensor, as the FFT engines take them.
template <class T>
compute::Planes<const T> planesOf(const Tensor& z) {
  return {z.data<T>(0), z.data<T>(1)};
}

template <class T>
compute::Planes<T> writablePlanesOf(Tensor& z) {
  return {z.writable<T>(0), z.writable<T>(1)};
}

}  // namespace argand::ops
