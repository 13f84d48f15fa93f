#include "core/parallel.h"

#include <algorithm>

#include "core/block.h"
#include "core/thread_pool.h"

namespace argand {
namespace {

// Below this, moving the data between cores costs more than a second core saves.
constexpr double kCyclesWorthSharing = 120'000;
constexpr double kLeastChunkCycles = 30'000;

// Enough that a thread which starts late or is interrupted holds the others up only briefly.
constexpr int kChunksPerThread = 16;

struct Job {
  Int count;
  int chunks;
  RangeTask task;
  const void* body;
  std::byte* scratch;
  std::size_t scratchStride;
};

void doChunk(const void* context, int chunk, int worker) noexcept {
  const Job& job = *static_cast<const Job*>(context);
  job.task(job.body, job.count * chunk / job.chunks, job.count * (chunk + 1) / job.chunks,
           job.scratch + worker * job.scratchStride);
}

}  // namespace

void runInRanges(Index count, double cyclesEach, Int scratchBytes, RangeTask task,
                 const void* body) {
  if (count <= 0) return;
  ThreadPool& pool = ThreadPool::instance();
  const double cycles = cyclesEach * static_cast<double>(count);
  const int threads = count > 1 && cycles >= kCyclesWorthSharing ? pool.available() : 1;
  const Int stride = scratchBytes > 0 ? roundUp(scratchBytes + kReadSlack, kCacheLine) : 0;
  const Block scratch = stride > 0 ? Block(stride * threads) : Block();
  if (threads == 1) return task(body, 0, count, scratch.as<std::byte>());

  const auto chunks = static_cast<int>(std::min(
      {static_cast<double>(count), cycles / kLeastChunkCycles, 1.0 * threads * kChunksPerThread}));
  const Job job{
      count, chunks, task, body, scratch.as<std::byte>(), static_cast<std::size_t>(stride)};
  pool.run(chunks, doChunk, &job);
}

}  // namespace argand
