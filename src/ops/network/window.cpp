#include "ops/network/window.h"

#include <cmath>

#include "compute/convert.h"
#include "compute/indices.h"
#include "core/choice.h"
#include "core/error.h"
#include "ops/elementwise/cast.h"
#include "ops/movement/reshape.h"
#include "ops/plan.h"

namespace argand::ops {
namespace {

using compute::Window, compute::WindowAxis;

// Keeps every position along an axis, padding included, within 32 bits.
constexpr Int kMaxExtent = Int{1} << 29;

/// tfjs reads the first entries of a list that is too long. TensorFlow has an entry for every axis,
/// with ones for the batch and channels. A list that they would read differently is refused.
void requireUnambiguous(const Ints& list, Int axes, DataFormat format, std::string_view name) {
  if (std::ssize(list) != axes + 2) return;
  const SpatialShape parts = spatialShapeOf(list, format);
  require(parts.batch != 1 || parts.channels != 1 || parts.spatial == subrange(list, 0, axes), name,
          " ", list, " is ambiguous: give only the spatial entries, such as ", parts.spatial);
}

Int entryFor(const Ints& list, int axis, Int axes, DataFormat format, std::string_view name) {
  require(list.size() == 1 || std::ssize(list) >= axes, name, " ", list, " must have 1 or ", axes,
          " entries");
  requireUnambiguous(list, axes, format, name);
  for (Int extra = axes; extra < std::ssize(list); ++extra)
    require(list[extra] == 1, name, " ", list, " has more entries than the ", axes,
            " spatial axes");
  const Int value = list[list.size() == 1 ? 0 : axis];
  require(value > 0 && value <= kMaxExtent, name, " ", list, " must be from 1 to ", kMaxExtent);
  return value;
}

enum class Rounding : std::uint8_t { Floor, Round, Ceil };
enum class Padding : std::uint8_t { Valid, Same };

double rounded(double extent, const std::optional<std::string>& mode) {
  if (!mode) return std::trunc(extent);
  switch (choose<Rounding>(
      "dimRoundingMode", *mode,
      {{"floor", Rounding::Floor}, {"round", Rounding::Round}, {"ceil", Rounding::Ceil}})) {
    case Rounding::Floor:
      return std::floor(extent);
    case Rounding::Round:
      return std::floor(extent + 0.5);
    case Rounding::Ceil:
      return std::ceil(extent);
  }
  __builtin_unreachable();
}

WindowAxis windowAxisOf(int axis, Int input, const Shape& shape, const Ints& filters,
                        const WindowOptions& options) {
  const Int axes = std::ssize(shape) - 2;
  const Int filter = entryFor(filters, axis, axes, options.format, "the filter size");
  const Int stride = entryFor(options.strides, axis, axes, options.format, "strides");
  const Int dilation =
      options.dilations ? entryFor(*options.dilations, axis, axes, options.format, "dilations") : 1;
  const Int reach = (filter - 1) * dilation + 1;

  Int before = 0, after = 0;
  double output = 0;
  if (const auto* name = std::get_if<std::string>(&options.pad)) {
    const bool isSame =
        choose<Padding>("pad", *name, {{"valid", Padding::Valid}, {"same", Padding::Same}}) ==
        Padding::Same;
    output = std::ceil(static_cast<double>(isSame ? input : input - reach + 1) /
                       static_cast<double>(stride));
    if (isSame)
      before = std::max<Int>((static_cast<Int>(output) - 1) * stride + reach - input, 0) / 2;
  } else {
    if (const auto* pairs = std::get_if<Ints>(&options.pad)) {
      require(pairs->size() == 2 * shape.size(), "pad needs a pair for each axis of shape ", shape);
      const Int place = spatialShapeOf(iota(axes + 2), options.format).spatial[axis];
      before = (*pairs)[2 * place];
      after = (*pairs)[2 * place + 1];
    } else {
      before = after = *std::get_if<Int>(&options.pad);
    }
    require(before >= 0 && after >= 0, "pad must not be negative");
    output = rounded(
        static_cast<double>(input + before + after - reach) / static_cast<double>(stride) + 1,
        options.rounding);
  }
  // tfjs gives a volume an empty output, however large the filter.
  if (axes == 3) output = std::max(output, 0.0);
  require(output >= 0, "a filter that spans ", reach, " is larger than the input of shape ", shape);
  const Int padded = std::max(input + before + after, reach);
  require(padded <= kMaxExtent, "a padded size of ", padded, " is too large: the limit is ",
          kMaxExtent);
  const auto narrow = [](auto value) { return static_cast<Index>(value); };
  return {narrow(input),    narrow(filter), narrow(stride),
          narrow(dilation), narrow(before), narrow(output)};
}

/// Converts int32 to float32, and refuses a value that would be rounded.
Tensor toExactFloat(const Tensor& x) {
  const auto run = [count = x.size()](const Memory& memory) {
    constexpr Int kLargest = 1 << 24;
    const compute::Indices values(memory.input<std::int32_t>(0), count);
    if (const auto* value = compute::firstOutside(values, -kLargest, kLargest + 1)) {
      fail("it computes in float32, so int32 values must be within 2^24 of zero, but one is ",
           *value);
    }
    compute::convert(count, DType::Float32, memory.output(), DType::Int32, values.data());
  };
  return applyPlan({x}, {DType::Float32, x.shape()}, {run});
}

Shape shapeOf(const Window& window, int rank, Index WindowAxis::* extent, Int channels) {
  Shape shape(rank, channels);
  shape[0] = window.batch;
  for (int axis = 1; axis < rank - 1; ++axis) shape[axis] = window.axes[axis + 4 - rank].*extent;
  return shape;
}

}  // namespace

Ints filterSizeOf(const Shape& filter, const Shape& input, DataFormat format, Int groups) {
  const Int channels = spatialShapeOf(input, format).channels;
  require(filter.size() == input.size() && filter[filter.size() - 2] == channels / groups,
          "a filter of shape ", filter, " does not suit an input of shape ", input, " with ",
          channels, " channels");
  elementCount(filter);
  return subrange(filter, 0, std::ssize(filter) - 2);
}

Window windowFor(const Shape& input, const Ints& filter, const WindowOptions& options) {
  elementCount(input);
  const auto [batch, spatial, channels] = spatialShapeOf(input, options.format);
  Window window{static_cast<Index>(batch), static_cast<Index>(channels), {}};
  const int axes = static_cast<int>(spatial.size());
  for (int axis = 0; axis < axes; ++axis)
    window.axes[3 - axes + axis] = windowAxisOf(axis, spatial[axis], input, filter, options);
  return window;
}

Window windowForGradient(const Tensor& dy, Int channels, const Shape& input, const Ints& filter,
                         const WindowOptions& options) {
  Window window = windowFor(input, filter, options);
  requireRank(dy, static_cast<int>(input.size()), "dy");
  const SpatialShape given = spatialShapeOf(dy.shape(), options.format);
  // Some of tfjs's gradients do not pass on the rounding mode, so dy may have either size.
  const bool mayRoundUp = !options.rounding && !std::holds_alternative<std::string>(options.pad);
  auto extent = given.spatial.begin();
  for (WindowAxis& axis : std::span(window.axes).last(given.spatial.size())) {
    if (*extent++ == axis.output + 1 && mayRoundUp) ++axis.output;
  }
  const Shape expected = outputShapeOf(window, dy.rank(), channels);
  requireShape(dy, shapeFromFormat(options.format, spatialShapeOf(expected, DataFormat::NHWC)),
               "dy");
  return window;
}

Shape inputShapeOf(const Window& window, int rank) {
  return shapeOf(window, rank, &WindowAxis::input, window.channels);
}

Shape outputShapeOf(const Window& window, int rank, Int channels) {
  return shapeOf(window, rank, &WindowAxis::output, channels);
}

Tensor toFloatChannelsLast(const Tensor& x, DataFormat format) {
  if (!promotesToFloat32(x.dtype())) refuse(x.dtype());
  const Tensor values = x.dtype() == DType::Int32 ? toExactFloat(x) : cast(x, DType::Float32);
  return format == DataFormat::NHWC ? values : convertLayout(values, format, DataFormat::NHWC);
}

Tensor fromChannelsLast(const Tensor& x, DataFormat format) {
  return format == DataFormat::NHWC ? x : convertLayout(x, DataFormat::NHWC, format);
}

}  // namespace argand::ops
