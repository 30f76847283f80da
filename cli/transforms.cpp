#include "cli/transforms.hpp"

#include <bplg/algorithms/reference.hpp>

#include "cli/common.hpp"

namespace bplg::cli {
namespace {

using Family = Transform::Family;
using Kind = Parameter::Kind;

template <class FamilyOptions>
FamilyOptions narrow(const Settings& settings) {
  FamilyOptions options(static_cast<const FftOptions&>(settings));
  if constexpr (std::is_same_v<FamilyOptions, RfftOptions>) options.lengths = settings.lengths;
  if constexpr (std::is_same_v<FamilyOptions, DhtOptions>) options.separable = settings.separable;
  if constexpr (std::is_same_v<FamilyOptions, DctOptions>) {
    options.type = settings.type;
    options.orthogonalize = settings.orthogonalize;
  }
  return options;
}

template <class FamilyOptions, auto plan, auto reference>
Transform make(const char* name, Family family, const char* summary, const char* example) {
  return {name,
          family,
          summary,
          example,
          [](const InputView& in, const OutputView& out, const Settings& settings) {
            return plan(in, out, narrow<FamilyOptions>(settings));
          },
          [](const InputView& in, const OutputView& out, const Settings& settings) {
            reference(in, out, narrow<FamilyOptions>(settings));
          }};
}

std::vector<Transform> line_functions() {
  std::vector<Transform> all = transforms();
  all.push_back(make<Options, plan_wht, reference::wht>("wht", Family::plain, "", ""));
  all.push_back(
      {"scan", Family::plain, "", "",
       [](const InputView& in, const OutputView& out, const Settings& s) { return plan_scan(in, out, s); },
       [](const InputView& in, const OutputView& out, const Settings& s) { reference::scan(in, out, s); }});
  return all;
}

}  // namespace

const std::vector<Transform>& transforms() {
  static const std::vector<Transform> all = {
      make<FftOptions, plan_fft, reference::fft>("fft", Family::complex, "Fourier transform",
                                                 "signal.npy spectrum.npy --check"),
      make<FftOptions, plan_ifft, reference::ifft>("ifft", Family::complex, "Inverse Fourier transform",
                                                   "spectrum.npy signal.npy --device cpu"),
      make<RfftOptions, plan_rfft, reference::rfft>("rfft", Family::to_half,
                                                    "Fourier transform of real data: bins 0 to N/2",
                                                    "signal.npy half.npy --length 4096"),
      make<FftOptions, plan_irfft, reference::irfft>("irfft", Family::from_half, "Inverse of rfft",
                                                     "half.npy signal.npy --length 309"),
      make<DhtOptions, plan_dht, reference::dht>("dht", Family::hartley, "Hartley transform",
                                                 "image.npy hartley.npy --axes all"),
      make<DhtOptions, plan_idht, reference::idht>("idht", Family::hartley, "Inverse Hartley transform",
                                                   "hartley.npy image.npy --axes all"),
      make<DctOptions, plan_dct, reference::dct>("dct", Family::trigonometric,
                                                 "Cosine transform, types 1 to 4",
                                                 "image.npy cosines.npy --axes 0,1 --norm ortho"),
      make<DctOptions, plan_idct, reference::idct>("idct", Family::trigonometric, "Inverse cosine transform",
                                                   "cosines.npy image.npy --axes 0,1 --norm ortho"),
      make<DstOptions, plan_dst, reference::dst>("dst", Family::trigonometric, "Sine transform, types 1 to 4",
                                                 "signal.npy sines.npy --type 1"),
      make<DstOptions, plan_idst, reference::idst>("idst", Family::trigonometric, "Inverse sine transform",
                                                   "sines.npy signal.npy --type 1")};
  return all;
}

std::vector<std::string> function_names() {
  std::vector<std::string> names = {"solve"};
  for (const Transform& function : line_functions()) names.insert(names.end() - 1, function.name);
  return names;
}

Transform function_named(const std::string& name) {
  const std::vector<Transform> all = line_functions();
  return *std::find_if(all.begin(), all.end(),
                       [&](const Transform& function) { return name == function.name; });
}

std::vector<Parameter> transform_parameters(std::optional<Family> family) {
  std::vector<Parameter> all = {
      axes_parameter("A,B,...|all", "The axes to transform; by default the last"),
      {"--dtype", Kind::optional, "NAME", "Take the input as float32, float64, complex64 or complex128"}};
  if (family != Family::plain) {
    all.push_back({"--length", Kind::optional, "N,M,...",
                   family == Family::from_half
                       ? "The output's length along each axis; by default 2(bins - 1) along the last"
                       : "The length along each axis, to pad with zeros or truncate to"});
    all.push_back({"--norm", Kind::optional, "NAME", "backward (the default), ortho or forward"});
  }
  if (!family || family == Family::trigonometric) {
    all.push_back(
        {"--type", Kind::optional, "1|2|3|4", "The type of cosine or sine transform; by default 2"});
    all.push_back({"--orthogonalize", Kind::optional, "yes|no",
                   "Weigh the end terms; by default only with --norm ortho"});
  }
  if (!family || family == Family::hartley) {
    all.push_back(
        {"--separable", Kind::flag, "", "Over several axes, one 1-D Hartley transform after another"});
  }
  for (Parameter& parameter : common_parameters()) all.push_back(std::move(parameter));
  return all;
}

Settings read_settings(const Transform& transform, const Arguments& arguments, const Dims& shape) {
  Settings settings(common_options(arguments));
  settings.axes = read_axes(arguments, shape.size());
  settings.norm = static_cast<Norm>(arguments.choice("--norm", {"backward", "ortho", "forward"}).value_or(0));
  settings.type = 1 + arguments.choice("--type", {"1", "2", "3", "4"}).value_or(1);
  if (const auto answer = arguments.choice("--orthogonalize", {"yes", "no"}))
    settings.orthogonalize = *answer == 0;
  settings.separable = arguments.has("--separable");

  settings.lengths = arguments.numbers("--length", 1, Size{1} << 57);
  if (settings.lengths.empty()) {
    for (const int axis : settings.axes) settings.lengths.push_back(shape[axis]);
    if (transform.family == Family::from_half) {
      if (settings.lengths.back() < 2) detail::fail("irfft of fewer than 2 bins needs --length");
      settings.lengths.back() = 2 * (settings.lengths.back() - 1);
    }
  } else if (settings.lengths.size() != settings.axes.size()) {
    detail::fail("--length needs one number for each axis, which makes ", settings.axes.size(), ", but got ",
                 settings.lengths.size());
  }
  return settings;
}

std::vector<ElementType> read_types(const Arguments& arguments, ElementType otherwise) {
  constexpr ElementType types[] = {ElementType::float32, ElementType::float64, ElementType::complex64,
                                   ElementType::complex128};
  std::vector<ElementType> all;
  for (const int chosen : arguments.choices("--dtype", {"float32", "float64", "complex64", "complex128"}))
    all.push_back(types[chosen]);
  return all.empty() ? std::vector{otherwise} : all;
}

ElementType read_type(const Arguments& arguments, ElementType otherwise) {
  const std::vector<ElementType> types = read_types(arguments, otherwise);
  if (types.size() > 1)
    detail::fail("--dtype takes one type here, but got \"", arguments.text("--dtype"), "\"");
  return types.front();
}

ElementType input_type(const Transform& transform, const Arguments& arguments, ElementType stored) {
  const ElementType type = read_type(arguments, stored);
  if (transform.family != Family::from_half) return type;
  return is_double_precision(type) ? ElementType::complex128 : ElementType::complex64;
}

ElementType output_type(const Transform& transform, bool double_precision) {
  if (transform.family == Family::complex || transform.family == Family::to_half) {
    return double_precision ? ElementType::complex128 : ElementType::complex64;
  }
  return double_precision ? ElementType::float64 : ElementType::float32;
}

Dims output_shape(const Transform& transform, const Settings& settings, Dims shape) {
  for (std::size_t i = 0; i < settings.axes.size(); ++i) shape[settings.axes[i]] = settings.lengths[i];
  if (transform.family == Family::to_half) shape[settings.axes.back()] = settings.lengths.back() / 2 + 1;
  return shape;
}

}  // namespace bplg::cli
