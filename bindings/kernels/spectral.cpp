#include <array>

#include "bindings/kernel.h"
#include "ops/spectral/dct.h"
#include "ops/spectral/fft.h"

namespace argand::bindings {

template <>
struct Parameter<ops::FftOptions> : Fields<ops::FftOptions, &ops::FftOptions::lengths,
                                           &ops::FftOptions::axes, &ops::FftOptions::norm> {};

namespace {

using namespace ops;

constexpr std::array kRows{
    kernel<fft>("FFT", "input"),
    kernel<ifft>("IFFT", "input"),
    kernel<fftn>("FFTN", "x shape axes norm"),
    kernel<ifftn>("IFFTN", "x shape axes norm"),
    kernel<rfftn>("RFFTN", "x shape axes norm"),
    kernel<irfftn>("IRFFTN", "x shape axes norm"),
    kernel<dct>("DCT", "x type axis scale inputEnds outputEnds"),
    kernel<fftShift>("FFTShift", "x axes inverse"),
    kernel<fftFrequencies>("FFTFreq", "n spacing real dtype"),
};

}  // namespace

Kernels spectralKernels() { return kRows; }

}  // namespace argand::bindings
