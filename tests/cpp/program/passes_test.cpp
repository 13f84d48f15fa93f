#include "program/graphs.h"

namespace argand::testing {

using namespace program;
using Names = std::vector<std::string>;

TEST_CASE("dead nodes and their constants are dropped", "[passes]") {
  TestGraph g;
  const Value x = g.input({5}), unused = g.constant(Shape{5});
  g.relu(g.multiply(x, unused));
  CHECK(g.after(dropDeadNodes, {g.add(x, 1.0)}) == Names{"Add"});
  CHECK(!g.graph().constantOf(unused));
}

TEST_CASE("nodes of constants are folded", "[passes]") {
  TestGraph g;
  const Value constant = g.sum(g.relu(g.constant(Shape{3, 5})), {0});
  CHECK(g.after(foldConstants, {g.add(g.input({5}), constant), constant}) == Names{"Add"});
}

TEST_CASE("padding of pixels is folded into a window", "[passes]") {
  TestGraph g;
  const Value x = g.input({2, 5, 6, 3});
  const auto fold = [](Graph& graph) {
    foldPadding(graph);
    dropDeadNodes(graph);
  };
  SECTION("of a convolution, and of a depthwise one") {
    const Value padded = g.pad(x, {0, 0, 4, 0, 1, 2, 0, 0});
    CHECK(g.after(fold, {g.conv(padded, g.constant(Shape{3, 3, 3, 4})),
                         g.depthwise(padded, g.constant(Shape{3, 3, 3, 1}))}) ==
          Names{"Pad + Conv", "Pad + Depthwise"});
  }
  SECTION("but not padding of channels") {
    const Value padded = g.pad(x, {0, 0, 1, 1, 1, 1, 0, 1});
    CHECK(g.after(fold, {g.conv(padded, g.constant(Shape{3, 3, 4, 4}))}) == Names{"Pad", "Conv"});
  }
  SECTION("nor where 0 times infinity would be lost") {
    const Value filter = g.constant(tensorOf<float>({1, 1, 3, 1}, {1, HUGE_VALF, 2}));
    CHECK(g.after(fold, {g.depthwise(g.pad(x, {0, 0, 1, 1, 1, 1, 0, 0}), filter)}) ==
          Names{"Pad", "Depthwise"});
  }
}

TEST_CASE("scale and shift go into the epilogue", "[passes]") {
  TestGraph g;
  const Value x = g.input(tensorOf<float>({3, 2}, {0, 0, 1, -2, HUGE_VALF, 3}));
  const Value scale = g.constant(tensorOf<float>({3}, {-2, 0, 0.5F}));
  const Value y = g.product(x, g.constant(Shape{2, 3}));
  SECTION("for each channel") {
    CHECK(g.after(fuseEpilogues, {g.add(g.multiply(y, scale), g.constant(Shape{3}))}) ==
          Names{"Product + Mul + Add"});
  }
  SECTION("but not for each row") {
    CHECK(g.after(fuseEpilogues, {g.multiply(y, g.constant(Shape{3, 1}))}) ==
          Names{"Product", "Mul"});
  }
  SECTION("nor more of them than it has stages") {
    Value scaled = y;
    for (std::size_t i = 0; i <= Linear::kMostStages; ++i) scaled = g.multiply(scaled, scale);
    CHECK(g.after(fuseEpilogues, {scaled}) == Names{"Product + Mul + Mul + Mul + Mul", "Mul"});
  }
  SECTION("nor past a second reader") {
    CHECK(g.after(fuseEpilogues, {g.multiply(y, 2.0), y}) == Names{"Product", "Mul"});
  }
}

TEST_CASE("bias, residual and clamp go into the epilogue", "[passes]") {
  TestGraph g;
  const Value x = g.input({1, 9, 9, 8});
  const Value y = g.conv(x, g.constant(Shape{3, 3, 8, 8}));
  SECTION("in that order, with a residual that is computed later") {
    const Value biased = g.add(y, g.constant(Shape{8}));
    CHECK(g.after(fuseEpilogues, {g.relu(g.add(g.multiply(x, x), biased))}) ==
          Names{"Mul", "Conv + Add + Add + Relu"});
  }
  SECTION("or in another") {
    CHECK(g.after(fuseEpilogues, {g.add(g.relu(y), x)}) == Names{"Conv + Relu + Add"});
  }
  SECTION("with one stage for a ReLU and a clip") {
    const Value clipped = g["Clip"].map(ops::kFunctors.clip, {g.relu(y), 0.0, 6.0});
    CHECK(g.after(fuseEpilogues, {clipped}) == Names{"Conv + Relu + Clip"});
    CHECK(g.graph().nodes[0].as<Linear>()->stages.size() == 1);
  }
  SECTION("but only one residual") {
    CHECK(g.after(fuseEpilogues, {g.add(g.add(y, x), x)}) == Names{"Conv + Add", "Add"});
  }
  SECTION("and a value with two readers stays") {
    CHECK(g.after(fuseEpilogues, {g.add(y, y)}) == Names{"Conv", "Add"});
  }
}

TEST_CASE("a product and a sum become one functor", "[passes]") {
  TestGraph g;
  const Value product = g.multiply(g.input({4, 1}), g.input({6}));
  SECTION("whichever term the product is") {
    CHECK(g.after(mergeFunctors, {g.add(g.input({6}), product)}) == Names{"Mul + Add"});
  }
  SECTION("but not through a reshape") {
    CHECK(g.after(mergeFunctors, {g.add(product.withShape({6, 4}), 1.0)}) == Names{"Mul", "Add"});
  }
}

TEST_CASE("elementwise nodes join into chains", "[passes]") {
  TestGraph g;
  const Value x = g.input({7, 1301});
  SECTION("across dtypes and broadcasts, with a reduction at the end") {
    const Value z =
        g.multiply(g.input({1301}, DType::Complex64), g.input({1301}, DType::Complex64));
    const Value total = g.sum(g.add(g.multiply(x, z.part(1)), g.input({7, 1})), {1});
    CHECK(g.after(fuseElementwise, {total}) == Names{"Mul", "Mul + Add + Sum"});
  }
  SECTION("with a result from the middle") {
    const Value middle = g.add(x, 1.0);
    CHECK(g.after(fuseElementwise, {g.relu(middle), middle}) == Names{"Add + Relu"});
  }
  SECTION("but not so long that many large operands must wait for it") {
    const Value large = g.input({2, 1 << 16});
    Value total = g.sum(large, {0});
    for (int term = 0; term < 7; ++term) total = g.add(total, g.sum(large, {0}));
    CHECK(std::ranges::count(g.after(fuseElementwise, {total}), "Add + Add + Add") == 2);
  }
  SECTION("but not around a node that reads one of them") {
    const Value early = g.add(x, 1.0);
    const Value late = g.multiply(early, g.sum(early, {0}));
    CHECK(g.after(fuseElementwise, {late}) == Names{"Add", "Sum", "Mul"});
  }
}

}  // namespace argand::testing
