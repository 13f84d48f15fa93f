#include <array>

#include "bindings/kernel.h"
#include "ops/signal/convolve.h"
#include "ops/signal/iir.h"
#include "ops/signal/mel.h"
#include "ops/signal/resample.h"
#include "ops/signal/stft.h"
#include "ops/signal/unwrap.h"
#include "ops/signal/windows.h"

namespace argand::bindings {

template <>
struct Parameter<ops::StftOptions>
    : Fields<ops::StftOptions, &ops::StftOptions::window, &ops::StftOptions::frameLength,
             &ops::StftOptions::frameStep, &ops::StftOptions::fftLength,
             &ops::StftOptions::center> {};

template <>
struct Parameter<ops::MelOptions>
    : Fields<ops::MelOptions, &ops::MelOptions::sampleRate, &ops::MelOptions::bands,
             &ops::MelOptions::lowHz, &ops::MelOptions::highHz, &ops::MelOptions::scale,
             &ops::MelOptions::norm> {};

namespace {

using namespace ops;

Ints fftLengthAsList(Int frameLength) { return {defaultFftLength(frameLength)}; }

constexpr std::array kRows{
    kernel<frameWindow>("FrameWindow", "window frameLength dtype symmetric beta"),
    unregistered(kernel<fftLengthAsList>("defaultFftLength", "frameLength")),
    kernel<frame>("Frame", "x frameLength frameStep"),
    kernel<overlapAdd>("OverlapAdd", "x frameStep length"),
    kernel<stft>("STFT", "x window frameLength frameStep fftLength center padMode"),
    kernel<istft>("ISTFT", "x window frameLength frameStep fftLength center length twoSided"),

    kernel<melFilterbank>("MelFilterbank",
                          "fftLength sampleRate bands lowHz highHz scale norm dtype"),
    unregistered(kernel<emptyMelBands>("emptyMelBands",
                                       "fftLength sampleRate bands lowHz highHz scale norm")),
    kernel<melSpectrogram>("MelSpectrogram",
                           "x window frameLength frameStep fftLength center padMode "
                           "sampleRate bands lowHz highHz scale norm power"),

    kernel<convolve>("Convolve", "x kernel mode method dims range"),
    kernel<resample>("Resample", "x from to length"),
    kernel<resamplePiece>("ResamplePiece", "x held from to position isLast"),
    kernel<upfirdn>("Upfirdn", "taps x up down offset length"),
    kernel<upfirdnBackpropTaps>("UpfirdnBackpropTaps", "x y up down offset length"),
    kernel<sosfilt>("Sosfilt", "sos x state backward transposed"),
    kernel<lfilter>("Lfilter", "b a x state backward transposed"),
    kernel<unwrap>("Unwrap", "x axis"),
};

}  // namespace

Kernels signalKernels() { return kRows; }

}  // namespace argand::bindings
