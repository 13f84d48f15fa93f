#include <array>

#include "bindings/kernel.h"
#include "ops/signal/convolve.h"
#include "ops/signal/stft.h"

namespace argand::bindings {

template <>
struct Parameter<ops::StftOptions>
    : Fields<ops::StftOptions, &ops::StftOptions::window, &ops::StftOptions::frameLength,
             &ops::StftOptions::frameStep, &ops::StftOptions::fftLength,
             &ops::StftOptions::center> {};

namespace {

using namespace ops;

constexpr std::array kRows{
    kernel<stft>("STFT", "x window frameLength frameStep fftLength center"),
    kernel<istft>("ISTFT", "x window frameLength frameStep fftLength center length"),
    kernel<frameWindow>("FrameWindow", "window frameLength dtype"),
    kernel<convolve>("Convolve", "x kernel mode method"),
};

}  // namespace

Kernels signalKernels() { return kRows; }

}  // namespace argand::bindings
