#include "program/graph_tracer.h"

#include <bit>
#include <cstring>

#include "core/hash.h"
#include "ops/elementwise/cast.h"
#include "ops/movement/reshape.h"

namespace argand::program {
namespace {

using compute::Layout;

/// The first number of a key of the known planes.
enum KeyKind : std::uint8_t { kByAddress, kByContent, kCaptured, kDenseCopy };

// A chain fetches a view one matrix at a time, which costs too much if those are smaller than this.
constexpr Int kLeastFetchedMatrix = 32;

Int hashOf(const Tensor& x) {
  const std::size_t bytes = x.planeBytes();
  const auto* data = x.data<std::byte>();
  std::uint64_t hash = 0;
  for (std::size_t done = 0; done < bytes; done += sizeof(hash)) {
    std::uint64_t word;
    std::memcpy(&word, data + done, sizeof(word));
    // The last word reaches into the slack behind the data.
    if (bytes - done < sizeof(word)) word <<= 8 * (sizeof(word) - (bytes - done));
    hash = mixBits(hash + 1) ^ word;
  }
  return std::bit_cast<Int>(hash);
}

/// Whether all elements have the same bits, as in the result of a `fill`.
bool isUniform(const Tensor& x) {
  const std::size_t step = planeElementBytes(x.dtype());
  return std::memcmp(x.data<std::byte>(), x.data<std::byte>() + step, x.planeBytes() - step) == 0;
}

/// A chain reads rows well. What runs backwards, across rows or in tiny pieces is better copied
/// first.
bool suitsChain(const View& view) {
  const auto& [plane, offset, extents, strides] = view;
  const auto isAwkward = [&](Int stride) {
    return stride < 0 || (stride > 0 && stride < strides.back());
  };
  const std::size_t loops = extents.size();
  return std::ranges::none_of(strides, isAwkward) &&
         (loops <= 2 || extents[loops - 1] * extents[loops - 2] >= kLeastFetchedMatrix);
}

/// A piece that walks its destination in the order of memory, as the strided copy prefers.
Copy::Piece pieceOf(const Shape& shape, const Layout& to, const Layout& from, int input) {
  const Ints order = memoryOrderOf(shape, to.strides);
  return {permuted(shape, order),
          {to.offset, permuted(to.strides, order)},
          {from.offset, permuted(from.strides, order)},
          input};
}

}  // namespace

GraphTracer::GraphTracer(GraphTracer* outer)
    : Tracer(outer != nullptr ? outer->depth() + 1 : 0),
      outer_(outer),
      kernelName_(outer != nullptr ? outer->kernelName_ : "") {}

GraphTracer* GraphTracer::of(const Tensors& tensors) {
  return static_cast<GraphTracer*>(
      ops::tracerOf(std::vector<ops::Input>(tensors.begin(), tensors.end())));
}

Tensor GraphTracer::addInput(const ops::TensorType& type) {
  const Value& input = graph_.inputs.emplace_back(graph_.addValue(type));
  isInput_.resize(graph_.planes.size());
  for (const View& view : input.views()) isInput_[view.plane] = true;
  return symbolOf(input);
}

void GraphTracer::setKernelName(const char* name) {
  // An op of a loop's body may become a node of a graph around it.
  for (GraphTracer* tracer = this; tracer != nullptr; tracer = tracer->outer_)
    tracer->kernelName_ = name;
}

bool GraphTracer::isComputed(PlaneId id) const {
  return !graph_.planes[id].constant && (id >= std::ssize(isInput_) || !isInput_[id]);
}

/// An empty tensor has no values that could be unknown, so it is never a symbol.
Tensor GraphTracer::symbolOf(const Value& value) {
  if (elementCount(value.shape) == 0) return Tensor::allocate(value.dtype, value.shape);
  std::array<Buffer, 2> planes;
  for (int plane = 0; plane < planeCount(value.dtype); ++plane) {
    planes[plane] = Buffer::symbol(*this, static_cast<int>(symbols_.size()));
    symbols_.push_back(value.parts[plane]);
  }
  return Tensor::fromBuffers(value.dtype, value.shape, planes[0], planes[1]);
}

Tensor GraphTracer::ownSymbolOf(const Tensor& x) {
  if (x.hasValues()) return x;
  return symbolOf({x.dtype(), x.shape(), {viewOf(x.plane(0)), viewOf(x.plane(x.planes() - 1))}});
}

View GraphTracer::viewOf(const Tensor& x) {
  if (x.hasValues()) return viewOfConstant(x);
  return x.buffer().tracer() == this ? symbols_[x.buffer().symbolNumber()] : viewOfCaptured(x);
}

/// Equal constants share a plane, since a loop may make the same zeros or transpose many times.
View GraphTracer::viewOfConstant(const Tensor& x) {
  const Ints address{kByAddress, static_cast<Int>(std::bit_cast<std::uintptr_t>(x.data<void>()))};
  if (const auto known = knownPlanes_.find(address); known != knownPlanes_.end())
    return View::dense(known->second, x.size());
  const Ints content{kByContent, indexOf(x.dtype()), x.size(), hashOf(x)};
  if (const auto known = knownPlanes_.find(content); known != knownPlanes_.end()) {
    const Tensor& other = *graph_.planes[known->second].constant;
    if (std::memcmp(other.data<void>(), x.data<void>(), x.planeBytes()) == 0)
      return View::dense(known->second, x.size());
  }
  const Value added = graph_.addConstant(x);
  knownPlanes_[address] = knownPlanes_[content] = added.plane();
  return added.view();
}

View GraphTracer::viewOfCaptured(const Tensor& x) {
  Ints key{kCaptured};
  appendIdentity(x, key);
  if (!knownPlanes_.contains(key)) {
    captured_.push_back(x);
    knownPlanes_[key] = viewOf(addInput({x.dtype(), x.shape()})).plane;
  }
  return View::dense(knownPlanes_[key], x.size());
}

void GraphTracer::appendIdentity(const Tensor& x, Ints& key) {
  for (int plane = 0; plane < x.planes(); ++plane) {
    const Tensor part = x.plane(plane);
    GraphTracer* owner = part.hasValues() ? this : of({part});
    key.push_back(owner->depth());
    owner->viewOf(part).appendTo(key);
  }
}

View GraphTracer::copy(const View& view) {
  const DType dtype = graph_.planes[view.plane].dtype;
  const Value output = graph_.addValue({dtype, view.extents});
  const Copy::Piece piece{
      view.extents, ops::layoutOf(view.extents), {view.offset, view.strides}, 0};
  graph_.nodes.push_back(
      {"Copy", Copy{{piece}}, {Value::real(dtype, view.extents, view)}, {output}});
  return output.view();
}

/// One copy serves all the readers that need it.
View GraphTracer::dense(const View& view) {
  if (view.isDense()) return view;
  Ints key{kDenseCopy};
  view.appendTo(key);
  if (!knownPlanes_.contains(key)) knownPlanes_[key] = copy(view).plane;
  return View::dense(knownPlanes_[key], view.size());
}

View GraphTracer::wholePlaneOf(const Tensor& x) {
  const View view = dense(viewOf(x));
  return graph_.isWhole(view) ? view : copy(view);
}

GraphTracer::Location GraphTracer::locate(const View& view, const Shape& shape,
                                          const Layout& layout) {
  if (const auto located = view.locate(shape, layout)) return {view.plane, *located};
  return {dense(view).plane, layout};
}

Tensor GraphTracer::view(const Tensor& x, const Shape& shape, const Layout& layout) {
  const Location found = locate(viewOf(x), shape, layout);
  return symbolOf(Value::real(x.dtype(), shape, View::of(found.plane, shape, found.layout)));
}

Tensors GraphTracer::add(Primitive primitive, ops::Inputs inputs,
                         const std::vector<ops::TensorType>& results) {
  Node node{kernelName_, {}, {}, {}};
  std::visit([&](auto& op) { node.op = std::move(op); }, primitive);
  for (const ops::Input& x : inputs) {
    const View first = dense(viewOf(x->plane(0))), last = dense(viewOf(x->plane(x->planes() - 1)));
    node.inputs.push_back({x->dtype(), x->shape(), {first, last}});
  }
  Tensors symbols;
  for (const ops::TensorType& type : results)
    symbols.push_back(symbolOf(node.outputs.emplace_back(graph_.addValue(type))));
  graph_.nodes.push_back(std::move(node));
  return symbols;
}

/// It is -1 unless a node of this graph computes the tensor.
PlaneId GraphTracer::computedPlaneOf(const Tensor& x) const {
  if (x.buffer().tracer() != this) return -1;
  const PlaneId id = symbols_[x.buffer().symbolNumber()].plane;
  return isComputed(id) ? id : -1;
}

Ints GraphTracer::orderOf(const Tensor* x, const Shape& shape, const Layout& layout) {
  const auto located = x != nullptr ? viewOf(x->plane(0)).locate(shape, layout) : std::nullopt;
  return located ? memoryOrderOf(shape, located->strides) : iota(std::ssize(shape));
}

View GraphTracer::viewForMap(const Tensor& x, const Shape& shape) {
  if (x.hasValues() && x.size() > 1 && isUniform(x))
    return viewForMap(ops::copyOf(x, {}, {}), shape);
  View view = viewOf(x);
  if (!suitsChain(view)) view = dense(view);
  if (x.size() == elementCount(shape)) return view;
  const Location found = locate(view, shape, {0, broadcastStrides(x.shape(), shape)});
  return View::of(found.plane, shape, found.layout);
}

/// It works in the memory order of the operand that was computed last, and its result is a view in
/// that order too. So transposes cancel across it, and it can join the node before it.
Tensor GraphTracer::map(const compute::Elementwise* functor, ops::Inputs operands,
                        const ops::TensorType& result) {
  const Index size = elementCount(result.shape);
  if (size == 0) return Tensor::allocate(result.dtype, result.shape);
  const Tensor* latest = nullptr;
  for (PlaneId latestPlane = -1; const ops::Input& x : operands) {
    if (x->size() < size || computedPlaneOf(*x) <= latestPlane) continue;
    latest = &*x;
    latestPlane = computedPlaneOf(*x);
  }
  const Ints order = orderOf(latest, result.shape, ops::layoutOf(result.shape));
  const Shape shape = permuted(result.shape, order);

  Node node{kernelName_, Map{functor}, {}, {}};
  for (const ops::Input& x : operands) {
    const Shape fullRank = joined(Shape(shape.size() - x->rank(), 1), x->shape());
    const Tensor turned = ops::transpose(x->withShape(fullRank), order);
    const View first = viewForMap(turned.plane(0), shape);
    node.inputs.push_back(
        {x->dtype(),
         x->shape(),
         {first, isComplex(x->dtype()) ? viewForMap(turned.plane(1), shape) : first}});
  }
  const Tensor output = symbolOf(node.outputs.emplace_back(graph_.addValue({result.dtype, shape})));
  graph_.nodes.push_back(std::move(node));
  return ops::transpose(output, inverseOf(order));
}

/// As `map`, it lays its result out in the order of the piece that was computed last.
Tensor GraphTracer::assemble(const ops::TensorType& result, std::span<const ops::Piece> all) {
  std::vector<const ops::Piece*> pieces;
  const ops::Piece* latest = nullptr;
  for (PlaneId latestPlane = -1; const ops::Piece& piece : all) {
    if (elementCount(piece.shape) == 0) continue;
    pieces.push_back(&piece);
    if (!piece.source || computedPlaneOf(*piece.source) <= latestPlane) continue;
    latest = &piece;
    latestPlane = computedPlaneOf(*piece.source);
  }
  View whole = View::dense(0, elementCount(result.shape));
  if (latest != nullptr && latest->shape.size() == result.shape.size()) {
    const Ints order = orderOf(&*latest->source, latest->shape, latest->from);
    const Ints strides = permuted(stridesOf(permuted(result.shape, order)), inverseOf(order));
    const View turned = View::of(0, result.shape, {0, strides});
    const auto fits = [&](const ops::Piece* piece) {
      return turned.locate(piece->shape, piece->to) &&
             (piece->source || turned.locate(piece->shape, piece->from));
    };
    if (std::ranges::all_of(pieces, fits)) whole = turned;
  }

  const DType dtype = realOf(result.dtype);
  Value assembled{result.dtype, result.shape, {whole, whole}};
  for (int plane = 0; plane < planeCount(result.dtype); ++plane) {
    Node node{kernelName_, Copy{}, {}, {}};
    for (const ops::Piece* piece : pieces) {
      const auto& [shape, to, source, from] = *piece;
      const Location found = locate(source ? viewOf(source->plane(plane)) : whole, shape, from);
      const Copy::Piece& added = node.as<Copy>()->pieces.emplace_back(
          pieceOf(shape, locate(whole, shape, to).layout, found.layout,
                  source ? static_cast<int>(node.inputs.size()) : -1));
      if (source) {
        node.inputs.push_back(
            Value::real(dtype, shape, View::of(found.plane, added.shape, added.from)));
      }
    }
    assembled.parts[plane].plane =
        node.outputs.emplace_back(graph_.addValue({dtype, result.shape})).plane();
    graph_.nodes.push_back(std::move(node));
  }
  return symbolOf(assembled);
}

Graph GraphTracer::finish(const Tensors& results) {
  Values values;
  for (const Tensor& x : results) {
    const View first = wholePlaneOf(x.plane(0));
    values.push_back(
        {x.dtype(), x.shape(), {first, isComplex(x.dtype()) ? wholePlaneOf(x.plane(1)) : first}});
  }
  return finish(std::move(values));
}

Graph GraphTracer::finish(Values results) {
  graph_.results = std::move(results);
  return std::move(graph_);
}

}  // namespace argand::program
