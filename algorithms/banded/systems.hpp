// The arguments of a call of either solver, checked and brought to one form.
#pragma once

#include <bplg/algorithms/pentadiagonal.hpp>
#include <bplg/plan/planner.hpp>

namespace bplg::detail::banded {

inline constexpr int most_coefficients = 6;

// A matrix's diagonals from the lowest, and then its shift. A plan's arrays are these, rhs, x and the status.
class Coefficients {
 public:
  // NOLINTBEGIN(google-explicit-constructor)
  Coefficients(const TridiagonalMatrix& m) : reach_(1), each_{&m.lower, &m.diagonal, &m.upper, &m.shift} {}
  Coefficients(const PentadiagonalMatrix& m)
      : reach_(2), each_{&m.lower2, &m.lower, &m.diagonal, &m.upper, &m.upper2, &m.shift} {}
  // NOLINTEND(google-explicit-constructor)

  int reach() const { return reach_; }  // the diagonals on either side of the main one
  int count() const { return 2 * reach_ + 2; }
  const ArrayOrScalar& operator[](int i) const { return *each_[i]; }

  const char* function() const { return reach_ == 1 ? "solve_tridiagonal" : "solve_pentadiagonal"; }
  const char* const* names() const;  // of a plan's arrays

 private:
  int reach_;
  const ArrayOrScalar* each_[most_coefficients];
};

// The element type of the coefficients. Refuses types that do not go together.
ElementType coefficient_type(const Coefficients& matrix, const InputView& rhs, const InputView& x);

// The axis, once all shapes are found to agree.
int check_shapes(const Coefficients& matrix, const InputView& rhs, const InputView& x,
                 const TridiagonalOptions& options);
void check_status(const InputView& status, const Dims& shape, int axis);

// All of a call's arrays. A scalar becomes a host view of rank 0 that points into this object.
class Views {
 public:
  Views(const Coefficients& matrix, ElementType coefficients, const InputView& rhs, const InputView& x,
        const InputView& status);
  Views(const Views&) = delete;
  Views& operator=(const Views&) = delete;

  const InputView* const* data() const { return all_; }
  int size() const { return coefficients_ + 3; }
  int coefficients() const { return coefficients_; }
  const InputView& operator[](int position) const { return *all_[position]; }
  bool is_scalar(int position) const {
    return position < coefficients_ && all_[position] == &scalars_[position].view;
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

  int coefficients_;
  Value values_[most_coefficients];
  Scalar scalars_[most_coefficients];
  const InputView* all_[most_coefficients + 3];
};

// The coefficients as a Tree sees them: each has the rank and the batch of `shape`, and the corners of a
// system that is not periodic are zeros that no memory holds. They are the inputs of the result, which has no
// more yet.
Sweep describe_matrices(const std::vector<Operand>& coefficients, const Dims& shape, int axis, bool periodic);

// The same, with rhs as the last input, and x and the status as the outputs.
Sweep describe_systems(const std::vector<Operand>& coefficients, const Operand& rhs, const Operand& x,
                       const Operand& status, int axis, bool periodic);

// Of a planner whose arguments are these views.
Sweep describe_systems(Planner& planner, const Views& views, int axis, bool periodic);

inline Size rows_of(const Sweep& systems) { return systems.outputs[0].shape[systems.chain.axis]; }
inline ElementType coefficient_type(const Sweep& systems) { return systems.inputs[0].type; }

// Each step after the first takes the systems that the one before has left pending.
inline void try_in_turn(Planner& planner, std::vector<Step> steps, Sweep systems) {
  for (Step& step : steps) step.tree.retries |= &step != &steps.front();
  systems.chain.steps = std::move(steps);
  planner.sweep_axes({std::move(systems)});
}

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

}  // namespace bplg::detail::banded
