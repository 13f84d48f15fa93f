#include "linalg/matrices.h"

#include "core/error.h"

namespace argand::linalg {
namespace {

/// Copies one plane of a member into every `step`th double of a column-major matrix.
void readPlane(const Matrices& from, Index index, int plane, double* to, Index step) {
  const Index rows = from.rows(), columns = from.columns();
  dispatchReal(realOf(from.tensor().dtype()), [&]<class T> {
    const T* member = from.tensor().data<T>(plane) + index * rows * columns;
    for (Index j = 0; j < columns; j++)
      for (Index i = 0; i < rows; i++) to[(j * rows + i) * step] = member[i * columns + j];
  });
}

template <class Part>
void writePlane(Tensor& to, Index index, int plane, const Part& part) {
  const Index rows = part.rows(), columns = part.cols();
  dispatchNumber(realOf(to.dtype()), [&]<class T> {
    T* member = to.writable<T>(plane) + index * rows * columns;
    for (Index i = 0; i < rows; i++)
      for (Index j = 0; j < columns; j++) member[i * columns + j] = static_cast<T>(part(i, j));
  });
}

}  // namespace

Matrices::Matrices(const Tensor& x, const char* name) : tensor_(x) {
  requireMinRank(x, 2, name);
  batch_ = subrange(x.shape(), 0, x.rank() - 2);
  count_ = elementCount(batch_);
  rows_ = x.dim(-2);
  columns_ = x.dim(-1);
}

Matrices::Matrices(DType dtype, const Shape& batch, const Shape& member)
    : tensor_(Tensor::allocate(dtype, joined(batch, member))),
      batch_(batch),
      count_(elementCount(batch)),
      rows_(member.empty() ? 1 : member[0]),
      columns_(member.size() < 2 ? 1 : member[1]) {}

Index Matrices::indexAt(const Shape& batch, Index position) const {
  Index index = 0, stride = 1;
  for (auto own = batch_.rbegin(), all = batch.rbegin(); own != batch_.rend(); ++own, ++all) {
    const auto extent = static_cast<Index>(*all);
    if (*own != 1) index += position % extent * stride;
    position /= extent;
    stride *= static_cast<Index>(*own);
  }
  return index;
}

Index Matrices::positionOf(const Shape& batch, Index index, Index copy) const {
  Index position = 0, stride = 1;
  auto own = batch_.rbegin();
  for (auto all = batch.rbegin(); all != batch.rend(); ++all) {
    const auto extent = static_cast<Index>(*all);
    const bool isOwn = own != batch_.rend() && *own != 1;
    if (own != batch_.rend()) ++own;
    Index& rest = isOwn ? index : copy;
    position += rest % extent * stride;
    rest /= extent;
    stride *= extent;
  }
  return position;
}

void Matrices::read(Index index, Matrix<double>& matrix) const {
  matrix.resize(rows_, columns_);
  readPlane(*this, index, 0, matrix.data(), 1);
}

void Matrices::read(Index index, Matrix<Complex>& matrix) const {
  matrix.resize(rows_, columns_);
  if (tensor_.planes() == 1) matrix.setZero();
  for (int plane = 0; plane < tensor_.planes(); plane++)
    readPlane(*this, index, plane, reinterpret_cast<double*>(matrix.data()) + plane, 2);
}

void Matrices::write(Index index, const Eigen::Ref<const Matrix<double>>& matrix) {
  writePlane(tensor_, index, 0, matrix);
}

void Matrices::write(Index index, const Eigen::Ref<const Matrix<Complex>>& matrix) {
  writePlane(tensor_, index, 0, matrix.real());
  writePlane(tensor_, index, 1, matrix.imag());
}

void Matrices::refuse(Index index, std::string_view fault, std::string_view subject) const {
  if (batch_.empty()) fail(subject, " ", fault);
  Ints place = stridesOf(batch_);
  for (std::size_t axis = 0; axis < place.size(); axis++)
    place[axis] = index / place[axis] % batch_[axis];
  fail(subject, " at index ", place, " of the batch ", fault);
}

Matrices squareMatrices(const Tensor& a, const char* name) {
  Matrices matrices(a, name);
  require(matrices.rows() == matrices.columns(), name,
          " must be square in its last two axes, but has shape ", a.shape());
  return matrices;
}

Matrices solutionsOf(const Matrices& a, const Matrices& b) {
  require(a.rows() == b.rows(), "a has shape ", a.tensor().shape(), ", so b needs ", a.rows(),
          " rows, not ", b.rows());
  return {promote(a.dtype(), b.dtype()),
          broadcastShapes(a.batch(), b.batch()),
          {a.columns(), b.columns()}};
}

}  // namespace argand::linalg
