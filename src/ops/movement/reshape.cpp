#include "ops/movement/reshape.h"

#include <algorithm>

#include "core/error.h"
#include "ops/movement/pad.h"
#include "ops/movement/region.h"
#include "ops/movement/slice.h"

namespace argand::ops {
namespace {

/// Checks the arguments of spaceToBatch and batchToSpace, and returns the size of one block.
Int blockSizeOf(const Tensor& x, const Ints& block, const Ints& margins) {
  require(x.rank() > std::ssize(block), "shape ", x.shape(),
          " has too few dimensions for blocks of ", block);
  require(margins.size() == 2 * block.size(), "needs a pair of margins for each of the blocks ",
          block);
  const Int size = elementCount(block);
  require(size > 0, "blockShape ", block, " must be positive");
  return size;
}

}  // namespace

Tensor identity(const Tensor& x) { return x; }

Tensor reshape(const Tensor& x, const Ints& shape) {
  Shape resolved = shape;
  const auto unknown = std::ranges::find(resolved, -1);
  if (unknown != resolved.end()) {
    *unknown = 1;
    const Index known = elementCount(resolved);
    require(known > 0 && x.size() % known == 0, "cannot infer the missing size in ", shape,
            " for a tensor of size ", x.size());
    *unknown = x.size() / known;
  }
  return x.withShape(std::move(resolved));
}

Tensor expandDims(const Tensor& x, Int axis) {
  const int place = normalizeAxis(axis, x.rank() + 1);
  Shape shape(x.rank() + 1, 1);
  for (int k = 0; k < x.rank(); ++k) shape[k < place ? k : k + 1] = x.dim(k);
  return x.withShape(std::move(shape));
}

Tensor transpose(const Tensor& x, const Ints& permutation) {
  require(std::ssize(permutation) == x.rank(), "perm ", permutation, " does not suit shape ",
          x.shape());
  const Ints strides = stridesOf(x.shape());
  Shape shape;
  Layout layout{};
  Ints longAxes;
  for (const Int axis : normalizeAxes(permutation, x.rank())) {
    shape.push_back(x.shape()[axis]);
    layout.strides.push_back(strides[axis]);
    if (shape.back() != 1) longAxes.push_back(axis);
  }
  return std::ranges::is_sorted(longAxes) ? x.withShape(shape) : copyOf(x, shape, layout);
}

Tensor swapAxes(const Tensor& x, Int first, Int second) {
  const int one = normalizeAxis(first, x.rank()), other = normalizeAxis(second, x.rank());
  if (one == other) return x;
  Ints permutation = iota(x.rank());
  std::swap(permutation[one], permutation[other]);
  return transpose(x, permutation);
}

Tensor convertLayout(const Tensor& x, DataFormat from, DataFormat to) {
  return transpose(x, formatPermutation(from, to, x.rank()));
}

Tensor reverse(const Tensor& x, const std::optional<Ints>& axes) {
  if (x.rank() == 0) return x;
  Layout layout = layoutOf(x.shape());
  for (const Int axis : normalizeAxes(axes.value_or(iota(x.rank())), x.rank())) {
    layout.offset += (x.shape()[axis] - 1) * layout.strides[axis];
    layout.strides[axis] *= -1;
  }
  return copyOf(x, x.shape(), layout);
}

Tensor tile(const Tensor& x, const Ints& repeats) {
  require(std::ssize(repeats) == x.rank(), "reps ", repeats, " does not suit shape ", x.shape());
  Shape single, repeated, merged;
  for (int axis = 0; axis < x.rank(); ++axis) {
    require(repeats[axis] >= 0, "reps ", repeats, " must not be negative");
    single = joined(single, {1, x.dim(axis)});
    repeated = joined(repeated, {repeats[axis], x.dim(axis)});
    merged.push_back(repeats[axis] * x.dim(axis));
  }
  if (elementCount(merged) == 0) return Tensor::allocate(x.dtype(), merged);
  return broadcastTo(x.withShape(single), repeated).withShape(merged);
}

Tensor depthToSpace(const Tensor& x, Int blockSize, DataFormat format) {
  requireRank(x, 4, "x");
  const auto [batch, spatial, channels] = spatialShapeOf(x.shape(), format);
  require(blockSize > 0 && channels % (blockSize * blockSize) == 0, "blocks of side ", blockSize,
          " do not divide ", channels, " channels");
  const Int depth = channels / (blockSize * blockSize);
  const Int height = spatial[0], width = spatial[1];
  const Tensor moved =
      format == DataFormat::NHWC
          ? transpose(x.withShape({batch, height, width, blockSize, blockSize, depth}),
                      {0, 1, 3, 2, 4, 5})
          : transpose(x.withShape({batch, blockSize, blockSize, depth, height, width}),
                      {0, 3, 4, 1, 5, 2});
  return moved.withShape(
      shapeFromFormat(format, {batch, {height * blockSize, width * blockSize}, depth}));
}

Tensor spaceToBatch(const Tensor& x, const Ints& block, const Ints& paddings) {
  const Int blockSize = blockSizeOf(x, block, paddings);
  const Int blocked = std::ssize(block);
  Ints allPaddings = joined({0, 0}, paddings);
  allPaddings.resize(2 * x.shape().size());
  const Tensor padded = pad(x, allPaddings, 0);

  Shape split{x.dim(0)}, result{x.dim(0) * blockSize};
  Ints withinBlock, acrossBlocks{0};
  for (int i = 0; i < blocked; ++i) {
    const Int extent = padded.dim(i + 1);
    require(extent % block[i] == 0, "blocks of ", block, " do not divide the padded shape ",
            padded.shape());
    split = joined(split, {extent / block[i], block[i]});
    result.push_back(extent / block[i]);
    acrossBlocks.push_back(2 * i + 1);
    withinBlock.push_back(2 * i + 2);
  }
  split.push_back(productOf(x.shape(), blocked + 1, x.rank()));
  const Ints order = joined(joined(withinBlock, acrossBlocks), {2 * blocked + 1});
  return transpose(padded.withShape(split), order)
      .withShape(joined(result, subrange(x.shape(), blocked + 1, x.rank())));
}

Tensor batchToSpace(const Tensor& x, const Ints& block, const Ints& crops) {
  const Int blockSize = blockSizeOf(x, block, crops);
  const Int blocked = std::ssize(block);
  require(x.dim(0) % blockSize == 0, "blocks of ", block, " do not divide the batch of ",
          x.shape());
  Shape whole = x.shape();
  whole[0] /= blockSize;
  const Shape split = joined(joined(block, subrange(whole, 0, blocked + 1)),
                             {productOf(whole, blocked + 1, x.rank())});

  Ints order{blocked}, corner(x.rank(), 0);
  Shape cropped = whole;
  for (int i = 0; i < blocked; ++i) {
    order = joined(order, {blocked + 1 + i, i});
    whole[i + 1] *= block[i];
    corner[i + 1] = crops[2 * i];
    cropped[i + 1] = whole[i + 1] - crops[2 * i] - crops[2 * i + 1];
    require(cropped[i + 1] >= 0, "crops ", crops, " remove more than there is");
  }
  order.push_back(2 * blocked + 1);
  return slice(transpose(x.withShape(split), order).withShape(whole), corner, cropped);
}

}  // namespace argand::ops
