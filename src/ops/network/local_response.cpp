#include "ops/network/local_response.h"

#include <algorithm>

#include "core/error.h"
#include "ops/elementwise/arithmetic.h"
#include "ops/elementwise/cast.h"
#include "ops/image/images.h"

namespace argand::ops {
namespace {

/// Sums each window afresh: a running sum would carry one huge value's rounding to the others.
Tensor sumOfNearChannels(const Tensor& x, Int radius) {
  require(radius >= 0, "depthRadius must not be negative, but is ", radius);
  const Index channels = Images(x, "x").channels;
  Tensor sums = Tensor::allocate(x.dtype(), x.shape());
  dispatchFloat(x.dtype(), [&]<class T> {
    T* out = sums.writable<T>();
    const T* end = x.data<T>() + x.size();
    for (const T* pixel = x.data<T>(); pixel != end; pixel += channels) {
      for (Index c = 0; c < channels; ++c) {
        const T* stop = pixel + std::min<Int>(c + radius + 1, channels);
        double sum = 0;
        for (const T* near = pixel + std::max<Int>(c - radius, 0); near != stop; ++near) {
          sum += *near;
        }
        *out++ = static_cast<T>(sum);
      }
    }
  });
  return sums;
}

Tensor normOf(const Tensor& x, Int radius, double bias, double alpha) {
  return add(multiply(sumOfNearChannels(multiply(x, x), radius), alpha), bias);
}

}  // namespace

Tensor localResponseNorm(const Tensor& x, Int radius, double bias, double alpha, double beta) {
  const Tensor input = toFloat(x);
  return multiply(input, pow(normOf(input, radius, bias, alpha), -beta));
}

Tensor localResponseNormGrad(const Tensor& x, const Tensor& y, const Tensor& dy, Int radius,
                             double bias, double alpha, double beta) {
  requireShape(y, x.shape(), "y");
  requireShape(dy, x.shape(), "dy");
  const Tensor input = widened(toFloat(x), promote(y.dtype(), dy.dtype()));
  const Tensor norm = normOf(input, radius, bias, alpha);
  const Tensor throughNorms =
      sumOfNearChannels(divide(multiply(widened(toFloat(dy), input.dtype()), y), norm), radius);
  return sub(multiply(dy, pow(norm, -beta)),
             multiply(multiply(input, throughNorms), 2 * alpha * beta));
}

}  // namespace argand::ops
