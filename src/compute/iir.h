#pragma once

#include "core/dtype.h"
#include "core/types.h"

/// Recursive filters, computed in double.
namespace argand::compute {

/// Sections in series, each in transposed direct form II, whose state is SciPy's.
struct Cascade {
  Index sections, order;

  /// For each section, `order + 1` values of b and then of a, with `a[0]` taken as 1. Real
  /// coefficients have no `imag`.
  const double *real, *imag;

  /// It runs from the last sample to the first.
  bool isBackward;

  /// Its flow graph is reversed: the sections are in direct form II, last first. The response is
  /// the same, but the state is that of the adjoint.
  bool isTransposed;
};

/// One plane of some signals, of their results, and of their states as [sections, rows, order].
/// The states are updated. Without them, each filter starts at rest.
struct FilteredPlane {
  const void* in;
  void* out;
  double* states;
};

/// Filters `rows` signals of `length` values of a float dtype. Complex signals have two planes, and
/// complex coefficients need complex signals.
void filterRecursively(const Cascade& cascade, DType dtype, Index rows, Index length,
                       std::span<const FilteredPlane> planes);

}  // namespace argand::compute
