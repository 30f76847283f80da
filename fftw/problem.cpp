#include "fftw/problem.hpp"

namespace bplg::fftw {
namespace {

using detail::fail;

struct FamilyFacts {
  const char* name;
  int inputs, outputs;
  bool complex_in, complex_out;  // whether or not the parts are split
};

constexpr FamilyFacts families[] = {{"dft", 1, 1, true, true},           {"dft_r2c", 1, 1, false, true},
                                    {"dft_c2r", 1, 1, true, false},      {"r2r", 1, 1, false, false},
                                    {"split_dft", 2, 2, true, true},     {"split_dft_r2c", 1, 2, false, true},
                                    {"split_dft_c2r", 2, 1, true, false}};

const FamilyFacts& facts_of(Family family) { return families[static_cast<int>(family)]; }

// Whether a side holds the n/2 + 1 bins of the last dimension.
bool is_halved(const FamilyFacts& facts, bool output) {
  return facts.complex_in != facts.complex_out && facts.complex_out == output;
}

// By FFTW's number. In its names the two digits say whether the output and the input are shifted.
constexpr std::pair<const char*, R2rKind> kind_table[] = {
    {"R2HC", R2rKind::r2hc},    {"HC2R", R2rKind::hc2r},    {"DHT", R2rKind::dht},
    {"REDFT00", R2rKind::dct1}, {"REDFT01", R2rKind::dct3}, {"REDFT10", R2rKind::dct2},
    {"REDFT11", R2rKind::dct4}, {"RODFT00", R2rKind::dst1}, {"RODFT01", R2rKind::dst3},
    {"RODFT10", R2rKind::dst2}, {"RODFT11", R2rKind::dst4}};

R2rKind kind_numbered(int number) {
  if (number < 0 || number >= static_cast<int>(std::size(kind_table)))
    fail(number, " is no kind of r2r transform; they go from FFTW_R2HC, 0, to FFTW_RODFT11, 10");
  return kind_table[number].second;
}

const char* name_of(R2rKind kind) {
  const auto is_it = [&](const auto& entry) { return entry.second == kind; };
  return std::find_if(std::begin(kind_table), std::end(kind_table), is_it)->first;
}

void check_list(int rank, const void* list, const char* what) {
  if (rank < 0 || rank > max_rank) fail("a rank must be from 0 to ", max_rank, ", but is ", rank);
  if (rank > 0 && list == nullptr) fail("the list of ", what, " is a null pointer");
}

std::vector<int> slowest_first(Order order, int rank, const int* list, const char* what) {
  check_list(rank, list, what);
  std::vector<int> values(list, list + rank);
  if (order == Order::fortran) std::reverse(values.begin(), values.end());
  return values;
}

// The strides of one side of the advanced interface.
Dims embedded_strides(const Call& call, Order order, std::vector<int> lengths, const Embedding& embedding,
                      bool output) {
  const FamilyFacts& facts = facts_of(call.family);
  if (embedding.lengths != nullptr) {
    lengths = slowest_first(order, static_cast<int>(lengths.size()), embedding.lengths, "embedding lengths");
  }
  Dims shape(lengths);
  if (embedding.lengths == nullptr && !shape.empty()) {
    Size& last = shape[shape.size() - 1];
    const bool is_padded = is_halved(facts, !output) && call.arrays[0] == call.arrays[1];
    if (is_halved(facts, output) || is_padded) last = (last / 2 + 1) * (is_padded ? 2 : 1);
  }
  Dims strides = shape;
  Size stride = embedding.stride;
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    strides[axis] = stride;
    if (axis > 0 && __builtin_mul_overflow(stride, shape[axis], &stride))
      fail("an array of shape ", shape, " has too many elements");
  }
  return strides;
}

template <class Integer>
Dimensions widened(int rank, const IoDim<Integer>* each) {
  check_list(rank, each, "dimensions");
  Dimensions all;
  for (int i = 0; i < rank; ++i) all.push_back({each[i].n, each[i].in, each[i].out});
  return all;
}

}  // namespace

