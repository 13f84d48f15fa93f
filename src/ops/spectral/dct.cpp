#include "ops/spectral/dct.h"

#include "compute/fft/dct.h"
#include "core/error.h"
#include "ops/elementwise/cast.h"
#include "ops/movement/create.h"
#include "ops/movement/reshape.h"
#include "ops/network/matmul.h"
#include "ops/signal/precision.h"
#include "ops/signal/rows.h"

namespace argand::ops {
namespace {

// Many rows up to this length are faster as a product with the transform's matrix.
constexpr Index kLongestByMatrix = 32;
constexpr Index kLeastRowsByMatrix = 256;

/// Along the last axis of a real tensor that is not empty.
Tensor transformRows(const Tensor& x, const compute::CosineTransform& how) {
  const Index length = x.dim(-1), rows = x.size() / length;
  if (length <= kLongestByMatrix && rows >= kLeastRowsByMatrix) {
    const Tensor matrix = transformRows(diag(fill({length}, 1, x.dtype())), how);
    return matMul(x.withShape({rows, length}), matrix, false, false).withShape(x.shape());
  }
  return applyToRows(x, length, compute::prepareDct(how, x.dtype(), rows, length));
}

}  // namespace

Tensor dct(const Tensor& x, Int type, Axis axis, double scale, double inputEnds,
           double outputEnds) {
  require(type >= 1 && type <= 4, "type must be from 1 to 4, not ", type);
  const int along = normalizeAxis(axis, x.rank());
  require(type != 1 || x.dim(along) > 1, "type 1 needs two values, not ", x.dim(along));
  if (x.size() == 0) return toInexact(x);
  const compute::CosineTransform how{static_cast<int>(type), scale, inputEnds, outputEnds};
  const auto transform = [&](const Tensor& plane) {
    // This is a statement of its own, so that the transposed input is freed before the next copy is
    // made.
    const Tensor rows = transformRows(swapAxes(plane, along, -1), how);
    return swapAxes(rows, along, -1);
  };
  return inLosslessPrecision({x}, [&](const Tensors& wide) {
    return cast(onEachPlane(wide[0], transform), promote(x.dtype(), DType::Float32));
  });
}

}  // namespace argand::ops
