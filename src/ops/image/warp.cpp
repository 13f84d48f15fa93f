#include "ops/image/warp.h"

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "core/parallel.h"
#include "ops/elementwise/cast.h"
#include "ops/image/images.h"
#include "ops/movement/reshape.h"

namespace argand::ops {
namespace {

using compute::Interpolation;
using compute::Point;

constexpr double kNowhere = std::numeric_limits<double>::quiet_NaN();

/// Says where the pixels of the output come from.
class Mapping {
 public:
  /// Fills in the points of one row of output image `item`, and returns their source image.
  virtual Index locate(Index item, Index row, std::span<Point> points) const = 0;

 protected:
  ~Mapping() = default;
};

/// `fill` has one value for all channels, or one for each.
Tensor warp(const Tensor& images, const Shape& shape, const Mapping& mapping,
            Interpolation interpolation, const Reals& fill) {
  const Tensor source = toFloat(images);
  Tensor result = Tensor::allocate(source.dtype(), shape);
  if (result.size() == 0) return result;
  const Images in(source, "image");
  const Images out(result, "the result");
  Tensor fillPixel = Tensor::allocate(DType::Float64, {in.channels});
  for (Index c = 0; c < in.channels; ++c) {
    fillPixel.writable<double>()[c] = fill[fill.size() == 1 ? 0 : c];
  }
  fillPixel = cast(fillPixel, source.dtype());

  const std::size_t pixelBytes =
      static_cast<std::size_t>(in.channels) * planeElementBytes(source.dtype());
  parallelFor<Point>(
      out.batch * out.height, out.width * (40.0 + in.channels), out.width,
      [&](Index begin, Index end, Point* scratch) {
        const std::span<Point> points(scratch, out.width);
        for (Index row = begin; row < end; ++row) {
          const Index image = mapping.locate(row / out.height, row % out.height, points);
          compute::samplePoints(
              source.dtype(), in, interpolation, points,
              source.data<std::byte>() + pixelBytes * image * in.height * in.width,
              fillPixel.data<void>(), result.writable<std::byte>() + pixelBytes * row * out.width);
        }
      });
  return result;
}

Interpolation parseInterpolation(std::string_view what, std::string_view text) {
  return choose<Interpolation>(what, text, {"nearest", "bilinear"});
}

struct Crops final : Mapping {
  Crops(const Images& in, const Tensor& boxes, const Tensor& imageOfBox, Int cropHeight)
      : in(in), boxes(toDoubles(boxes)), imageOfBox(imageOfBox), cropHeight(cropHeight) {}

  /// Divides last, so that a crop which ends on the image's edge is not rounded off it.
  static double position(double from, double to, Index i, Int count, Index extent) {
    const double share = count > 1 ? (to - from) * i / static_cast<double>(count - 1)  //
                                   : (to - from) / 2;
    const double at = (from + share) * (extent - 1);
    return at >= 0 && at <= extent - 1 ? at : kNowhere;
  }

  Index locate(Index item, Index row, std::span<Point> points) const override {
    const double* box = boxes.data<double>() + 4 * item;
    const double y = position(box[0], box[2], row, cropHeight, in.height);
    const Index width = std::ssize(points);
    for (Index x = 0; Point& point : points) {
      point = {y, position(box[1], box[3], x++, width, in.width)};
    }
    return imageOfBox.data<std::int32_t>()[item];
  }

  const Images& in;
  Tensor boxes;
  const Tensor& imageOfBox;
  Int cropHeight;
};

enum class FillMode : std::uint8_t { Constant, Reflect, Wrap, Nearest };

double broughtInside(double at, double extent, FillMode mode) {
  const double last = extent - 1;
  if (mode == FillMode::Constant || (at >= 0 && at <= last)) return at;
  if (last <= 0) return 0;
  if (mode == FillMode::Reflect) {
    at -= 2 * extent * std::floor(at / (2 * extent));
    if (at >= extent) at = 2 * extent - 1 - at;
  } else if (mode == FillMode::Wrap) {
    // As in TensorFlow, which counts the periods by `last`.
    at -= extent * (std::trunc(at / last) - (at < 0 ? 1 : 0));
  }
  return std::clamp(at, 0.0, last);
}

struct Projections final : Mapping {
  Projections(const Images& in, const Tensor& matrices, FillMode mode)
      : in(in), matrices(toDoubles(matrices)), mode(mode) {}

