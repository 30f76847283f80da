#include <bplg/gpu/plan/access.hpp>
#include <bplg/gpu/plan/heuristic.hpp>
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

RunPlan run_of(const StagePlan& stage, Side side) {
  const std::optional<SharedPlan>& shared = side == Side::read ? stage.source : stage.destination;
  return shared ? shared->run : RunPlan{stage.abreast, false};
}

class Speller {
 public:
  Speller(const PassPlan& pass, const BatchPlan& batch, ParameterList& parameters)
      : pass_(pass), batch_(batch), parameters_(parameters) {}

  Spelling spell() {
    const std::string batch = spell_batch();
    Spelling spelling;
    std::string lines;
    for (const StagePlan& stage : pass_.stages) {
      if (&stage == pass_.stages.data() || stage.sweep != (&stage - 1)->sweep)
        lines = spell_lines(batch, *stage.sweep);
      // One statement each: they add parameters, in an order that must not depend on the compiler.
      std::string work = spell_work(stage);
      const std::string source = spell_side(stage, Side::read);
      const std::string destination = spell_side(stage, Side::write);
      const std::string deal =
          instance("gpu::Deal", lines, stage.chunk, stage.listed(), stage.across, stage.abreast);
      if (stage.abreast > 1 || run_of(stage, Side::read).length > 1 || run_of(stage, Side::write).length > 1)
        work = instance("gpu::Abreast", work, deal);
      spelling.stages +=
          ", " + instance("gpu::Stage", work, deal, source, destination, waits_to_write(stage));
    }
    spelling.headers = headers_;
    return spelling;
  }

 private:
  const std::string& named(const std::string& type) {
    for (const std::string& header : headers_for(type)) {
      if (std::find(headers_.begin(), headers_.end(), header) == headers_.end()) headers_.push_back(header);
    }
    return type;
  }

