#include "ops/network/byte_product.h"

#include "compute/byte_weights.h"
#include "core/error.h"
#include "ops/network/product.h"

namespace argand::ops {
namespace {

/// Packed weights are int32, which is only their container.
Shape packedShapeOf(Int groups, Int taps, Int channels, Int columns) {
  return {groups, ceilDiv(columns, compute::kBytePanel), taps * ceilDiv(channels, 2) + 1,
          compute::kBytePanelStep / 4};
}

}  // namespace

Tensor widenBytes(const Tensor& x, bool isSigned, const OptionalTensor& after) {
  requireDType(x, DType::Bool, "x");
  const auto run = [count = x.size(), isSigned](const Memory& memory) {
    compute::widenBytes(count, isSigned, memory.input<std::uint8_t>(0),
                        memory.output<std::int32_t>());
  };
  return applyPlan({x, after ? *after : x}, {DType::Int32, x.shape()}, {run});
}

Tensor packBytes(const Tensor& x, const Tensor& zeroPoints, bool isSigned, bool isTransposed) {
  if (!isInteger(x.dtype())) refuse(x.dtype());
  requireRank(x, 4, "x");
  requireDType(zeroPoints, DType::Int32, "zeroPoints");
  const Index groups = x.dim(0), taps = x.dim(isTransposed ? 3 : 1), channels = x.dim(2),
              columns = x.dim(isTransposed ? 1 : 3);
  const bool hasOneZeroPoint = zeroPoints.size() == 1;
  require(hasOneZeroPoint || zeroPoints.size() == groups * columns, "zero points of shape ",
          zeroPoints.shape(), " do not suit the columns");
  const Shape shape = packedShapeOf(groups, taps, channels, columns);
  if (x.size() == 0) return Tensor::zeros(DType::Int32, shape);
  const compute::ByteWeights weights{
      groups,       taps,     channels,       columns, planeElementBytes(x.dtype()),
      isTransposed, isSigned, hasOneZeroPoint};
  const auto run = [weights](const Memory& memory) {
    compute::packBytePanels(weights, memory.input<std::uint8_t>(0), memory.input<std::int32_t>(1),
                            memory.output<std::uint8_t>());
  };
  return applyPlan({x, zeroPoints}, {DType::Int32, shape}, {run});
}

Tensor byteConv(const Tensor& x, const Tensor& packed, const Shape& shape,
                const WindowOptions& options) {
  requireDType(x, DType::Int32, "x");
  requireDType(packed, DType::Int32, "packed");
  requireRank(packed, 4, "packed");
  const Ints size = filterSizeOf(shape, x.shape(), options.format);
  Product product{Product::Kind::Convolution, windowFor(x.shape(), size, options)};
  const Index groups = packed.dim(0), channels = x.dim(-1);
  requireShape(packed, packedShapeOf(groups, elementCount(size), channels, shape.back()), "packed");
  const Shape result = outputShapeOf(product.window, x.rank(), shape.back());
  if (x.size() == 0 || elementCount(result) == 0) return Tensor::zeros(DType::Int32, result);
  require(options.format == DataFormat::NHWC && groups > 0 && x.dim(0) % groups == 0,
          "x must have its channels last, and a batch for each group");

  const auto narrow = [rows = x.size() / channels, channels](const Memory& memory) {
    compute::narrowToPairs(rows, channels, memory.input<std::int32_t>(0),
                           memory.output<std::int16_t>());
  };
  product.window.channels = ceilDiv(channels, 2);
  product.byteColumns = static_cast<Index>(shape.back());
  const Tensor pairs =
      applyPlan({x}, {DType::Int32, inputShapeOf(product.window, x.rank())}, {narrow});
  return applyProduct(product, {pairs, packed}, result);
}

}  // namespace argand::ops
