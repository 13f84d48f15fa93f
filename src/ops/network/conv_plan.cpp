#include "ops/network/conv_plan.h"

#include "core/cache.h"
#include "ops/network/window.h"

namespace argand::ops {
namespace {

using compute::Window;

constexpr Int kMostCachedPixels = 1024;

}  // namespace

compute::LeftLayout layoutOfPatches(const Window& window) {
  const Ints strides = stridesOf(inputShapeOf(window, kFullRank));
  const Walk pixels = overOutputs(window, strides, 3), taps = overTaps(window, strides, 3);
  return {pixels.shape, pixels.strides, taps.shape, taps.strides, window.channels};
}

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

ConvPlan::ConvPlan(const Window& window, Index outputChannels) : window_(window) {
  using Kind = WeightFormat::Kind;
  if (compute::Winograd::suits(window, outputChannels)) {
    format_ = {Kind::Winograd, tiles_.emplace(window.channels, outputChannels).plain(),
               window.channels};
    return;
  }
  const Window& padded = padding_.emplace(window).window();
  if (const auto taps = compute::SplitWinograd::tapsFor(padded, outputChannels)) {
    format_ = {Kind::SplitWinograd, strips_.emplace(padded, outputChannels, *taps).plain(),
               window.channels, *taps};
    return;
  }
  auto problem = compute::GemmProblem::ofConvolution(patches_.emplace(layoutOfPatches(padded)),
                                                     outputChannels);
  problem.hasAdjacentRows =
      window.channels == 1 && window.width().stride == 1 && window.width().output >= 12;
  format_.gemm = compute::Gemm(problem);
}

Int ConvPlan::scratchBytes() const {
  const Int forCheck = patches_ ? 0 : compute::WinogradCheck::scratchCount(engineWindow());
  return (paddedCount() + forCheck) * Int{sizeof(float)};
}

bool ConvPlan::roundsAs(const ConvPlan& other) const {
  if (format_.kind != other.format_.kind) return false;
  // Winograd's methods order their terms by the filter and the output alone.
  if (!patches_) return true;
  constexpr auto kLength = &compute::LeftLayout::Run::length;
  return std::ranges::equal(patches_->runs(), other.patches_->runs(), {}, kLength, kLength);
}

void ConvPlan::run(const float* x, const void* packed, const compute::Epilogue& epilogue,
                   float* out, void* scratch) const {
  const float* input = padding_ ? padding_->apply(x, static_cast<float*>(scratch)) : x;
  if (patches_)
    return format_.gemm.run(
        {input, patches_->rowOffsets(), patches_->runs(), packed, out, epilogue});
  const auto* filter = static_cast<const float*>(packed);
  compute::WinogradCheck check({engineWindow(), input, filter, filter + format_.measuresOffset(),
                                format_.gemm.columns(), epilogue, out},
                               static_cast<float*>(scratch) + paddedCount());
  const float* transformed = filter + format_.transformedOffset();
  strips_ ? strips_->convolve(transformed, check) : tiles_->convolve(transformed, check);
}

std::shared_ptr<const ConvPlan> ConvPlan::cached(const Window& window, Index outputChannels) {
  const auto make = [&] { return ConvPlan(window, outputChannels); };
  Cache::Key key{0,
                 CacheKind::ConvPlan,
                 {window.batch, window.channels, outputChannels, compute::isWinogradAllowed()}};
  // The key has ten bits for each field of an axis, so only windows that fit those are cached.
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
