#include "compute/elementwise.h"

#include <bit>
#include <optional>

#include "compute/copy.h"
#include "compute/loop_nest.h"
#include "compute/shuffled_reader.h"
#include "core/block.h"
#include "core/parallel.h"
#include "simd/vec.h"

namespace argand::compute {
namespace {

constexpr Index kTileElements = 8192;

// Shorter rows are processed several at a time, after their broadcast operands have been copied
// out.
constexpr Index kShortRow = 128;
constexpr Index kBufferBytes = 4096;
constexpr Index kRepeatBytes = kVectorsPerStep * 16;

/// A buffer for the broadcast values of one input. Successive rows usually need the same values.
struct BroadcastBuffer {
  alignas(16) std::array<std::array<std::byte, kBufferBytes + kReadSlack>, 2> planes;
  Index filledFrom = -1;
  Index filledRows = 0;
};

/// A last, partial vector is computed whole into a buffer, and only its valid lanes are stored.
[[gnu::noinline]] void runLastVector(const RowLoop& loop, DType inputType, RowInputs inputs,
                                     std::size_t done, std::size_t count,
                                     std::array<std::byte*, 2> output) {
  const std::size_t inputBytes = planeElementBytes(inputType);
  const std::size_t outputBytes = planeElementBytes(loop.result);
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

ARGAND_INLINE void runRow(const RowLoop& loop, DType inputType, const RowInputs& inputs,
                          Index count, std::array<std::byte*, 2> output) {
  const int laneBits = 4 - std::countr_zero<unsigned>(planeElementBytes(inputType));
  const Index vectors = count >> laneBits;
  loop.run(inputs, vectors, output[0], output[1]);
  if (vectors << laneBits < count)
    runLastVector(loop, inputType, inputs, vectors << laneBits, count, output);
}

struct Job {
  const RowLoop& loop;
  DType inputType;
  std::span<const Operand> inputs;
  std::array<std::byte*, 2> output;
  LoopNest::Loop rows, columns;

  /// Input `k` over part of a tile, as one contiguous run: where it lies if possible, else in
  /// `buffer`.
  RowInput runOf(int k, Index offset, Index rowCount, Index columnCount,
                 BroadcastBuffer& buffer) const {
    const int bytes = planeElementBytes(inputType);
    const Index rowStride = rowCount > 1 ? rows.strides[k] : 0;
    const Index columnStride = columns.strides[k];
    const bool repeats = rowStride == 0 && columnStride == 0;
    const bool isOneRun = columnStride == 1 && (rowCount == 1 || rowStride == columnCount);
    const bool isBuffered = buffer.filledFrom == offset && buffer.filledRows >= rowCount;

    RowInput input{{}, repeats ? 0 : 16 >> std::countr_zero<unsigned>(bytes)};
    for (int plane = 0; plane < planeCount(inputType); ++plane) {
      const std::byte* source = inputs[k].planes[plane] + static_cast<std::size_t>(offset) * bytes;
      input.planes[plane] = isOneRun ? source : buffer.planes[plane].data();
      if (isOneRun || isBuffered) continue;
      copyMatrix(bytes, repeats ? 1 : rowCount, repeats ? kRepeatBytes / bytes : columnCount,
                 {buffer.planes[plane].data(), columnCount, 1}, {source, rowStride, columnStride});
    }
    if (!isOneRun && !isBuffered) {
      buffer.filledFrom = offset;
      buffer.filledRows = rowCount;
    }
    return input;
  }

  [[nodiscard]] std::array<std::byte*, 2> outputAt(const Tiling::Tile& tile, Index row) const {
    const std::size_t offset = tile.offsets[inputs.size()] + row * rows.strides[inputs.size()];
    const std::size_t bytes = offset * planeElementBytes(loop.result);
    return {output[0] + bytes, output[1] + bytes};
  }

  /// The values that repeat along a row are copied out for the whole tile, so that the next row is
  /// only a step away.
  void runLongRows(const Tiling::Tile& tile, std::span<BroadcastBuffer> buffers) const {
    static_assert(kTileElements / kShortRow * kRepeatBytes <= kBufferBytes);
    const int bytes = planeElementBytes(inputType);
    RowInputs row{};
    std::array<std::size_t, kMaxArity> rowBytes{};
    for (std::size_t k = 0; k < inputs.size(); ++k) {
      const bool repeats = columns.strides[k] == 0;
      row[k].step = repeats ? 0 : 16 / bytes;
      rowBytes[k] = repeats ? kRepeatBytes : static_cast<std::size_t>(rows.strides[k]) * bytes;
      for (int plane = 0; plane < planeCount(inputType); ++plane) {
        const std::byte* source =
            inputs[k].planes[plane] + static_cast<std::size_t>(tile.offsets[k]) * bytes;
        row[k].planes[plane] = repeats ? buffers[k].planes[plane].data() : source;
        if (!repeats) continue;
        copyMatrix(bytes, tile.rows, kRepeatBytes / bytes,
                   {buffers[k].planes[plane].data(), kRepeatBytes / bytes, 1},
                   {source, rows.strides[k], 0});
      }
      if (!isComplex(inputType)) row[k].planes[1] = row[k].planes[0];
    }
    std::array<std::byte*, 2> out = outputAt(tile, 0);
    const std::size_t outBytes =
        static_cast<std::size_t>(rows.strides[inputs.size()]) * planeElementBytes(loop.result);
    for (Index left = tile.rows; left > 0; --left) {
      runRow(loop, inputType, row, tile.columns, out);
      simd::unrolled<kMaxArity>([&](int k) {
        row[k].planes = {row[k].planes[0] + rowBytes[k], row[k].planes[1] + rowBytes[k]};
      });
      out = {out[0] + outBytes, out[1] + outBytes};
    }
  }

  void runShortRows(const Tiling::Tile& tile, Index rowsAtOnce,
                    std::span<BroadcastBuffer> buffers) const {
    const auto arity = static_cast<int>(inputs.size());
    RowInputs row{};
    for (Index first = 0; first < tile.rows; first += rowsAtOnce) {
      const Index rowCount = std::min(rowsAtOnce, tile.rows - first);
      for (int k = 0; k < arity; ++k) {
        const Index offset = tile.offsets[k] + first * rows.strides[k];
        row[k] = runOf(k, offset, rowCount, tile.columns, buffers[k]);
      }
      runRow(loop, inputType, row, rowCount * tile.columns, outputAt(tile, first));
    }
  }
};

/// Computes a buffer's worth of consecutive results at a time, however short the innermost loops
/// are. `strides` has those of each input.
[[gnu::cold, gnu::noinline]] void runShuffled(const RowLoop& loop, DType inputType,
                                              std::span<const Operand> inputs, const Shape& shape,
                                              std::span<const Ints> strides,
                                              std::array<std::byte*, 2> output) {
  const int bytes = planeElementBytes(inputType);
  const Index count = productOf(shape, 0, std::ssize(shape)), length = kBufferBytes / bytes;
  std::array<std::optional<ShuffledReader>, kMaxArity> readers;
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    if (productOf(*inputs[k].shape, 0, std::ssize(*inputs[k].shape)) < count)
      readers[k].emplace(bytes, LoopNest(shape, strides.subspan(k, 1)));
  }
  const double cycles = (1.0 + loop.cyclesPerElement) * length;
  parallelFor(ceilDiv(count, length), cycles, [&](Index begin, Index end) {
    std::array<BroadcastBuffer, kMaxArity> buffers;
    RowInputs row{};
    for (Index tile = begin; tile < end; ++tile) {
      const Index first = tile * length, size = std::min(length, count - first);
      for (std::size_t k = 0; k < inputs.size(); ++k) {
        row[k].step = 16 / bytes;
        for (int plane = 0; plane < planeCount(inputType); ++plane) {
          const std::byte* const source = inputs[k].planes[plane];
          std::byte* const buffer = buffers[k].planes[plane].data();
          if (readers[k]) readers[k]->read(source, first, size, buffer);
          row[k].planes[plane] =
              readers[k] ? buffer : source + static_cast<std::size_t>(first) * bytes;
        }
      }
      const std::size_t at = static_cast<std::size_t>(first) * planeElementBytes(loop.result);
      runRow(loop, inputType, row, size, {output[0] + at, output[1] + at});
    }
  });
}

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
  if (ShuffledReader::suits(nest))
    return runShuffled(loop, inputType, inputs, shape, strides, output);
  const LoopNest::Loop columns = nest.takeInnermost();
  const Job job{loop, inputType, inputs, output, nest.takeInnermost(), columns};

