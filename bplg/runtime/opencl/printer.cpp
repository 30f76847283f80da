// Each block becomes a label. A pointer may be used before its origin is read, and a jump assigns the phi
// nodes of a block that may come later. So the function is printed again until a pass learns nothing new.
#include <bplg/runtime/opencl/printer.hpp>

#include <bplg/runtime/opencl/instructions.hpp>
#include <bplg/runtime/opencl/wide_integers.hpp>

#include <algorithm>
#include <limits>
#include <utility>

namespace bplg::detail::opencl {
namespace {

// PoCL's usual method is sound only for simple flow: it takes minutes over a Tree's barriers, and then gives
// wrong results. It turns to another, continuation-based synchronisation, for a kernel with a loop like this
// one, which never runs. That method in turn misreads what the optimiser makes of a thread's branches, unless
// they are volatile.
constexpr const char* for_pocl = R"(  for (size_t i = 1; i < get_num_groups(1); ++i) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i == get_num_groups(2)) return;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  volatile bool taken;
)";

using Jump = std::pair<Size, Size>;  // from a block, to a block
using Moves = std::map<Jump, std::string>;

// What one pass leaves for the next.
struct Findings {
  Spaces spaces;
  Moves moves;
};

class Pass {
 public:
  Pass(const Module& module, Findings& findings, int arguments)
      : module_(module),
        moves_(std::exchange(findings.moves, {})),
        next_moves_(findings.moves),
        block_(arguments),
        instructions_(module, findings.spaces, out_) {}

  // Blocks are numbered in the order of the text. So it is enough that no jump goes back, or past a barrier.
  bool has_simple_flow() const {
    return std::all_of(jumps_.begin(), jumps_.end(), [&](const Jump& jump) {
      const auto next = std::upper_bound(barriers_.begin(), barriers_.end(), jump.first);
      return jump.first < jump.second && (next == barriers_.end() || jump.second <= *next);
    });
  }

  Statements run() {
    for (const std::string_view line : module_.body) {
      try {
        Reader in(line, module_);
        if (!in.at_end()) statement(in);
        if (!in.at_end()) refuse('"', in.peek(), '"');
      } catch (const CompileError& error) {
        fail<CompileError>(error.what(),
                           "; keep operators to arithmetic and bplg's functions, or try another Clang",
                           "\nThe instruction: ", line);
      }
    }
    return std::move(out_);
  }

 private:
  // The phi nodes of a block take their values at once, so each has a second variable, which the jump
  // assigns.
  Value phi(const std::string& name, Reader& in) {
    const Value incoming = instructions_.variable(name + "_in", in.type());
    for (const Lane& lane : incoming.lanes) out_.declare(held_as(lane.type, lane.space) + ' ' + lane.text);
    for (; in.accept("["); in.accept(",")) {
      const Value given = instructions_.value(in, incoming.type);
      in.expect(",");
      std::string& moves = next_moves_[{instructions_.number_of(in.take()), block_}];
      in.expect("]");
      for (std::size_t i = 0; i < given.lanes.size(); ++i) {
        instructions_.note_space(incoming.lanes[i].text, given.lanes[i].space);
        moves += incoming.lanes[i].text + " = " + given.lanes[i].text + "; ";
      }
    }
    return instructions_.variable(name + "_in", incoming.type);
  }

  std::string jump(Reader& in) {
    in.accept(",");
    in.expect("label");
    const Jump jump = jumps_.emplace_back(block_, instructions_.number_of(in.take()));
    return text("{ ", moves_[jump], "goto block", jump.second, "; }");
  }

  void statement(Reader& in) {
    if (in.peek(1) == ":") {
      block_ = instructions_.number_of(in.take());
      in.take();
      out_.code += text("block", block_, ":;\n");
    } else if (in.accept("unreachable") || in.accept("ret")) {
      in.accept("void");
      jumps_.emplace_back(block_, std::numeric_limits<Size>::max());
      out_.add("return;");
    } else if (in.accept("br")) {
      if (in.peek() != "label") {
        const std::string condition = instructions_.typed_value(in).lanes.at(0).text;
        out_.add(text("taken = ", condition, "; if (taken) ", jump(in)));
      }
      out_.add(jump(in));
    } else if (in.accept("switch")) {
      const Lanes chosen = instructions_.typed_value(in).lanes;
      const std::string otherwise = jump(in);
      for (in.expect("["); !in.accept("]");) {
        const std::string each = wide_compared("eq", chosen, instructions_.typed_value(in).lanes).text;
        out_.add(text("taken = ", each, "; if (taken) ", jump(in)));
      }
      out_.add(otherwise);
    } else {
      const std::string name = in.peek(1) == "=" ? instructions_.name_of(in.take()) : "";
      in.accept("=");
      in.skip_hints();
      const std::string_view what = in.take();
      const Value result = what == "phi" ? phi(name, in) : instructions_.operation(what, in);
      if (!name.empty()) instructions_.assign(name, result);
      barriers_.resize(out_.barriers, block_);
    }
  }

  const Module& module_;
  Moves moves_;
  Moves& next_moves_;
  Size block_;
  std::vector<Jump> jumps_;
  std::vector<Size> barriers_;  // their blocks
  Statements out_;
  Instructions instructions_;
};

}  // namespace

PrintedKernel print_kernel(std::string_view ir, const KernelShape& shape, const Dialect& dialect) {
  PrintedKernel kernel;
  kernel.words_in_buffer = (shape.words + shape.address_words.size()) * 8 > dialect.parameter_bytes;
  const Module module(ir, entry_name);
  const int arguments = 1 + static_cast<int>(shape.address_words.size());
  Findings findings;
  findings.spaces["v0"] = kernel.words_in_buffer ? global_space : "__private";
  std::string parameters = kernel.words_in_buffer ? "__global char* v0" : "Words words";
  for (int i = 1; i < arguments; ++i) {
    findings.spaces[text('v', i)] = global_space;
    parameters += text(", __global char* v", i);
  }

  Statements body;
  for (bool learning = true; learning;) {
    const Findings before = findings;
    Pass pass(module, findings, arguments);
    body = pass.run();
    kernel.has_simple_flow = pass.has_simple_flow() && !body.has_loops;
    learning = findings.spaces != before.spaces || findings.moves != before.moves;
  }

  body.code.insert(0, dialect.is_pocl && !kernel.has_simple_flow ? for_pocl : "  bool taken;\n");
  if (!kernel.words_in_buffer) body.declare("__private char* v0 = (__private char*)&words");
  body.declare(
      text("__local uint4 bplg_shared[", std::max<std::size_t>(divide_up(shape.shared_bytes, 16), 1), ']'));
  body.declare("__local int bplg_vote[1]");
  kernel.text = text(body.file_scope, "typedef struct { ulong item[", shape.words, "]; } Words;\n",
                     "__kernel __attribute__((reqd_work_group_size(", shape.threads, ", 1, 1)))\nvoid ",
                     entry_name, '(', parameters, ") {\n", body.variables, body.code, "}\n");
  kernel.uses_double = kernel.text.find("double") != std::string::npos;
  if (kernel.uses_double) kernel.text.insert(0, "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n");
  return kernel;
}

}  // namespace bplg::detail::opencl
