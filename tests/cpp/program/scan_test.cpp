#include "program/scan.h"

#include <catch2/generators/catch_generators.hpp>

#include "ops/elementwise/arithmetic.h"
#include "ops/movement/slice.h"
#include "ops/network/matmul.h"
#include "program/graphs.h"
#include "program/program.h"
#include "support/watched_heap.h"

namespace argand::testing {
namespace {

/// Two parts of the carry change places, one is also an output, and one output is the slice itself.
Tensors cell(const Tensors& arguments, const Tensor& weights) {
  const Tensor &h = arguments[0], &before = arguments[1], &x = arguments[2];
  const Tensor product = ops::matMul(h, ops::multiply(weights, 0.3), false, false);
  const Tensor next = ops::add(ops::sub(product, ops::multiply(before, 0.1)), x);
  return {next, h, next, x};
}

}  // namespace

TEST_CASE("scan gives what the plain loop gives", "[scan]") {
  const DType dtype = GENERATE(DType::Float32, DType::Complex128);
  const bool isReversed = GENERATE(false, true);
  const Int length = GENERATE(1, 2, 7);
  const Tensor weights = randomTensor(realOf(dtype), {5, 5}, 1),
               xs = randomTensor(dtype, {length, 2, 5}, 2);
  const Tensors first{randomTensor(dtype, {2, 5}, 3), randomTensor(dtype, {2, 5}, 4)};

  Tensors carry = first, ys = ops::unstack(xs, 0);
  for (Int done = 0; done < length; ++done) {
    Tensor& y = ys[isReversed ? length - 1 - done : done];
    carry = cell({carry[0], carry[1], y}, weights);
    y = carry[2];
  }
  const auto step = [&](program::GraphTracer&, const Tensors& all) { return cell(all, weights); };
  const Tensors results = program::scan(step, first, {xs}, isReversed, nullptr);
  const Tensors expected{carry[0], carry[1], ops::stack(ys, 0), xs};
  for (std::size_t k = 0; k < expected.size(); ++k) requireAgreement(results[k], expected[k]);
}

TEST_CASE("a loop is one step, leaves out what does not change, and does not allocate", "[scan]") {
  const auto allocationsOf = [](Int length) {
    TestGraph g;
    const Tensor weights = g.input({5, 5}), h = g.input({2, 5}), xs = g.input({length, 2, 5});
    const auto step = [&](program::GraphTracer& tracer, const Tensors& all) {
      tracer.setKernelName("Cell");
      return cell(all, weights);
    };
    const program::Graph& graph =
        g.optimized(program::scan(step, {h, h}, {xs}, false, &g.tracer()));
    REQUIRE(graph.nodes.size() == 2);
    CHECK(graph.nodes[0].name == "Cell");
    CHECK(graph.nodes[1].name == "Scan");
    program::Program program(graph);
    const std::vector inputs = g.inputs();
    program.run(inputs);
    const WatchedHeap heap;
    program.run(inputs);
    return WatchedHeap::requests();
  };
  CHECK(allocationsOf(50) == allocationsOf(1));
}

}  // namespace argand::testing
