// Walks a kernel's body: resolves names through nested scopes, lays out variables, inlines calls and handles
// control flow. All other statements go to the decoder. Until the walk ends, branches hold label numbers.
#include "ptx/lowering.hpp"

#include <algorithm>
#include <unordered_map>

#include "fault.hpp"
#include "instructions/decoder.hpp"
#include "ptx/peephole.hpp"

namespace sim {
namespace {

struct Name {
  Argument meaning;
  uint32_t family_size = 0;  // %r<9> declares nine registers, under the name %r.
};

using Scope = std::unordered_map<std::string_view, Name>;

// One inlined call, or the kernel itself.
struct Frame {
  const Routine* routine = nullptr;
  const Frame* caller = nullptr;
  uint32_t return_label = 0;
  std::vector<Scope> scopes;
};

Argument value_of(uint64_t bits, Space space = Space::generic) {
  Argument argument;
  argument.value.bits = bits;
  argument.space = space;
  return argument;
}

Argument register_of(uint32_t number, bool wide) {
  Argument argument;
  argument.kind = Argument::Kind::reg;
  argument.number = number;
  argument.wide = wide;
  return argument;
}

uint32_t place(const Variable& variable, uint32_t& used) {
  const auto offset = static_cast<uint32_t>(round_up(used, variable.alignment));
  used = offset + static_cast<uint32_t>(variable.size);
  return offset;
}

void trap(Warp& /*warp*/, const Instruction& /*instruction*/, uint32_t lanes) {
  throw ThreadFault(CUDA_ERROR_LAUNCH_FAILED, first_lane(lanes), "trap: the kernel gave up");
}

void fail_assertion(Warp& /*warp*/, const Instruction& /*instruction*/, uint32_t lanes) {
  throw ThreadFault(CUDA_ERROR_ASSERT, first_lane(lanes), "assertion failed");
}

void check_assumption(Warp& warp, const Instruction& instruction, uint32_t lanes) {
  if (const uint32_t wrong = lanes & ~warp.where(instruction.operands[0]); wrong != 0) {
    throw ThreadFault(CUDA_ERROR_LAUNCH_FAILED, first_lane(wrong),
                      "false assumption: the compiler was told that this always holds");
  }
}

class Lowering {
 public:
  Lowering(Program& program, const Outline& outline, const Addresses& addresses)
      : program_(program), outline_(outline), addresses_(addresses), decoder_(program) {}

  void lower(const Routine& kernel, const KernelResources& resources) {
    Scope parameters;
    for (uint32_t index = 0; index < kernel.parameters.size(); ++index) {
      const auto slot = resources.parameters.find(index);
      require(slot != resources.parameters.end() && slot->second.size == kernel.parameters[index].size,
              "invalid image: the cubin and its PTX disagree on a parameter", CUDA_ERROR_INVALID_IMAGE);
      parameters[kernel.parameters[index].name].meaning = value_of(slot->second.offset, Space::parameter);
    }
    lower_routine(kernel, nullptr, std::move(parameters));
    decoder_.begin({});
    Instruction& end = decoder_.emit(nullptr, {}, {});
    end.flow = Flow::exit;
    end.counted = false;
    end.cost = {};

    for (Instruction& instruction : program_.code) {
      if (instruction.flow == Flow::branch) instruction.immediate = labels_[instruction.immediate];
    }
    for (auto& table : program_.branch_tables) {
      for (uint32_t& target : table) target = labels_[target];
    }
    program_.local_bytes = static_cast<uint32_t>(round_up(program_.local_bytes, 16));
    imitate_ptxas(program_, decoder_.register_count(), environment("BPLG_SIM_FUSE", 0) != 0);
    rank_instructions(program_);
    assign_registers(program_, decoder_.register_count());
  }

 private:
  uint32_t new_label() {
    labels_.push_back(0);
    return static_cast<uint32_t>(labels_.size() - 1);
  }
  void bind_label(uint64_t label) { labels_[label] = static_cast<uint32_t>(program_.code.size()); }

  void lower_routine(const Routine& routine, const Frame* caller, Scope parameters) {
    Frame frame{&routine, caller, new_label(), {std::move(parameters)}};
    Cursor cursor(routine.body);
    lower_block(cursor, frame);
    bind_label(frame.return_label);
  }

  void lower_block(Cursor& cursor, Frame& frame) {
    const uint32_t outer_local = local_used_;
    cursor.expect("{");
    declare_labels(cursor, frame.scopes.emplace_back());
    while (!cursor.accept("}")) {
      if (cursor.peek() == "{") {
        lower_block(cursor, frame);
      } else if (cursor.peek().substr(0, 1) == ".") {
        lower_directive(cursor, frame.scopes.back());
      } else if (cursor.position()[1].text == ":") {
        lower_label(cursor, frame);
      } else if (!cursor.accept(";")) {
        lower_statement(cursor, frame);
      }
    }
    frame.scopes.pop_back();
    local_used_ = outer_local;
  }