  std::string spell_batch() {
    const int word = parameters_.add(batch_.problems());
    const auto& dimensions = batch_.dimensions();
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

  std::string spell_lines(const std::string& batch, const Sweep& sweep) {
    Names strides;
    Names tile;
    for (const Size stride : batch_.problem_strides(sweep)) strides.push_back(given(stride));
    for (const BatchPlan::Dimension& dimension : batch_.tile(sweep)) append(tile, dimension.extent);
    return instance("gpu::Lines", batch, instance("List", strides), batch_.problems_first(), tile);
  }

  // Strides that follow from the type and the length are compiled in; others would multiply the kernels.
  std::string spell_array(const Sweep& sweep, const ArrayPlan& array, bool whole, int run = 1) {
    const int widest = widest_access(batch_, sweep, array);
    const int narrow = std::min(std::gcd(array.alignment, array.stored.bytes), widest);
    const bool has_runs = std::any_of(pass_.stages.begin(), pass_.stages.end(),
                                      [](const StagePlan& stage) { return stage.work == Work::route; });
    const int wide = has_runs && array.stored.bytes <= 8 && array.stored.bytes == narrow
                         ? widest
                         : std::gcd(widest, array.stored.bytes);
    const int word = parameters_.add_address(array.operand.slot, array.operand.offset, wide,
                                             run > 1 ? run * array.stored.bytes : 1);

    const Size element = array.stored.bytes;
    const Size line = whole && pass_.cut.parts == 1 ? element * array.length : element;
    Names strides{};
    const Size stride = array.operand.strides[sweep.chain.axis];
    strides.push_back(stride == element ? instance("gpu::Known", stride) : given(stride));
    int dimension = 0;
    for (const Size each : batch_.line_strides(sweep, array)) {
      const bool is_part = dimension++ == batch_.part_dimension();
      strides.push_back(is_part || each == element || each == line ? instance("gpu::Known", each)
                                                                   : given(each));
    }
    return instance("gpu::Global", named(array.stored.spelling), word, narrow, wide, strides);
  }

  std::string spell_global(const StagePlan& stage, Side side) {
    const bool reads = side == Side::read;
    const std::vector<ArrayPlan>& arrays = reads ? pass_.inputs : pass_.outputs;
    const ValueType& type = reads ? stage.read_type() : stage.written_type();
    const bool window = needs_window(pass_, side);
    Names each;
    for (const ArrayPlan& array : arrays)
      each.push_back(spell_array(*stage.sweep, array, !window, stage.abreast));
    std::string result =
        each.size() == 1 ? each.front() : instance("gpu::Zipped", named(type.spelling), each);
    if (!arrays.front().order.empty()) {
      headers_.emplace_back("bplg/gpu/kernels/reordered.hpp");
      result = instance("gpu::Reordered", result, digits(arrays.front().order));
    }
    if (!window) return result;

    const Chain& chain = stage.sweep->chain;
    const int word = parameters_.add(reads ? chain.lead : chain.skip);
    parameters_.add(arrays.front().length);
    if (reads) parameters_.add_bytes(chain.fill.empty() ? Bytes(type.bytes) : chain.fill);
    return instance("gpu::Window", result, word);
  }

  std::string spell_side(const StagePlan& stage, Side side) {
    const bool reads = side == Side::read;
    const std::optional<SharedPlan>& shared = reads ? stage.source : stage.destination;
    std::string result =
        shared ? instance("gpu::Shared", named((reads ? stage.read_type() : stage.written_type()).spelling),
                          digits(shared->line), digits(shared->element), shared->plane)
               : spell_global(stage, side);

    // The function nearest to memory is the innermost.
    std::vector<Pointwise> functions = reads ? stage.before : stage.after;
    if (!reads) std::reverse(functions.begin(), functions.end());
    for (const Pointwise& function : functions) {
      result = instance("gpu::Mapped", result, spell_function(*stage.sweep, function),
                        function.input_length(), function.output_length());
    }
    const std::optional<PartPlan>& part = reads ? pass_.cut.read : pass_.cut.write;
    if (part && !shared) result = instance("gpu::Part", result, digits(part->start), part->step);
    const RunPlan run = run_of(stage, side);
    return run.length > 1 ? instance("gpu::Runs", result, run.length, run.within, !shared) : result;
  }

  std::string spell_operator(const Step& step) {
    return instance("gpu::Operator", named(step.spelling), parameters_.add_operator(step));
  }

  std::string spell_operator(const Step& step, const StageWeights& weights, int abreast = 1) {
    if (weights.slots() == 0 || weights.nodes() == 0) return spell_operator(step);
    const int word = parameters_.add_operator(step);
    const Size block = weights.block(most_whole_weights);
    const int table = parameters_.add_table(table_of(weights, block, step.weights.type.bytes));
    const bool together = block == 0 && abreast * step.weights.type.bytes <= access_bytes;
    return instance("gpu::Operator", named(step.spelling), word, table, weights.nodes(), weights.slots(),
                    block, together ? abreast : 1);
  }

  std::string spell_function(const Sweep& sweep, const Pointwise& function) {
    const Step& step = *function.step;
    if (function.role == Pointwise::Role::enter)
      return instance("gpu::Enter", spell_operator(step), step.segment);
    if (function.role == Pointwise::Role::leave)
      return instance("gpu::Leave", spell_operator(step), step.segment);
    Names beside;
    for (const int i : step.beside)
      beside.push_back(spell_array(sweep, array_of(sweep.beside[i], sweep.chain.axis), false));
    return instance("gpu::Apply", spell_operator(step, StageWeights(step)), step.input_length, beside);
  }

  std::string spell_butterfly(const StagePlan& stage) {
    const Step& step = *stage.step;
    const Cut& cut = pass_.cut;
    const Size span = stage.span / cut.base;
    std::string place = instance("gpu::Placement", step.segment, stage.number);
    if (cut.read) {
      // An interleaved part holds every so many merges of a stage; a part of halves holds a run of them.
      DigitsPlan group = cut.group;
      for (DigitPlan& digit : group) digit.stride *= step.interleaved ? 1 : stage.nodes / span;
      place = instance("gpu::Placement", step.segment, stage.number, cut.base, digits(cut.index),
                       step.interleaved ? cut.parts / cut.base : 1, digits(group));
    }
    // Nodes abreast are sure to have neighbouring weights only where a node's number is its k.
    const int abreast = !stage.across && stage.span == stage.nodes && cut.base == 1 ? stage.abreast : 1;
    return instance("gpu::Butterfly",
                    spell_operator(step, StageWeights(step, stage.span, stage.radix), abreast),
                    named(stage.input.spelling), stage.radix, stage.input_length, span, place);
  }

  static std::string spell_ports(const std::vector<PortAt>& ports, Size nodes, Size length, Edge edge) {
    Names each;
    for (const PortAt& port : ports) {
      each.push_back(instance("gpu::PortOn", port.direction, port.width, port.offset, nodes, length,
                              edge == Edge::wrap));
    }
    return instance("List", each);
  }

  std::string spell_work(const StagePlan& stage) {
    const std::string nodes = instance("gpu::Chunks", stage.nodes, stage.chunk);
    const std::string& type = named(stage.input.spelling);
    if (stage.work == Work::copy) return instance("gpu::Copy", type, nodes);

    const Step& step = *stage.step;
    if (stage.work == Work::stencil) {
      return instance("gpu::Neighbours", spell_operator(step), type, nodes, stage.input_length, stage.number,
                      stage.stencil.stride, stage.stencil.first, stage.stencil.step);
    }
    if (stage.work == Work::route) {
      return instance("gpu::Routes", spell_operator(step, StageWeights(step)), type, nodes,
                      stage.input_length,
                      spell_ports(step.routing.from, stage.nodes, stage.input_length, step.routing.edge),
                      spell_ports(step.routing.to, stage.nodes, stage.output_length, Edge::zero));
    }
    std::string first = spell_butterfly(stage);
    if (stage.joined.empty()) return first;
    Names between;
    for (const Pointwise& function : stage.between) between.push_back(spell_function(*stage.sweep, function));
    const std::string link =
        stage.shuffles ? "bplg::detail::gpu::ByShuffles" : instance("gpu::InRegisters", between);
    return instance("gpu::Joined", first, link, spell_butterfly(stage.last()));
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

Spelling spell(const PassPlan& pass, const BatchPlan& batch, ParameterList& parameters) {
  return Speller(pass, batch, parameters).spell();
}

}  // namespace bplg::detail::gpu
