#pragma once

#include <functional>
#include <string>
#include <vector>

#include "ops/elementwise/elementwise.h"
#include "program/graph_tracer.h"
#include "program/passes.h"
#include "support/tensors.h"

namespace argand::testing {

/// A graph that is traced call by call, with random values for its inputs and constants.
class TestGraph {
 public:
  Tensor input(const Shape& shape, DType dtype = DType::Float32);
  Tensor input(const Tensor& x);
  Tensor constant(const Shape& shape);

  /// Names the nodes of the ops that follow.
  void name(const char* kernel) { tracer_.setKernelName(kernel); }

  Tensor add(const Tensor& a, const ops::TensorOrNumber& b);
  Tensor multiply(const Tensor& a, const ops::TensorOrNumber& b);
  Tensor relu(const Tensor& x);
  Tensor sum(const Tensor& x, const Ints& axes);
  Tensor pad(const Tensor& x, const Ints& paddings);
  Tensor concat(const Tensors& parts, Int axis);
  Tensor product(const Tensor& a, const Tensor& b);
  Tensor conv(const Tensor& x, const Tensor& filter);
  Tensor depthwise(const Tensor& x, const Tensor& filter);

  /// Ends the trace. Returns the names of the nodes after a pass, and fails the test if the pass
  /// changes the results at all.
  std::vector<std::string> after(const std::function<void(program::Graph&)>& pass,
                                 const Tensors& results);

  /// Ends the trace, and returns the optimised graph.
  const program::Graph& optimized(const Tensors& results);

  [[nodiscard]] program::GraphTracer& tracer() { return tracer_; }
  [[nodiscard]] const program::Graph& graph() const { return graph_; }
  [[nodiscard]] std::vector<const Tensor*> inputs() const;
  [[nodiscard]] Tensors run() const;

 private:
  program::GraphTracer tracer_;
  program::Graph graph_;
  Tensors inputs_;
  unsigned seed_ = 0;
};

/// Fails the test unless the two have the same shape and bits, apart from those of NaN.
void requireAgreement(const Tensor& actual, const Tensor& expected);

}  // namespace argand::testing
