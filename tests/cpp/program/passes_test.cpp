#include "ops/elementwise/functors.h"
#include "program/graphs.h"

namespace argand::testing {

using namespace program;
using Names = std::vector<std::string>;

TEST_CASE("dead nodes and their constants are dropped", "[passes]") {
  TestGraph g;
  const Tensor x = g.input({5}), unused = g.constant({5});
  g.relu(g.multiply(x, unused));
  CHECK(g.after(dropDeadNodes, {g.add(x, 1.0)}) == Names{"Add"});
  CHECK(unused.buffer().owners() == 1);
}

TEST_CASE("ops on constants are no nodes", "[passes]") {
  TestGraph g;
  const Tensor constant = g.sum(g.relu(g.constant({3, 5})), {0});
  CHECK(g.after([](Graph&) {}, {g.add(g.input({5}), constant), constant}) == Names{"Add"});
}

TEST_CASE("padding of pixels is folded into a window", "[passes]") {
  TestGraph g;
  const Tensor x = g.input({2, 5, 6, 3});
  const auto fold = [](Graph& graph) {
    foldPadding(graph);
    dropDeadNodes(graph);
  };
  SECTION("of a convolution, and of a depthwise one") {
    const Tensor padded = g.pad(x, {0, 0, 4, 0, 1, 2, 0, 0});
    CHECK(g.after(fold, {g.conv(padded, g.constant({3, 3, 3, 4})),
                         g.depthwise(padded, g.constant({3, 3, 3, 1}))}) ==
          Names{"Pad + Conv", "Pad + Depthwise"});
  }
  SECTION("also if it is a concat with zeros") {
    const Tensor padded = g.concat({Tensor::zeros(DType::Float32, {2, 5, 2, 3}), x}, 2);
    CHECK(g.after(fold, {g.conv(padded, g.constant({3, 3, 3, 4}))}) == Names{"Concat + Conv"});
  }
  SECTION("but not across a reshape that moves the margins") {
    const Tensor padded = g.pad(x, {0, 0, 0, 0, 1, 1, 0, 0}).withShape({2, 8, 5, 3});
    CHECK(g.after(fold, {g.conv(padded, g.constant({3, 3, 3, 4}))}) == Names{"Pad", "Conv"});
  }
  SECTION("nor padding of channels") {
    const Tensor padded = g.pad(x, {0, 0, 1, 1, 1, 1, 0, 1});
    CHECK(g.after(fold, {g.conv(padded, g.constant({3, 3, 4, 4}))}) == Names{"Pad", "Conv"});
  }
  SECTION("nor where 0 times infinity would be lost") {
    const Tensor filter = tensorOf<float>({1, 1, 3, 1}, {1, HUGE_VALF, 2});
    CHECK(g.after(fold, {g.depthwise(g.pad(x, {0, 0, 1, 1, 1, 1, 0, 0}), filter)}) ==
          Names{"Pad", "Depthwise"});
  }
}

TEST_CASE("scale and shift go into the epilogue", "[passes]") {
  TestGraph g;
  const Tensor x = g.input(tensorOf<float>({3, 2}, {0, 0, 1, -2, HUGE_VALF, 3}));
  const Tensor scale = tensorOf<float>({3}, {-2, 0, 0.5F});
  const Tensor y = g.product(x, g.constant({2, 3}));
  SECTION("for each channel") {
    CHECK(g.after(fuseEpilogues, {g.add(g.multiply(y, scale), g.constant({3}))}) ==
          Names{"Product + Mul + Add"});
  }
  SECTION("but not for each row") {
    CHECK(g.after(fuseEpilogues, {g.multiply(y, g.constant({3, 1}))}) == Names{"Product", "Mul"});
  }
  SECTION("nor more of them than it has stages") {
    Tensor scaled = y;
    for (std::size_t i = 0; i <= ops::EpilogueSpec::kMostStages; ++i)
      scaled = g.multiply(scaled, scale);
    CHECK(g.after(fuseEpilogues, {scaled}) == Names{"Product + Mul + Mul + Mul + Mul", "Mul"});
  }
  SECTION("nor past a second reader") {
    CHECK(g.after(fuseEpilogues, {g.multiply(y, 2.0), y}) == Names{"Product", "Mul"});
  }
}

TEST_CASE("bias, residual and clamp go into the epilogue", "[passes]") {
  TestGraph g;
  const Tensor x = g.input({1, 9, 9, 8});
  const Tensor y = g.conv(x, g.constant({3, 3, 8, 8}));
  SECTION("in that order, with a residual that is computed later") {
    const Tensor biased = g.add(y, g.constant({8}));
    CHECK(g.after(fuseEpilogues, {g.relu(g.add(g.multiply(x, x), biased))}) ==
          Names{"Mul", "Conv + Add + Add + Relu"});
  }
  SECTION("or in another") {
    CHECK(g.after(fuseEpilogues, {g.add(g.relu(y), x)}) == Names{"Conv + Relu + Add"});
  }
  SECTION("with one stage for a ReLU and a clip") {
    const std::array<ops::TensorOrNumber, 3> operands{g.relu(y), 0.0, 6.0};
    g.name("Clip");
    const Tensor clipped = ops::mapElements(ops::kFunctors.clip, operands);
    CHECK(g.after(fuseEpilogues, {clipped}) == Names{"Conv + Relu + Clip"});
    CHECK(g.graph().nodes[0].as<ops::Product>()->epilogue.stages.size() == 1);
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
  const Tensor product = g.multiply(g.input({4, 1}), g.input({6}));
  SECTION("whichever term the product is") {
    CHECK(g.after(mergeFunctors, {g.add(g.input({6}), product)}) == Names{"Mul + Add"});
  }
  SECTION("also through a reshape") {
    CHECK(g.after(mergeFunctors, {g.add(product.withShape({6, 4}), 1.0)}) == Names{"Mul + Add"});
  }
  SECTION("but not if the sum repeats the product") {
    CHECK(g.after(mergeFunctors, {g.add(product, g.input({2, 1, 1}))}) == Names{"Mul", "Add"});
  }
}

TEST_CASE("elementwise nodes join into chains", "[passes]") {
  TestGraph g;
  const Tensor x = g.input({7, 1301});
  SECTION("across dtypes and broadcasts, with a reduction at the end") {
    const Tensor z =
        g.multiply(g.input({1301}, DType::Complex64), g.input({1301}, DType::Complex64));
    const Tensor total = g.sum(g.add(g.multiply(x, z.plane(1)), g.input({7, 1})), {1});
    CHECK(g.after(fuseElementwise, {total}) == Names{"Mul", "Mul + Add + Sum"});
  }
  SECTION("with a result from the middle") {
    const Tensor middle = g.add(x, 1.0);
    CHECK(g.after(fuseElementwise, {g.relu(middle), middle}) == Names{"Add + Relu"});
  }
  SECTION("but not so long that many large operands must wait for it") {
    const Tensor large = g.input({2, 1 << 16});
    Tensor total = g.sum(large, {0});
    for (int term = 0; term < 7; ++term) total = g.add(total, g.sum(large, {0}));
    CHECK(std::ranges::count(g.after(fuseElementwise, {total}), "Add + Add + Add") == 2);
  }
  SECTION("but not around a node that reads one of them") {
    const Tensor early = g.add(x, 1.0);
    const Tensor late = g.multiply(early, g.sum(early, {0}));
    CHECK(g.after(fuseElementwise, {late}) == Names{"Add", "Sum", "Mul"});
  }
}

TEST_CASE("a chain joins the product before it, unless something else reads the sums",
          "[program]") {
  for (const bool isShared : {false, true}) {
    TestGraph g;
    const Tensor sums = g.product(g.input({101, 9}), g.constant({9, 20}));
    const Tensor y = g.multiply(sums, g.add(sums, g.input({101, 1})));
    const auto attach = [](program::Graph& graph) {
      program::fuseElementwise(graph);
      program::attachChains(graph);
    };
    CHECK(g.after(attach, isShared ? Tensors{y, sums} : Tensors{y}).size() == (isShared ? 2 : 1));
  }
}

}  // namespace argand::testing
