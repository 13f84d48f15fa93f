#include "core/parallel.h"

#include <algorithm>
#include <utility>

#include "core/block.h"
#include "core/cache.h"
#include "core/thread_pool.h"

namespace argand {
namespace {

// For less work than this, moving the data between cores costs more than a second core saves.
constexpr double kCyclesWorthSharing = 120'000;
constexpr double kLeastChunkCycles = 30'000;

// With this many chunks, a thread which starts late or is interrupted holds the others up only
// briefly.
constexpr int kChunksPerThread = 16;

// Scratch up to this size is kept for the next loop, so that a repeated job allocates nothing.
constexpr Int kMostKeptScratch = 4 << 20;

/// Takes the kept scratch if it is large enough, and puts what it has back.
class Scratch {
 public:
  explicit Scratch(Int bytes) {
    if (bytes == 0) return;
    block_ = keptScratch().bytes() >= bytes ? std::exchange(keptScratch(), {}) : Block(bytes);
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    if (block_.bytes() > 0 && block_.bytes() <= kMostKeptScratch) keptScratch() = std::move(block_);
  }

  [[nodiscard]] std::byte* data() const { return block_.as<std::byte>(); }

 private:
  Block block_;
};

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

int threadsFor(double cycles) {
  return cycles >= kCyclesWorthSharing ? ThreadPool::instance().available() : 1;
}

void runInRanges(Index count, double cyclesEach, Int scratchBytes, RangeTask task,
                 const void* body) {
  if (count <= 0) return;
  ThreadPool& pool = ThreadPool::instance();
  const double cycles = cyclesEach * static_cast<double>(count);
  const int threads = count > 1 ? threadsFor(cycles) : 1;
  const Int stride = scratchBytes > 0 ? roundUp(scratchBytes + kReadSlack, kCacheLine) : 0;
  const Scratch scratch(stride * threads);
  if (threads == 1) return task(body, 0, count, scratch.data());

  const auto chunks = static_cast<int>(std::min(
      {static_cast<double>(count), cycles / kLeastChunkCycles, 1.0 * threads * kChunksPerThread}));
  const Job job{count, chunks, task, body, scratch.data(), static_cast<std::size_t>(stride)};
  pool.run(chunks, doChunk, &job);
}

}  // namespace argand
