#pragma once

#include <array>

#include "core/types.h"

/// The windows of spectral analysis and filter design. Each is a function of a place `i` from 0 to
/// `span`, and is symmetric about the middle.
namespace argand::compute {

/// The weights a of `a[0] - a[1] cos(t) + a[2] cos(2t) - ...`, where t = 2 pi i / span.
using CosineWeights = std::array<double, 5>;

double cosineWindow(const CosineWeights& weights, Int i, Int span);
double bartlettWindow(double i, double span);

/// `beta` is not negative.
double kaiserWindow(double beta, double i, double span);

}  // namespace argand::compute
