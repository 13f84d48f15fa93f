#pragma once

#include <thread>
#include <vector>

#include "core/thread_pool.h"

namespace argand::testing {

inline constexpr int kTestThreads = 4;

/// Gives the pool workers that run until the program ends, and sets it to use all of them.
inline void startWorkers() {
  struct Workers {
    std::vector<std::thread> threads;

    Workers() {
      for (int worker = 1; worker < kTestThreads; ++worker) {
        threads.emplace_back([worker] { ThreadPool::instance().runWorker(worker); });
      }
    }
    ~Workers() {
      ThreadPool::instance().stop();
      for (std::thread& thread : threads) thread.join();
    }
  };
  static const Workers workers;
  ThreadPool::instance().setThreads(kTestThreads);
}

}  // namespace argand::testing
