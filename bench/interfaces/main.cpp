// bench_interfaces: one program's calls to FFTW, with FFTW and with libbplg_fftw, and the same plans in C++
// and in C. The two libraries have the same symbols, so each is loaded apart.
#include <bplg/bplg.h>
#include <bplg/algorithms/all.hpp>
#include <bplg/algorithms/reference.hpp>
#include <bplg/cpu/plan/lower.hpp>

#include <dlfcn.h>
#include <fftw3.h>

#include "bench/support/data.hpp"
#include "bench/support/harness.hpp"

namespace bplg::bench {
namespace {

// In one precision. Its functions are declared for doubles, from which the others differ only in their
// pointers.
class FftwLibrary {
 public:
  FftwLibrary(bool ours, bool is_double) : prefix_(is_double ? "fftw_" : "fftwf_") {
    const char* const file = ours ? BPLG_OUR_FFTW : is_double ? BPLG_FFTW_DOUBLE : BPLG_FFTW_FLOAT;
    handle_ = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    if (handle_ == nullptr) throw Error(dlerror());
  }

  void* symbol(const char* name) const { return dlsym(handle_, (prefix_ + name).c_str()); }

 private:
  std::string prefix_;
  void* handle_;
};

#define FUNCTION_OF(library, name) reinterpret_cast<decltype(&fftw_##name)>((library).symbol(#name))

struct Transform {
  const char* name;
  bool complex_in, complex_out;
  fftw_r2r_kind fftw_kind = {};
  R2rKind kind = {};
};

constexpr Transform fft_kind{"fft", true, true};
constexpr Transform transforms[] = {fft_kind,
                                    {"rfft", false, true},
                                    {"dct2", false, false, FFTW_REDFT10, R2rKind::dct2},
                                    {"dht", false, false, FFTW_DHT, R2rKind::dht},
                                    {"r2hc", false, false, FFTW_R2HC, R2rKind::r2hc},
                                    {"hc2r", false, false, FFTW_HC2R, R2rKind::hc2r}};

// A batch of rows, out of place.
struct Rows {
  Transform transform;
  bool is_double;
  Data in, out;

  Rows(const Transform& chosen, bool wide, Size rows, Size n)
      : transform(chosen),
        is_double(wide),
        in(type(chosen.complex_in), {rows, n}),
        out(type(chosen.complex_out), {rows, chosen.complex_in == chosen.complex_out ? n : n / 2 + 1}) {}

  ElementType type(bool is_complex) const {
    const ElementType real = is_double ? ElementType::float64 : ElementType::float32;
    return is_complex ? detail::with_parts(real) : real;
  }

  R2rOptions by_kind() const {
    R2rOptions options;
    options.kinds = {transform.kind};
    return options;
  }

  // Gives what makes a plan.
  std::function<fftw_plan()> planner(const FftwLibrary& library, unsigned flags) const {
    return [*this, flags, dft = FUNCTION_OF(library, plan_many_dft),
            r2c = FUNCTION_OF(library, plan_many_dft_r2c), r2r = FUNCTION_OF(library, plan_many_r2r)] {
      const auto rows = static_cast<int>(in.shape()[0]);
      const auto n = static_cast<int>(in.shape()[1]);
      const auto bins = static_cast<int>(out.shape()[1]);
      auto* const x = static_cast<double*>(in.data());
      auto* const y = static_cast<fftw_complex*>(out.data());
      if (transform.complex_in)
        return dft(1, &n, rows, reinterpret_cast<fftw_complex*>(x), nullptr, 1, n, y, nullptr, 1, n, -1,
                   flags);
      if (transform.complex_out) return r2c(1, &n, rows, x, nullptr, 1, n, y, nullptr, 1, bins, flags);
      return r2r(1, &n, rows, x, nullptr, 1, n, *y, nullptr, 1, n, &transform.fftw_kind, flags);
    };
  }

  double error() const {
    const Data x = in.slice_on_host(in.shape()[0] - 1);
    const Data y = out.slice_on_host(in.shape()[0] - 1);
    const Data expected(transform.complex_out ? ElementType::complex128 : ElementType::float64, y.shape());
    if (transform.complex_in) {
      reference::fft(x, expected);
    } else {
      transform.complex_out ? reference::rfft(x, expected) : reference::r2r(x, expected, by_kind());
    }
    return compare(y, expected).relative_error;
  }

