#include <bplg/algorithms/reference/scan.hpp>

#include <limits>

namespace bplg::reference {
namespace {

using detail::fail;
using detail::Wide;
using detail::WideLine;

constexpr long double infinity = std::numeric_limits<long double>::infinity();

// A real infinity times a zero imaginary part would be NaN.
Wide product(const Wide& a, const Wide& b) {
  return a.imag() == 0 && b.imag() == 0 ? a.real() * b.real() : a * b;
}

template <class T>
Wide wrapped(Operation op, const Wide& a, const Wide& b) {
  const auto x = static_cast<std::uint64_t>(static_cast<__int128_t>(a.real()));
  const auto y = static_cast<std::uint64_t>(static_cast<__int128_t>(b.real()));
  return static_cast<long double>(static_cast<T>(op == Operation::sum ? x + y : x * y));
}

// a ∘ b as the type computes it.
Wide apply(Operation op, const Wide& a, const Wide& b, ElementType type) {
  if (op == Operation::min) return a.real() <= b.real() || std::isnan(a.real()) ? a : b;
  if (op == Operation::max) return a.real() >= b.real() || std::isnan(a.real()) ? a : b;
  if (type == ElementType::int32) return wrapped<std::int32_t>(op, a, b);
  if (type == ElementType::uint32) return wrapped<std::uint32_t>(op, a, b);
  if (type == ElementType::int64) return wrapped<std::int64_t>(op, a, b);
  if (type == ElementType::uint64) return wrapped<std::uint64_t>(op, a, b);
  return op == Operation::sum ? a + b : product(a, b);
}

template <class T>
long double limit(bool highest) {
  return highest ? std::numeric_limits<T>::max() : std::numeric_limits<T>::min();
}

Wide identity(Operation op, ElementType type) {
  if (op == Operation::sum || op == Operation::prod) return op == Operation::sum ? 0 : 1;
  const bool highest = op == Operation::min;
  if (type == ElementType::int32) return limit<std::int32_t>(highest);
  if (type == ElementType::uint32) return limit<std::uint32_t>(highest);
  if (type == ElementType::int64) return limit<std::int64_t>(highest);
  if (type == ElementType::uint64) return limit<std::uint64_t>(highest);
  return highest ? infinity : -infinity;
}

void check_operation(const char* function, Operation op, const Input& in) {
  const char* const name = name_of(op);
  if ((op == Operation::min || op == Operation::max) && detail::holds_complex(in.type()))
    fail(function, " cannot take the ", name, " of complex numbers");
}

// One value a line, with the axis put back if it was left out.
InputView with_axis(const InputView& given, int rank, int axis) {
  if (given.rank() >= rank) return given;
  std::vector<Size> shape(rank - 1 - given.rank(), 1);
  std::vector<Size> strides = shape;
  shape.insert(shape.end(), given.shape().begin(), given.shape().end());
  strides.insert(strides.end(), given.strides().begin(), given.strides().end());
  shape.insert(shape.begin() + axis, 1);
  strides.insert(strides.begin() + axis, 1);
  return {given.data(), given.type(), shape, strides, given.device()};
}

}  // namespace

void scan(const Input& in, const Output& out, const ScanOptions& options) {
  check_operation("scan", options.op, in);
  if (in.shape() != out.shape())
    fail("scan needs an output of shape ", in.shape(), ", but got ", out.shape());
  detail::WideArray array(in);
  for (const int axis : detail::resolve_axes(options, in.rank())) {
    array.map_lines(axis, in.shape()[axis], [&](WideLine line) {
      Wide total = identity(options.op, out.type());
      for (Size step = 0; step < line.size(); ++step) {
        Wide& x = line[options.reverse ? line.size() - 1 - step : step];
        const Wide before = std::exchange(total, step == 0 ? x : apply(options.op, total, x, out.type()));
        x = options.exclusive ? before : total;
      }
      return line;
    });
  }
  array.write_to(out);
}

void reduce(const Input& in, const Output& out, const ReduceOptions& options) {
  check_operation("reduce", options.op, in);
  const int axis = detail::resolve_axis(options, in.rank(), "reduce");
  if (in.shape()[axis] == 0 && (options.op == Operation::min || options.op == Operation::max))
    fail("reduce cannot take the ", name_of(options.op), " of no elements");
  detail::WideArray array(in);
  array.map_lines(axis, 1, [&](const WideLine& line) -> WideLine {
    Wide total = identity(options.op, out.type());
    for (Size i = 0; i < line.size(); ++i)
      total = i == 0 ? line[0] : apply(options.op, total, line[i], out.type());
    return WideLine::Constant(1, total);
  });
  if (out.rank() + 1 < in.rank() || with_axis(out, in.rank(), axis).shape() != array.shape())
    fail("reduce needs an output of shape ", array.shape(), ", or that without the axis, but got ",
         out.shape());
  array.write_to(out);
}

void recurrence(const Input& a, const Input& b, const Input& initial, const Output& h,
                const RecurrenceOptions& options) {
  namespace plain = detail::plain;
  const int axis = detail::resolve_axis(options, h.rank(), "recurrence");
  const Size n = h.shape()[axis];
  if (h.size() == 0) return;
  const detail::Arrays arrays{{a}, {a, b, with_axis(initial, h.rank(), axis)}, {h}};
  plain::map_problems(arrays, options,
                      [&](const plain::Lines& /*a*/, plain::Problem& problem) -> plain::Lines {
                        const WideLine gains = plain::take_beside(problem, n);
                        WideLine line = plain::take_beside(problem, n);
                        Wide state = plain::take_beside(problem, 1)[0];
                        for (Size step = 0; step < n; ++step) {
                          const Size i = options.reverse ? n - 1 - step : step;
                          line[i] = state = product(gains[i], state) + line[i];
                        }
                        return {line};
                      });
}

void recurrence(const Input& a, const Input& b, const Output& h, const RecurrenceOptions& options) {
  const double zero = 0;
  reference::recurrence(a, b, InputView(&zero, ElementType::float64, Dims()), h, options);
}

}  // namespace bplg::reference
