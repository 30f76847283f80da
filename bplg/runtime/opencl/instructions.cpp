#include <bplg/runtime/opencl/instructions.hpp>

#include <bplg/runtime/opencl/wide_integers.hpp>

#include <algorithm>

namespace bplg::detail::opencl {
namespace {

constexpr Scalar pointer_type{Scalar::pointer, 64};

template <class F>
Value lane_by_lane(const Type& type, const F& f) {
  Value result{type, {}};
  for (std::size_t i = 0; i < type.lanes().size(); ++i) result.lanes.push_back(f(i));
  return result;
}

std::string_view common_space(std::string_view a, std::string_view b) {
  if (!a.empty() && !b.empty() && a != b) refuse("a pointer that is either ", a, " or ", b);
  return a.empty() ? b : a;
}

Lanes string_constant(std::string_view token) {
  Lanes lanes;
  for (std::size_t i = 2; i + 1 < token.size(); ++i) {
    int byte = token[i];
    if (byte == '\\' && token[++i] != '\\') byte = std::stoi(std::string(token.substr(i++, 2)), nullptr, 16);
    lanes.push_back(constant_lane({Scalar::integer, 8}, byte));
  }
  return lanes;
}

Size alignment(Reader& in) {
  in.expect(",");
  return in.skip_hints();
}

Size known(const Value& index) {
  if (!index.lanes.at(0).constant) refuse("a member or a lane that is chosen at run time");
  return static_cast<Size>(*index.lanes[0].constant);
}

}  // namespace

Size Instructions::number_of(std::string_view name) const {
  return Reader(name.substr(name[0] == '%' ? 1 : 0), module_).number();
}
std::string Instructions::name_of(std::string_view name) const {
  return 'v' + std::to_string(number_of(name));
}

Value Instructions::variable(const std::string& name, const Type& type) const {
  const auto lanes = type.lanes();
  return lane_by_lane(type, [&](std::size_t i) {
    Lane lane{lanes[i].first, type.shape == Type::scalar ? name : text(name, '_', i)};
    if (const auto known = spaces_.find(lane.text); known != spaces_.end()) lane.space = known->second;
    return lane;
  });
}

void Instructions::note_space(const std::string& variable, std::string_view space) {
  if (!space.empty()) spaces_[variable] = common_space(spaces_[variable], space);
}

void Instructions::assign(const std::string& name, const Value& value) {
  const Value variables = variable(name, value.type);
  for (std::size_t i = 0; i < value.lanes.size(); ++i) {
    const Lane& lane = variables.lanes.at(i);
    note_space(lane.text, value.lanes[i].space);
    out_.declare(held_as(lane.type, lane.space) + ' ' + lane.text);
    out_.add(lane.text + " = " + value.lanes[i].text + ';');
  }
}

Lane Instructions::global(std::string_view name) {
  if (name == "@bplg_shared" || name == "@bplg_vote")
    return {pointer_type, text("((__local char*)", name.substr(1), ')'), "__local"};
  const auto [known, is_new] = tables_.emplace(name, text("table", tables_.size()));
  if (is_new) {
    const auto found = module_.definitions.find(name);
    Reader in(found != module_.definitions.end() ? found->second : "", module_);
    while (!in.accept("constant")) {
      if (in.at_end() || in.take() == "external") refuse(name, ", which is no constant with a definition");
    }
    const Value table = typed_value(in);
    out_.define_table(known->second, table.type, table.lanes);
  }
  return {pointer_type, text("((__constant char*)", known->second, ')'), "__constant"};
}

Value Instructions::value(Reader& in, const Type& type) {
  in.skip_hints();
  const std::string_view token = in.take();
  if (token[0] == '%') return variable(name_of(token), type);
  if (token[0] == '@') return {type, {global(token)}};
  if (token == "undef" || token == "poison" || token == "zeroinitializer" || token == "null") {
    const auto lanes = type.lanes();
    return lane_by_lane(type, [&](std::size_t i) { return constant_lane(lanes[i].first, 0); });
  }
  Value result{type, {}};
  if (token == "splat" || token == "getelementptr" || token == "bitcast" || is_conversion(token)) {
    in.skip_hints();
    in.expect("(");
    result.lanes =
        token == "splat" ? Lanes(type.count, typed_value(in).lanes.at(0)) : operation(token, in).lanes;
    in.expect(")");
  } else if (token == "<" || token == "[" || token == "{") {
    const bool packed = token == "<" && in.accept("{");
    for (Size i = 0; i < type.count; ++i, in.accept(",")) {
      for (Lane& lane : typed_value(in).lanes) result.lanes.push_back(std::move(lane));
    }
    if (packed) in.expect("}");
    in.expect(token == "<" ? ">" : token == "[" ? "]" : "}");
  } else if (type.shape == Type::wide) {
    result.lanes = wide_literal(type, token);
  } else {
    result.lanes =
        token.substr(0, 2) == "c\"" ? string_constant(token) : Lanes{literal_lane(type.lane, token)};
  }
  if (result.lanes.size() != type.lanes().size()) refuse("a constant of another type than it says");
  return result;
}

Value Instructions::typed_value(Reader& in) { return value(in, in.type()); }

Value Instructions::next_value(Reader& in) {
  in.expect(",");
  return typed_value(in);
}

Value Instructions::element_pointer(Reader& in) {
  Type type{Type::array, {}, 0, {in.type()}};
  Value result = next_value(in);
  Lane& pointer = result.lanes.at(0);
  pointer.text = text("((", held_as(pointer_type, pointer.space), ')', pointer.text);
  while (in.peek() == ",") {
    const Value index = next_value(in);
    if (result.lanes.size() + index.lanes.size() != 2) refuse("a vector of addresses");
    const bool is_member = type.shape == Type::structure;
    Type inner = type.member(is_member ? known(index) : 0);
    pointer.text += is_member ? text(" + ", type.offset(known(index)))
                              : text(" + ", with_sign(index.lanes[0]), " * ", inner.bytes, 'l');
    type = std::move(inner);
  }
  pointer.text += ')';
  return result;
}

// The lanes of a vector's or a structure's member: reads them, or replaces them.
Value Instructions::member(std::string_view name, Reader& in) {
  Value whole = typed_value(in);
  const bool inserts = name[0] == 'i';
  const Value part = inserts ? next_value(in) : Value{};
  Type type = whole.type;
  auto first = whole.lanes.begin();
  while (in.accept(",")) {
    const Size index = type.shape == Type::vector ? known(typed_value(in)) : in.number();
    if (index < 0 || index >= type.count) refuse("a member that its type lacks");
    for (Size i = 0; i < index; ++i) first += static_cast<Size>(type.member(i).lanes().size());
    type = type.member(index);
  }
  if (!inserts) return lane_by_lane(type, [&](std::size_t i) { return first[static_cast<Size>(i)]; });
  std::copy_n(part.lanes.begin(), std::min(part.lanes.size(), type.lanes().size()), first);
  return whole;
}

Value Instructions::call(Reader& in) {
  const Type type = in.type();
  const std::string_view function = in.take().substr(1);
  const auto is = [&](std::string_view start) { return function.substr(0, start.size()) == start; };
  if (is("llvm.lifetime.") || is("llvm.assume") || is("llvm.experimental.noalias.")) {
    while (!in.at_end()) in.take();
    return {};
  }
  std::vector<Lanes> arguments;
  Size least_alignment = 16;
  for (in.expect("("); !in.accept(")"); in.accept(",")) {
    const Type given = in.type();
    if (given.shape == Type::wide) refuse("a call of ", function, " with an integer of over 64 bits");
    const Size aligned = in.skip_hints();
    if (given.lane == pointer_type) least_alignment = std::min(least_alignment, aligned);
    arguments.push_back(value(in, given).lanes);
  }
  const auto lane = [&](std::size_t i) {
    Lanes each;
    for (const Lanes& argument : arguments) each.push_back(argument.at(argument.size() == 1 ? 0 : i));
    return each;
  };
  if (type.shape == Type::vector)
    return lane_by_lane(type, [&](std::size_t i) { return called(function, lane(i), type.lane).front(); });
  const Lanes x = lane(0);
  if (type.shape != Type::none) return {type, called(function, x, type.lanes().at(0).first)};

  if (function == "barrier") {
    ++out_.barriers;
    out_.add("barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);");
  } else if (function == "atomic_or" && x.size() == 2) {
    out_.add(text("atomic_or((volatile __local int*)", x[0].text, ", ", with_sign(x[1]), ");"));
  } else if ((is("llvm.memcpy.") || is("llvm.memset.")) && x.size() == 4) {
    out_.fill(x[0], x[1], x[2], least_alignment);
  } else if (is("llvm.memmove.") && x.size() == 4) {
    out_.move(x[0], x[1], x[2], least_alignment);
  } else {
    refuse("a call of ", function);
  }
  return {};
}

Value Instructions::operation(std::string_view name, Reader& in) {
  if (name == "call") return call(in);
  if (name == "getelementptr") return element_pointer(in);
  if (name == "extractelement" || name == "insertelement" || name == "extractvalue" || name == "insertvalue")
    return member(name, in);
  if (name == "load") {
    const Type type = in.type();
    const Value pointer = next_value(in);
    return {type, out_.load(type, pointer.lanes.at(0), alignment(in))};
  }
  if (name == "alloca") {
    const Size bytes = in.type().bytes;
    return {Type::of(pointer_type), {out_.allocate(bytes, alignment(in))}};
  }

  const bool compares = name == "icmp" || name == "fcmp";
  const bool converts = name == "bitcast" || is_conversion(name);
  constexpr std::string_view others[] = {"store", "select", "shufflevector", "fneg", "freeze"};
  if (!compares && !converts && !is_binary(name) &&
      std::count(std::begin(others), std::end(others), name) == 0)
    refuse("the instruction ", name);
  in.skip_hints();
  const std::string_view predicate = compares ? in.take() : "";
  Value a = typed_value(in);
  if (name == "freeze") return a;
  if (name == "fneg")
    return lane_by_lane(a.type, [&](std::size_t i) {
      return Lane{a.type.lane, "(-" + a.lanes[i].text + ')'};
    });
  if (converts) {
    in.expect("to");
    const Type to = in.type();
    if (name == "bitcast") return {to, reinterpreted(a.lanes, to.lane, to.count)};
    if (a.type.shape == Type::wide || to.shape == Type::wide) return {to, wide_converted(name, a.lanes, to)};
    return lane_by_lane(to, [&](std::size_t i) { return converted(name, a.lanes.at(i), to.lane); });
  }
  if (compares || is_binary(name)) {
    in.expect(",");
    const Value b = value(in, a.type);
    if (a.type.shape == Type::wide && !compares) return {a.type, wide_binary(name, a.lanes, b.lanes)};
    if (a.type.shape == Type::wide)
      return {Type::of({Scalar::integer, 1}), {wide_compared(predicate, a.lanes, b.lanes)}};
    if (compares) a.type.lane = {Scalar::integer, 1};
    return lane_by_lane(a.type, [&](std::size_t i) {
      return compares ? compared(predicate, a.lanes[i], b.lanes[i]) : binary(name, a.lanes[i], b.lanes[i]);
    });
  }
  const Value b = next_value(in);
  if (name == "store") {
    out_.store(a.type, a.lanes, b.lanes.at(0), alignment(in));
    return {};
  }
  Value c = next_value(in);
  if (name == "shufflevector") {
    a.lanes.insert(a.lanes.end(), b.lanes.begin(), b.lanes.end());
    c.type.lane = a.type.lane;
    return lane_by_lane(c.type, [&](std::size_t i) { return a.lanes.at(c.lanes[i].constant.value()); });
  }
  return lane_by_lane(b.type, [&](std::size_t i) {
    const Lane& condition = a.lanes.at(a.lanes.size() == 1 ? 0 : i);
    return Lane{b.lanes[i].type,
                text('(', condition.text, " ? ", b.lanes[i].text, " : ", c.lanes.at(i).text, ')'),
                common_space(b.lanes[i].space, c.lanes[i].space)};
  });
}

}  // namespace bplg::detail::opencl
