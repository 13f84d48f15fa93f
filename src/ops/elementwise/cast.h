#pragma once

#include "core/tensor.h"

/// Changes of dtype, and the way between complex tensors and their planes.
namespace argand::ops {

/// Converts each value as compute::convertValue does. From complex to real keeps the real part.
Tensor cast(const Tensor& x, DType dtype);

/// With at least the precision of `dtype`; a real tensor stays real. An op of several steps widens
/// first, so that no step rounds more coarsely than its result.
Tensor widened(const Tensor& x, DType dtype);

/// Integers and bools become float32; float and complex tensors stay as they are.
Tensor toInexact(const Tensor& x);

/// As toInexact, but refuses complex tensors.
Tensor toFloat(const Tensor& x);

/// float64 holds every real dtype exactly, so that one loop can serve them all. Refuses the
/// rest.
Tensor toDoubles(const Tensor& x);

/// A vector of these values, rounded to `dtype`.
Tensor tensorOf(const Array<double>& values, DType dtype);

/// Joins two real tensors, which broadcast. The result is complex128 if either is float64.
Tensor complex(const Tensor& real, const Tensor& imag);

/// These also take real tensors, whose imaginary part is zero. The parts share the data of `x`.
Tensor real(const Tensor& x);
Tensor imag(const Tensor& x);
Tensor conj(const Tensor& x);

/// Applies a linear op on real tensors to each plane.
template <class Op>
Tensor onEachPlane(const Tensor& x, const Op& op) {
  return isComplex(x.dtype()) ? Tensor::fromPlanes(op(x.plane(0)), op(x.plane(1))) : op(x);
}

}  // namespace argand::ops
