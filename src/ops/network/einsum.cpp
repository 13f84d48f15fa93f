#include "ops/network/einsum.h"

#include <algorithm>
#include <string>

#include "core/error.h"
#include "ops/elementwise/arithmetic.h"
#include "ops/elementwise/cast.h"
#include "ops/movement/reshape.h"
#include "ops/network/einsum_equation.h"
#include "ops/network/matmul.h"
#include "ops/reduction/reduce.h"

namespace argand::ops {
namespace {

bool has(std::string_view labels, char label) {
  return labels.find(label) != std::string_view::npos;
}

/// Those of `labels` that are, or are not, in `others`.
std::string filtered(std::string_view labels, std::string_view others, bool wanted) {
  std::string kept;
  for (const char label : labels) {
    if (has(others, label) == wanted) kept += label;
  }
  return kept;
}

/// A tensor with a letter for each axis.
struct Labelled {
  Tensor tensor;
  std::string labels;

  [[nodiscard]] Ints axesOf(std::string_view wanted) const {
    Ints axes;
    for (const char label : wanted) axes.push_back(static_cast<Int>(labels.find(label)));
    return axes;
  }

  [[nodiscard]] Shape shapeOf(std::string_view wanted) const {
    Shape shape = axesOf(wanted);
    for (Int& entry : shape) entry = tensor.shape()[entry];
    return shape;
  }

  void sumAllBut(std::string_view kept) {
    tensor = sum(tensor, axesOf(filtered(labels, kept, false)), false);
    labels = filtered(labels, kept, true);
  }

  [[nodiscard]] Index sizeOf(std::string_view wanted) const {
    return elementCount(shapeOf(wanted));
  }

  /// The tensor with an axis for each label of `all`. One that it lacks has length 1.
  [[nodiscard]] Tensor alignedTo(std::string_view all) const {
    Shape shape;
    for (const char label : all) shape.push_back(has(labels, label) ? sizeOf({&label, 1}) : 1);
    return transpose(tensor, axesOf(filtered(all, labels, true))).withShape(shape);
  }

  /// The tensor with each of three groups of labels merged into one axis.
  [[nodiscard]] Tensor asMatrices(const std::string& batch, const std::string& rows,
                                  const std::string& columns) const {
    return transpose(tensor, axesOf(batch + rows + columns))
        .withShape({sizeOf(batch), sizeOf(rows), sizeOf(columns)});
  }
};

/// tfjs's kernel accepts only a part of NumPy's notation, and its specs ask for these errors.
EinsumEquation parseForKernel(std::string_view equation, const Tensors& operands) {
  require(std::ranges::count(equation, '>') == 1 && has(equation, '-'),
          "Expecting exactly one \"->\" in '", equation, "'");
  require(!has(equation, '.'), "the subscripts in '", equation,
          "' must be letters, with no ellipsis");
  require(operands.size() <= 2, "Expecting 1 or 2 input tensors, not ", operands.size());
  Ints ranks;
  for (const Tensor& operand : operands) ranks.push_back(operand.rank());
  EinsumEquation parsed = parseEinsum(equation, ranks);
  for (const std::string& labels : parsed.inputs) {
    for (const char label : labels) {
      require(std::ranges::count(labels, label) == 1, "a label that repeats, as in '", labels,
              "', is not implemented yet");
    }
  }
  return parsed;
}

/// Whether a batch of matrix products would use each element too few times to repay arranging it.
bool isElementwise(Index batch, Index rows, Index depth, Index columns) {
  const auto [fewer, more] = std::minmax(rows, columns);
  return depth == 1 || (batch > 1 && fewer == 1 && std::min(more, depth) < 16);
}

Labelled contract(Labelled a, Labelled b, const std::string& output) {
  for (const char label : filtered(b.labels, a.labels, true)) {
    const Int extent = a.shapeOf({&label, 1})[0];
    require(extent == b.shapeOf({&label, 1})[0], "expected dimension ", extent, " at axis ",
            b.labels.find(label), " of the input shaped ", b.tensor.shape());
  }
  a.tensor = widened(a.tensor, b.tensor.dtype());
  b.tensor = widened(b.tensor, a.tensor.dtype());
  a.sumAllBut(b.labels + output);
  b.sumAllBut(a.labels + output);
  const std::string shared = filtered(a.labels, b.labels, true);
  const std::string batch = filtered(shared, output, true),
                    summed = filtered(shared, output, false);
  const std::string rows = filtered(a.labels, shared, false),
                    columns = filtered(b.labels, shared, false);
  if (isElementwise(a.sizeOf(batch), a.sizeOf(rows), a.sizeOf(summed), b.sizeOf(columns)) &&
      a.labels.size() + columns.size() <= kMaxRank) {
    // The product keeps the larger operand's order, so that it is not moved. The caller sums it.
    if (b.tensor.size() > a.tensor.size()) std::swap(a, b);
    const std::string all = a.labels + filtered(b.labels, a.labels, false);
    return {multiply(widened(a.alignedTo(all), DType::Int32), b.alignedTo(all)), all};
  }
  const bool endsInDepth = b.labels.ends_with(summed);
  const Tensor right =
      endsInDepth ? b.asMatrices(batch, columns, summed) : b.asMatrices(batch, summed, columns);
  const Tensor product = matMul(a.asMatrices(batch, rows, summed), right, false, endsInDepth);
  return {product.withShape(joined(a.shapeOf(batch + rows), b.shapeOf(columns))),
          batch + rows + columns};
}

}  // namespace

Tensor einsum(const Tensors& operands, std::string_view equation) {
  const auto [inputs, output] = parseForKernel(equation, operands);
  Labelled result{operands[0], inputs[0]};
  if (operands.size() == 2) result = contract(std::move(result), {operands[1], inputs[1]}, output);
  result.sumAllBut(output);
  return transpose(result.tensor, result.axesOf(output));
}

}  // namespace argand::ops
