#include <bplg/algorithms/butterfly/linewise.hpp>
#include <bplg/algorithms/butterfly/volumes.hpp>

#include <numeric>

namespace bplg::detail {
namespace {

bool is_in_place(const Arrays& arrays, const InputView& in) {
  return std::any_of(arrays.outputs.begin(), arrays.outputs.end(),
                     [&](const OutputView& out) { return shares_memory(in, out); });
}

}  // namespace

std::vector<int> volume_axes(const Options& options, int rank, std::size_t count, const char* function) {
  std::vector<int> axes(std::min<std::size_t>(count, rank));
  std::iota(axes.begin(), axes.end(), rank - static_cast<int>(axes.size()));
  if (!options.axes.empty()) axes = resolve_axes(options, rank);
  if (axes.size() != count)
    fail(function, " works along ", count, count == 1 ? " axis" : " axes", ", but got ", axes.size());
  return axes;
}

bool shares_memory(const InputView& in, const OutputView& out) {
  return in.data() != nullptr && in.data() == out.data() && in_place(in, out);
}

void copy_array(Planner& planner, Operand from, Operand to) {
  const int bytes = size_of(from.type);
  Chain chain;
  chain.steps = {bytes == 1   ? make_pointwise<std::uint8_t>(Resize{})
                 : bytes == 2 ? make_pointwise<std::uint16_t>(Resize{})
                 : bytes == 4 ? make_pointwise<std::int32_t>(Resize{})
                              : make_pointwise<std::int64_t>(Resize{})};
  from.type = to.type = chain.steps.front().input.arrays.front();
  planner.sweep(std::move(chain), {from}, {to});
}

Operand copied(Planner& planner, const Operand& array) {
  Operand copy = planner.scratch(array.type, array.shape, array.strides);
  copy_array(planner, as_parts(array), as_parts(copy));
  return copy;
}

Plan plan_volume(const Arrays& arrays, const Options& options, const std::string& name, std::size_t rank,
                 const std::function<Step(const std::vector<int>&, Size)>& make) {
  const Dims& wanted = arrays.outputs.front().shape();
  const std::vector<int> axes =
      rank == 0 ? std::vector<int>() : volume_axes(options, wanted.size(), rank, name.c_str());
  Planner planner(options, arrays.all_read(), arrays.outputs);

  // Along the operator's axes the inputs have the length of the longest.
  Dims shape = wanted;
  for (const int axis : axes) {
    shape[axis] = 1;
    for (const InputView& in : arrays.inputs) {
      const int own = axis - (wanted.size() - in.rank());
      if (own >= 0 && own < in.rank() && in.shape()[own] != 1) shape[axis] = in.shape()[own];
    }
  }
  Chain chain;
  chain.steps = {make(axes, axes.empty() ? 0 : shape[axes.back()])};
  bind_tables(planner, chain, arrays.inputs.size());
  const Step& step = chain.steps.front();
  if (step.kind == Kind::window && shape != wanted)
    fail(name, " keeps the shape ", shape, " of its input, but the output has shape ", wanted);

  std::vector<Operand> inputs, outputs;
  for (std::size_t i = 0; i < arrays.outputs.size(); ++i)
    outputs.push_back(planner.output(static_cast<int>(i)));
  for (std::size_t i = 0; i < arrays.inputs.size(); ++i) {
    Operand input = planner.input(static_cast<int>(i));
    if (step.volume->shape.updates) {
      if (i >= outputs.size() || input.type != outputs[i].type || shape != wanted)
        fail(name, " updates its lines, so each output needs the type and the shape of its input");
      copy_array(planner, broadcast(input, shape), outputs[i]);
      input = outputs[i];
    } else if (rank > 0 && is_in_place(arrays, arrays.inputs[i])) {
      input = copied(planner, input);
    }
    inputs.push_back(broadcast(input, shape));
  }
  planner.sweep(std::move(chain), std::move(inputs), std::move(outputs));
  return planner.finish();
}

void describe(PlanKey& key, const Arrays& arrays, const VolumeOptions& options) {
  const Footprint& footprint = options.footprint;
  key << options.border << options.constant
      << std::vector<Size>(footprint.shape.begin(), footprint.shape.end())
      << std::vector<char>(footprint.mask.begin(), footprint.mask.end());
  for (const InputView& in : arrays.inputs) key << is_in_place(arrays, in);
}

}  // namespace bplg::detail
