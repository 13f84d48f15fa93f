#include "core/tensor.h"

#include <cstring>
#include <utility>

#include "core/error.h"

namespace argand {

Tensor::Tensor(DType dtype, Shape shape)
    : dtype_(dtype), shape_(std::move(shape)), size_(elementCount(shape_)) {}

Tensor::Tensor(const Tensor& other) = default;
Tensor::Tensor(Tensor&& other) noexcept = default;
Tensor& Tensor::operator=(const Tensor& other) = default;
Tensor& Tensor::operator=(Tensor&& other) noexcept = default;
Tensor::~Tensor() = default;

Tensor Tensor::allocate(DType dtype, Shape shape) {
  Tensor result(dtype, std::move(shape));
  for (int plane = 0; plane < result.planes(); ++plane) {
    result.planes_[plane] = Buffer(Int{result.size_} * planeElementBytes(dtype));
  }
  return result;
}

Tensor Tensor::zeros(DType dtype, Shape shape) {
  Tensor result = allocate(dtype, std::move(shape));
  for (int plane = 0; plane < result.planes(); ++plane) {
    std::memset(result.writable<std::byte>(plane), 0, result.planeBytes());
  }
  return result;
}

Tensor Tensor::fromPlanes(const Tensor& real, const Tensor& imag) {
  if (!isFloat(real.dtype_)) refuse(real.dtype_);
  requireDType(imag, real.dtype_, "the imaginary part");
  requireShape(imag, real.shape_, "the imaginary part");
  Tensor result(complexOf(real.dtype_), real.shape_);
  result.planes_ = {real.planes_[0], imag.planes_[0]};
  return result;
}

Tensor Tensor::fromBuffers(DType dtype, Shape shape, const Buffer& first, const Buffer& second) {
  Tensor result(dtype, std::move(shape));
  result.planes_[0] = first;
  if (isComplex(dtype)) result.planes_[1] = second;
  return result;
}

Tensor Tensor::withShape(Shape shape) const {
  Tensor result(dtype_, std::move(shape));
  require(result.size_ == size_, "shape ", result.shape_, " has size ", result.size_,
          " but the tensor has size ", size_);
  result.planes_ = planes_;
  return result;
}

Tensor Tensor::plane(int index) const {
  Tensor result(realOf(dtype_), shape_);
  result.planes_[0] = planes_[index];
  return result;
}

void requireRank(const Tensor& x, int rank, const char* name) {
  require(x.rank() == rank, name, " must have rank ", rank, " but has shape ", x.shape());
}

void requireMinRank(const Tensor& x, int rank, const char* name) {
  require(x.rank() >= rank, name, " must have rank ", rank, " or more but has shape ", x.shape());
}

void requireShape(const Tensor& x, const Shape& shape, const char* name) {
  require(x.shape() == shape, name, " must have shape ", shape, " but has shape ", x.shape());
}

void requireDType(const Tensor& x, DType dtype, const char* name) {
  require(x.dtype() == dtype, name, " must have dtype ", dtype, " but has dtype ", x.dtype());
}

}  // namespace argand
