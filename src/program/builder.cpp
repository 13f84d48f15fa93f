#include "program/builder.h"

#include "ops/elementwise/elementwise.h"
#include "ops/movement/create.h"

namespace argand::program {

Value Builder::add(Op op, Values inputs, DType dtype, const Shape& shape) {
  Value output = graph_.addValue(dtype, shape);
  graph_.nodes.push_back({name_, std::move(op), std::move(inputs), {output}});
  return output;
}

Value Builder::addOpaque(std::function<Tensor(const Tensor&)> op, const Value& x,
                         const Shape& shape) {
  return add(Opaque{[op = std::move(op)](const Tensors& inputs) { return Tensors{op(inputs[0])}; }},
             {x}, x.dtype, shape);
}

Value Builder::cast(const Value& x, DType dtype) {
  if (x.dtype == dtype) return x;
  if (isComplex(dtype)) {
    const DType part = realOf(dtype);
    const Value real = cast(x.part(0), part);
    return joinParts(
        real, isComplex(x.dtype) ? cast(x.part(1), part) : constant(Tensor::zeros(part, x.shape)));
  }
  return isComplex(x.dtype) ? cast(x.part(0), dtype) : add(Convert{}, {x}, dtype, x.shape);
}

Value Builder::map(const compute::Elementwise& functor, const std::vector<Operand>& operands) {
  DType common = DType::Bool;
  Shape shape;
  for (const Operand& operand : operands) {
    if (const auto* value = std::get_if<Value>(&operand)) {
      common = promote(common, value->dtype);
      shape = broadcastShapes(shape, value->shape);
    }
  }
  const DType dtype = ops::supportedDType(functor, common);
  Values inputs;
  for (const Operand& operand : operands) {
    const auto* value = std::get_if<Value>(&operand);
    inputs.push_back(value != nullptr
                         ? cast(*value, dtype)
                         : constant(ops::scalar(*std::get_if<double>(&operand), dtype)));
  }
  return add(Map{&functor}, std::move(inputs), functor.loopFor(dtype).result, shape);
}

}  // namespace argand::program
