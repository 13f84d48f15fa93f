#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "core/types.h"

namespace argand {

/// Shares numbered chunks of work between the calling thread and the workers that the host starts.
/// The caller never sleeps, which a page's main thread may not do, and never waits for a thread to
/// wake: whatever is left over, it does itself.
///
/// Each thread starts on its own share of the chunks, and only then helps with the others'. The
/// steps of a model then leave each part of an image in the cache of the core that reads it next.
class ThreadPool {
 public:
  static constexpr int kMaxThreads = 64;

  /// `worker` is the thread's index: 0 for the caller, and below the job's thread count.
  using Work = void (*)(const void* context, int chunk, int worker) noexcept;

  static ThreadPool& instance();

  /// The index of the calling thread: 0 unless it is a worker.
  static int currentWorker();

  /// The number of threads that a job started now may use, the caller included: 1 inside a job.
  [[nodiscard]] int available() const { return running_ ? 1 : threads_; }

  /// The count includes the caller. Workers whose index is not below it stay idle.
  void setThreads(int threads) { threads_ = threads; }

  /// Calls `work` once for each chunk, and returns when all are done.
  void run(int chunks, Work work, const void* context);

  /// A worker's main loop, for an index from 1 up. It returns after `stop`.
  void runWorker(int worker);
  void stop();

  /// How many chunks workers have done, for tests: results are the same whoever does them.
  [[nodiscard]] unsigned workerChunks() const { return workerChunks_; }

 private:
  /// Does chunks until none is left.
  void runChunks(int worker);

  /// Takes a chunk for a thread that has claimed one, so one is left.
  int takeChunk(int worker);
  [[nodiscard]] int startOfShare(int thread) const { return chunks_ * thread / sharers_; }

  struct alignas(64) Share {
    std::atomic<std::int32_t> next = 0;
  };

  int threads_ = 1;
  bool running_ = false;
  Work work_ = nullptr;
  const void* context_ = nullptr;
  int chunks_ = 0, sharers_ = 1;
  std::array<Share, kMaxThreads> shares_{};

  alignas(64) std::atomic<std::int32_t> unclaimed_ = 0;
  alignas(64) std::atomic<std::int32_t> unfinished_ = 0;
  alignas(64) std::atomic<std::int32_t> wakeups_ = 0;
  std::atomic<std::int32_t> sleepers_ = 0;
  std::atomic<unsigned> workerChunks_ = 0;
  std::atomic<bool> stopped_ = false;
};

}  // namespace argand
