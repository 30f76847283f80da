#include <bplg/gpu/plan/access.hpp>
#include <bplg/gpu/plan/kernel_source.hpp>
#include <bplg/ir/weights.hpp>
#include <bplg/runtime/headers.hpp>

#include <algorithm>
#include <numeric>

namespace bplg::detail::gpu {
namespace {

using Work = StagePlan::Work;
using Names = std::vector<std::string>;

// More weights than this would not stay in L1 beside the data that streams through it.
constexpr Size most_whole_weights = 8192;

void append(Names& names, const Names& more) { names.insert(names.end(), more.begin(), more.end()); }
void append(Names& names, const std::string& name) { names.push_back(name); }
void append(Names& names, bool flag) { names.emplace_back(flag ? "true" : "false"); }
void append(Names& names, Size number) { names.push_back(std::to_string(number)); }
void append(Names& names, int number) { append(names, Size{number}); }

template <class... Arguments>
std::string instance(const char* name, const Arguments&... arguments) {
  Names names;
  (append(names, arguments), ...);
  std::string result = text("bplg::detail::", name, '<');
  for (const std::string& each : names) result += (&each == names.data() ? "" : ", ") + each;
  return result + '>';
}

std::string digits(const DigitsPlan& plan) {
  Names each;
  for (const DigitPlan& digit : plan) each.push_back(instance("gpu::Digit", digit.extent, digit.stride));
  return instance("gpu::Digits", each);
}

std::shared_ptr<const Bytes> table_of(const StageWeights& weights, Size block, int bytes) {
  const Size direct = block == 0 ? weights.nodes() : block;
  const Size advances = block == 0 ? 0 : divide_up(weights.nodes(), block);
  auto table = std::make_shared<Bytes>(weights.slots() * (direct + advances) * bytes);
  std::byte* next = table->data();
  for (int slot = 0; slot < weights.slots(); ++slot) {
    for (Size k = 0; k < direct; ++k, next += bytes) weights.weight(slot, k, next);
  }
  for (int slot = 0; slot < weights.slots(); ++slot) {
    for (Size k = 0; k < advances; ++k, next += bytes) weights.advance(slot, k * block, next);
  }
  return table;
}

VectorPlan vector_of(const StagePlan& stage, Side side) {
  return stage.shared(side) ? stage.shared(side)->vector : VectorPlan{stage.vector_width, false};
}

std::string ports_type(const StagePlan& stage, Side side) {
  const bool wraps = side == Side::read && stage.step->routing.edge == Edge::wrap;
  Names each;
  for (const PortAt& port : stage.ports(side))
    each.push_back(instance("gpu::PortOn", port.direction, port.width, port.offset, stage.nodes,
                            stage.length(side), wraps));
  return instance("List", each);
}

class SourceWriter {
 public:
  SourceWriter(const PassPlan& pass, const BatchPlan& batch, ParameterList& parameters)
      : pass_(pass), batch_(batch), parameters_(parameters) {}

  PassSource write() {
    const std::string batch = batch_type();
    PassSource result;
    std::string lines;
    for (const StagePlan& stage : pass_.stages) {
      if (&stage == pass_.stages.data() || stage.sweep != (&stage - 1)->sweep)
        lines = lines_type(batch, *stage.sweep);
      // One statement each: they add parameters, in an order that must not depend on the compiler.
      std::string work = work_type(stage);
      const std::string source = side_type(stage, Side::read);
      const std::string destination = side_type(stage, Side::write);
      const std::string map =
          instance("gpu::ThreadMap", lines, stage.chunk, stage.listed(), stage.across, stage.vector_width);
      if (stage.vector_width > 1 || vector_of(stage, Side::read).width > 1 ||
          vector_of(stage, Side::write).width > 1)
        work = instance("gpu::NodeGroup", work, map);
      result.stages += ", " + instance("gpu::Stage", work, map, source, destination, waits_to_write(stage));
    }
    result.headers = headers_;
    return result;
  }

