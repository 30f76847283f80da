#include "python/binding/traced_steps.hpp"

#include <bplg/algorithms/butterfly/transforms.hpp>
#include <bplg/algorithms/butterfly/volumes.hpp>
#include <bplg/runtime/headers.hpp>

#include <nlohmann/json.hpp>

#include <map>

#include "python/binding/array.hpp"
#include "python/binding/cpu_compiler.hpp"

namespace bplg::python {
namespace {

using namespace detail;  // NOLINT(google-build-using-namespace)
using Json = nlohmann::json;

template <class Enum>
Enum one_named(const Json& name, std::initializer_list<const char*> names) {
  const auto found = std::find(names.begin(), names.end(), name.get<std::string>());
  if (found == names.end()) fail("an operator's description has the unknown name ", name.dump());
  return static_cast<Enum>(found - names.begin());
}

ValueType value_type_of(const Json& given) {
  ValueType type{given.at("spelling"), given.at("bytes")};
  for (const Json& name : given.at("members")) type.arrays.push_back(type_named(name.get<std::string>()));
  return type;
}

std::vector<PortAt> ports_of(const Json& given) {
  std::vector<PortAt> ports;
  for (const Json& port : given) ports.push_back({port.at(0), port.at(1)});
  return ports;
}

void add_routing(Step& step, const Json& given) {
  Wiring wiring{step.output_length, given.at("nodes")};
  wiring.wraps = given.at("wraps");
  const std::vector<PortAt> from = ports_of(given.at("reads")), to = ports_of(given.at("writes"));
  if (std::max(from.size(), to.size()) > Wiring::max_ports)
    fail(step.name, " has more than ", Wiring::max_ports, " ports on one side; use wider ones");
  for (std::size_t i = 0; i < from.size(); ++i) wiring.from[i] = given.at("reads")[i].at(2);
  for (std::size_t i = 0; i < to.size(); ++i) wiring.to[i] = given.at("writes")[i].at(2);
  wire(step, from, to, wiring);
}

void add_tree_facts(TreeFacts& tree, const Json& given) {
  tree.summary_bytes = given.at("summary");
  tree.merge_bytes = tree.fold_bytes = given.at("factors");
  tree.context_bytes = given.at("context");
  tree.accumulator_bytes = sizeof(Nothing);
  tree.reduces = given.at("reduces");
  tree.causal = given.at("causal");
  tree.takes_at = given.at("takes_at");
}

// Its tables come first among its members.
Bytes object_of(const Json& given, const std::vector<InputView>& tables) {
  Bytes object;
  for (const int argument : given.at("tables")) {
    const InputView& view = tables.at(argument);
    const Bytes header = bytes_of(TableHeader{table_mark, nullptr, view.size() * size_of(view.type()),
                                              static_cast<int>(view.type()), argument});
    object.insert(object.end(), header.begin(), header.end());
  }
  for (const std::byte byte : given.at("numbers")) object.push_back(byte);
  return object;
}

class Builder {
 public:
  Builder(const Json& description, const Arrays& arrays, Device device)
      : given_(description), arrays_(arrays) {
    std::vector<std::string> programs;
    for (const Json& line : given_.at("lines")) {
      for (const Json& step : line.at("steps")) {
        if (step.contains("transform")) continue;
        if (device.is_cpu())
          programs.push_back(step.at("program"));
        else
          add_operator_header(step.at("header").get<std::string>(), step.at("source").get<std::string>());
      }
    }
    const std::vector<CompiledLoops> compiled = compile_for_cpu(programs);
    for (std::size_t i = 0; i < programs.size(); ++i) loops_[programs[i]] = compiled[i];
  }

  // Along each axis in turn.
  void build_next(Line& line) {
    const Json& given = given_.at("lines").at(lines_built_++);
    line.length = given.at("padded");
    line.needed = std::min(line.needed, line.length);
    line.reversed = given_.at("reversed");
    given.at("fill").get_to(line.chain.fill);
    for (const Json& step : given.at("steps"))
      step.contains("transform") ? add_transform(line, step) : line.add(line_step(step, line.length));
    line.length = given.at("length");
  }

