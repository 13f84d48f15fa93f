#include "program/graphs.h"

#include "program/program.h"

namespace argand::testing {
namespace {

namespace lower = program::lower;
using ops::kFunctors;

ops::WindowOptions samePadding() { return {{1}, "same", {}, DataFormat::NHWC, {}}; }

bool agree(double actual, double expected) {
  if (std::isnan(expected)) return std::isnan(actual);
  return actual == expected && std::signbit(actual) == std::signbit(expected);
}

void requireAgreement(const Tensor& actual, const Tensor& expected) {
  REQUIRE(actual.shape() == expected.shape());
  const Values got = valuesOf(actual), wanted = valuesOf(expected);
  for (std::size_t i = 0; i < got.size(); ++i) {
    if (!agree(got[i].real(), wanted[i].real()) || !agree(got[i].imag(), wanted[i].imag()))
      FAIL("value " << i << " is " << got[i] << ", not " << wanted[i]);
  }
}

}  // namespace

Value TestGraph::input(const Shape& shape, DType dtype) {
  return input(randomTensor(dtype, shape, ++seed_));
}

Value TestGraph::input(const Tensor& x) {
  inputs_.push_back(x);
  return graph_.inputs.emplace_back(graph_.addValue(x.dtype(), x.shape()));
}

Value TestGraph::constant(const Shape& shape) {
  return constant(randomTensor(DType::Float32, shape, ++seed_));
}

Value TestGraph::add(const Value& a, const program::Builder::Operand& b) {
  return (*this)["Add"].map(kFunctors.add, {a, b});
}

Value TestGraph::multiply(const Value& a, const program::Builder::Operand& b) {
  return (*this)["Mul"].map(kFunctors.multiply, {a, b});
}

Value TestGraph::relu(const Value& x) { return (*this)["Relu"].map(kFunctors.relu, {x}); }

Value TestGraph::sum(const Value& x, const Ints& axes) {
  program::Builder builder(graph_, "Sum");
  return lower::sum(builder, x, axes, false).value();
}

Value TestGraph::pad(const Value& x, const Ints& paddings) {
  program::Builder builder(graph_, "Pad");
  return lower::pad(builder, x, paddings, 0).value();
}

Value TestGraph::product(const Value& a, const Value& b) {
  program::Builder builder(graph_, "Product");
  return lower::matMul(builder, a, b, false, false).value();
}

Value TestGraph::conv(const Value& x, const Value& filter) {
  program::Builder builder(graph_, "Conv");
  return lower::conv(builder, x, filter, samePadding(), {}).value();
}

Value TestGraph::depthwise(const Value& x, const Value& filter) {
  program::Builder builder(graph_, "Depthwise");
  return lower::depthwise(builder, x, filter, samePadding(), {}).value();
}

Tensors TestGraph::run() const {
  std::vector<const Tensor*> inputs;
  inputs.reserve(inputs_.size());
  for (const Tensor& x : inputs_) inputs.push_back(&x);
  return program::Program(graph_).run(inputs);
}

std::vector<std::string> TestGraph::after(const std::function<void(program::Graph&)>& pass,
                                          const program::Values& results) {
  graph_.results = results;
  const Tensors expected = run();
  pass(graph_);
  const Tensors actual = run();
  for (std::size_t k = 0; k < expected.size(); ++k) requireAgreement(actual[k], expected[k]);
  std::vector<std::string> names;
  names.reserve(graph_.nodes.size());
  for (const program::Node& node : graph_.nodes) names.push_back(node.name);
  return names;
}

}  // namespace argand::testing
