#pragma once

#include <string>
#include <variant>
#include <vector>

#include "ops/tracer.h"
#include "program/view.h"

/// A traced computation. Its nodes are in an order in which they can run, and each writes whole
/// planes that no other writes. A node reads views of planes, so a reshape, a slice, a transpose or
/// a part of a complex tensor needs no node.
namespace argand::program {

struct Plane {
  DType dtype;
  Index size;
  OptionalTensor constant{};

  /// If it is not -1, this plane is stored as a part of that one, from an offset in elements.
  PlaneId container = -1;
  Int offsetInContainer = 0;
};

/// An operand or a result of a node.
struct Value {
  DType dtype;
  Shape shape;
  std::array<View, 2> parts;  // a real value has the same twice

  static Value real(DType dtype, const Shape& shape, const View& view) {
    return {dtype, shape, {view, view}};
  }

  [[nodiscard]] std::span<const View> views() const {
    return std::span(parts).first(planeCount(dtype));
  }

  /// The view, or the plane, of a real value.
  [[nodiscard]] const View& view() const { return parts[0]; }
  [[nodiscard]] PlaneId plane() const { return parts[0].plane; }
};
using Values = std::vector<Value>;

/// A functor on inputs of one dtype, whose views are as long as the output. Without a functor, it
/// converts one real input. It is the only node besides Copy whose inputs need not be dense.
struct Map {
  const compute::Elementwise* functor;
};

/// Fills one real output, a piece at a time.
struct Copy {
  struct Piece {
    Shape shape;
    compute::Layout to, from;  // in the whole planes

    /// The position of its source among the node's inputs, or -1 for the output itself.
    int input;
  };
  std::vector<Piece> pieces;
};

/// Maps of one size, done as one loop. They may end with a Reduce, or follow a first Product.
struct Node;
struct Chain {
  std::vector<Node> members;
};

using Op = std::variant<ops::Plan, ops::Reduce, ops::Product, Map, Copy, Chain>;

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

  /// Their views are whole planes.
  Values inputs, results;

  /// A value on new planes.
  Value addValue(const ops::TensorType& type);

  /// The same for a real tensor's values.
  Value addConstant(const Tensor& x);

  /// Whether the view is all of its plane, in order.
  [[nodiscard]] bool isWhole(const View& view) const;

  /// Nothing unless the view's plane is constant.
  [[nodiscard]] const OptionalTensor& constantOf(const View& view) const {
    return planes[view.plane].constant;
  }

  /// For each plane, how often nodes and results read it.
  [[nodiscard]] std::vector<int> countReads() const;

  /// For each plane, the position of the node that writes it, or -1.
  [[nodiscard]] std::vector<int> findWriters() const;

  /// Removes the nodes that have no outputs, which is how passes mark them.
  void removeEmptyNodes();
};

}  // namespace argand::program
