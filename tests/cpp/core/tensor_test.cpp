#include "core/tensor.h"

#include "core/cache.h"
#include "core/error.h"
#include "ops/elementwise/cast.h"
#include "ops/movement/reshape.h"
#include "support/tensors.h"

namespace argand::testing {

TEST_CASE("complex, real, imag and reshape share planes") {
  const Int before = Buffer::liveBytes();
  const Tensor re = randomTensor(DType::Float32, {2, 3}, 1);
  const Tensor im = randomTensor(DType::Float32, {2, 3}, 2);
  const Tensor z = ops::complex(re, im);
  const Tensor flat = ops::reshape(ops::identity(z), {-1});

  CHECK(ops::real(flat).data<float>() == re.data<float>());
  CHECK(ops::imag(flat).data<float>() == im.data<float>());
  CHECK(re.buffer().owners() == 3);
  CHECK(Buffer::liveBytes() - before == 48);
}

TEST_CASE("a plane outlives its complex tensor, and the last owner frees it") {
  const Int before = Buffer::liveBytes();
  OptionalTensor z = randomTensor(DType::Complex128, {5});
  const double first = *z->data<double>(0);
  OptionalTensor re = ops::real(*z);
  CHECK(Buffer::liveBytes() - before == 80);

  z.reset();
  CHECK(Buffer::liveBytes() - before == 40);
  CHECK(*re->data<double>() == first);

  re.reset();
  CHECK(Buffer::liveBytes() == before);
}

TEST_CASE("absurd shapes are refused with their size") {
  CHECK_THROWS_WITH(Tensor::allocate(DType::Bool, {1 << 17, 1 << 17}),
                    ContainsSubstring("17179869184"));
  CHECK_THROWS_WITH(Tensor::allocate(DType::Float64, {1 << 30}),
                    ContainsSubstring("8589934592 bytes"));
  CHECK_THROWS_WITH(Tensor::allocate(DType::Int32, {2, -1}), ContainsSubstring("negative"));
}

TEST_CASE("a cache keeps within its bytes, and drops the least recently used") {
  Cache cache(40'000);
  int made = 0;
  const auto use = [&](Int key) {
    return cache.obtain<Block>({0, CacheKind::RealFftPlan, {key}}, [&] {
      ++made;
      return Block(10'000);
    });
  };
  for (const Int key : {1, 2, 3, 1, 4, 1, 3}) use(key);
  CHECK(made == 4);
  use(2);
  CHECK(made == 5);
  CHECK(cache.bytes() <= 40'000);

  cache.obtain<Block>({0, CacheKind::RealFftPlan, {5}}, [] { return Block(100'000); });
  CHECK(cache.bytes() >= 100'000);
  CHECK(cache.bytes() < 110'000);
  use(1);
  CHECK(cache.bytes() <= 40'000);
}

TEST_CASE("two large plans used in turn do not evict each other, or the small ones") {
  Cache cache(40'000, 2);
  int made = 0;
  const auto use = [&](Int bytes) {
    cache.obtain<Block>({0, CacheKind::RealFftPlan, {bytes}}, [&] {
      ++made;
      return Block(bytes);
    });
  };
  for (const Int bytes : {100'000, 100, 200'000, 100'000, 200'000, 100}) use(bytes);
  CHECK(made == 3);
  use(300'000);
  CHECK(cache.bytes() < 540'000);
}

TEST_CASE("a message gives a number as it was written") {
  for (const char* text : {"0", "-7", "2147483648", "0.1", "-2.5", "0.00125", "123456.789", "1e-07",
                           "1.5e+300", "nan", "-inf"}) {
    std::string message;
    MessagePart(std::stod(text)).appendTo(message);
    CHECK(message == text);
  }
}

TEST_CASE("what is cached for a buffer goes with the buffer") {
  const Int before = weightCache().bytes();
  {
    const Buffer buffer(16);
    weightCache().obtain<Block>({buffer.cacheIdentity(), CacheKind::PackedMatrix, {}},
                                [] { return Block(100); });
    CHECK(weightCache().bytes() > before);
  }
  CHECK(weightCache().bytes() == before);
}

}  // namespace argand::testing
