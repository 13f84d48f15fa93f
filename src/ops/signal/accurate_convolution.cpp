#include "ops/signal/accurate_convolution.h"

#include <algorithm>
#include <cstring>

#include "compute/fft/plans.h"
#include "compute/fft/tiled_convolution.h"
#include "compute/magnitudes.h"
#include "ops/branch.h"
#include "ops/signal/flat_convolution.h"

namespace argand::ops {
namespace {

// The most that a transform may add to an output's error, over its sum of |sample| |tap|.
constexpr double kSingleTolerance = 0x1p-15, kDoubleTolerance = 0x1p-36;

// A transform in float32 costs half as much as one in double, so it pays while direct sums for its
// doubtful outputs cost less than this share of a block. The share is smaller for images, whose
// doubtful outputs lie along the edges, where direct sums are slow.
constexpr double kDirectShare = 0.5, kDirectShareOfImages = 0.02;

/// Whether the first outputs meet less than half of the kernel, as those of the mode "full" do.
bool hasRamp(const compute::ConvolvedAxis& axis) { return axis.first < (axis.taps - 1) / 2; }

compute::Check checkOf(const Convolution& problem, const BlockLayout& layout) {
  const ConvolvedAxes& axes = problem.axes;
  const double few = compute::blockCost(layout.length) / problem.directCost(1);
  compute::Check check{
      .tolerance = isDouble(problem.dtype()) ? kDoubleTolerance : kSingleTolerance,
      .few = few,
      .fewInSingle = few * (axes.size() == 1 ? kDirectShare : kDirectShareOfImages),
      .run = axes.back().taps,
      .inDouble = compute::planOf<compute::RealFft, double>(layout.length)};
  // Float32 is not worth a try if every block has a ramp that is too long for direct sums.
  const bool isAllRamps = std::any_of(axes.begin() + 1, axes.end(), hasRamp) ||
                          (hasRamp(axes[0]) && layout.blocks <= 2 && layout.taps > few);
  if (!isDouble(problem.dtype()) && !isAllRamps)
    check.inSingle = compute::planOf<compute::RealFft, float>(layout.length);
  return check;
}

/// What both steps know of the convolution. Their inputs 2 and 3 are its operands, and their
/// results are the padded outputs and a doubt for each.
struct Outputs {
  ConvolvedAxes axes;
  Ints pitches;
  compute::OverlapSave flat;
  Index count;

  [[nodiscard]] compute::DoubtfulOutputs in(const Memory& memory) const {
    return {axes,
            pitches,
            flat.signals.at(memory.planesOfInput(2)),
            flat.kernels.at(memory.planesOfInput(3)),
            flat.dtype,
            memory.planesOfOutput(0),
            memory.output<std::uint8_t>(1)};
  }
};

/// Sums the doubtful outputs of real operands directly.
void sumDirectly(const compute::DoubtfulOutputs& outputs) {
  std::array<compute::ConvolvedAxis, kMaxRank> all;
  const std::span padded(all.begin(), std::ranges::copy(outputs.axes, all.begin()).out);
  for (std::size_t axis = 1; axis < padded.size(); ++axis)
    padded[axis].count = outputs.pitches[axis];
  compute::convolveDirectly(padded, outputs.signals, outputs.kernels, outputs.doubts,
                            outputs.out[0]);
}

/// The padded outputs by checked transforms, their doubts, and whether any doubt is left. A few are
/// settled by direct sums.
Tensors transformed(const Convolution& problem, const FlatConvolution& blocks,
                    const Outputs& outputs, const compute::Check& check) {
  const double few = isComplex(problem.dtype()) ? 0 : problem.fftCost() / problem.directCost(1);
  const auto run = [outputs, check, few](const Memory& memory) {
    const compute::DoubtfulOutputs doubtful = outputs.in(memory);
    compute::doubtAll(doubtful);
    compute::convolveByCheckedFft(FlatConvolution::bound(outputs.flat, memory), check,
                                  doubtful.doubts, memory.scratch);
    const Index doubts = compute::countNearSet(doubtful.doubts, outputs.count);
    if (doubts > 0 && doubts <= few) sumDirectly(doubtful);
    *memory.output<bool>(2) = doubts > few;
  };
  const Shape& shape = blocks.paddedShape;
  return applyPlanForMany(
      {blocks.flat.signals, blocks.flat.kernels, problem.signals, problem.kernels},
      {{problem.dtype(), shape}, {DType::Bool, shape}, {DType::Bool, {}}},
      {run, compute::checkedScratchBytes(outputs.flat, check),
       check.inDouble->bytes() + (check.inSingle ? check.inSingle->bytes() : 0)});
}

/// `given` are the padded outputs, their doubts and the two operands.
Tensor recomputed(const Tensors& given, const Outputs& outputs, double tolerance) {
  const compute::TiledConvolver tiles(outputs.flat.length, tolerance);
  const Tensor &values = given[0], &doubts = given[1];
  const auto run = [outputs, tiles, bytes = values.planeBytes()](const Memory& memory) {
    for (int plane = 0; plane < planeCount(outputs.flat.dtype); ++plane)
      std::memcpy(memory.output(0, plane), memory.input(0, plane), bytes);
    std::memcpy(memory.output(1), memory.input(1), outputs.count);
    tiles.run(outputs.in(memory), memory.scratch);
  };
  return applyPlanForMany({values, doubts, given[2], given[3]},
                          {{values.dtype(), values.shape()}, {DType::Bool, values.shape()}},
                          {run, tiles.scratchBytes(), tiles.tableBytes()})[0];
}

}  // namespace

Tensor convolveAccurately(const Convolution& problem) {
  const FlatConvolution blocks(problem);
  const compute::Check check = checkOf(problem, blocks.layout);
  const Outputs outputs{problem.axes, blocks.layout.pitches, blocks.problem,
                        elementCount(blocks.paddedShape)};
  const Tensors first = transformed(problem, blocks, outputs, check);
  return branchOn(
      first[2], {first[0], first[1], problem.signals, problem.kernels},
      [&](bool hasDoubts, const Tensors& given) {
        return blocks.outputsIn(hasDoubts ? recomputed(given, outputs, check.tolerance) : given[0]);
      });
}

}  // namespace argand::ops