  // A branch may name a label further down its block.
  void declare_labels(Cursor cursor, Scope& scope) {
    while (cursor.peek() != "}") {
      if (cursor.peek() == "{") {
        cursor.skip_block();
      } else if (const std::string_view word = cursor.next(); cursor.peek() == ":") {
        scope[word].meaning = value_of(new_label());
      }
    }
  }

  void lower_label(Cursor& cursor, const Frame& frame) {
    const uint64_t label = resolve(cursor.next(), frame).value.bits;
    cursor.expect(":");
    if (!cursor.accept(".branchtargets")) return bind_label(label);
    labels_[label] = static_cast<uint32_t>(program_.branch_tables.size());
    std::vector<uint32_t>& table = program_.branch_tables.emplace_back();
    do {
      table.push_back(static_cast<uint32_t>(resolve(cursor.next(), frame).value.bits));
    } while (cursor.accept(","));
  }

  void lower_directive(Cursor& cursor, Scope& scope) {
    if (cursor.accept(".reg")) {
      const bool wide = bytes_of(type_named(cursor.next().substr(1)).value_or(Type::b32)) == 8;
      do {
        Name& name = scope[cursor.next()];
        if (cursor.accept("<")) {
          name.family_size = static_cast<uint32_t>(parse_literal(cursor).bits);
          cursor.expect(">");
        }
        name.meaning = register_of(decoder_.declare_registers(std::max(name.family_size, 1U)), wide);
      } while (cursor.accept(","));
    } else if (space_named(cursor.peek().substr(1))) {
      const Variable variable = parse_variable(cursor);
      scope[variable.name].meaning = allocate(variable);
    } else {
      cursor.skip_past(";");
    }
  }

  Argument allocate(const Variable& variable) {
    if (variable.space == Space::shared) {
      if (variable.external) return value_of(kDynamicSharedBase, Space::shared);
      // Keyed on the declaration, so that every inlined copy of a function has the same variable.
      const auto [entry, added] = shared_offsets_.try_emplace(variable.name.data());
      if (added) entry->second = place(variable, program_.static_shared_bytes);
      return value_of(kStaticSharedBase + entry->second, Space::shared);
    }
    require(variable.space == Space::local || variable.space == Space::parameter,
            "invalid PTX: a function declares a global variable", CUDA_ERROR_INVALID_PTX);
    const uint32_t offset = place(variable, local_used_);
    program_.local_bytes = std::max(program_.local_bytes, local_used_);
    return value_of(offset, variable.space == Space::local ? Space::local : Space::call_parameter);
  }

  Argument resolve(std::string_view name, const Frame& frame) {
    const std::string_view family = name.substr(0, name.find_last_not_of("0123456789") + 1);
    uint32_t member = 0;
    for (const char digit : name.substr(family.size())) member = member * 10 + (digit - '0');
    for (auto scope = frame.scopes.rbegin(); scope != frame.scopes.rend(); ++scope) {
      if (const auto found = scope->find(name); found != scope->end()) return found->second.meaning;
      if (const auto found = scope->find(family);
          found != scope->end() && member < found->second.family_size) {
        return register_of(found->second.meaning.number + member, found->second.meaning.wide);
      }
    }
    for (uint32_t number = 0; number < kSpecialCount; ++number) {
      if (name == kSpecialRegisters[number]) return register_of(number, false);
    }
    if (name == "WARP_SZ") return value_of(kLanes);
    if (const auto found = addresses_.find(name); found != addresses_.end()) return value_of(found->second);
    const auto variable = outline_.variables.find(name);
    if (variable == outline_.variables.end() || variable->second.space != Space::shared) throw Unknown();
    return allocate(variable->second);
  }

  Argument parse_list(Cursor& cursor, const Frame& frame, std::string_view closer) {
    Argument list;
    list.kind = Argument::Kind::list;
    while (!cursor.accept(closer)) {
      list.items.push_back(parse_argument(cursor, frame));
      cursor.accept(",");
    }
    return list;
  }

  Argument parse_argument(Cursor& cursor, const Frame& frame) {
    if (cursor.accept("{")) return parse_list(cursor, frame, "}");
    const bool bracketed = cursor.accept("[");
    const bool negated = cursor.accept("!");
    Argument argument;
    if (cursor.accept("_")) {
      argument.kind = Argument::Kind::sink;
    } else if (starts_literal(cursor.peek())) {
      argument.value = parse_literal(cursor);
    } else {
      argument = resolve(cursor.next(), frame);
    }
    argument.negated = negated;
    if (cursor.accept("+") || cursor.peek() == "-") argument.value.bits += parse_literal(cursor).bits;
    if (bracketed && !cursor.accept("]")) throw Unknown();
    if (!cursor.accept("|")) return argument;
    Argument pair;
    pair.kind = Argument::Kind::list;
    pair.items = {argument, parse_argument(cursor, frame)};
    return pair;
  }

