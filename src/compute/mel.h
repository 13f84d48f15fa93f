#pragma once

#include "compute/fft/stft.h"
#include "core/block.h"

namespace argand::compute {

enum class MelScale : std::uint8_t { Slaney, Htk };

/// The arguments of librosa.filters.mel. `lowHz` is below `highHz`, and not negative.
struct MelDesign {
  double sampleRate, lowHz, highHz;
  Index fftLength, bands;
  MelScale scale;
  bool hasUnitArea;  // Slaney's norm; otherwise each triangle's peak is 1
};

/// Triangles that are evenly spaced in mel. Each keeps only the bins that it covers.
class MelBank {
 public:
  explicit MelBank(const MelDesign& design);

  struct Band {
    Index firstBin, bins;
  };

  [[nodiscard]] const Array<Band>& bands() const { return bands_; }

  /// The weights of the first band's bins, then those of the second, and so on.
  [[nodiscard]] const Array<double>& weights() const { return weights_; }

  /// The bands that fall between two bins, or past the last.
  [[nodiscard]] Index emptyBands() const { return emptyBands_; }
  [[nodiscard]] Int bytes() const { return bands_.bytes() + weights_.bytes(); }

 private:
  Array<Band> bands_;
  Array<double> weights_;
  Index emptyBands_ = 0;
};

/// What becomes of each frame: the window, the transform, its magnitude to `power`, and the bank.
/// `weights` are the bank's, as T.
template <class T>
struct MelAnalysis {
  const T* window;
  const FrameFft<T>& fft;
  double power;
  const MelBank& bank;
  const T* weights;
};

/// Writes a row of bands for each frame, for T float or double. The spectra stay in scratch.
template <class T>
void melSpectrogram(const Framing& framing, const MelAnalysis<T>& analysis, const T* samples,
                    T* out);

}  // namespace argand::compute
