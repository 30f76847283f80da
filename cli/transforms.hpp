// The transforms as the command line sees them: their options, and the output that those imply.
#pragma once

#include <bplg/algorithms/all.hpp>

#include "cli/command.hpp"

namespace bplg::cli {

// The options of every transform at once; each takes those that it knows.
struct Settings : FftOptions {
  using FftOptions::FftOptions;

  std::vector<Size> lengths;
  int type = 2;
  std::optional<bool> orthogonalize;
  bool separable = false;
};

struct Transform {
  enum class Family { complex, to_half, from_half, hartley, trigonometric, plain };

  const char* name;
  Family family;
  const char* summary;
  const char* example;  // what follows the name
  Plan (*plan)(const InputView&, const OutputView&, const Settings&);
  void (*reference)(const InputView&, const OutputView&, const Settings&);
};

// Those that are commands.
const std::vector<Transform>& transforms();

// What `explain` and `tune` take: the transforms; wht and scan, which are of the plain family; and solve.
std::vector<std::string> function_names();
Transform function_named(const std::string& name);  // any of those but solve

// The options of one family, or of them all.
std::vector<Parameter> transform_parameters(std::optional<Transform::Family> family);

// The axes are counted from 0, and there is a length for each.
Settings read_settings(const Transform& transform, const Arguments& arguments, const Dims& shape);

// Each type that --dtype lists, or else the one given.
std::vector<ElementType> read_types(const Arguments& arguments, ElementType otherwise);
ElementType read_type(const Arguments& arguments, ElementType otherwise);

// The type to convert an input of type `stored` to, given --dtype.
ElementType input_type(const Transform& transform, const Arguments& arguments, ElementType stored);

ElementType output_type(const Transform& transform, bool double_precision);
Dims output_shape(const Transform& transform, const Settings& settings, Dims shape);

constexpr bool is_double_precision(ElementType type) {
  return type == ElementType::float64 || type == ElementType::complex128;
}

// The relative L2 error that a transform keeps under.
constexpr double error_limit(ElementType type) { return is_double_precision(type) ? 2e-15 : 1e-6; }

}  // namespace bplg::cli