  Statement parse_head(Cursor& cursor, const Frame& frame) {
    Statement statement;
    statement.line = cursor.position()->line;
    if (cursor.accept("@")) {
      statement.guard = cursor.accept("!") ? Guard::if_false : Guard::if_true;
      statement.predicate = decoder_.operand(resolve(cursor.next(), frame), Type::pred);
    }
    std::string_view rest = cursor.next();
    statement.opcode = rest.substr(0, rest.find('.'));
    for (rest.remove_prefix(statement.opcode.size()); !rest.empty();) {
      statement.modifiers.push_back(rest.substr(1, rest.find('.', 1) - 1));
      rest.remove_prefix(statement.modifiers.back().size() + 1);
    }
    return statement;
  }

  void lower_statement(Cursor& outer, Frame& frame) {
    Cursor cursor = outer;
    outer.skip_past(";");
    Statement statement = parse_head(cursor, frame);
    decoder_.begin(statement);
    try {
      if (statement.opcode == "call") return lower_call(cursor, frame, statement.guard);
      const bool assumes = cursor.peek() == "assumed";
      statement.arguments = parse_list(cursor, frame, ";").items;
      if (assumes) return lower_assumption(std::move(statement));
      if (!lower_control(statement, frame)) decoder_.decode(std::move(statement));
    } catch (const Unknown&) {
      decoder_.emit_unknown();
    }
  }

  // A predicate named `assumed` must be true. Nothing reads it, so on a GPU its statement costs nothing.
  void lower_assumption(Statement statement) {
    const size_t first = program_.code.size();
    const Operand holds = decoder_.operand(statement.arguments.at(0), Type::pred);
    decoder_.decode(std::move(statement));
    decoder_.emit(check_assumption, {}, {holds});
    program_.code[first].counted = false;
    program_.code[first].cost = {};
  }

  Instruction& emit_branch(uint64_t label) {
    Instruction& branch = decoder_.emit(nullptr, {}, {});
    branch.flow = Flow::branch;
    branch.immediate = static_cast<int64_t>(label);
    return branch;
  }

  bool lower_control(const Statement& statement, const Frame& frame) {
    if (statement.opcode == "bra") {
      emit_branch(statement.arguments.at(0).value.bits);
    } else if (statement.opcode == "brx") {
      Instruction& branch =
          decoder_.emit(nullptr, {}, {decoder_.operand(statement.arguments.at(0), Type::u32)});
      branch.flow = Flow::indexed_branch;
      branch.immediate = labels_[statement.arguments.at(1).value.bits];
    } else if (statement.opcode == "ret" && frame.caller != nullptr) {
      emit_branch(frame.return_label);
    } else if (statement.opcode == "ret" || statement.opcode == "exit") {
      decoder_.emit(nullptr, {}, {}).flow = Flow::exit;
    } else if (statement.opcode == "trap") {
      decoder_.emit(trap, {}, {});
    } else {
      return false;
    }
    return true;
  }

  // The callee's formal parameters become other names for the caller's actual ones.
  void lower_call(Cursor& cursor, const Frame& frame, Guard guard) {
    const auto parse_actuals = [&] {
      std::vector<Argument> actuals;
      if (cursor.accept("(")) actuals = parse_list(cursor, frame, ")").items;
      return actuals;
    };
    const std::vector<Argument> results = parse_actuals();
    cursor.accept(",");
    const std::string_view name = cursor.next();
    cursor.accept(",");
    const std::vector<Argument> arguments = parse_actuals();
    if (name == "__assertfail") {
      decoder_.emit(fail_assertion, {}, {});
      return;
    }
    const auto found = outline_.routines.find(name);
    if (found == outline_.routines.end()) throw Unknown();
    const Routine& callee = found->second;
    for (const Frame* active = &frame; active != nullptr; active = active->caller) {
      if (active->routine == &callee) throw Unknown();
    }
    Scope formals;
    const auto bind = [&](const std::vector<Variable>& names, const std::vector<Argument>& actuals) {
      if (names.size() != actuals.size()) throw Unknown();
      for (size_t index = 0; index < names.size(); ++index)
        formals[names[index].name].meaning = actuals[index];
    };
    bind(callee.results, results);
    bind(callee.parameters, arguments);
    const uint32_t after = new_label();
    if (guard != Guard::none)
      emit_branch(after).guard = guard == Guard::if_true ? Guard::if_false : Guard::if_true;
    lower_routine(callee, &frame, std::move(formals));
    bind_label(after);
  }

  Program& program_;
  const Outline& outline_;
  const Addresses& addresses_;
  Decoder decoder_;
  std::vector<uint32_t> labels_;  // Each label's instruction, or its branch table.
  std::map<const char*, uint32_t> shared_offsets_;
  uint32_t local_used_ = 0;
};

}  // namespace

Program lower_kernel(std::string_view ptx, const Outline& outline, std::string_view name,
                     const KernelResources& resources, const Addresses& addresses) {
  const auto kernel = outline.routines.find(name);
  Program program;
  program.name = kernel->first;
  program.ptx = ptx;
  Lowering(program, outline, addresses).lower(kernel->second, resources);
  return program;
}

}  // namespace sim