const char* name_of(Family family) { return facts_of(family).name; }
int inputs_of(Family family) { return facts_of(family).inputs; }
int arrays_of(Family family) { return facts_of(family).inputs + facts_of(family).outputs; }

OutputView Problem::layout(int i) const {
  const FamilyFacts& facts = facts_of(family);
  const bool output = i >= facts.inputs;
  Dims shape;
  Dims strides;
  for (const Dimensions* list : {&loops, &transformed}) {
    for (const IoDim<Size>& dimension : *list) {
      shape.push_back(dimension.n);
      strides.push_back(output ? dimension.out : dimension.in);
    }
  }
  if (is_halved(facts, output)) shape[shape.size() - 1] = transformed.back().n / 2 + 1;
  const bool interleaved =
      output ? facts.complex_out && facts.outputs == 1 : facts.complex_in && facts.inputs == 1;
  return {nullptr, interleaved ? detail::with_parts(real) : real, shape, strides};
}

std::string Problem::describe() const {
  const auto lengths = [](const Dimensions& list) {
    Dims all;
    for (const IoDim<Size>& dimension : list) all.push_back(dimension.n);
    return all;
  };
  std::string name = detail::text(backward ? "backward " : "", name_of(family));
  for (const R2rKind kind : kinds) name += detail::text(" ", name_of(kind));
  return detail::text(name, " in ", bplg::name_of(real), ", lengths ", lengths(transformed), ", loops ",
                      lengths(loops));
}

Problem advanced(const Call& call, Order order, int rank, const int* n, int howmany, Embedding in,
                 Embedding out) {
  const std::vector<int> lengths = slowest_first(order, rank, n, "lengths");
  const Dims from = embedded_strides(call, order, lengths, in, false);
  const Dims to = embedded_strides(call, order, lengths, out, true);
  Dimensions transformed;
  for (int i = 0; i < rank; ++i) transformed.push_back({lengths[i], from[i], to[i]});
  Dimensions loops;
  if (howmany != 1) loops.push_back({howmany, in.distance, out.distance});
  return guru(call, std::move(transformed), std::move(loops), order);
}

Problem guru(const Call& call, Dimensions transformed, Dimensions loops, Order of_kinds) {
  for (const IoDim<Size>& dimension : transformed) {
    if (dimension.n < 1) fail("a transform needs a length of at least 1, but got ", dimension.n);
  }
  for (const IoDim<Size>& loop : loops) {
    if (loop.n < 0) fail("the number of transforms cannot be negative, but is ", loop.n);
  }
  if (call.sign != forward_sign && call.sign != -forward_sign)
    fail("the sign must be FFTW_FORWARD, -1, or FFTW_BACKWARD, 1, but is ", call.sign);

  std::vector<R2rKind> kinds;
  if (call.family == Family::r2r) {
    for (const int number :
         slowest_first(of_kinds, static_cast<int>(transformed.size()), call.kinds, "kinds"))
      kinds.push_back(kind_numbered(number));
  }
  // A transform of rank 0 is a copy. One that changes the type too is a transform of length 1.
  if (transformed.empty() && call.family != Family::dft && call.family != Family::r2r)
    transformed.push_back({1, 1, 1});
  return {call.real,        call.family,
          call.arrays,      call.sign != forward_sign,
          std::move(kinds), std::move(transformed),
          std::move(loops)};
}

Dimensions dimensions(int rank, const IoDim<int>* each) { return widened(rank, each); }
Dimensions dimensions(int rank, const IoDim<std::ptrdiff_t>* each) { return widened(rank, each); }

Dimensions dimensions(int rank, const int* n, const int* in, const int* out) {
  for (const int* list : {n, in, out}) check_list(rank, list, "dimensions");
  Dimensions all;
  for (int i = 0; i < rank; ++i) all.push_back({n[i], in[i], out[i]});
  return all;
}

}  // namespace bplg::fftw
