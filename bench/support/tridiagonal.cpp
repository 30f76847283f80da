#include "bench/support/tridiagonal.hpp"

#include <bplg/runtime/jit/kernel.hpp>

#include <cmath>
#include <limits>
#include <list>

#include "bench/support/kernels/systems.hpp"

namespace bplg::bench {
namespace {

using Kind = Systems::Kind;

bool is_interleaved(const Systems& systems) {
  return systems.kind == Kind::interleaved || systems.kind == Kind::halo;
}

Size border_of(const Systems& systems) { return systems.kind == Kind::halo ? 1 : 0; }

// Of each array in memory.
Dims shape_of(const Systems& systems) {
  const Size borders = 2 * border_of(systems);
  return is_interleaved(systems) ? Dims(systems.rows + borders, systems.batch + borders)
                                 : Dims(systems.batch, systems.rows);
}

// The array without its halo.
OutputView inside(const Systems& systems, const Data& array) {
  const Size border = border_of(systems);
  const Dims& shape = array.shape();
  return {static_cast<char*>(array.data()) + border * (shape[1] + 1) * size_of(array.type()), array.type(),
          Dims(shape[0] - 2 * border, shape[1] - 2 * border), array.strides(), array.device()};
}

SystemEntries entries_of(const Systems& systems, const SystemArrays& a) {
  const Size pitch = shape_of(systems)[1];
  return {systems.batch,
          systems.rows,
          border_of(systems) * (pitch + 1),
          is_interleaved(systems) ? 1 : pitch,
          is_interleaved(systems) ? pitch : 1,
          systems.kind == Kind::pivots,
          systems.shared,
          systems.five ? 7 : 5,
          {a.lower.data(), a.diagonal.data(), a.upper.data(), a.rhs.data(), a.x.data(), a.lower2.data(),
           a.upper2.data()}};
}

// Returns what writes the entries. On a GPU that only queues a kernel.
template <class T>
std::function<void()> writer(const SystemEntries& entries, Device device) {
  const Size count = entries.batch * entries.rows;
  if (device.is_cpu()) {
    return [entries, count] {
      for (Size i = 0; i < count; ++i) entries.write<T>(i);
    };
  }
  const char* const name =
      sizeof(T) == 4 ? "bplg::bench::write_systems<float>" : "bplg::bench::write_systems<double>";
  return [kernel = detail::Kernel::load(0, {{"support/kernels/systems.hpp"}, name}, 0), entries, count] {
    constexpr unsigned block = 256;
    kernel.launch(static_cast<unsigned>((count + block - 1) / block), block, 0, nullptr, &entries);
  };
}

// The normwise backward error of one system.
template <class T>
double backward_error(const SystemEntries& entries, const Data& solution, Size system) {
  const Data line = solution.line_on_host(entries.offset(system, 0), entries.rows, entries.row_stride);
  const auto x = [&](Size i) -> long double {
    return i < 0 || i >= entries.rows ? 0 : static_cast<const T*>(line.data())[i];
  };
  long double norms[4] = {};  // of the residual, A, x and b
  for (Size i = 0; i < entries.rows; ++i) {
    const auto entry = [&](int array) -> long double {
      return static_cast<T>(entries.entry(array, system, i));
    };
    long double parts[] = {-entry(3), 0, x(i), entry(3)};
    for (const int array : {0, 1, 2, 5, 6}) {
      parts[0] += entry(array) * x(i + SystemEntries::distance(array));
      parts[1] += std::abs(entry(array));
    }
    if (!std::isfinite(parts[0])) return std::numeric_limits<double>::infinity();
    for (int k = 0; k < 4; ++k) norms[k] = std::max(norms[k], std::abs(parts[k]));
  }
  return static_cast<double>(norms[0] / (norms[1] * norms[2] + norms[3]));
}

template <class T>
Trial trial_of(const Systems& systems, Device device, const Solver& solver, bool in_place) {
  const auto array = [&] { return Data(systems.type(), shape_of(systems), device); };
  const Data lower = array();
  const Data upper = array();
  const SystemArrays arrays{lower,
                            array(),
                            upper,
                            array(),
                            array(),
                            systems.five ? array() : lower,
                            systems.five ? array() : upper};
  const SystemEntries entries = entries_of(systems, arrays);
  Trial trial;
  if (modelling()) {
    // The other arrays read as zeros. With these bytes the diagonal is about 3 in float and 32 in double.
    arrays.diagonal.fill_bytes(0x40);
    // A shared matrix passes through the host, where what was never written arrives as NaN.
    if (systems.shared) lower.fill_bytes(0), upper.fill_bytes(0);
  } else {
    const std::function<void()> write = writer<T>(entries, device);
    write();
    if (in_place) trial.restore = write;
  }
  trial.run = solver(systems, arrays);
  trial.error = [entries, arrays] {
    const double last = backward_error<T>(entries, arrays.x, entries.batch - 1);
    return entries.batch == 1 ? last : std::max(last, backward_error<T>(entries, arrays.x, 0));
  };
  trial.limit = 16 * std::numeric_limits<T>::epsilon();
  trial.bytes = systems.bytes();
  return trial;
}

std::function<void()> with_bplg(TridiagonalMethod method, const Systems& systems, const SystemArrays& a) {
  TridiagonalOptions options;
  options.axes = {is_interleaved(systems) ? 0 : 1};
  options.method = method;
  std::list<Data> lines;  // of a shared matrix, which a user has as 1-D arrays
  const auto diagonal = [&](const Data& array) -> InputView {
    if (!systems.shared) return inside(systems, array);
    const Size stride = is_interleaved(systems) ? shape_of(systems)[1] : 1;
    const Data& line = lines.emplace_back(array.type(), Dims(systems.rows), array.device());
    line.assign(array.line_on_host(0, systems.rows, stride));
    return line;
  };
  const OutputView rhs = inside(systems, a.rhs);
  const OutputView x = inside(systems, a.x);
  const Data status(ElementType::int32, {systems.batch}, x.device());
  const auto bound = [&](const auto& matrix, const auto& plan) -> std::function<void()> {
    const Data workspace(ElementType::int32, {plan.workspace_bytes() / 4 + 1}, x.device());
    const Run run{nullptr, {workspace.data(), plan.workspace_bytes()}, 1};
    return [plan, matrix, rhs, x, status, run, a, lines, workspace] { plan(matrix, rhs, x, status, run); };
  };
  if (systems.five) {
    const PentadiagonalMatrix matrix{diagonal(a.lower2), diagonal(a.lower), diagonal(a.diagonal),
                                     diagonal(a.upper), diagonal(a.upper2)};
    return bound(matrix, plan_solve_pentadiagonal(matrix, rhs, x, status, options));
  }
  const TridiagonalMatrix matrix{diagonal(a.lower), diagonal(a.diagonal), diagonal(a.upper)};
  return bound(matrix, plan_solve_tridiagonal(matrix, rhs, x, status, options));
}

}  // namespace

Name Systems::name(const std::string& library) const {
  constexpr const char* kinds[] = {"", "_interleaved", "_halo", "_pivots"};
  return {detail::text(five ? "penta" : "tri", "diagonal", shared ? "_shared" : "",
                       kinds[static_cast<int>(kind)], series.empty() ? "" : '-' + series),
          name_of(type()), shape_name({batch, rows}), library};
}

void add_solver(const Systems& systems, Device device, const std::string& library, const Solver& solver,
                bool in_place) {
  add(systems.name(library), [=] {
    return (systems.is_double ? trial_of<double> : trial_of<float>)(systems, device, solver, in_place);
  });
}

void add_methods(const Systems& systems, Device device, bool auto_alone) {
  for (const std::string name : {"auto", "qr", "thomas", "cr", "pcr", "wang_mou", "ladner_fischer"}) {
    if (name != "auto" && (auto_alone || (name != "qr" && (systems.five || systems.kind == Kind::pivots))))
      continue;
    if (name == "thomas" && device.is_cuda() && systems.batch == 1)
      continue;  // one thread would take seconds
    // The fallback's work depends on the first try's results, which a sampled launch does not produce. Nor
    // does it solve a system that blocks share. qr gives that to one block, which is too long to simulate.
    const bool is_long = systems.batch == 1 && systems.rows > 8192;
    const bool has_no_model =
        name == "auto" ? is_long || systems.kind == Kind::pivots : is_long && name == "qr";
    if (has_no_model && modelling()) continue;
    add_solver(systems, device, name == "auto" ? "bplg" : "bplg_" + name,
               [name](const Systems& same, const SystemArrays& arrays) {
                 return with_bplg(tridiagonal_method(name), same, arrays);
               });
  }
}

}  // namespace bplg::bench
