#include <array>

#include "bindings/kernel.h"
#include "ops/convolve.h"
#include "ops/fft.h"
#include "ops/stft.h"

namespace argand::bindings {

template <>
struct Parameter<ops::FftOptions> : Fields<ops::FftOptions, &ops::FftOptions::lengths,
                                           &ops::FftOptions::axes, &ops::FftOptions::norm> {};

template <>
struct Parameter<ops::StftOptions>
    : Fields<ops::StftOptions, &ops::StftOptions::window, &ops::StftOptions::frameLength,
             &ops::StftOptions::frameStep, &ops::StftOptions::fftLength,
             &ops::StftOptions::center> {};

namespace {

using namespace ops;

constexpr std::array kRows{
    kernel<fft>("FFT", "input"),
    kernel<ifft>("IFFT", "input"),
    kernel<fftn>("FFTN", "x shape axes norm"),
    kernel<ifftn>("IFFTN", "x shape axes norm"),
    kernel<rfftn>("RFFTN", "x shape axes norm"),
    kernel<irfftn>("IRFFTN", "x shape axes norm"),
    kernel<fftShift>("FFTShift", "x axes inverse"),
    kernel<fftFrequencies>("FFTFreq", "n spacing real"),
    kernel<stft>("STFT", "x window frameLength frameStep fftLength center"),
    kernel<istft>("ISTFT", "x window frameLength frameStep fftLength center length"),
    kernel<frameWindow>("FrameWindow", "window frameLength dtype"),
    kernel<convolve>("Convolve", "x kernel mode"),
};

}  // namespace

Kernels spectralKernels() { return kRows; }

}  // namespace argand::bindings
