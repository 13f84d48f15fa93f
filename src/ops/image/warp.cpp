#include "ops/image/warp.h"

#include "compute/warp.h"
#include "core/choice.h"
#include "core/error.h"
#include "ops/elementwise/cast.h"
#include "ops/image/images.h"
#include "ops/movement/create.h"
#include "ops/movement/reshape.h"
#include "ops/value_check.h"

namespace argand::ops {
namespace {

using compute::FillMode, compute::Interpolation;

/// `fill` has one value for all channels, or one for each. `geometry` is the boxes and their image
/// indices, or the matrices. Their addresses are known only in a run, so the pointers in `mapping`
/// are null, and each run sets them in a copy.
Tensor warpImages(const Tensor& images, const Shape& shape, const compute::Mapping& mapping,
                  Inputs geometry, Interpolation interpolation, const Reals& fill) {
  const Tensor source = toFloat(images);
  if (elementCount(shape) == 0) return Tensor::allocate(source.dtype(), shape);
  const Images in(source, "image"), out(shape);
  const Tensor fillPixel =
      cast(doublesOf(fill.size() == 1 ? Reals(in.channels, fill[0]) : fill), source.dtype());
  const auto run = [=, dtype = source.dtype()](const Memory& memory) {
    compute::Mapping bound = mapping;
    if (auto* crops = std::get_if<compute::Crops>(&bound))
      *crops = {memory.input<double>(2), memory.input<std::int32_t>(3)};
    if (auto* projections = std::get_if<compute::Projections>(&bound))
      projections->matrices = memory.input<double>(2);
    compute::warp(dtype, bound, interpolation, in, out.batch, out, memory.input(0), memory.input(1),
                  memory.output());
  };
  std::vector<Input> inputs{source, fillPixel};
  for (const Input& operand : geometry) inputs.push_back(operand);
  return applyPlan(inputs, {source.dtype(), shape}, {run});
}

Interpolation parseInterpolation(const char* what, std::string_view text) {
  return choose<Interpolation>(
      what, text, {{"nearest", Interpolation::Nearest}, {"bilinear", Interpolation::Bilinear}});
}

}  // namespace

Tensor cropAndResize(const Tensor& images, const Tensor& boxes, const Tensor& imageOfBox,
                     const Ints& cropSize, std::string_view method,
                     std::optional<double> extrapolationValue) {
  const Images in(images, "image");
  requireRank(imageOfBox, 1, "boxInd");
  requireDType(imageOfBox, DType::Int32, "boxInd");
  requireShape(boxes, {imageOfBox.size(), 4}, "boxes");
  const Tensor sources = withRangeChecked(imageOfBox, 0, in.batch, [](Int image, Int batch) {
    fail("boxInd names image ", image, " of a batch of ", batch);
  });
  const Shape shape = in.resized(imageOfBox.size(), cropSize);
  return warpImages(images, shape, compute::Crops{}, {toDoubles(boxes), sources},
                    parseInterpolation("method", method), {extrapolationValue.value_or(0)});
}

Tensor transform(const Tensor& images, const Tensor& transforms, std::string_view interpolation,
                 std::string_view fillMode, std::optional<double> fillValue,
                 const std::optional<Ints>& outputSize) {
  const Images in(images, "image");
  requireShape(transforms, {transforms.size() == 8 ? 1 : in.batch, 8}, "transforms");
  const auto mode = choose<FillMode>("fillMode", fillMode,
                                     {{"constant", FillMode::Constant},
                                      {"reflect", FillMode::Reflect},
                                      {"wrap", FillMode::Wrap},
                                      {"nearest", FillMode::Nearest}});
  const Tensor matrices = toDoubles(transforms);
  return warpImages(images, outputSize ? in.resized(in.batch, *outputSize) : images.shape(),
                    compute::Projections{nullptr, matrices.dim(0) == 1, mode}, {matrices},
                    parseInterpolation("interpolation", interpolation), {fillValue.value_or(0)});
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
  return warpImages(
      images, images.shape(),
      compute::Rotation{radians, center.back() * in.height, center.front() * in.width},
      std::span<const Input>(), Interpolation::Nearest, colour);
}

Tensor flipLeftRight(const Tensor& images) {
  requireRank(images, 4, "image");
  return reverse(images, Ints{dimIndex(DataFormat::NHWC, "W", 4)});
}

}  // namespace argand::ops
