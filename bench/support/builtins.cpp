#include "bench/support/builtins.hpp"

#include <bplg/algorithms/reference/compare.hpp>
#include <bplg/algorithms/reference/convolve.hpp>
#include <bplg/algorithms/reference/ntt.hpp>
#include <bplg/algorithms/reference/scan.hpp>
#include <bplg/algorithms/reference/sort.hpp>
#include <bplg/algorithms/reference/wht.hpp>

#include <set>

#include "bench/support/report.hpp"

namespace bplg::bench {
namespace {

constexpr std::uint64_t prime = 998244353;

double limit_of(ElementType type) {
  // The result and the reference's are each rounded, and may fall to either side.
  if (type == ElementType::float16) return 0x1p-11;
  if (type == ElementType::bfloat16) return 0x1p-8;
  return type == ElementType::float64 ? 2e-15 : 1e-6;
}

// Checks the first row and the last.
Trial trial_of(Name problem, std::function<void()> run, const Data& in, const Data& out, double limit,
               const std::function<void(const Data&, const Data&)>& expect) {
  problem.library.clear();
  in.fill_random();
  out.poison();
  const auto error = [=] {
    double worst = 0;
    for (const Size row : std::set<Size>{0, in.shape()[0] - 1}) {
      const Data actual = out.slice_on_host(row);
      const Data expected = reference_answer(full_name(problem), row, [&] {
        Data answer(actual.type(), actual.shape());
        expect(in.slice_on_host(row), answer);
        return answer;
      });
      worst = std::max(worst, compare(actual, expected).relative_error);
    }
    return worst;
  };
  return {std::move(run), error, limit, in.bytes() + out.bytes()};
}

}  // namespace

void add_convolution(ElementType type, const Dims& shape, ConvolveMode mode, Device device,
                     const std::string& name, const FilterLibrary& library) {
  const Name full{"convolve", name_of(type), shape_name(shape), name};
  add(full, [=] {
    const Data filter(type, {filter_taps});
    const Data in(type, shape, device);
    const Data out(type, convolved_shape(shape, filter.shape(), mode), device);
    filter.fill_random();
    return trial_of(full, library(in, filter, out), in, out, 1e-6,
                    [=](const Data& x, const Data& y) { reference::convolve(x, filter, y, mode); });
  });
}

FilterLibrary convolve_with_bplg(ConvolveMode mode) {
  return [mode](const Data& in, const Data& filter, const Data& out) {
    return [plan = plan_convolve_with(in, filter, out, mode), in, out] { plan(in, out); };
  };
}

void add_rows(const std::string& family, ElementType type, const Dims& shape, Device device,
              const std::string& name, const RowLibrary& library, std::optional<ElementType> listed_as) {
  const Name full{family, name_of(type), shape_name(shape), name};
  add({family, name_of(listed_as.value_or(type)), full.shape, name}, [=] {
    const Data in(type, shape, device);
    const Data out(type, shape, device);
    // A running sum of N floats, taken one after another, is off by about √N roundings.
    const double limit = limit_of(type) * (family == "scan" && name != "bplg" ? 100 : 1);
    const bool exact = family == "sort" || detail::holds_integers(type);
    return trial_of(full, library(in, out), in, out, exact ? 0 : limit,
                    [family](const Data& x, const Data& y) {
                      if (family == "scan") reference::scan(x, y);
                      if (family == "sort") reference::sort(x, y);
                      if (family == "wht" || family == "operator") reference::wht(x, y);
                      if (family == "ntt") reference::ntt(x, y, prime);
                    });
  });
}

RowLibrary rows_with_bplg(const std::string& family) {
  return [family](const Data& in, const Data& out) {
    const Plan plan = family == "scan"   ? plan_scan(in, out)
                      : family == "sort" ? plan_sort(in, out)
                      : family == "wht"  ? plan_wht(in, out)
                                         : plan_ntt(in, out, prime);
    return [plan, in, out] { plan(in, out); };
  };
}

// The gains are a copy of the other input.
void add_recurrence(const std::string& family, ElementType type, const Dims& shape, Device device,
                    const std::string& name, const RecurrenceLibrary& library) {
  const Name full{family, name_of(type), shape_name(shape), name};
  add(full, [=] {
    const Data a(type, shape, device);
    const Data b(type, shape, device);
    const Data h(type, shape, device);
    a.fill_random();
    Trial trial = trial_of(full, library(a, b, h), b, h, limit_of(type),
                           [](const Data& x, const Data& y) { reference::recurrence(x, x, y); });
    trial.bytes += a.bytes();
    return trial;
  });
}

std::function<void()> recurrence_with_bplg(const Data& a, const Data& b, const Data& h) {
  return [plan = plan_recurrence(a, b, h), a, b, h] { plan(a, b, h); };
}

}  // namespace bplg::bench
