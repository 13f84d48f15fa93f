#include "ops/movement/slice.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "core/error.h"
#include "ops/elementwise/cast.h"
#include "ops/movement/region.h"
#include "ops/movement/reshape.h"

namespace argand::ops {
namespace {

// Each part costs the host an object, so a far larger number would exhaust its memory, not ours.
constexpr Int kMaxParts = 1 << 22;

bool hasBit(Int mask, Int position) { return position < 32 && (mask >> position & 1) != 0; }

/// Python's rule for a slice bound: negative counts from the end, and the rest is clamped.
Int clampBound(double bound, Int extent, Int step) {
  require(!std::isnan(bound), "begin and end must be numbers");
  const auto length = static_cast<double>(extent);
  const double lowest = step > 0 ? 0 : -1;
  return static_cast<Int>(std::clamp(bound < 0 ? bound + length : bound, lowest, lowest + length));
}

Ints equalSizes(Int extent, Int count) {
  require(count > 0 && extent % count == 0, "the number of splits, ", count,
          ", must evenly divide the axis of size ", extent);
  require(count <= kMaxParts, "cannot split into ", count, " tensors: the limit is ", kMaxParts);
  return Ints(count, extent / count);  // NOLINT(modernize-return-braced-init-list)
}

Ints resolvedSizes(Int extent, const Ints& given) {
  Ints sizes = given;
  const Int total = std::accumulate(sizes.begin(), sizes.end(), Int{0});
  const auto unknown = std::ranges::find(sizes, -1);
  if (unknown != sizes.end()) *unknown = extent - (total + 1);
  const bool addsUp = unknown != sizes.end() || total == extent;
  require(addsUp && std::ranges::none_of(sizes, [](Int size) { return size < 0; }), "the sizes ",
          given, " must sum to the axis of size ", extent, ", with at most one -1");
  return sizes;
}

}  // namespace

Tensor slice(const Tensor& x, const Ints& begin, const std::optional<Ints>& size) {
  Ints corner = begin;
  Shape shape = size.value_or(Ints{});
  require(std::ssize(corner) <= x.rank() && std::ssize(shape) <= x.rank(), "begin ", corner,
          " or size ", shape, " is longer than shape ", x.shape());
  corner.resize(x.rank(), 0);
  shape.resize(x.rank(), -1);
  for (int axis = 0; axis < x.rank(); ++axis) {
    require(corner[axis] >= 0, "slice() does not support negative begin indexing.");
    if (shape[axis] == -1) shape[axis] = x.dim(axis) - corner[axis];
    require(shape[axis] >= 0 && corner[axis] + shape[axis] <= x.dim(axis), "begin ", corner,
            " and size ", shape, " reach outside shape ", x.shape());
  }
  return shape == x.shape() ? x : copyOf(x, shape, layoutFrom(x.shape(), corner));
}

Tensor sliceAlong(const Tensor& x, int axis, Int begin, Int end) {
  Ints corner(x.rank(), 0), size = x.shape();
  corner[axis] = begin;
  size[axis] = end - begin;
  return slice(x, corner, size);
}

Tensor stridedSlice(const Tensor& x, const Reals& begin, const Reals& end,
                    const std::optional<Ints>& strides, Int beginMask, Int endMask,
                    Int ellipsisMask, Int newAxisMask, Int shrinkMask) {
  const Int entries = std::ssize(begin);
  const Ints steps = strides.value_or(Ints(entries, 1));
  require(std::ssize(end) == entries && std::ssize(steps) == entries,
          "begin, end and strides must have the same length");
  require(std::popcount(static_cast<std::uint64_t>(ellipsisMask)) <= 1,
          "only one ellipsis is allowed");
  Int indexed = 0;
  for (Int i = 0; i < entries; ++i) indexed += !hasBit(ellipsisMask | newAxisMask, i);
  require(indexed <= x.rank(), indexed, " indices are too many for shape ", x.shape());

  const Ints sourceStrides = stridesOf(x.shape());
  Shape shape;
  Layout layout{};
  int axis = 0;
  const auto emit = [&](Int extent, Int stride) {
    shape.push_back(extent);
    layout.strides.push_back(stride);
  };
  const auto keepAxes = [&](Int count) {
    for (; count > 0; --count, ++axis) emit(x.dim(axis), sourceStrides[axis]);
  };
  for (Int i = 0; i < entries; ++i) {
    if (hasBit(ellipsisMask, i)) {
      keepAxes(x.rank() - indexed);
    } else if (hasBit(newAxisMask, i)) {
      emit(1, 0);
    } else {
      const Int extent = x.dim(axis), step = steps[i];
      require(step != 0, "strides ", steps, " must not be zero");
      const double far = step > 0 ? HUGE_VAL : -HUGE_VAL;
      Int first = clampBound(hasBit(beginMask, i) ? -far : begin[i], extent, step);
      if (hasBit(shrinkMask, i)) {
        require(begin[i] >= -extent && begin[i] < extent, "index ", begin[i],
                " is out of range for axis ", axis, " of shape ", x.shape());
        first = clampBound(begin[i], extent, 1);
      } else {
        const Int span = clampBound(hasBit(endMask, i) ? far : end[i], extent, step) - first;
        emit(span * step > 0 ? ceilDiv(std::abs(span), std::abs(step)) : 0,
             step * sourceStrides[axis]);
      }
      layout.offset += first * sourceStrides[axis++];
    }
  }
  keepAxes(x.rank() - axis);
  const bool keepsAll = elementCount(shape) == x.size() && layout.offset == 0;
  return keepsAll ? x.withShape(shape) : copyOf(x, shape, layout);
}

Tensor concat(const Tensors& parts, Axis axis) {
  require(!parts.empty(), "needs at least one tensor");
  const int along = normalizeAxis(axis, parts[0].rank());
  DType dtype = parts[0].dtype();
  Shape shape = parts[0].shape();
  Int extent = 0;
  for (const Tensor& part : parts) {
    // tfjs programs do join int32 with float32, so those two and bool are promoted.
    require(part.dtype() == dtype || (promotesToFloat32(part.dtype()) && promotesToFloat32(dtype)),
            "cannot concatenate tensors of dtypes ", dtype, " and ", part.dtype());
    dtype = promote(dtype, part.dtype());
    if (part.rank() == parts[0].rank()) shape[along] = part.dim(along);
    require(part.shape() == shape, "shapes ", parts[0].shape(), " and ", part.shape(),
            " must be equal on every axis but ", along);
    extent += shape[along];
  }
  shape[along] = extent;

  elementCount(shape);
  std::vector<Piece> pieces;
  pieces.reserve(parts.size());
  Layout place = layoutOf(shape);
  for (const Tensor& part : parts) {
    pieces.push_back({part.shape(), place, cast(part, dtype), layoutOf(part.shape())});
    place.offset += part.dim(along) * place.strides[along];
  }
  return assemble({dtype, std::move(shape)}, pieces);
}

Tensors split(const Tensor& x, const std::variant<Int, Ints>& countOrSizes, Axis axis) {
  const int along = normalizeAxis(axis, x.rank());
  const Int* count = std::get_if<Int>(&countOrSizes);
  const Ints sizes = count != nullptr
                         ? equalSizes(x.dim(along), *count)
                         : resolvedSizes(x.dim(along), *std::get_if<Ints>(&countOrSizes));
  Tensors parts;
  Shape shape = x.shape();
  Layout place = layoutOf(shape);
  for (const Int size : sizes) {
    shape[along] = size;
    parts.push_back(copyOf(x, shape, place));
    place.offset += size * place.strides[along];
  }
  return parts;
}

Tensor stack(const Tensors& parts, Axis axis) {
  Tensors expanded;
  for (const Tensor& part : parts) {
    requireShape(part, parts[0].shape(), "every tensor");
    requireDType(part, parts[0].dtype(), "every tensor");
    expanded.push_back(expandDims(part, axis));
  }
  return expanded.size() == 1 ? expanded[0] : concat(expanded, axis);
}

Tensors unstack(const Tensor& x, Axis axis) {
  const int along = normalizeAxis(axis, x.rank());
  if (x.dim(along) == 0) return {};
  Shape shape = x.shape();
  shape.erase(shape.begin() + along);
  Tensors parts = split(x, Int{x.dim(along)}, along);
  for (Tensor& part : parts) part = part.withShape(shape);
  return parts;
}

}  // namespace argand::ops
