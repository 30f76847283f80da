#include <bplg/algorithms/banded/systems.hpp>
#include <bplg/algorithms/butterfly/linewise.hpp>

#include <new>

namespace bplg::detail::banded {
namespace {

ElementType real_type_of(ElementType type) {
  if (type == ElementType::complex64) return ElementType::float32;
  return type == ElementType::complex128 ? ElementType::float64 : type;
}

// Which of the right-hand side's axes an array's axis i stands for. One of a system's values lacks the axis.
int axis_for(int i, int own_rank, int rank, int axis, bool one_a_system) {
  if (own_rank == rank) return i;
  if (!one_a_system) return axis;
  return i < axis ? i : i + 1;
}

void check_coefficient(const Coefficients& matrix, int position, const Dims& shape, int axis, bool periodic) {
  const char* const name = matrix.names()[position];
  const Dims& own = matrix[position].array().shape();
  const bool is_shift = position == matrix.count() - 1;
  const int rank = shape.size();
  if (own.size() != 0 && own.size() != rank && own.size() != (is_shift ? rank - 1 : 1)) {
    fail(name, " has shape ", own, ", but rhs has shape ", shape, "; give it that rank, or ",
         is_shift ? "leave out the system's axis" : "one axis to lie along the system");
  }
  const Size n = shape[axis];
  const Size within = periodic ? n : std::max<Size>(n - std::abs(position - matrix.reach()), 0);
  for (int i = 0; i < own.size(); ++i) {
    const int at = axis_for(i, own.size(), rank, axis, is_shift);
    if (own[i] == 1 || (at != axis && own[i] == shape[at])) continue;
    if (at != axis) {
      fail(name, " has shape ", own, ", which does not broadcast to the systems of an rhs of shape ", shape,
           " along axis ", axis);
    }
    if (is_shift)
      fail("shift has shape ", own, ", but holds one value a system; make its axis ", axis, " 1 long");
    if (own[i] == n || own[i] == within) continue;
    fail(name, " has length ", own[i], ", but a ", periodic ? "periodic " : "", "system of ", n,
         " rows needs ", n, within < n ? text(" or ", within) : "");
  }
}

// With the rank of `shape`, and its lengths on every axis but the system's.
Operand spread(const Operand& given, const Dims& shape, int axis, bool one_a_system) {
  Operand result{given.slot, given.offset, given.type, shape, shape};
  for (int i = 0; i < shape.size(); ++i) result.strides[i] = 0;
  result.shape[axis] = 1;
  for (int i = 0; i < given.shape.size(); ++i) {
    const int at = axis_for(i, given.shape.size(), shape.size(), axis, one_a_system);
    result.strides[at] = given.strides[i];
    if (at == axis) result.shape[axis] = given.shape[i];
  }
  return result;
}

}  // namespace

const char* const* Coefficients::names() const {
  static constexpr const char* three[] = {"lower", "diagonal", "upper", "shift", "rhs", "x", "status"};
  static constexpr const char* five[] = {"lower2", "lower", "diagonal", "upper", "upper2",
                                         "shift",  "rhs",   "x",        "status"};
  return reach_ == 1 ? three : five;
}

ElementType coefficient_type(const Coefficients& matrix, const InputView& rhs, const InputView& x) {
  const ElementType real = real_type_of(rhs.type());
  if (real != ElementType::float32 && real != ElementType::float64)
    fail(matrix.function(), " takes float32, float64, complex64 or complex128, but rhs is ",
         name_of(rhs.type()));
  if (x.type() != rhs.type())
    fail("x is ", name_of(x.type()), ", but must have the type of rhs, ", name_of(rhs.type()));

  int typed = -1;  // the first coefficient whose type is settled
  ElementType type = real;
  for (int i = 0; i < matrix.count(); ++i) {
    const ArrayOrScalar& given = matrix[i];
    if (!given.is_array() && !given.is_complex_scalar()) continue;
    if (!given.is_array() && rhs.type() == real)
      fail(matrix.names()[i], " is a complex number, but rhs is ", name_of(real), "; make rhs and x complex");
    const ElementType own = given.is_array() ? given.array().type() : rhs.type();
    if (own != rhs.type() && own != real) {
      fail(matrix.names()[i], " is ", name_of(own), ", but with an rhs of ", name_of(rhs.type()),
           " it must be ", name_of(real), real == rhs.type() ? "" : text(" or ", name_of(rhs.type())));
    }
    if (typed >= 0 && own != type) {
      fail(matrix.names()[typed], " is ", name_of(type), " and ", matrix.names()[i], " is ", name_of(own),
           "; if one coefficient is complex, every array among them must be");
    }
    typed = typed < 0 ? i : typed;
    type = own;
  }
  return type;
}

int check_shapes(const Coefficients& matrix, const InputView& rhs, const InputView& x,
                 const TridiagonalOptions& options) {
  const int axis = resolve_axis(options, rhs.rank(), matrix.function());
  if (x.shape() != rhs.shape()) fail("x has shape ", x.shape(), ", but must have that of rhs, ", rhs.shape());
  if (rhs.shape()[axis] == 0)
    fail("a system needs at least 1 row, but axis ", axis, " of the shape ", rhs.shape(), " is empty");
  for (int i = 0; i < matrix.count(); ++i) {
    if (matrix[i].is_array()) check_coefficient(matrix, i, rhs.shape(), axis, options.periodic);
  }
  return axis;
}

void check_status(const InputView& status, const Dims& shape, int axis) {
  if (status.type() != ElementType::int32) fail("status must be int32, but is ", name_of(status.type()));
  Dims kept = shape;
  kept[axis] = 1;
  if (status.shape() != kept && status.shape() != without_axis(shape, axis)) {
    fail("status has shape ", status.shape(), ", but holds one value a system, so it needs ",
         without_axis(shape, axis), " or ", kept);
  }
}

Views::Views(const Coefficients& matrix, ElementType coefficients, const InputView& rhs, const InputView& x,
             const InputView& status)
    : coefficients_(matrix.count()) {
  for (int i = 0; i < matrix.count(); ++i) {
    const ArrayOrScalar& given = matrix[i];
    if (given.is_array()) {
      all_[i] = &given.array();
      continue;
    }
    if (given.is_complex_scalar() && real_type_of(coefficients) == coefficients)
      fail(matrix.names()[i], " is a complex number, but the plan was made for real coefficients");
    if (facts(coefficients).alignment == 4 ? given.is_rounded_by<float>() : given.is_rounded_by<double>()) {
      fail(matrix.names()[i], " is an integer that ", name_of(real_type_of(coefficients)),
           " would round; if that will do, convert it to floating point");
    }
    // A real value is the first half of a complex one.
    const std::complex<double> value = given.scalar();
    if (facts(coefficients).alignment == 4) {
      values_[i].narrow = {static_cast<float>(value.real()), static_cast<float>(value.imag())};
    } else {
      values_[i].wide = {value.real(), value.imag()};
    }
    all_[i] = new (&scalars_[i].view) InputView(&values_[i], coefficients, Dims());
  }
  all_[coefficients_] = &rhs;
  all_[coefficients_ + 1] = &x;
  all_[coefficients_ + 2] = &status;
}

Sweep describe_matrices(const std::vector<Operand>& coefficients, const Dims& shape, int axis,
                        bool periodic) {
  const Size n = shape[axis];
  const int count = static_cast<int>(coefficients.size());
  Sweep sweep;
  sweep.chain.axis = axis;
  for (int i = 0; i < count; ++i) {
    const bool is_shift = i == count - 1;
    Operand input = spread(coefficients[i], shape, axis, is_shift);
    input.by_value = coefficients[i].by_value;
    const Size offset = periodic || is_shift ? 0 : i - (count / 2 - 1);  // from the main diagonal
    const Size absent = std::min(std::abs(offset), n);
    input.lead = offset < 0 ? absent : 0;
    sweep.inputs.push_back(slice(input, axis, input.shape[axis] == n ? input.lead : 0, n - absent));
  }
  return sweep;
}

Sweep describe_systems(const std::vector<Operand>& coefficients, const Operand& rhs, const Operand& x,
                       const Operand& status, int axis, bool periodic) {
  Sweep sweep = describe_matrices(coefficients, x.shape, axis, periodic);
  sweep.inputs.push_back(rhs);
  sweep.outputs = {x, spread(status, x.shape, axis, true)};
  return sweep;
}

Sweep describe_systems(Planner& planner, const Views& views, int axis, bool periodic) {
  std::vector<Operand> coefficients;
  for (int i = 0; i < views.coefficients(); ++i) {
    if (views.is_scalar(i)) planner.pass_by_value(i);
    coefficients.push_back(planner.input(i));
  }
  return describe_systems(coefficients, planner.input(views.coefficients()), planner.output(0),
                          planner.output(1), axis, periodic);
}

}  // namespace bplg::detail::banded
