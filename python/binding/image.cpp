// The image toolbox, behind one function: image(name, inputs, outputs, axes, context, key, settings).
// `settings` has the function's other arguments by name, and `key` is bytes that differ whenever they do.
#include <bplg/algorithms/image.hpp>
#include <bplg/plan/overlap.hpp>

#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>

#include <list>

#include "python/binding/offer.hpp"

namespace bplg::python {
namespace {

using namespace image;

// Reads them with the GIL, and gives a function that plans without it.
class Settings {
 public:
  using Make = std::function<Plan()>;

  Settings(nb::dict given, const Options& options, const std::vector<InputView>& inputs,
           const std::vector<OutputView>& outputs)
      : given_(std::move(given)),
        options_(options),
        inputs_(inputs),
        outputs_(outputs),
        in_(inputs.at(0)),
        out_(outputs.at(0)) {}

  Make planner(std::string_view name) {
    if (name == "lookup") return with(plan_lookup, array("table"), options_);
    if (name == "mean") return with(plan_mean, options_);
    if (name == "dither") return with(plan_dither, options_);
    if (name == "correlate") return with(plan_correlate, array("weights"), filter());
    if (name == "convolve") return with(image::plan_convolve, array("weights"), filter());
    if (name == "uniform_filter")
      return with(plan_uniform_filter, Dims(get<std::vector<Size>>("size")), filter());
    if (name == "sobel") return with(plan_sobel, get<int>("axis"), filter());
    if (name == "median_filter") return with(plan_median_filter, footprint(), filter());
    if (name == "grey_erosion") return morphology(plan_grey_erosion);
    if (name == "grey_dilation") return morphology(plan_grey_dilation);
    if (name == "grey_opening") return morphology(plan_grey_opening);
    if (name == "grey_closing") return morphology(plan_grey_closing);
    if (name == "radon") return with(plan_radon, projection());
    if (name == "iradon")
      return with(plan_iradon, IradonOptions{projection(), choice<RadonFilter>("filter"),
                                             choice<Interpolation>("interpolation")});
    if (name == "adjust") {
      using Range = std::optional<std::array<double, 2>>;
      return with(plan_adjust, AdjustOptions{options_, get<Range>("in_range"), get<Range>("out_range"),
                                             get<double>("gamma")});
    }
    if (name == "gaussian_filter") {
      return with(plan_gaussian_filter, numbers("sigma"),
                  GaussianOptions{filter(), integers("order"), get<double>("truncate"), integers("radius")});
    }
    if (name == "edges") {
      return with(plan_edges, EdgeOptions{options_, get<std::optional<double>>("threshold"),
                                          choice<Direction>("direction"), get<bool>("thinning")});
    }
    if (name == "regional_maxima")
      return with(plan_regional_maxima,
                  MaximaOptions{options_, get<int>("connectivity"), footprint(), get<bool>("allow_borders")});
    if (name == "rank_filter")
      return [this, rank = get<Size>("rank"), shape = footprint(), options = filter()] {
        return plan_rank_filter(in_, rank, shape, out_, options);
      };
    if (name == "linear_combination") {
      return [this, weights = numbers("weights"),
              options = CombinationOptions{options_, get<double>("offset")}] {
        return plan_linear_combination(weights, inputs_, out_, options);
      };
    }
    if (name != "distance_transform_edt") detail::fail("the image toolbox has no function ", name);
    return [this, options = DistanceOptions{options_, numbers("sampling")}] {
      return outputs_.size() == 1 ? plan_distance_transform_edt(in_, out_, options)
                                  : plan_distance_transform_edt(in_, out_, outputs_[1], options);
    };
  }

 private:
  template <class T>
  T get(const char* name) const {
    return nb::cast<T>(given_[name]);
  }
  template <class Enum>
  Enum choice(const char* name) const {
    return static_cast<Enum>(get<int>(name));
  }
  std::vector<double> numbers(const char* name) const { return get<std::vector<double>>(name); }
  std::vector<int> integers(const char* name) const { return get<std::vector<int>>(name); }
  const InputView& array(const char* name) { return array_.emplace(nb::object(given_[name])).input(); }

  template <class Function, class Own>
  Make with(Function plan, const Own& options) const {
    return [this, plan, options] { return plan(in_, out_, options); };
  }
  template <class Function, class Argument, class Own>
  Make with(Function plan, const Argument& argument, const Own& options) const {
    return [this, plan, argument, options] { return plan(in_, argument, out_, options); };
  }

  FilterOptions filter() const {
    FilterOptions options{options_, {}, get<double>("cval"), integers("origin")};
    for (const int mode : integers("mode")) options.mode.push_back(static_cast<Border>(mode));
    if (given_.contains("method")) options.policy.emplace().method = get<std::string>("method");
    return options;
  }
  Footprint footprint() const { return {get<std::vector<Size>>("shape"), get<std::vector<bool>>("mask")}; }
  Make morphology(decltype(&plan_grey_erosion) plan) const {
    return with(plan, footprint(), MorphologyOptions{filter(), numbers("structure")});
  }
  RadonOptions projection() const {
    return {options_, numbers("theta"), get<bool>("circle"), get<double>("scale")};
  }

  nb::dict given_;
  const Options& options_;
  const std::vector<InputView>& inputs_;
  const std::vector<OutputView>& outputs_;
  const InputView& in_;
  const OutputView& out_;
  std::optional<Array> array_;
};

void call_image(std::string_view name, const nb::list& sources, const nb::list& results, Axes axes,
                const Context& context, const nb::bytes& settings_key, nb::dict given) {
  // Each must outlive those after it.
  struct Held : std::list<Array> {
    ~Held() {
      while (!empty()) pop_back();
    }
  } held;
  std::vector<InputView> inputs;
  std::vector<OutputView> outputs;
  Arrays arrays;
  for (const nb::handle source : sources) inputs.push_back(held.emplace_back(source).input());
  for (const nb::handle result : results) outputs.push_back(held.emplace_back(result).output());
  for (const Array& array : held) arrays.views.push_back(&array.input());
  arrays.needs_in_place_plan = inputs.at(0).data() == outputs.at(0).data();

  const PythonCall call(std::move(axes), context);
  Options options = call.options;
  Settings settings(std::move(given), options, inputs, outputs);
  const Settings::Make make = settings.planner(name);
  detail::PlanKey key(detail::text("bplg.image.", name), options, arrays.views);
  (key << inputs.size() << arrays.needs_in_place_plan).add_bytes(settings_key.data(), settings_key.size());
  const auto execute = [&](const Plan& plan) {
    plan.execute(arrays.views.data(), static_cast<int>(arrays.views.size()), options.run);
  };
  const nb::gil_scoped_release released;
  run(
      call, options, [&] { return key; }, [&] { return arrays; }, make, execute,
      [&] { execute(detail::cached_plan(key, make)); });
}

}  // namespace

void bind_image(nb::module_& module) {
  module.def("image", call_image);
  module.def("radon_bins", radon_bins);
}

}  // namespace bplg::python
