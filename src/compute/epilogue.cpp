#include "compute/epilogue.h"

#include "compute/epilogue_stage.h"
#include "compute/functors/activation.h"
#include "compute/fused_loop.h"

namespace argand::compute {
namespace {

using simd::Floats, simd::unrolled;

[[gnu::noinline]] void applyInPlace(const EpilogueStage& stage, const float* residual, float* out,
                                    const Epilogue::Region& region) {
  constexpr int kVectors = 4;
  const auto [pixels, stride, first, count] = region;
  for (Index pixel = 0; pixel < pixels; ++pixel) {
    for (Index done = 0; done < count; done += 4 * kVectors) {
      const Index place = pixel * stride + first + done, left = count - done;
      const bool isWhole = left >= 4 * kVectors;
      float* const at = out + place;
      std::array<Floats, kVectors> sums;
      if (isWhole) {
        unrolled<kVectors>([&](int i) { sums[i] = simd::load(at + 4 * i); });
      } else {
        unrolled<kVectors>([&](int i) { sums[i] = simd::loadUpTo(at + 4 * i, left - 4 * i); });
      }
      applyStage<kVectors>(&stage, first + done, [&](int) { return residual + place; }, sums);
      if (isWhole) {
        unrolled<kVectors>([&](int i) { simd::store(at + 4 * i, sums[i]); });
      } else {
        unrolled<kVectors>([&](int i) { simd::storeUpTo(at + 4 * i, sums[i], left - 4 * i); });
      }
    }
  }
}

}  // namespace

void Epilogue::finish(float* out, const Region& region, bool isFirstStageDone) const {
  for (std::size_t i = isFirstStageDone ? 1 : 0; i < stages.size(); ++i)
    applyInPlace(stages[i], residual, out, region);
  // What is the same for every channel takes whole pixels that follow each other as one run.
  const Region runs =
      region.count == region.stride ? Region{1, 0, 0, region.pixels * region.count} : region;
  const auto apply = [&](const Region& part, const auto& activate) {
    const auto [pixels, stride, first, count] = part;
    for (Index pixel = 0; pixel < pixels; ++pixel) {
      float* const row = out + pixel * stride;
      for (Index channel = first, left = count; left > 0; channel += 4, left -= 4) {
        simd::storeUpTo(row + channel, activate(simd::loadUpTo(row + channel, left), channel),
                        left);
      }
    }
  };
  if (activation == Activation::Elu) apply(runs, [](Floats x, Index) { return Elu{}(x); });
  if (activation == Activation::Sigmoid) apply(runs, [](Floats x, Index) { return Sigmoid{}(x); });
  if (activation == Activation::Prelu) {
    apply(region,
          [&](Floats x, Index channel) { return Prelu{}(x, simd::load(slopes + channel)); });
  }
  if (chain == nullptr) return;
  const Index begin = out + runs.first - static_cast<const float*>(chain->outputs[0]);
  chain->loop->runRanges(chain->inputs, chain->outputs, begin, runs.count, runs.pixels,
                         runs.stride);
}

}  // namespace argand::compute
