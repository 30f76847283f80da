#include <bplg/core/immortal.hpp>
#include <bplg/gpu/plan/access.hpp>
#include <bplg/gpu/plan/pass.hpp>

#include <algorithm>

namespace bplg::detail::gpu {
namespace {

int values_of(const std::vector<PortAt>& ports) {
  int values = 0;
  for (const PortAt& port : ports) values += port.width;
  return values;
}

bool same_ports(const std::vector<PortAt>& a, const std::vector<PortAt>& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](const PortAt& x, const PortAt& y) {
    return x.direction == y.direction && x.width == y.width && x.offset == y.offset;
  });
}

// Whether a read may wrap round to another node's element. A Mirror's does not: its node 0 reads n as 0.
bool wraps_to_others(const Routing& routing, Size length) {
  const auto keeps_to_its_node = [&](const PortAt& port) {
    const bool mirrors = port.direction == -1 && port.width == 1 && port.offset == length &&
                         routing.nodes <= length && routing.from.front().offset == 0;
    return mirrors || is_inside(port, routing.nodes, length);
  };
  return routing.edge == Edge::wrap &&
         !std::all_of(routing.from.begin(), routing.from.end(), keeps_to_its_node);
}

}  // namespace

int StagePlan::values() const {
  return work == Work::route ? std::max(values_of(step->routing.from), values_of(step->routing.to)) : radix;
}

int StagePlan::run_length(Side side) const {
  if (functions(side).empty()) return 1;
  const Pointwise& outermost = side == Side::read ? before.front() : after.back();
  if (outermost.role != Pointwise::Role::route) return 1;
  const Routing& routing = outermost.step->routing;
  return values_of(side == Side::read ? routing.from : routing.to);
}

Size StagePlan::node_bytes() const {
  if (work != Work::route) return Size{radix} * value_bytes();
  return std::max(values_of(step->routing.from) * input.bytes, values_of(step->routing.to) * output.bytes);
}

Size StagePlan::listed() const {
  // Left in the list, a mirror's odd node would put every later line's accesses across sector boundaries.
  return work == Work::route && chunk == nodes && chunk > 1 && chunk % 2 == 1 ? chunk - 1 : chunk;
}

bool StagePlan::works_in_place() const {
  switch (work) {
    case Work::copy:
      return true;
    case Work::butterfly:
      return joined.empty() && (!step->interleaved || nodes == 1);
    case Work::stencil:
      return step->active != Active::everywhere;
    case Work::route:
      break;
  }
  return input_length == output_length && same_ports(step->routing.from, step->routing.to) &&
         !wraps_to_others(step->routing, input_length);
}

const Step* PassPlan::leader() const {
  for (const StagePlan& stage : stages) {
    if (stage.work == StagePlan::Work::butterfly || stage.work == StagePlan::Work::stencil)
      return stage.preceding.empty() ? stage.step : stage.preceding.front().step;
  }
  return nullptr;
}

const Policy& PassPlan::policy() const {
  return leader() != nullptr ? leader()->policy.policy : immortal<const Policy>();
}

int PassPlan::value_bytes() const {
  int bytes = 1;
  for (const StagePlan& stage : stages) bytes = std::max(bytes, stage.value_bytes());
  return bytes;
}

std::vector<int> PassPlan::axes() const {
  std::vector<int> all;
  for (const StagePlan& stage : stages) {
    if (all.empty() || all.back() != stage.sweep->chain.axis) all.push_back(stage.sweep->chain.axis);
  }
  return all;
}

bool PassPlan::works_in_place() const {
  if ((reads_input && first_sweep().chain.lead != 0) || (writes_output && last_sweep().chain.skip != 0))
    return false;
  if (!cut.read) return stages.size() == 1 && stages.front().works_in_place();
  // Only the shortest spans of an interleaved network move a part elsewhere.
  return cut.base > 1 || !leader()->interleaved || reads_reordered;
}

Size step_of(const StagePlan& stage, const Cut& cut, Side side) {
  const StagePlan& at = side == Side::write ? stage.last() : stage;
  const bool divided = (at.step->kind == Kind::merge) == (side == Side::read);
  return divided && at.step->interleaved ? at.nodes : at.span / cut.base;
}

StagePlan copy_stage(const Sweep& sweep, const ValueType& type, Size length) {
  StagePlan stage;
  stage.sweep = &sweep;
  stage.input = stage.output = type;
  stage.input_length = stage.output_length = stage.nodes = stage.chunk = length;
  return stage;
}

void add_copy(PassPlan& pass, Side side) {
  // A copy that only moves data keeps all its loads in flight. But the functions of a pass in parts count the
  // whole line, so they must stay on the side of global memory, as must a Route.
  const bool takes_functions = pass.cut.read || pass.end_stage(side).run_length(side) > 1;
  if (side == Side::read) {
    StagePlan& next = pass.stages.front();
    StagePlan copy = takes_functions ? copy_stage(*next.sweep, next.input, next.input_length)
                                     : copy_stage(*next.sweep, next.read_type(), next.read_length());
    if (takes_functions) copy.before.swap(next.before);
    pass.stages.insert(pass.stages.begin(), std::move(copy));
  } else {
    StagePlan& previous = pass.stages.back();
    StagePlan copy = takes_functions
                         ? copy_stage(*previous.sweep, previous.last().output, previous.output_length)
                         : copy_stage(*previous.sweep, previous.written_type(), previous.written_length());
    if (takes_functions) copy.after.swap(previous.after);
    pass.stages.push_back(std::move(copy));
  }
}

}  // namespace bplg::detail::gpu
