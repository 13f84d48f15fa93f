#include "ops/signal/mel.h"

#include <bit>
#include <cmath>

#include "compute/copy.h"
#include "compute/mel.h"
#include "core/cache.h"
#include "core/choice.h"
#include "ops/elementwise/cast.h"

namespace argand::ops {
namespace {

using compute::MelBank, compute::MelScale;

constexpr Int kMostBands = 1 << 16;

std::shared_ptr<const MelBank> bankOf(Int fftLength, const MelOptions& options) {
  const auto& [sampleRate, bands, lowHz, highHz, scale, norm] = options;
  require(sampleRate > 0 && std::isfinite(sampleRate), "sampleRate must be positive, not ",
          sampleRate);
  requireLength("fftLength", fftLength);
  require(bands > 0 && bands <= kMostBands, "bands must be from 1 to ", kMostBands, ", not ",
          bands);
  require(lowHz >= 0 && lowHz < highHz && std::isfinite(highHz),
          "lowHz must be at least 0 and below highHz, but they are ", lowHz, " and ", highHz);
  const compute::MelDesign design{
      sampleRate,
      lowHz,
      highHz,
      static_cast<Index>(fftLength),
      static_cast<Index>(bands),
      choose<MelScale>("scale", scale, {{"slaney", MelScale::Slaney}, {"htk", MelScale::Htk}}),
      choose<bool>("norm", norm, {{"slaney", true}, {"none", false}})};
  const Cache::Key key{
      0,
      CacheKind::MelBank,
      {std::bit_cast<Int>(sampleRate), std::bit_cast<Int>(lowHz), std::bit_cast<Int>(highHz),
       fftLength, bands, static_cast<Int>(design.scale), design.hasUnitArea}};
  return planCache().obtain<MelBank>(key, [&] { return MelBank(design); });
}

}  // namespace

Tensor melFilterbank(Int fftLength, const MelOptions& options, DType dtype) {
  require(isInexact(dtype), "a filterbank cannot have dtype ", dtype);
  const auto bank = bankOf(fftLength, options);
  Tensor matrix = Tensor::zeros(DType::Float64, {fftLength / 2 + 1, options.bands});
  const double* weight = bank->weights().data();
  for (Index band = 0; band < options.bands; ++band) {
    const auto [first, bins] = bank->bands()[band];
    compute::copyMatrix(
        sizeof(double), bins, 1,
        {matrix.writable<double>() + first * matrix.dim(1) + band, matrix.dim(1), 1},
        {weight, 1, 1});
    weight += bins;
  }
  return cast(matrix, dtype);
}

Ints emptyMelBands(Int fftLength, const MelOptions& options) {
  return {bankOf(fftLength, options)->emptyBands()};
}

Tensor melSpectrogram(const Tensor& x, const StftOptions& framing, const PadModeName& padMode,
                      const MelOptions& options, double power) {
  requireMinRank(x, 1, "the signal");
  require(!isComplex(x.dtype()), "needs a real signal, not dtype ", x.dtype());
  require(power > 0 && std::isfinite(power), "power must be positive, not ", power);
  StftLayout layout = stftLayoutOf(x.shape(), false, framing, padMode);
  const auto bank = bankOf(layout.fftLength, options);
  const DType dtype = stftPrecision(x.dtype(), framing);
  layout.shape.back() = options.bands;
  if (elementCount(layout.shape) == 0) return Tensor::allocate(dtype, layout.shape);
  const Tensor window = windowOf(framing, dtype), weights = tensorOf(bank->weights(), dtype);
  Plan plan = dispatchFloat(dtype, [&]<class T> {
    const compute::FrameFft<T> fft(layout.fftLength, false);
    const auto run = [frames = layout.framing, fft, power, bank](const Memory& memory) {
      compute::melSpectrogram<T>(frames,
                                 {memory.input<T>(1), fft, power, *bank, memory.input<T>(2)},
                                 memory.input<T>(0), memory.output<T>());
    };
    return Plan{.run = run, .keptBytes = fft.bytes + bank->bytes()};
  });
  return applyPlan({cast(x, dtype), window, weights}, {dtype, std::move(layout.shape)},
                   std::move(plan));
}

}  // namespace argand::ops
