#include "ops/elementwise/elementwise.h"

#include "core/error.h"
#include "ops/elementwise/cast.h"
#include "ops/movement/create.h"
#include "ops/tracer.h"

namespace argand::ops {
namespace {

DType commonDType(std::span<const TensorOrNumber> operands) {
  std::optional<DType> common;
  for (const TensorOrNumber& operand : operands) {
    if (const auto* tensor = std::get_if<Tensor>(&operand)) {
      common = promote(common.value_or(tensor->dtype()), tensor->dtype());
    }
  }
  if (!common) fail("needs a tensor");
  return *common;
}

const std::byte* planeOrNull(const Tensor& x, int plane) {
  return plane < x.planes() ? x.data<std::byte>(plane) : nullptr;
}

/// `given`, or the narrowest dtype up to float32 that holds it and that the functor has a loop for.
DType supportedDType(const compute::Elementwise& functor, DType given) {
  if (functor.loopFor(given).run != nullptr) return given;
  if (isInteger(given)) {
    for (const DType wider : {DType::Int32, DType::Float32}) {
      if (functor.loopFor(wider).run != nullptr) return wider;
    }
  }
  refuse(given);
}

}  // namespace

Tensor mapElements(const compute::Elementwise& functor, std::span<const TensorOrNumber> operands) {
  const DType dtype = supportedDType(functor, commonDType(operands));
  std::array<OptionalTensor, compute::kMaxArity> converted;
  std::array<const Tensor*, compute::kMaxArity> tensors{};
  Shape shape;
  bool hasValues = true;
  for (std::size_t k = 0; k < operands.size(); ++k) {
    const Tensor* x = std::get_if<Tensor>(&operands[k]);
    if (x == nullptr) x = &converted[k].emplace(scalar(*std::get_if<double>(&operands[k]), dtype));
    if (x->dtype() != dtype) x = &converted[k].emplace(cast(*x, dtype));
    if (shape != x->shape()) shape = broadcastShapes(shape, x->shape());
    hasValues = hasValues && x->hasValues();
    tensors[k] = x;
  }

  const compute::RowLoop& loop = functor.loopFor(dtype);
  if (!hasValues) {
    std::vector<Input> symbols;
    symbols.reserve(operands.size());
    for (std::size_t k = 0; k < operands.size(); ++k) symbols.emplace_back(*tensors[k]);
    return tracerOf(symbols)->map(&functor, symbols, {loop.result, shape});
  }
  std::array<compute::Operand, compute::kMaxArity> inputs{};
  for (std::size_t k = 0; k < operands.size(); ++k)
    inputs[k] = {{planeOrNull(*tensors[k], 0), planeOrNull(*tensors[k], 1)}, &tensors[k]->shape()};
  Tensor result = Tensor::allocate(loop.result, std::move(shape));
  compute::runElementwise(
      loop, dtype, std::span(inputs).first(operands.size()), result.shape(),
      {result.writable<std::byte>(0), result.writable<std::byte>(result.planes() - 1)});
  return result;
}

}  // namespace argand::ops
