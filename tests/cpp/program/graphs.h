#pragma once

#include <functional>
#include <string>
#include <vector>

#include "ops/elementwise/functors.h"
#include "program/lowering.h"
#include "program/passes.h"
#include "support/tensors.h"

namespace argand::testing {

using program::Value;

/// A graph that is written call by call, with random values for its inputs and constants.
class TestGraph {
 public:
  Value input(const Shape& shape, DType dtype = DType::Float32);
  Value input(const Tensor& x);
  Value constant(const Shape& shape);
  Value constant(const Tensor& x) { return graph_.addConstant(x); }

  program::Builder operator[](const char* name) { return {graph_, name}; }

  Value add(const Value& a, const program::Builder::Operand& b);
  Value multiply(const Value& a, const program::Builder::Operand& b);
  Value relu(const Value& x);
  Value sum(const Value& x, const Ints& axes);
  Value pad(const Value& x, const Ints& paddings);
  Value product(const Value& a, const Value& b);
  Value conv(const Value& x, const Value& filter);
  Value depthwise(const Value& x, const Value& filter);

  /// The names of the nodes after a pass. Fails the test if that changes the results at all.
  std::vector<std::string> after(const std::function<void(program::Graph&)>& pass,
                                 const program::Values& results);

  [[nodiscard]] const program::Graph& graph() const { return graph_; }

 private:
  [[nodiscard]] Tensors run() const;

  program::Graph graph_;
  Tensors inputs_;
  unsigned seed_ = 0;
};

}  // namespace argand::testing
