#include "ops/movement/reshape.h"
#include "ops/movement/slice.h"
#include "program/graphs.h"

namespace argand::testing {
namespace {

using compute::Layout, program::optimize, program::View;
using Names = std::vector<std::string>;

/// The offsets that a layout visits, by plain counting.
Ints offsetsOf(const Shape& shape, const Layout& layout) {
  Ints offsets;
  for (Int position = 0; position < elementCount(shape); ++position) {
    Int offset = layout.offset, rest = position;
    for (Int axis = std::ssize(shape) - 1; axis >= 0; rest /= shape[axis--])
      offset += rest % shape[axis] * layout.strides[axis];
    offsets.push_back(offset);
  }
  return offsets;
}

}  // namespace

TEST_CASE("a view of a view picks the same elements, or is refused", "[views]") {
  std::mt19937 random(3);
  const auto draw = [&](Int least, Int most) {
    return std::uniform_int_distribution<Int>(least, most)(random);
  };
  int located = 0, refused = 0;
  while (located < 2000) {
    const Shape extents{draw(1, 4), draw(2, 5), draw(2, 6)}, shape{draw(1, 3), draw(1, 4)};
    const Layout outer{500, {draw(-40, 40), draw(-9, 9), draw(-3, 3)}};
    const Ints sequence = offsetsOf(extents, outer);
    const Layout inner{draw(0, std::ssize(sequence) - 1), {draw(-30, 30), draw(-6, 6)}};
    const Ints picks = offsetsOf(shape, inner);
    if (std::ranges::min(picks) < 0 || std::ranges::max(picks) >= std::ssize(sequence)) continue;
    const auto layout = View::of(0, extents, outer).locate(shape, inner);
    ++(layout ? located : refused);
    if (layout) REQUIRE(offsetsOf(shape, *layout) == program::permuted(sequence, picks));
  }
  CHECK(refused > 0);
}

TEST_CASE("views need no step", "[views]") {
  TestGraph g;
  const Tensor x = g.input({6, 40});
  SECTION("before an elementwise op") {
    const Tensors halves = ops::split(x, Int{2}, 1);
    CHECK(g.after(optimize, {g.add(halves[0], halves[1])}) == Names{"Add"});
  }
  SECTION("nor before any op, if they are contiguous") {
    CHECK(g.after(optimize, {g.sum(ops::sliceAlong(x, 0, 2, 5), {0})}) == Names{"Sum"});
  }
  SECTION("and one copy serves all that need them dense") {
    CHECK(g.after(optimize, {g.sum(ops::swapAxes(x, 0, 1), {0}),
                             g.product(ops::swapAxes(x, 0, 1), g.constant({6, 3}))}) ==
          Names{"Copy", "Sum", "Product"});
  }
  SECTION("but a chain does not read a view of its own results") {
    const Tensor y = g.relu(x);
    CHECK(g.after(optimize, {g.add(y, ops::sliceAlong(y, 0, 5, 6))}) == Names{"Relu", "Add"});
  }
}

TEST_CASE("an elementwise result that is only read in slices is computed in slices", "[views]") {
  TestGraph g;
  const Tensor scaled = g.relu(g.multiply(g.input({4, 12}), g.input({4, 1})));
  const Tensors gates = ops::split(scaled, Int{2}, 1);
  SECTION("and so are those before it") {
    CHECK(g.after(optimize, {g.add(gates[0], gates[1])}) == Names{"Mul + Mul + Relu + Relu + Add"});
  }
  SECTION("but not if it is needed whole as well") {
    CHECK(g.after(optimize, {g.add(gates[0], gates[1]), scaled}) == Names{"Mul + Relu", "Add"});
  }
}

TEST_CASE("transposes cancel across elementwise ops, padding and concat", "[views]") {
  TestGraph g;
  const auto layer = [&](const Tensor& x) {
    const Tensor y = g.conv(ops::transpose(x, {0, 2, 3, 1}), g.constant({3, 3, x.dim(1), 4}));
    return g.relu(g.add(ops::transpose(y, {0, 3, 1, 2}), g.constant({4, 1, 1})));
  };
  const Tensor first = layer(g.input({1, 4, 5, 6}));
  const Tensor joined = g.concat({first, g.add(layer(first), first)}, 1);
  CHECK(g.after(optimize, {layer(g.pad(joined, {0, 0, 0, 0, 1, 1, 2, 0}))}) ==
        Names{"Copy", "Conv + Add + Relu", "Conv + Add + Relu + Add", "Concat",
              "Pad + Conv + Add + Relu", "Copy"});
}

TEST_CASE("the parts of a concat are written in place", "[views]") {
  TestGraph g;
  const Tensor x = g.input({3, 7}), a = g.relu(x), b = g.add(x, 1.0);
  SECTION("also within another concat") {
    CHECK(g.after(optimize, {g.concat({g.concat({a, b}, 0), g.multiply(x, x)}, 0)}) ==
          Names{"Relu", "Add", "Mul"});
  }
  SECTION("but a part lies in one place only") {
    CHECK(g.after(optimize, {g.concat({a, a}, 0)}) == Names{"Relu", "Concat"});
  }
  SECTION("and a result has its own") {
    CHECK(g.after(optimize, {g.concat({a, b}, 0), b}) == Names{"Relu", "Add", "Concat"});
  }
}

}  // namespace argand::testing
