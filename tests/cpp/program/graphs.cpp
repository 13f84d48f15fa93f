#include "program/graphs.h"

#include "ops/elementwise/arithmetic.h"
#include "ops/elementwise/functors.h"
#include "ops/movement/pad.h"
#include "ops/movement/slice.h"
#include "ops/network/conv.h"
#include "ops/network/depthwise.h"
#include "ops/network/matmul.h"
#include "program/program.h"

namespace argand::testing {
namespace {

ops::WindowOptions samePadding() { return {{1}, "same", {}, DataFormat::NHWC, {}}; }

bool agree(double actual, double expected) {
  if (std::isnan(expected)) return std::isnan(actual);
  return actual == expected && std::signbit(actual) == std::signbit(expected);
}

}  // namespace

void requireAgreement(const Tensor& actual, const Tensor& expected) {
  REQUIRE(actual.shape() == expected.shape());
  const Values got = valuesOf(actual), wanted = valuesOf(expected);
  for (std::size_t i = 0; i < got.size(); ++i) {
    if (!agree(got[i].real(), wanted[i].real()) || !agree(got[i].imag(), wanted[i].imag()))
      FAIL("value " << i << " is " << got[i] << ", not " << wanted[i]);
  }
}

Tensor TestGraph::input(const Shape& shape, DType dtype) {
  return input(randomTensor(dtype, shape, ++seed_));
}

Tensor TestGraph::input(const Tensor& x) {
  inputs_.push_back(x);
  return tracer_.addInput({x.dtype(), x.shape()});
}

Tensor TestGraph::constant(const Shape& shape) {
  return randomTensor(DType::Float32, shape, ++seed_);
}

Tensor TestGraph::add(const Tensor& a, const ops::TensorOrNumber& b) {
  name("Add");
  return ops::add(a, b);
}

Tensor TestGraph::multiply(const Tensor& a, const ops::TensorOrNumber& b) {
  name("Mul");
  return ops::multiply(a, b);
}

Tensor TestGraph::relu(const Tensor& x) {
  name("Relu");
  return ops::mapElements(ops::kFunctors.relu, std::array{ops::TensorOrNumber(x)});
}

Tensor TestGraph::sum(const Tensor& x, const Ints& axes) {
  name("Sum");
  return ops::sum(x, axes, false);
}

Tensor TestGraph::pad(const Tensor& x, const Ints& paddings) {
  name("Pad");
  return ops::pad(x, paddings, 0);
}

Tensor TestGraph::concat(const Tensors& parts, Int axis) {
  name("Concat");
  return ops::concat(parts, axis);
}

Tensor TestGraph::product(const Tensor& a, const Tensor& b) {
  name("Product");
  return ops::matMul(a, b, false, false);
}

Tensor TestGraph::conv(const Tensor& x, const Tensor& filter) {
  name("Conv");
  return ops::conv(x, filter, samePadding(), {});
}

Tensor TestGraph::depthwise(const Tensor& x, const Tensor& filter) {
  name("Depthwise");
  return ops::depthwise(x, filter, samePadding(), {});
}

std::vector<const Tensor*> TestGraph::inputs() const {
  std::vector<const Tensor*> pointers;
  pointers.reserve(inputs_.size());
  for (const Tensor& x : inputs_) pointers.push_back(&x);
  return pointers;
}

Tensors TestGraph::run() const { return program::Program(graph_).run(inputs()); }

std::vector<std::string> TestGraph::after(const std::function<void(program::Graph&)>& pass,
                                          const Tensors& results) {
  graph_ = tracer_.finish(results);
  const Tensors expected = run();
  pass(graph_);
  const Tensors actual = run();
  for (std::size_t k = 0; k < expected.size(); ++k) requireAgreement(actual[k], expected[k]);
  std::vector<std::string> names;
  names.reserve(graph_.nodes.size());
  for (const program::Node& node : graph_.nodes) names.push_back(node.name);
  return names;
}

const program::Graph& TestGraph::optimized(const Tensors& results) {
  graph_ = tracer_.finish(results);
  program::optimize(graph_);
  return graph_;
}

}  // namespace argand::testing
