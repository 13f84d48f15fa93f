#include "ops/elementwise/cast.h"

#include <algorithm>

#include "compute/convert.h"
#include "core/error.h"
#include "ops/elementwise/arithmetic.h"
#include "ops/movement/region.h"
#include "ops/tracer.h"

namespace argand::ops {

Tensor cast(const Tensor& x, DType dtype) {
  if (x.dtype() == dtype) return x;
  if (isComplex(dtype)) {
    const DType part = realOf(dtype);
    return Tensor::fromPlanes(cast(real(x), part), isComplex(x.dtype())
                                                       ? cast(x.plane(1), part)
                                                       : Tensor::zeros(part, x.shape()));
  }
  if (isComplex(x.dtype())) return cast(x.plane(0), dtype);
  if (!x.hasValues()) return tracerOf({x})->map(nullptr, {x}, {dtype, x.shape()});
  Tensor result = Tensor::allocate(dtype, x.shape());
  compute::convert(x.size(), dtype, result.writable<void>(), x.dtype(), x.data<void>());
  return result;
}

Tensor widened(const Tensor& x, DType dtype) { return cast(x, promote(x.dtype(), realOf(dtype))); }

Tensor toInexact(const Tensor& x) {
  if (x.dtype() == DType::String) refuse(x.dtype());
  return cast(x, promote(x.dtype(), DType::Float32));
}

Tensor toFloat(const Tensor& x) {
  if (isComplex(x.dtype())) refuse(x.dtype());
  return toInexact(x);
}

Tensor toDoubles(const Tensor& x) {
  if (isComplex(x.dtype()) || x.dtype() == DType::String) refuse(x.dtype());
  return cast(x, DType::Float64);
}

Tensor tensorOf(const Array<double>& values, DType dtype) {
  Tensor doubles = Tensor::allocate(DType::Float64, {values.size()});
  std::ranges::copy(values, doubles.writable<double>());
  return cast(doubles, dtype);
}

Tensor complex(const Tensor& real, const Tensor& imag) {
  const DType part = promote(promote(real.dtype(), imag.dtype()), DType::Float32);
  if (!isFloat(part)) refuse(part);
  const Shape shape = broadcastShapes(real.shape(), imag.shape());
  return Tensor::fromPlanes(broadcastTo(cast(real, part), shape),
                            broadcastTo(cast(imag, part), shape));
}

Tensor real(const Tensor& x) {
  if (x.dtype() == DType::String) refuse(x.dtype());
  return x.plane(0);
}

Tensor imag(const Tensor& x) {
  return isComplex(x.dtype()) ? x.plane(1) : Tensor::zeros(real(x).dtype(), x.shape());
}

Tensor conj(const Tensor& x) {
  return isComplex(x.dtype()) ? Tensor::fromPlanes(x.plane(0), neg(x.plane(1))) : real(x);
}

}  // namespace argand::ops
