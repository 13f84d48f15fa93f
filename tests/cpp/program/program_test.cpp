#include "program/program.h"

#include "bindings/valid_calls.h"
#include "program/buffer_plan.h"
#include "program/graphs.h"

namespace argand::testing {
namespace {

/// Programs have no strings, and only tensors as results.
bool suitsProgram(const Call& call) {
  const auto hasStrings = [](const Argument& argument) {
    return std::ranges::count(argument.tensors, DType::String, &TensorRecipe::dtype) > 0;
  };

  return std::ranges::none_of(call.arguments, hasStrings) && !call.kernel->shapeDependsOnValues &&
         !call.kernel->isPrivate;
}

}  // namespace

TEST_CASE("buffers that live at the same time do not overlap", "[program]") {
  std::mt19937 random(5);
  std::vector<program::Lifetime> lifetimes;
  Int total = 0;
  for (int step = 0; step < 1500; ++step) {
    const auto steps = static_cast<int>(random() % (step % 10 == 0 ? 100 : 4));
    lifetimes.push_back({static_cast<Int>(random() % 5000), step, step + steps});
    total += lifetimes.back().bytes;
  }
  const program::BufferPlan plan = program::planBuffers(lifetimes);
  CHECK(plan.bytes < total / 10);
  for (std::size_t a = 0; a < lifetimes.size(); ++a) {
    const auto endOf = [&](std::size_t k) { return plan.offsets[k] + lifetimes[k].bytes; };
    REQUIRE(endOf(a) + kReadSlack <= plan.bytes);
    for (std::size_t b = a + 1; b < lifetimes.size() && lifetimes[b].first <= lifetimes[a].last;
         ++b)
      REQUIRE((endOf(a) <= plan.offsets[b] || endOf(b) <= plan.offsets[a]));
  }
}

TEST_CASE("the allocations of a replay do not grow with its steps", "[program]") {
  const auto allocationsOf = [](int layers) {
    TestGraph g;
    const Tensor image = randomTensor(DType::Float32, {1, 12, 12, 8});
    Value x = g.input(image);
    for (int layer = 0; layer < layers; ++layer) {
      x = g.relu(g.conv(x, g.constant(Shape{3, 3, 8, 8})));
      x = g.multiply(g.depthwise(x, g.constant(Shape{3, 3, 8, 1})), g.sum(x, {1, 2}));
      x = g.multiply(g.product(x, g.constant(Shape{8, 8})), 1e-3);
    }
    program::Graph graph = g.graph();
    graph.results = {x};
    program::optimize(graph);
    program::Program program(graph);
    const std::array inputs{&image};
    program.run(inputs);
    const WatchedHeap heap;
    program.run(inputs);
    return WatchedHeap::requests();
  };
  CHECK(allocationsOf(4) == allocationsOf(1));
}

TEST_CASE("a program of any kernel survives the failure of each allocation", "[program]") {
  for (Call call : validCalls()) {
    if (!suitsProgram(call)) continue;
    for (const Route route : {Route::Program, Route::ProgramWithConstants}) {
      call.route = route;
      checkEveryAllocationFailure(call);
    }
  }
}

}  // namespace argand::testing
