#include "bench/support/tridiagonal.hpp"

#include <bplg/runtime/buffer.hpp>

#include <cmath>
#include <cstring>
#include <limits>

#include "bench/support/report.hpp"

namespace bplg::bench {
namespace {

bool is_interleaved(const Systems& systems) { return systems.kind == Systems::Kind::interleaved; }

// Entries are a function of their position, so that the check needs no copy of them.
template <class T>
T entry(const Systems& systems, int array, Size system, Size row) {
  if ((array == 0 && row == 0) || (array == 2 && row == systems.rows - 1)) return 0;
  auto bits = static_cast<std::uint64_t>((system * systems.rows + row) * 4 + array + 1) * 0x9e3779b97f4a7c15U;
  bits = (bits ^ bits >> 31) * 0xd6e8feb86659fd93U;
  const double uniform = static_cast<double>(bits >> 11) * 0x1p-52 - 1;
  if (systems.kind != Systems::Kind::pivots) return static_cast<T>(array == 1 ? 4 + uniform : uniform);
  // Rows pair up, which keeps the condition number small at any even length.
  const bool pairs = array == (row % 2 == 0 ? 2 : 0);
  return static_cast<T>(array == 1 ? 1e-8 : pairs ? std::copysign(1.0, uniform) + uniform : uniform);
}

Size offset_of(const Systems& systems, Size system, Size row) {
  return is_interleaved(systems) ? row * systems.batch + system : system * systems.rows + row;
}

template <class T>
Data array_of(const Systems& systems, int array) {
  const Dims shape =
      is_interleaved(systems) ? Dims(systems.rows, systems.batch) : Dims(systems.batch, systems.rows);
  const Data host(systems.type(), shape);
  T* next = static_cast<T*>(host.data());
  for (Size i = 0; i < shape[0]; ++i) {
    for (Size j = 0; j < shape[1]; ++j)
      *next++ = is_interleaved(systems) ? entry<T>(systems, array, j, i) : entry<T>(systems, array, i, j);
  }
  return host;
}

// The libraries at one problem follow one another, so the last problem's arrays are kept.
template <class T>
Data array_on(Device device, const Systems& systems, int array) {
  static std::string problem;
  static std::vector<Data> arrays;
  if (const std::string name = full_name(systems.name("")); name != problem) {
    arrays.clear();
    for (int each = 0; each < 4; ++each) arrays.push_back(array_of<T>(systems, each));
    problem = name;
  }
  Data data(systems.type(), arrays[array].shape(), device);
  data.assign(arrays[array]);
  return data;
}

// The larger backward error of the first and the last system.
template <class T>
double backward_error(const Systems& systems, const Data& solution) {
  std::vector<T> all(solution.size());
  if (solution.device().is_cuda()) {
    detail::download(0, all.data(), solution.data(), solution.bytes(), nullptr);
  } else {
    std::memcpy(all.data(), solution.data(), solution.bytes());
  }
  long double worst = 0;
  for (const Size system : {Size{0}, systems.batch - 1}) {
    const auto x = [&](Size i) -> long double {
      return i < 0 || i >= systems.rows ? 0 : all[offset_of(systems, system, i)];
    };
    long double norms[4] = {};  // of the residual, A, x and b
    for (Size i = 0; i < systems.rows; ++i) {
      const auto e = [&](int array) -> long double { return entry<T>(systems, array, system, i); };
      const long double parts[] = {e(0) * x(i - 1) + e(1) * x(i) + e(2) * x(i + 1) - e(3),
                                   std::abs(e(0)) + std::abs(e(1)) + std::abs(e(2)), x(i), e(3)};
      if (!std::isfinite(parts[0])) return std::numeric_limits<double>::infinity();
      for (int k = 0; k < 4; ++k) norms[k] = std::max(norms[k], std::abs(parts[k]));
    }
    worst = std::max(worst, norms[0] / (norms[1] * norms[2] + norms[3]));
  }
  return static_cast<double>(worst);
}

template <class T>
Trial trial_of(const Systems& systems, Device device, const Solver& solver) {
  const auto array = [&](int which) { return array_on<T>(device, systems, which); };
  const SystemArrays arrays{array(0), array(1), array(2), array(3), array(3)};
  return {solver(systems, arrays), [systems, x = arrays.x] { return backward_error<T>(systems, x); },
          16 * std::numeric_limits<T>::epsilon(), 5 * arrays.x.bytes()};
}

}  // namespace

Name Systems::name(const std::string& library) const {
  constexpr const char* families[] = {"tridiagonal", "tridiagonal_interleaved", "tridiagonal_pivots"};
  return {families[static_cast<int>(kind)], name_of(type()), shape_name({batch, rows}), library};
}

void add_solver(const Systems& systems, Device device, const std::string& library, const Solver& solver) {
  add(systems.name(library),
      [=] { return (systems.is_double ? trial_of<double> : trial_of<float>)(systems, device, solver); });
}

void add_methods(const Systems& systems, Device device, bool auto_alone) {
  for (const std::string name : {"auto", "qr", "thomas", "cr", "pcr", "wang_mou"}) {
    if (name != "auto" && (auto_alone || (name != "qr" && systems.kind == Systems::Kind::pivots))) continue;
    if (name == "thomas" && device.is_cuda() && systems.batch == 1)
      continue;  // one thread would take seconds
    add_solver(systems, device, name == "auto" ? "bplg" : "bplg_" + name,
               [name](const Systems& same, const SystemArrays& a) -> std::function<void()> {
                 TridiagonalOptions options;
                 options.axes = {is_interleaved(same) ? 0 : 1};
                 options.method = tridiagonal_method(name);
                 const Data status(ElementType::int32, {same.batch}, a.x.device());
                 const TridiagonalMatrix matrix{a.lower, a.diagonal, a.upper};
                 const TridiagonalPlan plan = plan_solve_tridiagonal(matrix, a.rhs, a.x, status, options);
                 const Data workspace(ElementType::int32, {plan.workspace_bytes() / 4 + 1}, a.x.device());
                 const Run run{nullptr, {workspace.data(), plan.workspace_bytes()}, 1};
                 return [plan, matrix, a, status, workspace, run] { plan(matrix, a.rhs, a.x, status, run); };
               });
  }
}

}  // namespace bplg::bench
