#include <array>

#include "bindings/kernel.h"
#include "ops/spectral/dct.h"
#include "ops/spectral/fft.h"
#include "program/lowering.h"

namespace argand::bindings {

template <>
struct Parameter<ops::FftOptions> : Fields<ops::FftOptions, &ops::FftOptions::lengths,
                                           &ops::FftOptions::axes, &ops::FftOptions::norm> {};

namespace {

namespace lower = program::lower;
using namespace ops;

constexpr std::array kRows{
    kernel<fft, lower::fft<FftKind::Forward>>("FFT", "input"),
    kernel<ifft, lower::fft<FftKind::Inverse>>("IFFT", "input"),
    kernel<fftn, lower::fftn<FftKind::Forward>>("FFTN", "x shape axes norm"),
    kernel<ifftn, lower::fftn<FftKind::Inverse>>("IFFTN", "x shape axes norm"),
    kernel<rfftn, lower::fftn<FftKind::RealForward>>("RFFTN", "x shape axes norm"),
    kernel<irfftn, lower::fftn<FftKind::RealInverse>>("IRFFTN", "x shape axes norm"),
    kernel<dct>("DCT", "x type axis scale inputEnds outputEnds"),
    kernel<fftShift>("FFTShift", "x axes inverse"),
    kernel<fftFrequencies>("FFTFreq", "n spacing real dtype"),
};

}  // namespace

Kernels spectralKernels() { return kRows; }

}  // namespace argand::bindings