  Step volume_step(const Json& step, const std::vector<int>& axes) const {
    const Json& given = step.at("volume");
    Step made = erased(step);
    Volume volume;
    if (made.kind == Kind::window) {
      Borders borders{
          {one_named<Border>(given.at("border"), {"reflect", "constant", "nearest", "mirror", "wrap"})}};
      const std::uint64_t bits = given.at("constant");  // JSON has no infinity
      std::memcpy(&borders.constant, &bits, sizeof bits);
      volume =
          window_over(axes, {given.at("extents").get<std::vector<Size>>(), given.at("mask")}, {}, borders);
      volume.folds = given.at("folds");
    }
    volume.axes = axes;
    volume.count = given.at("count");
    volume.skew = step.value("skew", 0);
    volume.branches = volume.skew != 0;
    volume.state_bytes = step.value("state_bytes", 0);
    volume.cpu = loops_of(step).volume;
    return with_volume(std::move(made), std::move(volume), axes.size());
  }

 private:
  CompiledLoops loops_of(const Json& step) const {
    const auto found = loops_.find(step.at("program").get<std::string>());
    return found != loops_.end() ? found->second : CompiledLoops{&typeid(Builder)};
  }

  Step erased(const Json& given) const {
    Step step;
    step.kind = one_named<Kind>(given.at("kind"), {"merge", "split", "stencil", "route", "map", "tree",
                                                   "line", "window", "gather", "serial"});
    step.name = given.at("name");
    step.spelling = given.at("spelling");
    step.input = value_type_of(given.at("input"));
    step.state = step.output = value_type_of(given.at("output"));
    step.type = loops_of(given).type;
    step.object = object_of(given, arrays_.tables);
    adopt_tables(step);
    return step;
  }

  Step line_step(const Json& given, Size length) const {
    Step step = erased(given);
    step.input_length = step.segment = length;
    step.output_length = given.at("length");
    for (const Json& type : given.at("beside")) step.beside_types.push_back(value_type_of(type));
    if (given.contains("state")) {
      step.state = value_type_of(given.at("state"));
      step.enters = given.at("enters");
      step.leaves = given.at("leaves");
    }
    step.interleaved = given.value("interleaved", false);
    step.active =
        one_named<Active>(given.value("active", "Everywhere"), {"Everywhere", "Thinning", "Filling"});
    step.radices = given.value("radices", 0ULL);
    if (given.contains("route")) add_routing(step, given.at("route"));
    if (given.contains("tree")) add_tree_facts(step.tree, given.at("tree"));

    const CompiledLoops loops = loops_of(given);
    step.cpu = loops.lines;
    step.tree.cpu = loops.tree;
    if (loops.fusion != nullptr) step.fusions = {loops.fusion};
    return step;
  }

  static void add_transform(Line& line, const Json& given) {
    const auto which =
        one_named<Transform>(given.at("transform"), {"fft", "rfft", "irfft", "dht", "dct", "dst", "wht"});
    const TransformSettings settings{given.at("inverse"),
                                     one_named<Norm>(given.at("norm"), {"backward", "ortho", "forward"}),
                                     given.at("type"), given.at("length"), given.at("scale")};
    const ElementType input = type_named(given.at("input").get<std::string>());
    (size_of(part_type(input)) == sizeof(double)
         ? append_transform<double>
         : append_transform<float>)(line, which, settings, !holds_complex(input));
  }

  const Json& given_;
  const Arrays& arrays_;
  std::map<std::string, CompiledLoops> loops_;  // by program
  std::size_t lines_built_ = 0;
};

}  // namespace

Plan plan_traced(std::string_view description, const std::vector<InputView>& read,
                 const std::vector<OutputView>& outputs, const Options& options) {
  const Json given = Json::parse(description);
  const std::size_t inputs = given.at("inputs"), tables = given.at("tables");
  if (inputs + tables > read.size() || outputs.empty())
    fail("an operator's description does not match its arrays");
  const auto beside = read.begin() + static_cast<std::ptrdiff_t>(inputs);
  const auto first_table = read.end() - static_cast<std::ptrdiff_t>(tables);
  const Arrays arrays{{read.begin(), beside}, {beside, first_table}, outputs, {first_table, read.end()}};
  Builder builder(given, arrays, options.device.value_or(Device::cpu()));

  const Json& first = given.at("lines").at(0).at("steps").at(0);
  if (!first.contains("volume"))
    return plan_lines(arrays, options, true, [&](Line& line) { builder.build_next(line); });
  return plan_volume(
      arrays, options, first.at("name"), options.axes.size(),
      [&](const std::vector<int>& axes, Size /*length*/) { return builder.volume_step(first, axes); });
}

}  // namespace bplg::python
