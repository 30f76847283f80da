// What the plan_ functions return.
#pragma once

#include <bplg/core/view.hpp>
#include <bplg/ir/sweep.hpp>
#include <bplg/plan/options.hpp>

#include <memory>
#include <string>
#include <vector>

namespace bplg {

class Plan;

namespace detail {

struct Program;
const Program& program_of(const Plan& plan);  // refuses an empty plan

// How many of the last arguments a plan of this type writes, when it is called with `Count`.
template <class AnyPlan, std::size_t Count>
inline constexpr std::size_t written_arguments = 1;

}  // namespace detail

/// A call that is ready to run. It fixes types, shapes, strides and the device, but not pointers. It is
/// immutable, is cheap to copy, and may run in any number of threads and streams at once. On device data,
/// running it compiles nothing, waits for nothing and can be captured in a CUDA graph.
class Plan {
 public:
  Plan() = default;  ///< empty; running it throws
  explicit Plan(std::shared_ptr<const detail::Program> program) : program_(std::move(program)) {}

  /// Runs it on the arrays of the function that was planned, in the same order and with the same layouts.
  void operator()(const InputView& in, const OutputView& out, const Run& run = {}) const {
    const InputView* const views[] = {&in, &out};
    execute_with_inputs(1, views, 2, run);
  }
  void operator()(const InputView& a, const InputView& b, const OutputView& out, const Run& run = {}) const {
    const InputView* const views[] = {&a, &b, &out};
    execute_with_inputs(2, views, 3, run);
  }
  template <class... In>
  void operator()(const Zip<In...>& in, const OutputView& out, const Run& run = {}) const {
    std::apply([&](const auto&... each) { this->execute_each(sizeof...(In), run, each..., out); }, in.views);
  }
  template <class... Out>
  void operator()(const InputView& in, const Zip<Out...>& out, const Run& run = {}) const {
    std::apply([&](const auto&... each) { this->execute_each(1, run, in, writable(each)...); }, out.views);
  }
  template <class... In, class... Out>
  void operator()(const Zip<In...>& in, const Zip<Out...>& out, const Run& run = {}) const {
    const auto with_inputs = [&](const auto&... inputs) {
      std::apply(
          [&](const auto&... each) { this->execute_each(sizeof...(In), run, inputs..., writable(each)...); },
          out.views);
    };
    std::apply(with_inputs, in.views);
  }

  /// The same for any number of arrays: the inputs, then the outputs. Error messages use their `names`.
  void execute(const InputView* const* arrays, int count, const Run& run = {},
               const char* const* names = nullptr) const;

  /// Array i of those, as it was planned, with a null pointer.
  const InputView& layout(int i) const;

  /// Where it runs.
  Device device() const;

  /// The scratch memory that a run needs. You may lend it in the Run.
  std::size_t workspace_bytes() const;

  /// How it works: its passes over memory, as data and as text.
  std::vector<PassInfo> passes() const;
  std::string explain() const;

 private:
  friend const detail::Program& detail::program_of(const Plan& plan);

  friend Plan& plan_within(Plan& plan) { return plan; }  // the tuner replaces it, in a plan of any type

  static const OutputView& writable(const OutputView& view) { return view; }

  template <class... Views>
  void execute_each(int inputs, const Run& run, const Views&... each) const {
    const InputView* const views[] = {&each...};
    execute_with_inputs(inputs, views, sizeof...(Views), run);
  }

  // The first `inputs` arrays may be const.
  void execute_with_inputs(int inputs, const InputView* const* arrays, int count, const Run& run) const;

  std::shared_ptr<const detail::Program> program_;
};

}  // namespace bplg