  const Index bufferElements = kBufferBytes / planeElementBytes(inputType);
  const Index rowsAtOnce = columns.extent < kShortRow ? bufferElements / columns.extent : 1;
  const Index tileRows = kTileElements / columns.extent / rowsAtOnce * rowsAtOnce;
  const Tiling tiles(nest, job.rows, tileRows, columns, kTileElements);
  const double cycles = (0.5 + loop.cyclesPerElement) * tiles.elementsPerTile();
  parallelFor(tiles.count(), cycles, [&](Index begin, Index end) {
    std::array<BroadcastBuffer, kMaxArity> buffers;
    for (Index number = begin; number < end; ++number) {
      if (rowsAtOnce > 1)
        job.runShortRows(tiles[number], rowsAtOnce, buffers);
      else
        job.runLongRows(tiles[number], buffers);
    }
  });
}

void runWithScalar(const RowLoop& loop, Index count, std::array<const std::byte*, 2> x,
                   std::array<const std::byte*, 2> scalar, std::array<std::byte*, 2> output) {
  const int bytes = planeElementBytes(loop.result);
  alignas(16) std::array<std::array<std::byte, kRepeatBytes>, 2> repeated;
  for (const int plane : {0, 1})
    copyMatrix(bytes, 1, kRepeatBytes / bytes, {repeated[plane].data(), 0, 1},
               {scalar[plane], 0, 0});
  const double cycles = (0.5 + loop.cyclesPerElement) * kTileElements;
  parallelFor(ceilDiv(count, kTileElements), cycles, [&](Index begin, Index end) {
    for (Index tile = begin; tile < end; ++tile) {
      const Index first = tile * kTileElements;
      const std::size_t at = static_cast<std::size_t>(first) * bytes;
      const RowInputs row{RowInput{{x[0] + at, x[1] + at}, 16 / bytes},
                          RowInput{{repeated[0].data(), repeated[1].data()}, 0}};
      runRow(loop, loop.result, row, std::min(kTileElements, count - first),
             {output[0] + at, output[1] + at});
    }
  });
}

}  // namespace argand::compute
