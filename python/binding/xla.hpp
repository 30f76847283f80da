// The functions that XLA may call, through one handler of its foreign function interface (FFI).
// A custom call has one attribute, the JSON text [name, axes, threads, settings]. That describes it wholly,
// so an executable that was cached or exported runs in any process.
#pragma once

#include <bplg/algorithms/tridiagonal.hpp>

#include "python/binding/call.hpp"

namespace bplg::python {

// Of an axis of Poisson's box: the spacing, the two boundaries, the grid and the widths.
using AxisOfBox = std::tuple<double, std::string, std::string, std::string, std::vector<double>>;

// Hands out a custom call's arguments in order. It is defined in xla.cpp, with each T that `next` takes.
class XlaArguments;
template <class T>
T next(XlaArguments& arguments);

void add_xla_function(const char* name, std::function<void(const Call&, XlaArguments&)> function);

template <class... Parameters>
void offer_to_xla(const char* name, const std::function<void(const Call&, Parameters...)>& function) {
  add_xla_function(name, [function](const Call& call, XlaArguments& given) {
    const std::tuple<std::decay_t<Parameters>...> arguments{next<std::decay_t<Parameters>>(given)...};
    std::apply([&](const auto&... each) { function(call, each...); }, arguments);
  });
}

void bind_xla(nb::module_& module);

}  // namespace bplg::python
