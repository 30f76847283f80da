#include <bplg/algorithms/butterfly/reorder.hpp>
#include <bplg/algorithms/convolve/pointwise.hpp>
#include <bplg/algorithms/convolve/product.hpp>
#include <bplg/algorithms/fft/axes.hpp>
#include <bplg/plan/make_step.hpp>

namespace bplg::detail {
namespace {

// `a` is complex if `b` is.
template <class T>
Step product_step(ElementType a, ElementType b, Size length) {
  if (holds_complex(b)) return make_step<Tuple<Complex<T>, Complex<T>>>(Product{}, length);
  if (holds_complex(a)) return make_step<Tuple<Complex<T>, T>>(Product{}, length);
  return make_step<Tuple<T, T>>(Product{}, length);
}

template <class T>
Step copy_step(ElementType type, Size length) {
  return holds_complex(type) ? make_step<Complex<T>>(Resize{}, length) : make_step<T>(Resize{}, length);
}

// Any axis would do for the lines; that of the output's nearest neighbours is the fastest.
void map_elements(Planner& planner, std::vector<Operand> inputs, Operand out,
                  const std::function<Step(Size)>& step) {
  if (out.shape.empty()) out = broadcast(out, {1});
  for (Operand& input : inputs) input = broadcast(input, out.shape);
  Chain chain;
  for (int axis = 1; axis < out.shape.size(); ++axis) {
    const bool nearer = std::abs(out.strides[axis]) < std::abs(out.strides[chain.axis]);
    if (out.shape[axis] > 1 && (nearer || out.shape[chain.axis] == 1)) chain.axis = axis;
  }
  chain.steps.push_back(step(out.shape[chain.axis]));
  planner.sweep(std::move(chain), std::move(inputs), {out});
}

}  // namespace

void multiply_elements(Planner& planner, Operand a, Operand b, const Operand& out) {
  if (holds_complex(b.type)) std::swap(a, b);
  const auto make = is_double(out.type) ? product_step<double> : product_step<float>;
  map_elements(planner, {a, b}, out, [&](Size length) { return make(a.type, b.type, length); });
}

void copy_elements(Planner& planner, const Operand& from, const Operand& to) {
  const auto make = is_double(to.type) ? copy_step<double> : copy_step<float>;
  map_elements(planner, {from}, to, [&](Size length) { return make(to.type, length); });
}

}  // namespace bplg::detail
