#include "ops/network/conv_plan.h"

#include "compute/winograd.h"
#include "core/cache.h"
#include "ops/network/window.h"

namespace argand::ops {
namespace {

using compute::Window;

constexpr Int kMostCachedPixels = 1024;

/// A row for each output pixel, and a run for each tap, over an input that needs no padding.
compute::LeftLayout layoutOfPatches(const Window& window) {
  const Ints strides = stridesOf(inputShapeOf(window, kFullRank));
  const Walk pixels = overOutputs(window, strides, 3), taps = overTaps(window, strides, 3);
  return {pixels.shape, pixels.strides, taps.shape, taps.strides, window.channels};
}

}  // namespace

Walk overOutputs(const Window& window, const Ints& strides, int axes) {
  Walk walk{{window.batch}, {strides[0]}};
  for (int i = 0; i < axes; ++i) {
    walk.shape.push_back(window.axes[i].output);
    walk.strides.push_back(strides[i + 1] * window.axes[i].stride);
  }
  return walk;
}

Walk overTaps(const Window& window, const Ints& strides, int axes) {
  Walk walk;
  for (int i = 0; i < axes; ++i) {
    walk.shape.push_back(window.axes[i].filter);
    walk.strides.push_back(strides[i + 1] * window.axes[i].dilation);
  }
  return walk;
}

ConvPlan::ConvPlan(const Window& window, Index outputChannels)
    : ConvPlan(window, outputChannels, true) {}

ConvPlan::ConvPlan(const Window& window, Index outputChannels, bool mayUseWinograd)
    : window_(window) {
  using Kind = WeightFormat::Kind;
  if (mayUseWinograd && compute::winogradSuits(window, outputChannels)) {
    layout_ = compute::winogradLayout(window.channels);
    format_ = {Kind::Winograd, DType::Float32, {window.channels, outputChannels, false}};
    return;
  }
  const Window& padded = padding_.emplace(window).window();
  if (mayUseWinograd && compute::RowWinograd::suits(padded, outputChannels)) {
    format_ = {.kind = Kind::RowWinograd,
               .packing = rows_.emplace(padded, outputChannels).rowPacking(),
               .filterRows = window.height().filter};
    return;
  }
  const compute::LeftLayout& patches = layout_.emplace(layoutOfPatches(padded));
  format_ = WeightFormat::forGemm(DType::Float32, compute::Packing::choose(patches, outputChannels),
                                  false);
}

Int ConvPlan::scratchBytes() const {
  const Int forCheck = readsFilter() ? compute::WinogradCheck::scratchCount(engineWindow()) : 0;
  return (paddedCount() + forCheck) * Int{sizeof(float)};
}

bool ConvPlan::roundsAs(const ConvPlan& other) const {
  if (format_.kind != other.format_.kind) return false;
  const Index channels = format_.packing.columns;
  if (readsFilter())
    return ConvPlan(window_, channels, false).roundsAs(ConvPlan(other.window_, channels, false));
  constexpr auto kLength = &compute::LeftLayout::Run::length;
  return std::ranges::equal(layout_->runs(), other.layout_->runs(), {}, kLength, kLength);
}

void ConvPlan::run(const float* x, const float* filter, const void* packed,
                   const compute::Epilogue& epilogue, float* out, void* scratch) const {
  const auto* weights = static_cast<const float*>(packed);
  const float* input = padding_ ? padding_->apply(x, static_cast<float*>(scratch)) : x;
  const Index channels = format_.packing.columns;
  if (!readsFilter()) {
    return compute::gemm<float>(
        {input, layout_->rowOffsets(), layout_->runs(), weights, format_.packing, out, epilogue});
  }
  compute::WinogradCheck check({engineWindow(), input, filter, weights + format_.transformedCount(),
                                channels, epilogue, out},
                               static_cast<float*>(scratch) + paddedCount());
  if (rows_) {
    rows_->convolve(input, weights, check, out);
  } else {
    compute::winogradConvolve(window_, *layout_, input, weights, channels, check, out);
  }
  if (!check.hasGivenUp()) return;
  const ConvPlan direct(window_, channels, false);
  const Block room(direct.format_.bytes()), padded(direct.scratchBytes());
  direct.run(x, filter, direct.format_.pack(filter, room.as<void>()), epilogue, out,
             padded.as<void>());
}

std::shared_ptr<const ConvPlan> ConvPlan::cached(const Window& window, Index outputChannels) {
  const auto make = [&] { return ConvPlan(window, outputChannels); };
  Cache::Key key{0,
                 CacheKind::ConvPlan,
                 {window.batch, window.channels, outputChannels, compute::isWinogradAllowed()}};
  Int pixels = window.batch, allFields = 0;
  for (int i = 0; i < 3; ++i) {
    const auto& [input, filter, stride, dilation, before, output] = window.axes[i];
    for (const Index field : {input, filter, stride, dilation, before, output}) {
      key.details[4 + i] = key.details[4 + i] << 10 | (field & 1023);
      allFields |= field;
    }
    pixels *= output;
  }
  const bool isSmall = allFields >> 10 == 0 && pixels <= kMostCachedPixels;
  return isSmall ? planCache().obtain<ConvPlan>(key, make)
                 : std::make_shared<const ConvPlan>(make());
}

}  // namespace argand::ops
