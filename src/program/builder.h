#pragma once

#include "program/graph.h"

namespace argand::program {

/// Adds the nodes of one kernel's call to a graph, under that kernel's name.
class Builder {
 public:
  Builder(Graph& graph, const char* name) : graph_(graph), name_(name) {}

  [[nodiscard]] OptionalTensor constantOf(const Value& value) const {
    return graph_.constantOf(value);
  }
  Value constant(const Tensor& x) { return graph_.addConstant(x); }

  /// Appends a node with one output, and returns that.
  Value add(Op op, Values inputs, DType dtype, const Shape& shape);

  /// The same for an op on one tensor, which will run as it would outside a program.
  Value addOpaque(std::function<Tensor(const Tensor&)> op, const Value& x, const Shape& shape);

  /// As ops::cast.
  Value cast(const Value& x, DType dtype);

  /// As ops::mapElements.
  using Operand = std::variant<Value, double>;
  Value map(const compute::Elementwise& functor, const std::vector<Operand>& operands);

 private:
  Graph& graph_;
  const char* name_;
};

}  // namespace argand::program
