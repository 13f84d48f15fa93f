#include "ops/network/local_response.h"

#include <algorithm>

#include "compute/moving_sum.h"
#include "core/error.h"
#include "ops/elementwise/arithmetic.h"
#include "ops/elementwise/cast.h"
#include "ops/image/images.h"
#include "ops/plan.h"

namespace argand::ops {
namespace {

Tensor sumOfNearChannels(const Tensor& x, Int radius) {
  require(radius >= 0, "depthRadius must not be negative, but is ", radius);
  const Index channels = Images(x, "x").channels;
  if (x.size() == 0) return x;
  const auto run = [dtype = x.dtype(), rows = x.size() / channels, channels,
                    reach = std::min<Int>(radius, channels)](const Memory& memory) {
    compute::movingSum(dtype, rows, channels, reach, memory.input(0), memory.output());
  };
  return applyPlan({x}, {x.dtype(), x.shape()}, {run});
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