 private:
  const std::string& named(const std::string& type) {
    for (const std::string& header : headers_for(type)) {
      if (std::find(headers_.begin(), headers_.end(), header) == headers_.end()) headers_.push_back(header);
    }
    return type;
  }

  std::string batch_type() {
    const auto& dimensions = batch_.dimensions();
    const Size indices = dimensions.back().extent;
    const int word = parameters_.add_problems(batch_.problems() / indices, indices);
    for (std::size_t d = 0; d + 1 < dimensions.size(); ++d) {
      // The quotient by this reciprocal is exact while dividend · extent < 2^64.
      const auto extent = static_cast<unsigned long long>(dimensions[d].extent);
      if (static_cast<unsigned long long>(batch_.problems() + pass_.problems) > ~0ULL / extent) {
        fail("a batch of ", batch_.problems(), " problems with gaps between them is too large; divide it");
      }
      parameters_.add(dimensions[d].extent);
      parameters_.add(static_cast<Size>(~0ULL / extent + 1));
    }
    return instance("gpu::Batch", word, static_cast<int>(dimensions.size()), pass_.problems,
                    batch_.part_dimension());
  }

  std::string given(Size number) { return instance("gpu::Given", parameters_.add(number)); }

  // From one chunk to the next, a launch moves along the batch's last dimension.
  Size pitch_of(const std::vector<Size>& strides) const { return strides[batch_.dimensions().size() - 1]; }

  std::string lines_type(const std::string& batch, const Sweep& sweep) {
    Names strides;
    Names tile;
    const std::vector<Size> numbering = batch_.problem_strides(sweep);
    for (const Size stride : numbering) strides.push_back(given(stride));
    const int first = parameters_.add(0, pitch_of(numbering));
    for (const BatchPlan::Dimension& dimension : batch_.tile(sweep)) append(tile, dimension.extent);
    return instance("gpu::Lines", batch, instance("List", strides), first, batch_.problems_first(), tile);
  }

  // Strides that follow from the type and the length are compiled in; others would multiply the kernels.
  std::string array_type(const Sweep& sweep, const ArrayPlan& array, bool whole, int width = 1, int run = 1) {
    const int widest = widest_access(batch_, sweep, array);
    const int narrow = std::min(std::gcd(array.alignment, array.stored.bytes), widest);
    const bool has_ports = std::any_of(pass_.stages.begin(), pass_.stages.end(),
                                       [](const StagePlan& stage) { return stage.work == Work::route; });
    int wide = has_ports && whole && array.stored.bytes <= 8 && array.stored.bytes == narrow
                   ? widest
                   : std::gcd(widest, array.stored.bytes);
    // Whether runs are aligned is left to the launch, so that odd and even lengths share a kernel.
    if (run > 1) wide = run * array.stored.bytes;
    if (wide > widest) parameters_.misalign();
    const std::vector<Size> line_strides = batch_.line_strides(sweep, array);
    const int word = parameters_.add_address(array.operand.slot, array.operand.offset, wide,
                                             width > 1 ? width * array.stored.bytes : 1,
                                             array.is_scratch ? 0 : pitch_of(line_strides));

    const Size element = array.stored.bytes;
    const Size line = whole && pass_.cut.parts == 1 ? element * array.length : element;
    Names strides{};
    const Size stride = array.operand.strides[sweep.chain.axis];
    strides.push_back(stride == element ? instance("gpu::Known", stride) : given(stride));
    int dimension = 0;
    for (const Size each : line_strides) {
      const bool is_part = dimension++ == batch_.part_dimension();
      strides.push_back(is_part || each == element || each == line ? instance("gpu::Known", each)
                                                                   : given(each));
    }
    return instance("gpu::Global", named(array.stored.spelling), word, narrow, wide, strides);
  }

  // Whether one access can move the run that a fused Route takes.
  bool moves_runs(const StagePlan& stage, Side side) const {
    const ArrayPlan& array = pass_.arrays(side).front();
    const int run = stage.run_length(side);
    return run > 1 && (run & (run - 1)) == 0 && pass_.arrays(side).size() == 1 &&
           array.operand.strides[stage.sweep->chain.axis] == array.stored.bytes;
  }

