#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/buffer.h"
#include "core/dtype.h"
#include "core/shape.h"

namespace argand {

/// A dense row-major array. A real tensor has one plane; a complex one has a real plane and an
/// imaginary plane. Copies share the planes. While a program is traced, a plane may be a symbol.
class Tensor {
 public:
  /// Uninitialised: the caller writes every element before anyone else sees the tensor.
  static Tensor allocate(DType dtype, Shape shape);
  static Tensor zeros(DType dtype, Shape shape);

  /// Shares the data of two float tensors of one dtype and shape.
  static Tensor fromPlanes(const Tensor& real, const Tensor& imag);

  /// Shares buffers that hold enough elements. A real tensor ignores the second.
  static Tensor fromBuffers(DType dtype, Shape shape, const Buffer& first, const Buffer& second);

  /// Shares the data; the element count must stay the same.
  [[nodiscard]] Tensor withShape(Shape shape) const;

  /// Shares one plane, as a real tensor.
  [[nodiscard]] Tensor plane(int index) const;

  [[nodiscard]] DType dtype() const { return dtype_; }
  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] int rank() const { return static_cast<int>(shape_.size()); }
  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] int planes() const { return planeCount(dtype_); }

  [[nodiscard]] std::size_t planeBytes() const {
    return static_cast<std::size_t>(size_) * planeElementBytes(dtype_);
  }

  /// A negative axis counts from the end.
  [[nodiscard]] Index dim(int axis) const { return shape_[axis < 0 ? axis + rank() : axis]; }

  [[nodiscard]] const Buffer& buffer(int plane = 0) const { return planes_[plane]; }
  [[nodiscard]] bool sharesDataWith(const Tensor& other) const {
    return dtype_ == other.dtype_ && planes_ == other.planes_;
  }

  /// False if a plane is a symbol, for which `data`, `values` and `writable` throw UnknownValues.
  [[nodiscard]] bool hasValues() const {
    return planes_[0].tracer() == nullptr && planes_[planes() - 1].tracer() == nullptr;
  }

  template <class T>
  [[nodiscard]] const T* data(int plane = 0) const {
    return planes_[plane].as<T>();
  }
  template <class T>
  [[nodiscard]] std::span<const T> values() const {
    return {data<T>(), static_cast<std::size_t>(size_)};
  }

  /// Only for the op that allocated the tensor.
  template <class T>
  [[nodiscard]] T* writable(int plane = 0) {
    return planes_[plane].as<T>();
  }

  // Out of line: tensors are copied and dropped in hundreds of places, and code size is download.
  Tensor(const Tensor& other);
  Tensor(Tensor&& other) noexcept;
  Tensor& operator=(const Tensor& other);
  Tensor& operator=(Tensor&& other) noexcept;
  ~Tensor();

 private:
  Tensor(DType dtype, Shape shape);

  DType dtype_;
  Shape shape_;
  Index size_;
  std::array<Buffer, 2> planes_;
};

using Tensors = std::vector<Tensor>;
using OptionalTensor = std::optional<Tensor>;

/// Checks of an argument, which is called `name` in the error.
void requireRank(const Tensor& x, int rank, const char* name);
void requireMinRank(const Tensor& x, int rank, const char* name);
void requireShape(const Tensor& x, const Shape& shape, const char* name);
void requireDType(const Tensor& x, DType dtype, const char* name);

}  // namespace argand
