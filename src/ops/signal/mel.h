#pragma once

#include "ops/signal/stft.h"

/// Mel banks and spectrograms, with librosa's meaning.
namespace argand::ops {

/// `scale` is "slaney" or "htk", and `norm` "slaney" or "none".
struct MelOptions {
  double sampleRate;
  Int bands;
  double lowHz, highHz;
  std::string scale, norm;
};

/// The weights as [fftLength / 2 + 1, bands].
Tensor melFilterbank(Int fftLength, const MelOptions& options, DType dtype);

/// One number: how many bands of that bank cover no bin.
Ints emptyMelBands(Int fftLength, const MelOptions& options);

/// From real [..., samples] to [..., frames, bands]: `|stft(x)|^power` times the bank.
Tensor melSpectrogram(const Tensor& x, const StftOptions& framing, const PadModeName& padMode,
                      const MelOptions& options, double power);

}  // namespace argand::ops
