// The options that only some functions have, such as --norm and --op: their help, and their values.
#pragma once

#include <bplg/algorithms/all.hpp>

#include "cli/command.hpp"

namespace bplg::cli {

// The options of every function at once; each takes those that it knows.
struct Settings : FftOptions {
  using FftOptions::FftOptions;

  std::vector<Size> lengths;  // the output's, one for each axis; for rfft, those of its real side
  int type = 2;
  std::optional<bool> orthogonalize;
  bool separable = false;

  ConvolveMode mode = ConvolveMode::full;
  std::vector<Size> filter_lengths;  // one for each axis, of a filter with the input's type
  std::optional<InputView> filter;   // or any other
  bool prepared = false;

  double scale = 1;
  std::uint64_t modulus = 0;
  std::optional<std::uint64_t> generator;

  Operation op = Operation::sum;
  bool reverse = false;
  bool exclusive = false;

  bool periodic = false;
  TridiagonalMethod method = TridiagonalMethod::automatic;
  bool shared = false;

  // Each has an entry for every axis, or one for all.
  std::vector<std::pair<Boundary, Boundary>> boundaries;
  std::vector<Grid> grids;
  std::vector<PoissonAxis> cells;  // their spacing or their widths alone
  double shift = 0;
};

// All such options but --length, which means something else to `tune`; or those with these names.
std::vector<Parameter> setting_parameters();
std::vector<Parameter> setting_parameters(const std::vector<std::string>& names);

// Their values, with the device and the threads. The axes and `lengths` depend on the array, and stay empty.
Settings read_settings(const Arguments& arguments);

// For the settings' axes.
std::vector<PoissonAxis> box_of(const Settings& settings);

// As the library's options of one family, such as ScanOptions.
template <class Family>
Family narrow(const Settings& settings) {
  Family options(static_cast<const Options&>(settings));
  if constexpr (std::is_base_of_v<FftOptions, Family>) options.norm = settings.norm;
  if constexpr (std::is_same_v<Family, RfftOptions>) {
    options.lengths = settings.lengths;
  } else if constexpr (std::is_same_v<Family, DhtOptions>) {
    options.separable = settings.separable;
  } else if constexpr (std::is_same_v<Family, DctOptions>) {
    options.type = settings.type;
    options.orthogonalize = settings.orthogonalize;
  } else if constexpr (std::is_same_v<Family, ConvolveOptions>) {
    options.mode = settings.mode;
  } else if constexpr (std::is_same_v<Family, WhtOptions>) {
    options.scale = settings.scale;
  } else if constexpr (std::is_same_v<Family, NttOptions>) {
    options.modulus = settings.modulus;
    options.generator = settings.generator;
  } else if constexpr (std::is_same_v<Family, ScanOptions>) {
    options.op = settings.op;
    options.reverse = settings.reverse;
    options.exclusive = settings.exclusive;
  } else if constexpr (std::is_same_v<Family, ReduceOptions>) {
    options.op = settings.op;
  } else if constexpr (std::is_same_v<Family, RecurrenceOptions>) {
    options.reverse = settings.reverse;
  } else if constexpr (std::is_same_v<Family, TridiagonalOptions>) {
    options.periodic = settings.periodic;
    options.method = settings.method;
  } else if constexpr (std::is_same_v<Family, PoissonOptions>) {
    options.box = box_of(settings);
    options.shift = settings.shift;
  }
  return options;
}

}  // namespace bplg::cli
