// Frozen at release 0.1: views, options, plans, errors and the built-in functions. Each header comes by its
// own name here, and through all.hpp in tuning.cpp.
#include <bplg/algorithms/convolve.hpp>
#include <bplg/algorithms/dct.hpp>
#include <bplg/algorithms/dht.hpp>
#include <bplg/algorithms/fft.hpp>
#include <bplg/algorithms/ntt.hpp>
#include <bplg/algorithms/rfft.hpp>
#include <bplg/algorithms/scan.hpp>
#include <bplg/algorithms/sort.hpp>
#include <bplg/algorithms/tridiagonal.hpp>
#include <bplg/algorithms/wht.hpp>
#include <bplg/runtime/caches.hpp>
#include <bplg/runtime/config.hpp>
#include <bplg/runtime/gpus.hpp>

#include <array>
#include <sstream>

#include "checks.hpp"

struct Iq {
  float i, q;
};
template <>
struct bplg::ElementOf<Iq> {
  using Type = bplg::Complex<float>;
};

namespace frozen {
namespace {

using ::bplg::Device;
using ::bplg::Dims;
using ::bplg::ElementType;
using ::bplg::Norm;
using ::bplg::view;

// A function, its plan, and that plan with a Run.
#define BOTH(name, in, out, expected, ...)                                                  \
  bplg::name(in, view(out) __VA_ARGS__), CHECK(holds(out, expected));                       \
  bplg::plan_##name(in, view(out) __VA_ARGS__)(in, view(out)), CHECK(holds(out, expected)); \
  bplg::plan_##name(in, view(out) __VA_ARGS__)(in, view(out), {}), CHECK(holds(out, expected))
#define WITH(options) , options

template <class T>
bool is_element(ElementType type, const std::string& name) {
  return bplg::element_type_of<T> == type && bplg::name_of(type) == name && bplg::size_of(type) == sizeof(T);
}

void views() {
  static_assert(std::is_same_v<bplg::Size, long long> && bplg::max_rank >= 32);
  CHECK(is_element<bplg::Half>(ElementType::float16, "float16"));
  CHECK(is_element<bplg::BFloat16>(ElementType::bfloat16, "bfloat16"));
  CHECK(is_element<float>(ElementType::float32, "float32") &&
        is_element<double>(ElementType::float64, "float64"));
  CHECK(is_element<Iq>(ElementType::complex64, "complex64") &&
        is_element<Z>(ElementType::complex128, "complex128"));
  CHECK(is_element<std::int32_t>(ElementType::int32, "int32") &&
        is_element<std::int64_t>(ElementType::int64, "int64"));
  CHECK(is_element<std::uint32_t>(ElementType::uint32, "uint32"));
  CHECK(is_element<std::uint64_t>(ElementType::uint64, "uint64"));
  CHECK(bplg::Half(1.0F).bits == 0x3c00 && static_cast<float>(bplg::Half(0.5F)) == 0.5F);
  CHECK(bplg::BFloat16(1.0F).bits == 0x3f80 && static_cast<float>(bplg::BFloat16(0.5F)) == 0.5F);

  CHECK(Device() == Device::cpu() && Device::cpu().is_cpu() && Device::cpu().name() == "cpu");
  CHECK(Device::cuda() != Device::cuda(1) && Device::cuda().is_cuda() && Device::cuda().index() == 0);
  CHECK(Device::cuda(1).name() == "cuda:1");

  Dims shape;
  CHECK(shape.empty());
  shape.push_back(2), shape.push_back(4), shape[1] = 3;
  CHECK(shape.size() == 2 && shape.end() - shape.begin() == 2 && shape != Dims(2, std::size_t{4}));
  CHECK(shape == Dims(std::vector<int>{2, 3}));
  std::ostringstream printed;
  printed << shape;
  CHECK(printed.str() == "(2, 3)");

  std::array<float, 6> array{};
  float* const data = array.data();
  const bplg::View<float> rows = view(array, {2, 3});
  const bplg::View<const float> read_only = rows;
  static_assert(std::is_same_v<bplg::View<float>::Value, float>);
  CHECK(read_only.data() == data && rows.type() == ElementType::float32 && rows.device().is_cpu());
  CHECK(rows.shape() == shape && rows.strides() == Dims(3, 1) && rows.rank() == 2 && rows.size() == 6);
  CHECK(view(array).shape() == Dims(6) && view(array, {3, 2}, {1, 3}).strides() == Dims(1, 3));
  CHECK(view(data, {6}).device().is_cpu() && view(data + 5, {6}, {-1}).strides() == Dims(-1));
  CHECK(view(data, {6}, Device::cuda()).device().is_cuda() &&
        view(data, {3}, {2}, Device::cuda()).device().is_cuda());
  CHECK(bplg::View<float>(data, {6}).size() == 6 &&
        bplg::View<float>(data, {3}, {2}, Device::cpu()).size() == 3);
  const bplg::InputView in(data, ElementType::float32, {6});
  const bplg::OutputView out(data, ElementType::float32, {6});
  CHECK(in.data() == out.data() && in.device().is_cpu() && out.strides() == Dims(1));
  CHECK(bplg::InputView(data, ElementType::float32, {3}, {2}, Device::cuda()).device().is_cuda());
  CHECK(bplg::OutputView(data, ElementType::float32, {3}, {2}, Device::cuda()).strides() == Dims(2));
  CHECK(throws<bplg::ArgumentError>([&] { view(array, {7}); }));
}

void fourier() {
  const Reals x = {1, 2, 3, 4};
  const Zs bins = {10, {-2, 2}, -2, {-2, -2}};
  const Reals hartley = {10, -4, -2, 0};
  Reals y(4);
  Zs z(4), half(3), two(2);
  BOTH(fft, view(x), z, bins, );
  BOTH(fft, view(x), z, (Zs{5, {-1, 1}, -1, {-1, -1}}), WITH(Norm::ortho));
  BOTH(ifft, view(bins), z, (Zs{1, 2, 3, 4}), );
  BOTH(ifft, view(bins), z, (Zs{4, 8, 12, 16}), WITH(Norm::forward));
  BOTH(rfft, view(x), half, (Zs{10, {-2, 2}, -2}), );
  BOTH(irfft, view(bins, {3}), y, (Zs{1, 2, 3, 4}), );
  bplg::RfftOptions cut = Norm::forward;
  CHECK(cut.lengths.empty());
  cut.lengths = {2};
  BOTH(rfft, view(x), two, (Zs{1.5, -0.5}), WITH(cut));
  BOTH(irfft, view(bins, {3}), y, (Zs{4, 8, 12, 16}), WITH(cut));
  BOTH(dht, view(x), y, (Zs{10, -4, -2, 0}), );
  BOTH(idht, view(hartley), y, (Zs{1, 2, 3, 4}), );
  BOTH(idht, view(hartley), y, (Zs{2, 4, 6, 8}), WITH(Norm::ortho));

  // An impulse at (1, 1) gives cas(a + b) at bin (1, 1), or cas(a) · cas(b), with a = b = π / 2.
  Reals impulse(16), plane(16);
  impulse[5] = 1;
  bplg::DhtOptions both_axes;
  both_axes.axes = {0, -1};
  bplg::dht(view(impulse, {4, 4}), view(plane, {4, 4}), both_axes);
  CHECK(std::abs(plane[5] + 1) < 1e-9);
  both_axes.separable = true;
  bplg::plan_dht(view(impulse, {4, 4}), view(plane, {4, 4}), both_axes)(view(impulse, {4, 4}),
                                                                        view(plane, {4, 4}));
  CHECK(std::abs(plane[5] - 1) < 1e-9);
  CHECK(bplg::next_fast_len(43) == 45 && bplg::next_fast_len(43, true) == 48);
}

void trigonometric() {
  const double root = std::sqrt(2.0);
  const Reals ones = {1, 1}, first = {4, 0};
  Reals y(2);
  BOTH(dct, view(ones), y, (Zs{4, 0}), );
  BOTH(idct, view(first), y, (Zs{1, 1}), );
  BOTH(dst, view(ones), y, (Zs{2 * root, 0}), );
  BOTH(idst, view(first), y, (Zs{root, root}), );
  bplg::DctOptions cosine = Norm::ortho;
  CHECK(cosine.type == 2 && !cosine.orthogonalize.has_value());
  BOTH(dct, view(ones), y, (Zs{root, 0}), WITH(cosine));
  cosine.orthogonalize = false;
  BOTH(idct, view(first), y, (Zs{2, 2}), WITH(cosine));
  bplg::DstOptions sine;
  sine.type = 1;
  BOTH(dst, view(ones), y, (Zs{2 * std::sqrt(3.0), 0}), WITH(sine));
  BOTH(idst, view(first), y, (Zs{2 / std::sqrt(3.0), 2 / std::sqrt(3.0)}), WITH(sine));
}

void families() {
  const Reals x = {1, 2, 3, 4}, mixed = {3, 1, 4, 2}, taps = {1, 1};
  Reals y(4), full(5), valid(3);
  const bplg::Options plain;
  bplg::WhtOptions halved;
  halved.scale = 0.5;
  BOTH(wht, view(x), y, (Zs{10, -2, -4, 0}), );
  BOTH(wht, view(x), y, (Zs{5, -1, -2, 0}), WITH(halved));
  BOTH(scan, view(x), y, (Zs{1, 3, 6, 10}), );
  BOTH(scan, view(x), y, (Zs{1, 3, 6, 10}), WITH(plain));
  BOTH(sort, view(mixed), y, (Zs{1, 2, 3, 4}), );
  BOTH(sort, view(mixed), y, (Zs{1, 2, 3, 4}), WITH(plain));

  // Modulo 5 the least primitive root is 2, so the second unit vector gives its powers.
  const std::vector<int> unit = {0, 1, 0, 0}, powers = {1, 2, 4, 3};
  std::vector<int> residues(4);
  bplg::NttOptions three;
  CHECK(three.modulus == 0 && !three.generator.has_value() && bplg::primitive_root(5) == 2);
  three.modulus = 5, three.generator = 3;
  BOTH(ntt, view(unit), residues, (Zs{1, 2, 4, 3}), WITH(5));
  BOTH(ntt, view(unit), residues, (Zs{1, 3, 4, 2}), WITH(three));
  BOTH(intt, view(powers), residues, (Zs{0, 1, 0, 0}), WITH(5));

  using Mode = bplg::ConvolveMode;
  CHECK(bplg::ConvolveOptions().mode == Mode::full && bplg::convolved_shape({4}, {2}) == Dims(5));
  CHECK(bplg::convolved_shape({4}, {2}, Mode::valid) == Dims(3));
  bplg::convolve(view(x), view(taps), view(full)), CHECK(holds(full, {1, 3, 5, 7, 4}));
  bplg::convolve(view(x), view(taps), view(y), Mode::same), CHECK(holds(y, {1, 3, 5, 7}));
  bplg::plan_convolve(view(x), view(taps), view(full))(view(x), view(taps), view(full));
  CHECK(holds(full, {1, 3, 5, 7, 4}));
  const bplg::Plan round = bplg::plan_convolve(view(x), view(taps), view(y), Mode::circular);
  round(view(x), view(taps), view(y), {}), CHECK(holds(y, {5, 3, 5, 7}));
  round(bplg::zip(view(x), view(taps)), view(y)), CHECK(holds(y, {5, 3, 5, 7}));
  round(bplg::zip(view(x), view(taps)), bplg::zip(view(y))), CHECK(holds(y, {5, 3, 5, 7}));
  bplg::plan_convolve_with(view(x), view(taps), view(full))(view(x), bplg::zip(view(full)));
  CHECK(holds(full, {1, 3, 5, 7, 4}));
  bplg::plan_convolve_with(view(x), view(taps), view(valid), Mode::valid)(view(x), view(valid));
  CHECK(holds(valid, {3, 5, 7}));
}

void solver() {
  using Method = bplg::TridiagonalMethod;
  using Status = bplg::TridiagonalStatus;
  static_assert(Status::solved == 0 && Status::ill_conditioned == 1 && Status::singular == 2 &&
                Status::not_finite == 3);
  const Reals rhs = {4, 8, 8}, twos = {2, 2, 2}, round = {9, 12, 15};
  Reals x(3);
  std::vector<int> status = {9};
  bplg::TridiagonalMatrix matrix;
  matrix.lower = 1, matrix.diagonal = view(twos), matrix.upper = bplg::ArrayOrScalar(1.0);
  CHECK(bplg::solve_tridiagonal(matrix, view(rhs), view(x)) == Status::solved && holds(x, {1, 2, 3}));
  bplg::solve_tridiagonal({1, 1, 1, 1}, view(rhs), view(x), view(status));
  CHECK(holds(x, {1, 2, 3}) && holds(status, {0}));
  const std::pair<Method, std::string> methods[] = {
      {Method::automatic, "auto"}, {Method::qr, "qr"},   {Method::thomas, "thomas"},
      {Method::cr, "cr"},          {Method::pcr, "pcr"}, {Method::wang_mou, "wang_mou"}};
  for (const auto& [method, name] : methods) {
    CHECK(bplg::name_of(method) == name && bplg::tridiagonal_method(name) == method);
    CHECK(bplg::solve_tridiagonal(matrix, view(rhs), view(x), method) == 0 && holds(x, {1, 2, 3}));
  }

  bplg::TridiagonalPlan plan;
  plan = bplg::plan_solve_tridiagonal(matrix, view(rhs), view(x));
  CHECK(plan(matrix, view(rhs), view(x)) == 0 && plan(matrix, view(rhs), view(x), bplg::Run{}) == 0 &&
        holds(x, {1, 2, 3}));
  CHECK(plan.device().is_cpu() && plan.workspace_bytes() < 1000000 && !plan.passes().empty() &&
        !plan.explain().empty());
  plan = bplg::plan_solve_tridiagonal(matrix, view(rhs), view(x), view(status));
  plan(matrix, view(rhs), view(x), view(status)), CHECK(holds(x, {1, 2, 3}) && holds(status, {0}));

  bplg::TridiagonalOptions options;
  CHECK(!options.periodic && options.method == Method::automatic);
  options.periodic = true;
  matrix.shift = 2;
  bplg::solve_tridiagonal(matrix, view(round), view(x), view(status), options), CHECK(holds(x, {1, 2, 3}));
  bplg::plan_solve_tridiagonal(matrix, view(round), view(x), options)(matrix, view(round), view(x));
  CHECK(holds(x, {1, 2, 3}));
  plan = bplg::plan_solve_tridiagonal(matrix, view(round), view(x), view(status), options);
  plan(matrix, view(round), view(x), view(status), {}), CHECK(holds(x, {1, 2, 3}));

  Zs z = {{0, 2}};
  CHECK(bplg::solve_tridiagonal({0, Z(0, 1), 0}, view(z), view(z)) == 0 && holds(z, {2}));
  const Reals diagonals = {1, 0};
  try {
    bplg::solve_tridiagonal({0, view(diagonals, {2, 1}), 0}, view(rhs, {2, 1}), view(x, {2, 1}));
    CHECK(false);
  } catch (const bplg::TridiagonalError& error) {
    CHECK(error.system() == 1 && error.status() == Status::singular && x[0] == 4);
  }
}

template <class To, class... From>
constexpr bool takes = (std::is_convertible_v<From, To> && ...);

void options_and_plans() {
  using bplg::FftOptions, bplg::Options, bplg::Policy;
  static_assert(takes<FftOptions, Options, Norm, bplg::RfftOptions, bplg::DhtOptions, bplg::DctOptions>);
  static_assert(takes<bplg::RfftOptions, Options, FftOptions, Norm> &&
                takes<bplg::DhtOptions, Options, FftOptions, Norm>);
  static_assert(takes<bplg::DctOptions, Options, FftOptions, Norm, bplg::DstOptions>);
  static_assert(takes<bplg::WhtOptions, Options> && takes<bplg::NttOptions, Options> &&
                takes<bplg::ConvolveOptions, Options>);
  static_assert(takes<bplg::TridiagonalOptions, Options> &&
                takes<Options, FftOptions, bplg::WhtOptions, bplg::NttOptions, bplg::ConvolveOptions,
                      bplg::TridiagonalOptions>);

  FftOptions options;
  CHECK(options.axes.empty() && !options.device && !options.policy && options.norm == Norm::backward);
  CHECK(options.run.stream == bplg::Stream{} && options.run.threads == 0);
  CHECK(options.run.workspace.data == nullptr && options.run.workspace.bytes == 0);
  Policy& policy = options.policy.emplace();
  CHECK(policy.radices.empty() && policy.passes.empty() && policy.method.empty());
  CHECK(policy.items_per_thread == 0 && policy.problems_per_block == 0);
  CHECK(policy.shared_layout == Policy::SharedLayout::automatic &&
        policy.exchange == Policy::Exchange::automatic);
  CHECK(policy.weights == Policy::Weights::automatic && policy.lanes == Policy::Lanes::automatic);
  CHECK(Policy::SharedLayout::padded != Policy::SharedLayout::dense &&
        Policy::Exchange::shared != Policy::Exchange::shuffle);
  CHECK(Policy::Weights::table != Policy::Weights::factored && Policy::Lanes::batch != Policy::Lanes::line);
  policy.radices = {2, 2};
  options.axes = {0}, options.device = Device::cpu();

  const Zs x = {1, 2, 3, 4};
  Zs y(4);
  bplg::Plan plan;
  CHECK(throws<bplg::ArgumentError>([&] { plan(view(x), view(y)); }));
  Z* const none = nullptr;
  plan = bplg::plan_fft(view(none, {4, 1}), view(none, {4, 1}), options);
  Zs scratch(plan.workspace_bytes() / sizeof(Z) + 1);
  plan(view(x, {4, 1}), view(y, {4, 1}),
       bplg::Run{nullptr, bplg::Workspace{scratch.data(), scratch.size() * sizeof(Z)}, 2});
  CHECK(holds(y, {10, {-2, 2}, -2, {-2, -2}}) && plan.device() == Device::cpu() && !plan.explain().empty());
  const bplg::PassInfo pass = plan.passes().at(0);
  CHECK(pass.radices == policy.radices && !pass.steps.empty() && !(pass.source + pass.schedule).empty());
  CHECK(pass.blocks == 0 && pass.threads == 0 && pass.problems_per_block == 0 && pass.items_per_thread == 0);
  CHECK(pass.shared_bytes == 0 && pass.registers == 0 && pass.local_bytes == 0);
  policy.radices = {3};
  CHECK(throws<bplg::PolicyError>([&] { bplg::fft(view(x), view(y), options); }));
}

void process() {
  static_assert(std::is_base_of_v<std::runtime_error, bplg::Error>);
  static_assert(takes<bplg::Error*, bplg::ArgumentError*, bplg::PolicyError*, bplg::DeviceError*,
                      bplg::MemoryError*, bplg::CompileError*, bplg::TridiagonalError*>);
  const int gpus = bplg::gpu_count();
  CHECK((gpus > 0) == bplg::why_no_gpu().empty() && (gpus == 0 || bplg::gpu_name() == bplg::gpu_name(0)));
  CHECK(throws<bplg::DeviceError>([&] { bplg::gpu_name(gpus); }));
  CHECK(throws<bplg::PolicyError>([] { bplg::use_config("absent.json"); }));
  CHECK(bplg::cache_bytes() > 0);
  bplg::clear_caches();
  bplg::set_cache_limit(1000000);
  CHECK(bplg::cache_bytes() == 0 && bplg::cache_limit() == 1000000);
  static_assert(std::is_invocable_v<decltype(bplg::clear_disk_cache)>);  // to call it would empty the user's
}

}  // namespace
}  // namespace frozen

int main(int argc, char** argv) {
  using namespace frozen;
  if (argc != 2) {
    std::cerr << "usage: compatibility tuning.json\n";
    return 2;
  }
  for (const auto part : {views, fourier, trigonometric, families, solver, options_and_plans, process,
                          operators_and_references})
    part();
  tuning(argv[1]);
  return failures == 0 ? 0 : 1;
}
