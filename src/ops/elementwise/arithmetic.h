#pragma once

#include "ops/elementwise/cast.h"
#include "ops/elementwise/elementwise.h"

/// The elementwise ops that other ops are made of, and those that need more than a table row.
namespace argand::ops {

/// These broadcast and promote as mapElements does. Division is true division.
Tensor add(const Tensor& a, const TensorOrNumber& b);
Tensor sub(const Tensor& a, const TensorOrNumber& b);
Tensor multiply(const Tensor& a, const TensorOrNumber& b);
Tensor divide(const Tensor& a, const TensorOrNumber& b);
Tensor maximum(const Tensor& a, const TensorOrNumber& b);
Tensor pow(const Tensor& base, const TensorOrNumber& exponent);
Tensor neg(const Tensor& x);
Tensor abs(const Tensor& x);
Tensor round(const Tensor& x);
Tensor isFinite(const Tensor& x);

/// The sum of one or more tensors of one shape, in their promoted dtype.
Tensor addN(const Tensors& terms);

/// `a` where the bool `condition` holds and `b` elsewhere. All three broadcast.
Tensor select(const Tensor& condition, const Tensor& a, const Tensor& b);

/// (x - mean) * scale / sqrt(variance + epsilon) + offset, in the shape of `x`.
Tensor batchNorm(const Tensor& x, const Tensor& mean, const Tensor& variance,
                 const OptionalTensor& scale, const OptionalTensor& offset,
                 std::optional<double> epsilon);

/// Extends a product of real tensors that is linear in each, such as a matrix product, to complex
/// ones.
template <class RealProduct>
Tensor bilinear(const Tensor& a, const Tensor& b, const RealProduct& product) {
  if (!isComplex(a.dtype()))
    return onEachPlane(b, [&](const Tensor& part) { return product(a, part); });
  const auto timesA = [&](const Tensor& factor) {
    return onEachPlane(a, [&](const Tensor& part) { return product(part, factor); });
  };
  Tensor byReal = timesA(b.plane(0));
  if (!isComplex(b.dtype())) return byReal;
  const Tensor byImag = timesA(b.plane(1));
  return Tensor::fromPlanes(sub(byReal.plane(0), byImag.plane(1)),
                            add(byReal.plane(1), byImag.plane(0)));
}

}  // namespace argand::ops
