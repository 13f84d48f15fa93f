#include "ops/signal/flat_convolution.h"

#include "ops/movement/pad.h"
#include "ops/movement/slice.h"

namespace argand::ops {
namespace {

/// With its axes padded and laid end to end.
Tensor flattened(Tensor x, const Ints& pitches) {
  for (int axis = 2; axis < x.rank(); ++axis) x = withLength(x, axis, pitches[axis - 1]);
  return x.withShape({x.dim(0), x.size() / x.dim(0)});
}

}  // namespace

FlatConvolution::FlatConvolution(const Convolution& given)
    : layout(given.axes),
      shape(given.shape()),
      paddedShape(joined(subrange(shape, 0, 2), subrange(layout.pitches, 1, given.axes.size()))),
      // A kernel's row ends with the padding after its last tap.
      flat{flattened(given.signals, layout.pitches),
           withLength(flattened(given.kernels, layout.pitches), 1, layout.taps),
           {}},
      problem{{flat.signals.dim(1), flat.kernels.dim(1), static_cast<Index>(layout.first),
               static_cast<Index>(elementCount(paddedShape) / shape[0])},
              elementCount({layout.length}),
              rowsOf(flat.signals),
              rowsOf(flat.kernels),
              given.dtype(),
              {}} {
  flat.axes = {problem.axis};
}

compute::OverlapSave FlatConvolution::bound(compute::OverlapSave problem, const Memory& memory) {
  problem.signals.planes = memory.planesOfInput(0);
  problem.kernels.planes = memory.planesOfInput(1);
  problem.out = memory.planesOfOutput(0);
  return problem;
}

Tensor FlatConvolution::outputsIn(const Tensor& padded) const {
  return slice(padded.withShape(paddedShape), {}, shape);
}

Tensor FlatConvolution::byFft(compute::Rounding rounding, DType dtype) const {
  compute::OverlapSave typed = problem;
  typed.dtype = dtype;
  const compute::FftConvolver convolver(typed, rounding);
  const auto run = [convolver, typed](const Memory& memory) {
    convolver.run(bound(typed, memory), memory.scratch);
  };
  return outputsIn(applyPlan({flat.signals, flat.kernels}, {dtype, paddedShape},
                             {run, convolver.scratchBytes(), convolver.tableBytes()}));
}

}  // namespace argand::ops
