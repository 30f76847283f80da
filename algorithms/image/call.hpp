// What the toolbox's functions share: their checks, the types that they compute in, and their kept plans.
#pragma once

#include <bplg/algorithms/butterfly/volumes.hpp>
#include <bplg/algorithms/image.hpp>

namespace bplg::detail::imaging {

// The planner of a function from one real array to another of its shape.
class ImagePlanner : public Planner {
 public:
  // `rank` is how many axes the function takes, or 0 for any.
  ImagePlanner(const char* function, const InputView& in, const OutputView& out, const Options& options,
               std::size_t rank = 0);

  const std::vector<int>& axes() const { return axes_; }

  // The input, or in a plan that is in place a copy of it.
  Operand source() { return in_place_ ? copied(*this, input()) : input(); }

  // From the source to the output.
  Plan finish_with(std::vector<Step> steps);

 private:
  std::vector<int> axes_;
  bool in_place_;
};

// All of them, unless the options name some.
std::vector<int> chosen_axes(const Options& options, int rank);

void check_real(const char* function, const InputView& view);
void check_finite(const char* name, double value);

void sweep(Planner& planner, std::vector<Step> steps, std::vector<Operand> inputs,
           std::vector<Operand> outputs);

// Of `axes`, the numbers from the slowest in `array` to the fastest.
std::vector<std::size_t> slowest_first(const std::vector<int>& axes, const Operand& array);

// A list with a value for each axis, from one that may have a value for all, or none.
template <class T>
std::vector<T> each_axis(const char* name, const std::vector<T>& given, std::size_t count, T otherwise = {}) {
  if (given.size() <= 1) return std::vector<T>(count, given.empty() ? otherwise : given.front());
  if (given.size() != count)
    fail(name, " has ", given.size(), " entries, but needs one, or one for each of the ", count, " axes");
  return given;
}

// One extent stands for a cube.
Footprint with_rank(const Footprint& footprint, std::size_t rank);

// Element extent / 2 + origin of each axis, or the same for the reversed box.
Dims centre_of(const char* name, const Dims& box, const image::FilterOptions& options, std::size_t rank,
               bool reversed = false);

Borders borders_of(const image::FilterOptions& options, std::size_t rank);

// Whether sums need doubles: a float holds every value of the other types.
constexpr bool needs_double(ElementType type) {
  return is_double(type) || (holds_integers(type) && size_of(type) >= 4);
}
inline bool needs_double(const InputView& in, const InputView& out) {
  return needs_double(in.type()) || needs_double(out.type());
}

// f(a float, or a double)
template <class F>
auto in_precision(bool in_double, const F& f) {
  return in_double ? f(0.0) : f(0.0F);
}

// The least and the greatest value of an integer type, and 0 and 1 for floats.
std::array<double, 2> range_of(ElementType type);

// The key of a call, to which a function adds its own arguments.
PlanKey key_of(const char* function, const InputView& in, const OutputView& out, const Options& options);
PlanKey key_of(const char* function, const InputView& in, const OutputView& out,
               const image::FilterOptions& options);
PlanKey& operator<<(PlanKey& key, const Dims& dims);
PlanKey& operator<<(PlanKey& key, const Footprint& footprint);

}  // namespace bplg::detail::imaging