  Index locate(Index item, Index row, std::span<Point> points) const override {
    const double* m = matrices.data<double>() + (matrices.dim(0) == 1 ? 0 : 8 * item);
    for (double x = 0; Point& point : points) {
      const double depth = m[6] * x + m[7] * row + 1;
      point = {broughtInside((m[3] * x + m[4] * row + m[5]) / depth, in.height, mode),
               broughtInside((m[0] * x + m[1] * row + m[2]) / depth, in.width, mode)};
      if (depth == 0) point.x = kNowhere;
      ++x;
    }
    return item;
  }

  const Images& in;
  Tensor matrices;
  FillMode mode;
};

struct Rotation final : Mapping {
  Rotation(double radians, Point pivot)
      : sine(std::sin(radians)), cosine(std::cos(radians)), pivot(pivot) {}

  /// Halves round up, as they do in tfjs's other backends.
  Index locate(Index item, Index row, std::span<Point> points) const override {
    const double down = row - pivot.y;
    for (Index x = 0; Point& point : points) {
      const double across = x++ - pivot.x;
      point = {std::floor(across * sine + down * cosine + pivot.y + 0.5),
               std::floor(across * cosine - down * sine + pivot.x + 0.5)};
    }
    return item;
  }

  double sine, cosine;
  Point pivot;
};

}  // namespace

Tensor cropAndResize(const Tensor& images, const Tensor& boxes, const Tensor& imageOfBox,
                     const Ints& cropSize, std::string_view method,
                     std::optional<double> extrapolationValue) {
  const Images in(images, "image");
  requireRank(imageOfBox, 1, "boxInd");
  requireDType(imageOfBox, DType::Int32, "boxInd");
  requireShape(boxes, {imageOfBox.size(), 4}, "boxes");
  for (const std::int32_t image : imageOfBox.values<std::int32_t>()) {
    require(image >= 0 && image < in.batch, "boxInd names image ", image, " of a batch of ",
            in.batch);
  }
  const Shape shape = in.resized(imageOfBox.size(), cropSize);
  return warp(images, shape, Crops(in, boxes, imageOfBox, cropSize[0]),
              parseInterpolation("method", method), {extrapolationValue.value_or(0)});
}

Tensor transform(const Tensor& images, const Tensor& transforms, std::string_view interpolation,
                 std::string_view fillMode, std::optional<double> fillValue,
                 const std::optional<Ints>& outputSize) {
  const Images in(images, "image");
  requireShape(transforms, {transforms.size() == 8 ? 1 : in.batch, 8}, "transforms");
  const auto mode =
      choose<FillMode>("fillMode", fillMode, {"constant", "reflect", "wrap", "nearest"});
  return warp(images, outputSize ? in.resized(in.batch, *outputSize) : images.shape(),
              Projections(in, transforms, mode), parseInterpolation("interpolation", interpolation),
              {fillValue.value_or(0)});
}

Tensor rotateWithOffset(const Tensor& images, double radians, const Reals& fill,
                        const Reals& center) {
  const Images in(images, "image");
  require(center.size() == 1 || center.size() == 2, "center must be a number or [x, y]");
  Reals colour = fill;
  constexpr double kOpaque = 255;
  if (colour.size() == 3) colour.push_back(kOpaque);
  require(colour.size() == 1 || std::ssize(colour) >= in.channels, "fillValue has ", fill.size(),
          " values for ", in.channels, " channels");
  return warp(images, images.shape(),
              Rotation(radians, {center.back() * in.height, center.front() * in.width}),
              Interpolation::Nearest, colour);
}

Tensor flipLeftRight(const Tensor& images) {
  requireRank(images, 4, "image");
  return reverse(images, Ints{dimIndex(DataFormat::NHWC, "W", 4)});
}

}  // namespace argand::ops
