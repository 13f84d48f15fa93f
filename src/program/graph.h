#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "compute/elementwise.h"
#include "compute/epilogue.h"
#include "compute/reduce.h"
#include "compute/window.h"
#include "core/tensor.h"

/// A recorded computation. Its nodes are in an order in which they can run, and each plane is
/// written once. A value is only a dtype and shape over planes, so a reshape, or the parts of a
/// complex tensor, need no node.
namespace argand::program {

using PlaneId = int;

struct Plane {
  DType dtype;
  Index size;
  OptionalTensor constant;
};

struct Value {
  DType dtype;
  Shape shape;
  std::array<PlaneId, 2> ids;  // a real value has the same twice

  [[nodiscard]] std::span<const PlaneId> planes() const {
    return std::span(ids).first(planeCount(dtype));
  }
  [[nodiscard]] Index size() const { return productOf(shape, 0, std::ssize(shape)); }

  /// One plane, as a real value.
  [[nodiscard]] Value part(int plane) const {
    return {realOf(dtype), shape, {ids[plane], ids[plane]}};
  }
  [[nodiscard]] Value withShape(const Shape& other) const { return {dtype, other, ids}; }
};
using Values = std::vector<Value>;
using OptionalValue = std::optional<Value>;

/// The complex value of two real ones.
Value joinParts(const Value& real, const Value& imag);

/// An op that no pass understands. It runs as it would outside a program.
struct Opaque {
  std::function<Tensors(const Tensors&)> call;
};

/// An op that is ready to run on the planes of its inputs and outputs, in order.
struct Prepared {
  std::function<void(const void* const* in, void* const* out, std::byte* scratch)> run;
};

/// A functor on inputs that have one dtype, and broadcast to the output.
struct Map {
  const compute::Elementwise* functor;
};

/// A cast between real dtypes.
struct Convert {};

/// One pass of a reduction of a real value.
struct Reduce {
  compute::Reduction kind;
  AxisView view;
};

/// Maps and Converts of one size, and maybe a last Reduce, done as one loop.
struct Node;
struct Chain {
  std::vector<Node> members;
};

/// Padding with zeros: a (before, after) pair for each axis.
struct ZeroPad {
  Ints paddings;
};

/// A convolution or matrix product of the first two inputs, with the channels of its result last.
struct Linear {
  enum class Kind : std::uint8_t { Convolution, Depthwise, Product };

  /// An EpilogueStage, with positions among the node's inputs, or 0, in place of pointers.
  struct Stage {
    int bias = 0, mean = 0, scale = 0, shift = 0;
    bool addsResidual = false;
    std::optional<float> low, high;
  };
  static constexpr std::size_t kMostStages = 4;

  Kind kind;
  compute::Window window{};
  bool transposeB = false;

  // The epilogue. The last two are positions among the node's inputs, or 0 if absent.
  std::vector<Stage> stages{};
  compute::Activation activation = compute::Activation::Linear;
  int residual = 0, slopes = 0;
};

using Op = std::variant<Opaque, Prepared, Map, Convert, Reduce, Chain, ZeroPad, Linear>;

struct Node {
  /// The kernels that it does the work of, joined by " + ".
  std::string name;
  Op op;
  Values inputs, outputs;

  template <class T>
  [[nodiscard]] T* as() {
    return std::get_if<T>(&op);
  }
  template <class T>
  [[nodiscard]] const T* as() const {
    return std::get_if<T>(&op);
  }

  /// The functor of a Map, and null for any other op.
  [[nodiscard]] const compute::Elementwise* functor() const;
};

/// The name of a node that does the work of both.
std::string joinNames(const std::string& first, const std::string& second);

struct Graph {
  std::vector<Plane> planes;
  std::vector<Node> nodes;
  Values inputs, results;
  std::vector<PlaneId> largeConstants;

  /// A value on new planes.
  Value addValue(DType dtype, const Shape& shape);
  Value addConstant(const Tensor& x);

  /// Makes a plane constant. Large ones with equal values share a buffer, since a loop may make the
  /// same zeros, or the same transpose, many times.
  void setConstant(PlaneId id, const Tensor& x);

  /// Nothing unless every plane of the value is constant.
  [[nodiscard]] OptionalTensor constantOf(const Value& value) const;

  /// For each plane, how often nodes and results read it.
  [[nodiscard]] std::vector<int> countReads() const;

  /// For each plane, the position of the node that writes it, or -1.
  [[nodiscard]] std::vector<int> findWriters() const;

  /// Removes the nodes that have no outputs, which is how passes mark them.
  void removeEmptyNodes();
};

}  // namespace argand::program
