#include <bplg/runtime/opencl/statements.hpp>

#include <algorithm>
#include <numeric>

namespace bplg::detail::opencl {
namespace {

constexpr Scalar address{Scalar::integer, 64};
constexpr const char* lane_names = "0123456789abcdef";

// The type that moves all lanes at once, or none.
std::string vector_type(const Type& type, Size alignment) {
  const bool is_whole = type.shape == Type::vector && type.lane.kind != Scalar::pointer && type.count >= 2 &&
                        type.count <= 16 && type.count * type.lane.bits == type.bytes * 8;
  return is_whole && alignment >= type.bytes ? text(stored_as(type.lane), type.count) : "";
}

// The widest that is aligned and divides the lane, which is itself if it can be.
Scalar piece_of(Scalar lane, Size offset, Size alignment) {
  if (lane.bits % 8 != 0) refuse("an integer of ", lane.bits, " bits in memory");
  const auto bits = static_cast<int>(8 * std::gcd(std::gcd(alignment, offset), Size{lane.bits / 8}));
  return bits == lane.bits ? lane : Scalar{Scalar::integer, bits};
}

Scalar in_memory(Scalar lane) { return lane.kind == Scalar::pointer ? address : lane; }

}  // namespace

// The kernels reinterpret memory, which a plain type would let the driver reorder.
std::string Statements::at(const std::string& type, const Lane& pointer, Size offset) {
  if (accessed_types_.insert(type).second)
    file_scope += text("typedef ", type, " __attribute__((may_alias)) any_", type, ";\n");
  return text("((", pointer.space.empty() ? global_space : pointer.space, " any_", type, "*)(", pointer.text,
              offset == 0 ? "" : text(" + ", offset), "))");
}

Lanes Statements::load(const Type& type, const Lane& pointer, Size alignment) {
  Lanes value;
  if (const std::string whole = vector_type(type, alignment); !whole.empty()) {
    const std::string name = text("vector", temporaries_++);
    declare(whole + ' ' + name);
    add(text(name, " = *", at(whole, pointer), ';'));
    for (Size i = 0; i < type.count; ++i) value.push_back({type.lane, text(name, ".s", lane_names[i])});
    return value;
  }
  for (const auto& [lane, offset] : type.lanes()) {
    const Scalar piece = piece_of(in_memory(lane), offset, alignment);
    Lanes pieces;
    for (int bit = 0; bit < lane.bits; bit += piece.bits)
      pieces.push_back({piece, text("(*", at(stored_as(piece), pointer, offset + bit / 8), ')')});
    const Lane loaded = reinterpreted(pieces, in_memory(lane), 1).front();
    value.push_back(lane.kind == Scalar::pointer ? converted("inttoptr", loaded, lane) : loaded);
  }
  return value;
}

void Statements::store(const Type& type, const Lanes& value, const Lane& pointer, Size alignment) {
  if (const std::string whole = vector_type(type, alignment); !whole.empty()) {
    std::string lanes;
    for (const Lane& lane : value)
      lanes += text(lanes.empty() ? "(" : ", (", stored_as(lane.type), ')', lane.text);
    return add(text('*', at(whole, pointer), " = (", whole, ")(", lanes, ");"));
  }
  auto given = value.begin();
  for (const auto& [lane, offset] : type.lanes()) {
    const Lane stored = lane.kind == Scalar::pointer ? converted("ptrtoint", *given, address) : *given;
    ++given;
    const Scalar piece = piece_of(stored.type, offset, alignment);
    Size byte = offset;
    for (const Lane& each : reinterpreted({stored}, piece, lane.bits / piece.bits)) {
      add(text('*', at(stored_as(piece), pointer, byte), " = ", each.text, ';'));
      byte += piece.bits / 8;
    }
  }
}

void Statements::fill(const Lane& pointer, const Lane& source, const Lane& bytes, Size alignment) {
  const Size step = std::gcd(std::min<Size>(alignment, 8), static_cast<Size>(bytes.constant.value_or(1)));
  const std::string type = stored_as({Scalar::integer, static_cast<int>(8 * step)});
  const std::string value = source.type.kind == Scalar::pointer
                                ? at(type, source) + "[i]"
                                : text('(', type, ")(0x0101010101010101ul * ", source.text, ')');
  has_loops = true;
  add(text("for (uint i = 0; i < ", bytes.text, " / ", step, "; ++i) ", at(type, pointer), "[i] = ", value,
           ';'));
}

void Statements::move(const Lane& pointer, const Lane& source, const Lane& bytes, Size alignment) {
  if (!bytes.constant) refuse("a memmove whose length is chosen at run time");
  const Lane between = allocate(static_cast<Size>(*bytes.constant), alignment);
  fill(between, source, bytes, alignment);
  fill(pointer, between, bytes, alignment);
}

Lane Statements::allocate(Size bytes, Size alignment) {
  const std::string name = text("room", temporaries_++);
  declare(text("uint ", name, '[', std::max<Size>(divide_up(bytes, 4), 1), "] __attribute__((aligned(",
               std::max<Size>(alignment, 4), ")))"));
  return {{Scalar::pointer, 64}, "((__private char*)" + name + ')', "__private"};
}

void Statements::define_table(const std::string& name, const Type& type, const Lanes& value) {
  std::vector<unsigned> words(std::max<Size>(divide_up(type.bytes, 4), 1));
  auto given = value.begin();
  for (const auto& [lane, offset] : type.lanes()) {
    const std::optional<unsigned long long> bits = given++->constant;
    if (!bits) refuse("a constant that holds a pointer");
    for (Size byte = offset; byte < offset + divide_up(lane.bits, 8); ++byte)
      words[byte / 4] |= static_cast<unsigned>(*bits >> 8 * (byte - offset) & 0xff) << 8 * (byte % 4);
  }
  file_scope += text("__constant uint ", name, "[] __attribute__((aligned(16))) = {");
  for (const unsigned word : words) file_scope += text(word, "u,");
  file_scope += "};\n";
}

}  // namespace bplg::detail::opencl
