#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <complex>
#include <string_view>

#include "core/tensor.h"

namespace argand::linalg {

using Complex = std::complex<double>;

/// Scalar is double or Complex.
template <class Scalar>
using Matrix = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>;

/// A tensor seen as a batch of matrices, each of which is called a member. Members are copied to
/// and from Eigen's matrices, which are column-major and double, with complex parts interleaved.
class Matrices {
 public:
  /// Wraps an operand. Error messages call it `name`.
  Matrices(const Tensor& x, const char* name);

  /// Allocates a result, and the caller must write every member. A member of rank 0 or 1 is written
  /// as a column.
  Matrices(DType dtype, const Shape& batch, const Shape& member);

  [[nodiscard]] const Tensor& tensor() const { return tensor_; }
  [[nodiscard]] const Shape& batch() const { return batch_; }
  [[nodiscard]] Index count() const { return count_; }
  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index columns() const { return columns_; }

  /// Integers count as float32.
  [[nodiscard]] DType dtype() const { return promote(tensor_.dtype(), DType::Float32); }

  /// The member that broadcasting to `batch` puts at `position`.
  [[nodiscard]] Index indexAt(const Shape& batch, Index position) const;

  /// The inverse: of the positions in `batch` that get the member `index`, the one numbered `copy`.
  [[nodiscard]] Index positionOf(const Shape& batch, Index index, Index copy) const;

  void read(Index index, Matrix<double>& matrix) const;
  void read(Index index, Matrix<Complex>& matrix) const;

  void write(Index index, const Eigen::Ref<const Matrix<double>>& matrix);
  void write(Index index, const Eigen::Ref<const Matrix<Complex>>& matrix);

  template <class Scalar>
  void writeNumber(Index index, Scalar number) {
    write(index, Eigen::Map<const Matrix<Scalar>>(&number, 1, 1));
  }

  /// Throws an Error that gives the member's place in the batch, and then `fault`.
  [[noreturn]] void refuse(Index index, std::string_view fault,
                           std::string_view subject = "the matrix") const;

 private:
  Tensor tensor_;
  Shape batch_;
  Index count_, rows_, columns_;
};

/// An operand of a function that takes only square matrices.
Matrices squareMatrices(const Tensor& a, const char* name = "a");

/// Checks the shapes of `a` and `b`, and allocates the x of `a x = b`.
Matrices solutionsOf(const Matrices& a, const Matrices& b);

/// Calls `body.operator()<Scalar>()` with the type in which `dtype` is computed.
template <class Body>
void dispatchScalar(DType dtype, const Body& body) {
  if (isComplex(dtype)) {
    body.template operator()<Complex>();
  } else {
    body.template operator()<double>();
  }
}

/// Solves for each member of `x`, with broadcasting. It calls `factor(index)` once for each member
/// of `a`, and then `solve(matrix)` on the members of `b` that go with it, several side by side.
template <class Scalar, class Factor, class Solve>
void solveEach(const Matrices& a, const Matrices& b, Matrices& x, const Factor& factor,
               const Solve& solve) {
  if (x.tensor().size() == 0) return;
  constexpr Index kColumnsAtOnce = 64;
  const Index copies = x.count() / a.count(), width = b.columns();
  const Index atOnce = std::max<Index>(kColumnsAtOnce / width, 1);
  Matrix<Scalar> member, sides;
  std::array<Index, kColumnsAtOnce> positions;
  for (Index index = 0; index < a.count(); index++) {
    factor(index);
    for (Index first = 0; first < copies; first += atOnce) {
      const Index count = std::min(atOnce, copies - first);
      sides.resize(b.rows(), count * width);
      for (Index k = 0; k < count; k++) {
        positions[k] = copies == 1 ? index : a.positionOf(x.batch(), index, first + k);
        const Index side =
            b.count() == x.count() ? positions[k] : b.indexAt(x.batch(), positions[k]);
        b.read(side, count == 1 ? sides : member);
        if (count > 1) sides.middleCols(k * width, width) = member;
      }
      const Matrix<Scalar>& solutions = solve(sides);
      for (Index k = 0; k < count; k++)
        x.write(positions[k], solutions.middleCols(k * width, width));
    }
  }
}

}  // namespace argand::linalg
