// The planners of sorting, scans and convolution.
#include <bplg/algorithms/convolve.hpp>
#include <bplg/algorithms/recurrence.hpp>
#include <bplg/algorithms/reduce.hpp>
#include <bplg/algorithms/sort.hpp>
#include <c/convert.hpp>

using namespace bplg;
using namespace bplg::detail::c;

namespace {

Operation operation_of(int op) {
  return choice(op, "op", {Operation::sum, Operation::prod, Operation::min, Operation::max});
}

ScanOptions scan_options_of(const bplg_scan_options& given) {
  auto own = common_options<ScanOptions>(given);
  own.op = operation_of(given.op);
  own.reverse = given.reverse != 0;
  own.exclusive = given.exclusive != 0;
  return own;
}

ReduceOptions reduce_options_of(const bplg_reduce_options& given) {
  auto own = common_options<ReduceOptions>(given);
  own.op = operation_of(given.op);
  return own;
}

RecurrenceOptions recurrence_options_of(const bplg_recurrence_options& given) {
  auto own = common_options<RecurrenceOptions>(given);
  own.reverse = given.reverse != 0;
  return own;
}

ConvolveOptions convolve_options_of(const bplg_convolve_options& given) {
  using M = ConvolveMode;
  auto own = common_options<ConvolveOptions>(given);
  own.mode = choice(given.mode, "mode", {M::full, M::same, M::valid, M::circular, M::causal});
  return own;
}

}  // namespace

bplg_code bplg_plan_sort(bplg_plan* plan, const bplg_array* in, const bplg_array* out,
                         const bplg_options* options) {
  return planned(plan, plan_sort, in, out, options, options_of);
}

bplg_code bplg_plan_scan(bplg_plan* plan, const bplg_array* in, const bplg_array* out,
                         const bplg_scan_options* options) {
  return planned(plan, plan_scan, in, out, options, scan_options_of);
}

bplg_code bplg_plan_reduce(bplg_plan* plan, const bplg_array* in, const bplg_array* out,
                           const bplg_reduce_options* options) {
  return planned(plan, plan_reduce, in, out, options, reduce_options_of);
}

bplg_code bplg_plan_recurrence(bplg_plan* plan, const bplg_array* a, const bplg_array* b,
                               const bplg_array* initial, const bplg_array* h,
                               const bplg_recurrence_options* options) {
  return planned(plan, [&] {
    const RecurrenceOptions own = recurrence_options_of(given_or_zeros(options));
    if (initial == nullptr) return plan_recurrence(view_of(a, "a"), view_of(b, "b"), view_of(h, "h"), own);
    return plan_recurrence(view_of(a, "a"), view_of(b, "b"), view_of(initial, "initial"), view_of(h, "h"),
                           own);
  });
}

bplg_code bplg_plan_convolve(bplg_plan* plan, const bplg_array* a, const bplg_array* b, const bplg_array* out,
                             const bplg_convolve_options* options) {
  return planned(plan, [&] {
    return plan_convolve(view_of(a, "a"), view_of(b, "b"), view_of(out, "out"),
                         convolve_options_of(given_or_zeros(options)));
  });
}

bplg_code bplg_plan_convolve_with(bplg_plan* plan, const bplg_array* a, const bplg_array* b,
                                  const bplg_array* out, const bplg_convolve_options* options) {
  return planned(plan, [&] {
    return plan_convolve_with(view_of(a, "a"), view_of(b, "b"), view_of(out, "out"),
                              convolve_options_of(given_or_zeros(options)));
  });
}

bplg_code bplg_convolved_shape(const bplg_array* a, const bplg_array* b, const bplg_convolve_options* options,
                               int64_t* shape) {
  return guarded([&] {
    const Dims result = convolved_shape(view_of(a, "a").shape(), view_of(b, "b").shape(),
                                        convolve_options_of(given_or_zeros(options)));
    std::copy(result.begin(), result.end(), &required(shape, "shape"));
  });
}
