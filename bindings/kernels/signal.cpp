#include <array>

#include "bindings/kernel.h"
#include "ops/signal/convolve.h"
#include "ops/signal/stft.h"
#include "program/lowering.h"

namespace argand::bindings {

namespace lower = program::lower;

template <>
struct Parameter<ops::StftOptions>
    : Fields<ops::StftOptions, &ops::StftOptions::window, &ops::StftOptions::frameLength,
             &ops::StftOptions::frameStep, &ops::StftOptions::fftLength,
             &ops::StftOptions::center> {};

template <>
struct Parameter<lower::StftOptions>
    : Fields<lower::StftOptions, &lower::StftOptions::window, &lower::StftOptions::frameLength,
             &lower::StftOptions::frameStep, &lower::StftOptions::fftLength,
             &lower::StftOptions::center> {};

namespace {

using namespace ops;

constexpr std::array kRows{
    kernel<stft, lower::stft>("STFT", "x window frameLength frameStep fftLength center"),
    kernel<istft, lower::istft>("ISTFT", "x window frameLength frameStep fftLength center length"),
    kernel<frameWindow>("FrameWindow", "window frameLength dtype"),
    kernel<convolve>("Convolve", "x kernel mode method"),
};

}  // namespace

Kernels signalKernels() { return kRows; }

}  // namespace argand::bindings
