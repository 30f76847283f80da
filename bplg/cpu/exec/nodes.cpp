// A Map or a Route. Its inner nodes are those whose ports reach past no end; the rest take checked loops.
// Along a line, packs hold consecutive inner nodes, and the other nodes run on scalars.
#include <bplg/cpu/exec/step_executor.hpp>
#include <bplg/cpu/exec/threads.hpp>
#include <bplg/cpu/exec/weights.hpp>
#include <bplg/cpu/kernels/copy.hpp>

namespace bplg::detail::cpu {
namespace {

Size divide_down(Size n, Size divisor) { return n >= 0 ? n / divisor : -divide_up(-n, divisor); }

class Nodes final : public StepExecutor {
 public:
  Nodes(const Step& step, const Loops& loops, bool across)
      : StepExecutor(step, loops), tile_lines_(across ? lanes_ : 1) {
    const StageWeights weights(step);
    Range inner = nodes_inside({0, weights.nodes()}, step.routing.from, step.input_length);
    inner = nodes_inside(inner, step.routing.to, step.output_length);
    if (inner.size() <= 0) inner = {0, 0};

    // An array beside may be the output, so a Map's last pack must not step back and take an element twice.
    Range packed{inner.begin, inner.end - (step.beside.empty() ? 0 : inner.end % lanes_)};
    if (across || loops.along == nullptr || packed.size() < lanes_) packed.end = packed.begin;
    if (packed.size() > 0) packed_ = PackedNodes(step, loops, weights, packed);
    needs.scratch = packed_.scratch_bytes();
    needs.tables = packed_.table_bytes();

    const Loops& scalars = step.cpu->of(set_for_scalars(loops.isa));
    const auto add = [&](Loop loop, Range nodes) {
      if (nodes.size() == 0) return;
      unpacked_.push_back({loop, nodes, scalar_weights(step, weights, nodes)});
      needs.tables += unpacked_.back().weights.size();
    };
    const Loop checked = across ? loops.checked : scalars.single_checked;
    add(checked, {0, inner.begin});
    add(across ? loops.across : scalars.single, {packed.end, inner.end});
    add(checked, {inner.end, weights.nodes()});

    // A single node costs as much as a pack, and transposing the lines about half as much again as each pack.
    needs.inefficient =
        !across && 2 * (weights.nodes() - packed.size()) * lanes_ >= std::max<Size>(packed.size(), 1);
    passes = {{{}, packed_.is_factored() ? "factored weights" : ""}};
  }

  int lanes_used(Size /*lines*/) const override { return packed_.pieces() > 0 ? lanes_ : tile_lines_; }

  void run(const Block& block) const override {
    BlockCall call(step_, block, tile_lines_);
    parallel_for(useful_threads(block.team.threads, step_.input_length * step_.input.bytes), packed_.pieces(),
                 [&](Size begin, Size end, int share) {
                   packed_.run(block.call, loops_.along, call, {begin, end}, block.team.scratch_of(share));
                 });
    for (const Unpacked& each : unpacked_) {
      call.weights = Address::of(each.weights.data());
      call.nodes = each.nodes;
      block.call(each.loop, call);
    }
    if (step_.kind == Kind::map && step_.output_length > step_.input_length) pad_with_zeros(block);
  }

 private:
  // Nodes that are taken one at a time.
  struct Unpacked {
    Loop loop;
    Range nodes;
    AlignedBytes weights;
  };

  void pad_with_zeros(const Block& block) const {
    for (std::size_t i = 0; i < step_.cpu->outputs.size(); ++i) {
      block.call([to = block.to[i].moved(step_.input_length), rows = step_.output_length - step_.input_length,
                  lines = block.padded_lines, bytes = step_.cpu->outputs[i].bytes](const Frame& frame) {
        fill_values(nullptr, frame(to), rows, lines, bytes);
      });
    }
  }

  int tile_lines_;
  PackedNodes packed_;
  std::vector<Unpacked> unpacked_;
};

}  // namespace

Range nodes_inside(Range nodes, const std::vector<PortAt>& ports, Size length) {
  for (const PortAt& port : ports) {
    // How many of its own widths the port can move down, and up, from node 0.
    const Size down = divide_down(port.offset, port.width);
    const Size up = divide_down(length - port.width - port.offset, port.width);
    nodes.begin = std::max(nodes.begin, -(port.direction > 0 ? down : up));
    nodes.end = std::min(nodes.end, (port.direction > 0 ? up : down) + 1);
  }
  return nodes;
}

std::unique_ptr<StepExecutor> make_nodes(const Step& step, const Loops& loops, bool across) {
  return std::make_unique<Nodes>(step, loops, across);
}

}  // namespace bplg::detail::cpu
