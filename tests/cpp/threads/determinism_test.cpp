#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "support/call.h"
#include "threads/workers.h"

namespace argand::testing {
namespace {

// The caller does not wait for a worker to wake, so on a busy machine it may finish a job alone.
constexpr int kMostTries = 200;

/// Repeats the call until a worker has done part of it. Every try must give the expected result.
void checkSharedCall(const Call& call, const std::string& expected) {
  const ThreadPool& pool = ThreadPool::instance();
  const unsigned chunksBefore = pool.workerChunks();
  for (int tries = 0; tries < kMostTries; ++tries) {
    const bool isSame = perform(call).result == expected;
    CHECK(isSame);
    if (pool.workerChunks() != chunksBefore) return;
  }
  FAIL_CHECK("no worker took part, so the call is too small to test threads");
}

}  // namespace

TEST_CASE("results have the same bits on any number of threads") {
  startWorkers();
  const Route route = GENERATE(Route::Direct, Route::Program);
  for (const char* written : {
           "BatchMatMul f[203,801] f[801,131]",
           "BatchMatMul f[9,37,65] f[9,43,65] 0 1",
           "BatchMatMul f[1,301] f[301,4099]",
           "BatchMatMul d[1001,301] d[301,3]",
           "_FusedMatMul f[301,65] f[65,301] 0 0 f[301] _ 'sigmoid'",
           "FusedConv2D f[2,31,29,13] f[3,3,13,17] 1 'same' 1 _ _ f[17] _ 'elu'",
           "Conv2D f[2,41,43,7] f[5,5,7,19] 2 'same'",
           "Conv2D f[1,17,23,25] f[5,5,25,27] 1 'same'",
           "Conv2D f[1,1,701,41] f[1,3,41,50] 1 'same'",
           "Conv2D f[1,201,203,1] f[5,5,1,1] 1 'same'",
           "byteConv i[1,203,801] i[1,17,402,4] [1,801,131] 1 'valid'",
           "byteConv i[4,31,29,13] i[2,3,64,4] [3,3,13,17] 1 'same'",
           "Conv2DBackpropInput f[2,21,22,19] f[5,5,7,19] [2,41,43,7] 2 'same'",
           "Conv2DBackpropFilter f[2,41,43,7] f[2,21,22,19] [5,5,7,19] 2 'same'",
           "FusedDepthwiseConv2D f[2,61,59,19] f[3,3,19,1] 1 'same' 1 _ _ f[19] _ 'sigmoid'",
           "DepthwiseConv2dNativeBackpropInput f[4,41,39,19] f[3,3,19,1] [4,41,39,19] 1 'same'",
           "MaxPoolWithArgmax f[2,61,59,19] 3 1 'same'",
           "BatchMatMul c[20001,3,3] c[20001,3,3] 0 1",
           "FFT c[65,1024]",
           "FFT c[3001,15]",
           "FFT z[33,1009]",
           "FFT c[262144]",
           "IFFT c[177147]",
           "FFT c[65537]",
           "FFTN c[210,301]",
           "RFFTN f[131,1001] _ [1]",
           "IRFFTN c[131,513] _ [1]",
           "STFT f[2,30001] 'hann' 400 160 512 1",
           "ISTFT c[2,201,257] 'hann' 400 160 512 1",
           "STFT c[30001] 'hann' 400 160 512 1 'constant'",
           "OverlapAdd f[9,201,400] 160 32400",
           "MelSpectrogram f[2,30001] 'hann' 400 160 512 1 _ 16000 80 0 8000 'htk' 'none' 2",
           "Convolve f[3,20001] f[31] 'same'",
           "Convolve f[201,203] f[5,7] 'same' _ 2",
           "Convolve f[3,20001] f[701] 'full'",
           "Convolve z[20001] d[3001] 'full'",
           "Convolve d[3,9001]=0.5,1e-30 d[3000]=0.5,1e-30 'full'",
           "Convolve d[2,90,91]=0.5,1e-30 z[50,51]=0.5,1e-30 'full' _ 2",
           "DCT f[131,1001] 2 1 1 1 1",
           "DCT f[131,1001] 3 1 1 1 1",
           "Resample f[2,60001] 44100 16000",
           "Resample f[60001] 16001 48000",
           "Upfirdn f[61] f[3,40001] 3 2",
           "Lfilter d[3] d[3] f[9,20001]",
           "Sum f[301,1501] 1",
           "Sum f[101,5003] 0",
           "Softmax f[301,331] 1",
           "Sort f[150001] 0",
           "Sort d[301,201] 1",
           "Argsort d[100001] 0",
           "Quantile f[300001] 0.3 0",
           "Quantile d[301,201] 0.5 0",
           "MedianFilter f[101,301] 9 0",
           "MedianFilter d[30001] 101 0",
           "FindPeaks f[200001] _ 3 0.5",
           "TopK f[101,2001] 5",
           "Transpose f[601,701] [1,0]",
           "PadV2 f[601,701] [1,2,3,4] 0",
           "MirrorPad f[501,701] [400,400,3,3] 'reflect'",
           "MirrorPad f[90001,3] [0,0,2,2] 'reflect'",
           "WeightedGather f[301,5,701] i[4,2]=0,4,1,3,2 f[4,2] 1",
           "WeightedGather f[90001,5] i[4,2]=0,4,1,3,2 f[4,2] 1",
           "Add f[601,701] f[701]",
           "Multiply c[60001,5] f[60001,1]",
           "Less f[400001] f[]",
           "Tanh f[200001]",
           "ResizeBilinear f[2,61,59,3] [201,203]",
           "Transform f[2,61,59,3] f[1,8] 'bilinear' 'reflect'",
       }) {
    Call call(written);
    call.route = route;
    ThreadPool::instance().setThreads(1);
    const Outcome alone = perform(call);
    INFO(written << ": " << alone.error);
    REQUIRE(alone.error.empty());
    for (int threads = 2; threads <= kTestThreads; ++threads) {
      CAPTURE(threads);
      ThreadPool::instance().setThreads(threads);
      checkSharedCall(call, alone.result);
    }
  }
}

TEST_CASE("a threaded op survives the failure of each of its allocations") {
  startWorkers();
  for (const char* written : {
           "BatchMatMul f[4,64,64] f[4,64,64]",
           "Conv2D f[1,24,24,24] f[3,3,24,24] 1 'same'",
           "FFT c[32,1024]",
       }) {
    checkEveryAllocationFailure(Call(written));
  }
}

}  // namespace argand::testing