  std::string global_type(const StagePlan& stage, Side side) {
    const bool reads = side == Side::read;
    const std::vector<ArrayPlan>& arrays = pass_.arrays(side);
    const ValueType& type = stage.stored_type(side);
    const bool checked = needs_bounds_check(pass_, side);
    const int run = moves_runs(stage, side) ? stage.run_length(side) : 1;
    Names each;
    for (const ArrayPlan& array : arrays)
      each.push_back(array_type(*stage.sweep, array, !checked, stage.vector_width, run));
    std::string result =
        each.size() == 1 ? each.front() : instance("gpu::Zipped", named(type.spelling), each);
    if (const DigitsPlan& order = arrays.front().order; !order.empty())
      result = instance("gpu::Reordered", result, digits(order));
    if (!checked) return result;

    const Chain& chain = stage.sweep->chain;
    const Size first = reads ? chain.lead : chain.skip;
    if (first % run != 0 || arrays.front().length % run != 0) parameters_.misalign();
    const int word = parameters_.add(first);
    parameters_.add(arrays.front().length);
    if (reads) parameters_.add_bytes(chain.fill.empty() ? Bytes(type.bytes) : chain.fill);
    const Size line = reads ? chain.steps.front().input_length : chain.steps.back().output_length;
    return instance("gpu::BoundsChecked", result, word,
                    std::max({line, first, arrays.front().length}) < Size{1} << 31);
  }

  std::string side_type(const StagePlan& stage, Side side) {
    const std::optional<SharedPlan>& shared = stage.shared(side);
    std::string result = shared ? instance("gpu::Shared", named(stage.stored_type(side).spelling),
                                           digits(shared->line), digits(shared->element), shared->plane)
                                : global_type(stage, side);

    // The function nearest to memory is the innermost.
    std::vector<Pointwise> functions = stage.functions(side);
    if (side == Side::write) std::reverse(functions.begin(), functions.end());
    for (const Pointwise& function : functions) {
      if (function.role == Pointwise::Role::route) {
        const Step& step = *function.step;
        result = instance("gpu::InRuns", result, operator_type(step, StageWeights(step)),
                          named(step.input.spelling), step.input_length, stage.run_length(side),
                          moves_runs(stage, side));
        continue;
      }
      result = instance("gpu::Mapped", result, function_type(*stage.sweep, function), function.input_length(),
                        function.output_length());
    }
    const std::optional<PartPlan>& part = pass_.cut.part(side);
    if (part && !shared) result = instance("gpu::Part", result, digits(part->start), part->step);
    const VectorPlan vector = vector_of(stage, side);
    if (vector.width == 1) return result;
    return instance("gpu::Vectorised", result, vector.width, vector.within_nodes, !shared);
  }

  std::string operator_type(const Step& step) {
    return instance("gpu::Operator", named(step.spelling), parameters_.add_operator(step));
  }

  std::string operator_type(const Step& step, const StageWeights& weights, int vector_width = 1) {
    if (weights.slots() == 0 || weights.nodes() == 0) return operator_type(step);
    const int word = parameters_.add_operator(step);
    const Size block = weights.block(most_whole_weights);
    const int table = parameters_.add_table(table_of(weights, block, step.weights.type.bytes));
    const bool together = block == 0 && vector_width * step.weights.type.bytes <= access_bytes;
    return instance("gpu::Operator", named(step.spelling), word, table, weights.nodes(), weights.slots(),
                    block, together ? vector_width : 1);
  }

  std::string function_type(const Sweep& sweep, const Pointwise& function) {
    const std::string type = whole_function_type(sweep, function);
    return function.part_length == 0 ? type : instance("gpu::InPart", type, function.part_length);
  }

  std::string whole_function_type(const Sweep& sweep, const Pointwise& function) {
    const Step& step = *function.step;
    if (function.role != Pointwise::Role::map) {
      return instance(function.role == Pointwise::Role::enter ? "gpu::Enter" : "gpu::Leave",
                      operator_type(step), step.segment);
    }
    Names beside;
    for (const int i : step.beside)
      beside.push_back(array_type(sweep, array_of(sweep.beside[i], sweep.chain.axis), false));
    return instance("gpu::Apply", operator_type(step, StageWeights(step)), step.input_length, beside);
  }

