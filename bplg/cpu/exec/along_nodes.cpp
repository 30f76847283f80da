// A Map or a Route along lines: packs of consecutive nodes wherever every port is within its array, and
// single nodes before and after those.
#include <bplg/cpu/exec/step_executor.hpp>
#include <bplg/cpu/exec/threads.hpp>
#include <bplg/cpu/exec/weights.hpp>

namespace bplg::detail::cpu {
namespace {

Size divide_down(Size n, Size divisor) { return n >= 0 ? n / divisor : -divide_up(-n, divisor); }

// Narrows `nodes` to those whose ports lie in [0, length).
void keep_inside(Range& nodes, const std::vector<PortAt>& ports, Size length) {
  for (const PortAt& port : ports) {
    // How many of its own widths the port can move down, and up, from node 0.
    const Size down = divide_down(port.offset, port.width);
    const Size up = divide_down(length - port.width - port.offset, port.width);
    nodes.begin = std::max(nodes.begin, -(port.direction > 0 ? down : up));
    nodes.end = std::min(nodes.end, (port.direction > 0 ? up : down) + 1);
  }
}

// The first of the inner nodes.
Range packed_nodes(const Step& step, Range nodes, int lanes) {
  // An array that rides along may be the output, so a Map must not take an element twice.
  if (!step.beside.empty()) nodes.end -= nodes.end % lanes;
  return nodes.size() >= lanes ? nodes : Range{nodes.begin, nodes.begin};
}

class NodesAlong final : public StepExecutor {
 public:
  NodesAlong(const Step& step, const Loops& loops, const Loops& scalars) : step_(step), loops_(loops) {
    const StageWeights weights(step);
    const Range inner = inner_nodes(step, weights.nodes());
    const Range packed = packed_nodes(step, inner, loops.lanes);
    if (packed.size() > 0) packed_ = PackedNodes(step, loops, weights, packed);
    const auto add_singles = [&](Loop loop, Range nodes) {
      if (nodes.size() == 0) return;
      singles_.push_back({loop, nodes, scalar_weights(step, weights, nodes)});
      needs.tables += singles_.back().weights.size();
    };
    add_singles(scalars.single_checked, {0, inner.begin});
    add_singles(scalars.single, {packed.end, inner.end});
    add_singles(scalars.single_checked, {inner.end, weights.nodes()});
    line_bytes_ = step.input_length * step.input.bytes;
    needs.scratch = packed_.scratch_bytes();
    needs.tables += packed_.table_bytes();
    // A single node costs as much as a pack, and transposing the lines about half as much again as each pack.
    needs.inefficient =
        2 * (weights.nodes() - packed.size()) * loops.lanes >= std::max<Size>(packed.size(), 1);
    passes = {{{}, packed_.is_factored() ? "factored weights" : ""}};
  }

  void run(const Block& block) const override {
    Call call(step_);
    call.tiles = block.lines;
    call.problem = {0, 0, block.problem_step};
    call.from = block.from;
    call.to = block.to;
    call.beside = block.beside;

    parallel_for(useful_threads(block.team.threads, line_bytes_), packed_.pieces(),
                 [&](Size begin, Size end, int share) {
                   packed_.run(block.call, loops_.along, call, {begin, end}, block.team.scratch_of(share));
                 });
    for (const Singles& singles : singles_) {
      call.weights = Address::of(singles.weights.data());
      call.nodes = singles.nodes;
      block.call(singles.loop, call);
    }
    pad_with_zeros(step_, block);
  }

 private:
  struct Singles {
    Loop loop;
    Range nodes;
    AlignedBytes weights;
  };

  const Step& step_;
  const Loops& loops_;
  Size line_bytes_ = 0;
  PackedNodes packed_;
  std::vector<Singles> singles_;
};

}  // namespace

Range inner_nodes(const Step& step, Size count) {
  Range nodes{0, count};
  keep_inside(nodes, step.routing.from, step.input_length);
  keep_inside(nodes, step.routing.to, step.output_length);
  return nodes.size() > 0 ? nodes : Range{0, 0};
}

std::unique_ptr<StepExecutor> run_nodes_along(const Step& step, Isa isa) {
  const Loops& loops = step.cpu->of(isa);
  if (loops.along == nullptr) return nullptr;
  return std::make_unique<NodesAlong>(step, loops, step.cpu->of(set_for_scalars(isa)));
}

}  // namespace bplg::detail::cpu
