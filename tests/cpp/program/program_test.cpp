#include "program/program.h"

#include <set>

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

  const std::string_view name = call.kernel->name;
  return std::ranges::none_of(call.arguments, hasStrings) && !call.kernel->shapeDependsOnValues &&
         (!call.kernel->isPrivate || name == "scan" || name == "extension");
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

TEST_CASE("a replay allocates only its results, unless a step is opaque", "[program]") {
  std::set<std::string> opaque;
  for (Call call : validCalls()) {
    if (!suitsProgram(call)) continue;
    for (const Route route : {Route::Program, Route::ProgramWithConstants}) {
      call.route = route;
      const ReplayCost cost = replayCostOf(call);
      INFO(call.written());
      CHECK((cost.allocationsBeyondResults > 0) == cost.hasOpaqueStep);
      if (cost.hasOpaqueStep) opaque.insert(call.kernel->name);
    }
  }
  CHECK(opaque == std::set<std::string>{"BroadcastArgs", "SparseReshape"});
}

TEST_CASE("equal constants share a plane", "[program]") {
  TestGraph g;
  Tensor x = g.input({999});
  for (unsigned k = 0; k < 20; ++k) x = g.add(x, randomTensor(DType::Float32, {999}, k % 2));
  CHECK(program::Program(g.optimized({x})).keptBytes() == Int{sizeof(float)} * 2 * 999);
}

TEST_CASE("a profile has the time of one run of each step", "[program]") {
  TestGraph g;
  const Tensor x = g.input({4, 4});
  program::Program program(g.optimized({g.sum(g.product(x, x), {0})}));
  // By this clock, any number of runs takes a millisecond.
  double time = 0;
  CHECK(program.profile(g.inputs(), [&] { return ++time; }) == Reals{1, 1});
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
