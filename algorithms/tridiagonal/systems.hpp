// A call's arguments, checked and brought to one form.
#pragma once

#include <bplg/algorithms/tridiagonal.hpp>
#include <bplg/plan/planner.hpp>

namespace bplg::detail::tridiagonal {

// The order of a plan's arrays. The inputs are in the order in which the operators take them.
enum Position : int { lower_at, diagonal_at, upper_at, shift_at, rhs_at, x_at, status_at, positions };

// The element type of the coefficients. Refuses types that do not go together.
ElementType coefficient_type(const TridiagonalMatrix& matrix, const InputView& rhs, const InputView& x);

// The axis, once all shapes are found to agree.
int check_shapes(const TridiagonalMatrix& matrix, const InputView& rhs, const InputView& x,
                 const TridiagonalOptions& options);
void check_status(const InputView& status, const Dims& shape, int axis);

// All of a call's arrays. A scalar becomes a host view of rank 0 that points into this object.
class Views {
 public:
  Views(const TridiagonalMatrix& matrix, ElementType coefficients, const InputView& rhs, const InputView& x,
        const InputView& status);
  Views(const Views&) = delete;
  Views& operator=(const Views&) = delete;

  const InputView* const* data() const { return all_; }
  const InputView& operator[](int position) const { return *all_[position]; }
  bool is_scalar(int position) const {
    return position < rhs_at && all_[position] == &scalars_[position].view;
  }

 private:
  union Value {
    Complex<float> narrow;
    Complex<double> wide;
  };

  // Not a std::optional, which GCC clears whole: that would be a twentieth of a short solve.
  union Scalar {
    Scalar() {}  // NOLINT(modernize-use-equals-default)
    InputView view;
  };
  static_assert(std::is_trivially_destructible_v<InputView>);

  Value values_[rhs_at];
  Scalar scalars_[rhs_at];
  const InputView* all_[positions];
};

// The systems as a Tree sees them: every array has the rank and the batch of the right-hand side, and the
// corners of a system that is not periodic are zeros that no memory holds. The outputs are x and the status,
// and the chain has no steps yet.
Sweep describe_systems(Planner& planner, const Views& views, int axis, bool periodic);

inline Size rows_of(const Sweep& systems) { return systems.outputs[0].shape[systems.chain.axis]; }

// Calls f(C{}, X{}) with the types of a coefficient and of an unknown.
template <class F>
auto with_types(ElementType coefficients, ElementType unknowns, const F& f) {
  const auto in_precision = [&](auto real) {
    using T = decltype(real);
    if (unknowns == element_type_of<T>) return f(T{}, T{});
    return coefficients == element_type_of<T> ? f(T{}, Complex<T>{}) : f(Complex<T>{}, Complex<T>{});
  };
  return facts(unknowns).alignment == 4 ? in_precision(float{}) : in_precision(double{});
}

}  // namespace bplg::detail::tridiagonal