  Trial trial(
      std::function<void()> run, const std::function<void()>& before_check = [] {}) const {
    in.fill_random();
    out.poison();
    const auto checked = [*this, before_check] {
      before_check();
      return error();
    };
    return {std::move(run), checked, is_double ? 2e-15 : 1e-6, in.bytes() + out.bytes()};
  }
};

Trial executing(const Rows& rows, bool ours) {
  const FftwLibrary library(ours, rows.is_double);
  const unsigned flags = (checking() ? FFTW_ESTIMATE : FFTW_MEASURE) | FFTW_PRESERVE_INPUT;
  const std::shared_ptr<fftw_plan_s> plan(rows.planner(library, flags)(), FUNCTION_OF(library, destroy_plan));
  return rows.trial([plan, execute = FUNCTION_OF(library, execute)] { execute(plan.get()); });
}

Trial in_cpp(const Rows& rows) {
  const Plan plan = rows.transform.complex_in    ? plan_fft(rows.in, rows.out)
                    : rows.transform.complex_out ? plan_rfft(rows.in, rows.out)
                                                 : plan_r2r(rows.in, rows.out, rows.by_kind());
  return rows.trial([plan, rows] { plan(rows.in, rows.out); });
}

// Of an FFT.
Trial in_c(const Rows& rows) {
  const std::int64_t shape[] = {rows.in.shape()[0], rows.in.shape()[1]};
  const bplg_array array{nullptr, rows.is_double ? BPLG_COMPLEX128 : BPLG_COMPLEX64, 2, shape, nullptr, {}};
  bplg_plan made = nullptr;
  if (bplg_plan_fft(&made, &array, &array, nullptr) != BPLG_OK) throw Error(bplg_last_error());
  const std::shared_ptr<bplg_opaque_plan> plan(made, bplg_destroy);
  return rows.trial(
      [plan, in = rows.in.data(), out = rows.out.data()] { bplg_execute(plan.get(), in, out, nullptr); });
}

// Making a plan and destroying it. For a problem that is new, each library first forgets those that it knows.
Trial planning(const Rows& rows, bool ours, bool is_new) {
  const FftwLibrary library(ours, rows.is_double);
  const auto make = rows.planner(library, FFTW_ESTIMATE | FFTW_PRESERVE_INPUT);
  const auto destroy = FUNCTION_OF(library, destroy_plan);
  const auto forget = ours ? clear_caches : FUNCTION_OF(library, forget_wisdom);
  forget();
  const auto run = [=] {
    if (is_new) forget();
    destroy(make());
  };
  return rows.trial(run, [=, execute = FUNCTION_OF(library, execute)] {
    const std::unique_ptr<fftw_plan_s, decltype(destroy)> plan(make(), destroy);
    execute(plan.get());
  });
}

void add_series(const std::string& series, const Transform& transform, bool is_double, Size count, Size n,
                const std::vector<std::pair<const char*, std::function<Trial(const Rows&)>>>& libraries) {
  // The libraries take turns on the same arrays.
  const auto shared = std::make_shared<std::optional<Rows>>();
  for (const auto& [library, prepare] : libraries) {
    add({series + '_' + transform.name, is_double ? "float64" : "float32", shape_name({count, n}), library},
        [=, prepare = prepare] {
          if (!*shared) shared->emplace(transform, is_double, count, n);
          return prepare(**shared);
        });
  }
}

const Cases cases([] {
  const auto ours = [](const Rows& rows) { return executing(rows, true); };
  const auto theirs = [](const Rows& rows) { return executing(rows, false); };
  for (const bool is_double : {false, true}) {
    for (const Size n : {4, 16, 64})
      add_series("interface-call", fft_kind, is_double, 1, n,
                 {{"bplg", ours}, {"bplg_c", in_c}, {"c++", in_cpp}});
    for (const Transform& transform : transforms) {
      for (const Size n : {64, 256, 1024, 4096})
        add_series("interface-run", transform, is_double, checking() ? 2 : (1 << 18) / n, n,
                   {{"bplg", ours}, {"c++", in_cpp}, {"fftw", theirs}});
      for (const Size n : {16, 64, 1000, 1009, 1024, 4096, 65536}) {
        for (const bool is_new : {true, false}) {
          if (checking() && n > 64) continue;
          add_series(is_new ? "interface-plan" : "interface-replan", transform, is_double, 1, n,
                     {{"bplg", [=](const Rows& rows) { return planning(rows, true, is_new); }},
                      {"fftw", [=](const Rows& rows) { return planning(rows, false, is_new); }}});
        }
      }
    }
  }
});

}  // namespace
}  // namespace bplg::bench

int main(int argc, char** argv) {
  using namespace bplg;
  const auto* const version = static_cast<const char*>(bench::FftwLibrary(false, true).symbol("version"));
  const std::string machine =
      detail::text(detail::cpu::processor_name(), ", ", detail::cpu::isa_name(), "; ", version);
  return bench::run_program(argc, argv, {machine, bench::host_clock, true});
}