  std::string butterfly_type(const StagePlan& stage) {
    const Step& step = *stage.step;
    const Cut& cut = pass_.cut;
    const Size span = stage.span / cut.base;
    std::string place = instance("gpu::Placement", step.segment, stage.number);
    if (cut.read) {
      // An interleaved part holds every so many merges of a stage; a part of halves holds consecutive ones.
      DigitsPlan group = cut.group;
      for (DigitPlan& digit : group) digit.stride *= step.interleaved ? 1 : stage.nodes / span;
      place = instance("gpu::Placement", step.segment, stage.number, cut.base, digits(cut.index),
                       step.interleaved ? cut.parts / cut.base : 1, digits(group));
    }
    // A thread's nodes are sure to have neighbouring weights only where a node's number is its k.
    const int vector_width =
        !stage.across && stage.span == stage.nodes && cut.base == 1 ? stage.vector_width : 1;
    return instance("gpu::Butterfly",
                    operator_type(step, StageWeights(step, stage.span, stage.radix), vector_width),
                    named(stage.input.spelling), stage.radix, stage.input_length, span, place);
  }

  std::string link_type(const Sweep& sweep, const std::vector<Pointwise>& functions) {
    Names each;
    for (const Pointwise& function : functions) each.push_back(function_type(sweep, function));
    return instance("gpu::InRegisters", each);
  }

  // A butterfly, with those that precede it.
  std::string nested_type(const StagePlan& stage) {
    std::string type = butterfly_type(stage);
    for (auto inner = stage.preceding.rbegin(); inner != stage.preceding.rend(); ++inner) {
      const std::string link = link_type(*stage.sweep, inner->after);
      type = instance("gpu::Preceded", butterfly_type(*inner), link, type);
    }
    return type;
  }

  std::string work_type(const StagePlan& stage) {
    const std::string nodes = instance("gpu::Chunks", stage.nodes, stage.chunk);
    const std::string& type = named(stage.input.spelling);
    if (stage.work == Work::copy) return instance("gpu::Copy", type, nodes);

    const Step& step = *stage.step;
    if (stage.work == Work::stencil) {
      return instance("gpu::Neighbours", operator_type(step), type, nodes, stage.input_length, stage.number,
                      stage.stencil.stride, stage.stencil.first, stage.stencil.step);
    }
    if (stage.work == Work::route) {
      return instance("gpu::Routes", operator_type(step, StageWeights(step)), type, nodes, stage.input_length,
                      ports_type(stage, Side::read), ports_type(stage, Side::write));
    }
    std::string first = nested_type(stage);
    if (stage.joined.empty()) return first;
    const std::string link =
        stage.shuffles ? "bplg::detail::gpu::ByShuffles" : link_type(*stage.sweep, stage.between);
    return instance("gpu::Joined", first, link, nested_type(stage.last()));
  }

  // Whether a thread may write what another has yet to read.
  bool waits_to_write(const StagePlan& stage) const {
    if (stage.source.has_value() != stage.destination.has_value()) return false;
    if (stage.source) return stage.work != Work::stencil || !stage.works_in_place();
    // A lone stage may write over its input, and then the elements of a line may be of another size.
    if (pass_.cut.parts > 1 && !pass_.cut.read) return false;
    const bool same_size = pass_.inputs.front().stored.bytes == pass_.outputs.front().stored.bytes;
    return !(same_size && pass_.works_in_place() && stage.works_in_place());
  }

  const PassPlan& pass_;
  const BatchPlan& batch_;
  ParameterList& parameters_;
  Names headers_{"bplg/gpu/kernels/pass.hpp"};
};

}  // namespace

PassSource kernel_source(const PassPlan& pass, const BatchPlan& batch, ParameterList& parameters) {
  return SourceWriter(pass, batch, parameters).write();
}

}  // namespace bplg::detail::gpu
