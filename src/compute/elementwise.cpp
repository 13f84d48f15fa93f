#include "compute/elementwise.h"

#include <bit>
#include <utility>

#include "compute/copy.h"
#include "compute/loop_nest.h"
#include "core/block.h"
#include "core/parallel.h"
#include "simd/vec.h"

namespace argand::compute {
namespace {

constexpr Index kTileElements = 8192;

// Rows shorter than this are joined into one, with broadcast operands spelled out beside them.
constexpr Index kShortRow = 128;
constexpr Index kStageBytes = 4096;
constexpr Index kRepeatBytes = kVectorsPerStep * 16;

/// One input's broadcast values, spelled out. Successive rows mostly ask for the same ones.
struct Stage {
  alignas(16) std::array<std::array<std::byte, kStageBytes + kReadSlack>, 2> planes;
  Index filledFrom = -1;
  Index filledRows = 0;
};

/// The last, partial vector is computed whole, and only its share is kept.
void runRow(const RowLoop& loop, DType inputType, RowInputs& inputs, Index count,
            std::array<std::byte*, 2> output) {
  const std::size_t inputBytes = planeElementBytes(inputType);
  const std::size_t outputBytes = planeElementBytes(loop.result);
  const int laneBits = 4 - std::countr_zero(inputBytes);
  const Index vectors = count >> laneBits;
  loop.run(inputs, vectors, output[0], output[1]);
  const std::size_t done = vectors << laneBits;
  if (std::cmp_equal(done, count)) return;

  for (RowInput& input : inputs) {
    for (const std::byte*& plane : input.planes)
      plane += plane != nullptr && input.step > 0 ? done * inputBytes : 0;
  }
  alignas(16) std::array<std::array<std::byte, 16>, 2> last;
  loop.run(inputs, 1, last[0].data(), last[1].data());
  for (int plane = 0; plane < planeCount(loop.result); ++plane) {
    std::byte* to = output[plane] + done * outputBytes;
    for (std::size_t i = 0; i < (count - done) * outputBytes; ++i) to[i] = last[plane][i];
  }
}

struct Job {
  const RowLoop& loop;
  DType inputType;
  std::span<const Operand> inputs;
  std::array<std::byte*, 2> output;
  LoopNest::Loop rows, columns;

  /// Input `k` over a tile, as one run.
  RowInput supply(int k, Index offset, Index rowCount, Index columnCount, Stage& stage) const {
    const int bytes = planeElementBytes(inputType);
    const Index rowStride = rowCount > 1 ? rows.strides[k] : 0;
    const Index columnStride = columns.strides[k];
    const bool repeats = rowStride == 0 && columnStride == 0;
    const bool isOneRun = columnStride == 1 && (rowCount == 1 || rowStride == columnCount);
    const bool isStaged = stage.filledFrom == offset && stage.filledRows >= rowCount;

    RowInput input{{}, repeats ? 0 : 16 >> std::countr_zero<unsigned>(bytes)};
    for (int plane = 0; plane < planeCount(inputType); ++plane) {
      const std::byte* source = inputs[k].planes[plane] + static_cast<std::size_t>(offset) * bytes;
      input.planes[plane] = isOneRun ? source : stage.planes[plane].data();
      if (isOneRun || isStaged) continue;
      if (repeats && bytes == sizeof(std::int32_t)) {
        const auto value = simd::splat(*reinterpret_cast<const std::int32_t*>(source));
        simd::unrolled<kVectorsPerStep>(
            [&](int i) { simd::store(&stage.planes[plane][16 * i], value); });
        continue;
      }
      copyMatrix(bytes, repeats ? 1 : rowCount, repeats ? kRepeatBytes / bytes : columnCount,
                 {stage.planes[plane].data(), columnCount, 1}, {source, rowStride, columnStride});
    }
    if (!isOneRun && !isStaged) {
      stage.filledFrom = offset;
      stage.filledRows = rowCount;
    }
    return input;
  }

  void runTile(const Tiling::Tile& tile, Index rowsAtOnce, std::span<Stage> stages) const {
    const auto arity = static_cast<int>(inputs.size());
    RowInputs row{};
    for (Index first = 0; first < tile.rows; first += rowsAtOnce) {
      const Index rowCount = std::min(rowsAtOnce, tile.rows - first);
      for (int k = 0; k < arity; ++k) {
        const Index offset = tile.offsets[k] + first * rows.strides[k];
        row[k] = supply(k, offset, rowCount, tile.columns, stages[k]);
      }
      const std::size_t offset = tile.offsets[arity] + first * rows.strides[arity];
      const std::size_t bytes = offset * planeElementBytes(loop.result);
      runRow(loop, inputType, row, rowCount * tile.columns, {output[0] + bytes, output[1] + bytes});
    }
  }
};

}  // namespace

void runElementwise(const RowLoop& loop, DType inputType, std::span<const Operand> inputs,
                    const Shape& shape, std::array<std::byte*, 2> output) {
  const Index count = productOf(shape, 0, std::ssize(shape));
  if (count == 0) return;
  const auto hasFullShape = [&](const Operand& input) { return *input.shape == shape; };
  if (count <= kTileElements && std::ranges::all_of(inputs, hasFullShape)) {
    RowInputs row{};
    for (std::size_t k = 0; k < inputs.size(); ++k)
      row[k] = {inputs[k].planes, 16 / planeElementBytes(inputType)};
    return runRow(loop, inputType, row, count, output);
  }

  std::array<Ints, kMaxArity + 1> strides;
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    strides[k] = broadcastStrides(*inputs[k].shape, shape);
  }
  strides[inputs.size()] = stridesOf(shape);
  LoopNest nest(shape, std::span(strides).first(inputs.size() + 1));
  const LoopNest::Loop columns = nest.takeInnermost();
  const Job job{loop, inputType, inputs, output, nest.takeInnermost(), columns};

  const Index stageElements = kStageBytes / planeElementBytes(inputType);
  const Index rowsAtOnce = columns.extent < kShortRow ? stageElements / columns.extent : 1;
  const Index tileRows = kTileElements / columns.extent / rowsAtOnce * rowsAtOnce;
  const Tiling tiles(nest, job.rows, tileRows, columns, kTileElements);
  const double cycles = (0.5 + loop.cyclesPerElement) * tiles.elementsPerTile();
  parallelFor(tiles.count(), cycles, [&](Index begin, Index end) {
    std::array<Stage, kMaxArity> stages;
    for (Index number = begin; number < end; ++number)
      job.runTile(tiles[number], rowsAtOnce, stages);
  });
}

}  // namespace argand::compute
