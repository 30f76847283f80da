// What the numbered examples share: each runs on the CPU, or on the GPU if its argument is "cuda".
#pragma once

#include <bplg/algorithms/reference/compare.hpp>
#include <bplg/plan/options.hpp>

#include <iostream>
#include <random>
#include <string_view>
#include <vector>

// With host data and this option, a call copies to the GPU and back. Device data needs no option.
inline bplg::Options options_from(int argc, char** argv) {
  bplg::Options options;
  if (argc > 1 && std::string_view(argv[1]) == "cuda") options.device = bplg::Device::cuda();
  return options;
}

inline std::vector<float> noise(bplg::Size count) {
  static std::mt19937 engine;
  std::normal_distribution<float> normal;
  std::vector<float> values(count);
  for (float& value : values) value = normal(engine);
  return values;
}

// Prints how the two compare, and gives the program's exit status.
inline int verdict(const std::vector<float>& actual, const std::vector<double>& expected) {
  const bplg::Comparison comparison = bplg::compare(bplg::view(actual), bplg::view(expected));
  std::cout << comparison << '\n';
  return comparison.relative_error < 1e-6 ? 0 : 1;
}
