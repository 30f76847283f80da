// From the structs of C to the types of C++. Each conversion refuses what it cannot read, by the given name.
#pragma once

#include <c/guard.hpp>

#include <limits>

namespace bplg::detail::c {

// The constants of C count from 0 in the order of `choices`, whatever values those have in C++.
template <class T>
T choice(int value, const char* name, std::initializer_list<T> choices) {
  if (value < 0 || value >= static_cast<int>(choices.size()))
    fail(name, " is ", value, ", which is none of its constants");
  return choices.begin()[value];
}

template <class T>
T or_default(T value, T otherwise) {
  return value != 0 ? value : otherwise;
}

inline constexpr Size any_count = std::numeric_limits<Size>::max();

// A list with a value for each axis is short, so a count that is garbage is refused before it is followed.
void check_list(const void* values, Size count, const char* name, Size most = max_rank);

template <class List>
auto list_of(const List& list, const char* name, Size most = max_rank) {
  check_list(list.values, list.count, name, most);
  return std::vector(list.values, list.values + list.count);
}

Device device_of(const bplg_device& device);
ElementType type_of(int type, const char* name);

// An input converts from it.
OutputView view_of(const bplg_array* array, const char* name);

// A null pointer is a struct of zeros.
template <class Given>
Given given_or_zeros(const Given* given) {
  return given != nullptr ? *given : Given{};
}

void set_common(Options& options, const bplg_ints& axes, const bplg_device& device);

// Options of C++, with the two members that all have.
template <class Own, class Given>
Own common_options(const Given& given) {
  Own own;
  set_common(own, given.axes, given.device);
  return own;
}

inline Options options_of(const bplg_options& given) { return common_options<Options>(given); }

// The body of a planner of one input and one output.
template <class Own, class Given>
bplg_code planned(bplg_plan* plan, Plan (*planner)(const InputView&, const OutputView&, const Own&),
                  const bplg_array* in, const bplg_array* out, const Given* options,
                  Own (*convert)(const Given&)) noexcept {
  return planned(plan, [&] {
    return planner(view_of(in, "in"), view_of(out, "out"), convert(given_or_zeros(options)));
  });
}

}  // namespace bplg::detail::c
