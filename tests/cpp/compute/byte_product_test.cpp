#include "ops/network/byte_product.h"

#include <catch2/generators/catch_generators.hpp>

#include "support/tensors.h"

namespace argand::testing {
namespace {

using Int32List = std::vector<std::int32_t>;

/// Half of them are `low` or `high`.
Int32List drawn(Index count, int low, int high, std::mt19937& random) {
  Int32List values(count);
  for (std::int32_t& value : values) {
    const int extreme = random() % 2 == 0 ? low : high;
    value = random() % 2 == 0 ? extreme : std::uniform_int_distribution(low, high)(random);
  }
  return values;
}

Int32List listOf(const Tensor& x) {
  return {x.data<std::int32_t>(), x.data<std::int32_t>() + x.size()};
}

}  // namespace

TEST_CASE("a product with 8-bit weights has the sums of a plain loop") {
  const Index rows = GENERATE(1, 4, 11, 98), depth = GENERATE(1, 2, 9, 16, 1539),
              columns = GENERATE(1, 8, 21, 29);
  const bool isSigned = GENERATE(false, true);
  // The first two ranges are those of bytes less a zero point. The third is wider.
  const auto [least, most] = GENERATE(table<int, int>({{-255, 0}, {-7, 248}, {-255, 255}}));
  CAPTURE(rows, depth, columns, isSigned, least, most);
  std::mt19937 random(depth);
  const int low = isSigned ? -128 : 0;
  const Int32List left = drawn(rows * depth, least, most, random),
                  right = drawn(depth * columns, low, low + 255, random),
                  zeroPoints = drawn(columns, low, low + 255, random);
  Int32List expected(static_cast<std::size_t>(rows) * columns);
  std::vector<std::uint8_t> transposedBytes(right.size());
  for (Index k = 0; k < depth; ++k) {
    for (Index column = 0; column < columns; ++column) {
      const std::int32_t weight = right[k * columns + column];
      transposedBytes[column * depth + k] = static_cast<std::uint8_t>(weight);
      for (Index row = 0; row < rows; ++row)
        expected[row * columns + column] += left[row * depth + k] * (weight - zeroPoints[column]);
    }
  }

  const Tensor zeros = tensorOf({columns}, zeroPoints);
  const Tensor packed =
      ops::packBytes(tensorOf({1, 1, depth, columns}, right), zeros, isSigned, false);
  CHECK(listOf(ops::byteConv(tensorOf({1, rows, depth}, left), packed, {1, depth, columns},
                             {{1}, "valid", {}, DataFormat::NHWC, {}})) == expected);
  CHECK(listOf(ops::packBytes(tensorOf({1, columns, depth, 1}, transposedBytes), zeros, isSigned,
                              true)) == listOf(packed));
}

TEST_CASE("bytes widen with their sign, or without") {
  const Tensor bytes = tensorOf<std::uint8_t>({5}, {0, 1, 127, 128, 255});
  CHECK(listOf(ops::widenBytes(bytes, false, {})) == Int32List{0, 1, 127, 128, 255});
  CHECK(listOf(ops::widenBytes(bytes, true, {})) == Int32List{0, 1, 127, -128, -1});
}

}  // namespace argand::testing
