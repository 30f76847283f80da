// Intel's MKL, sequential, through DFTI. It has no Hartley transform, and its cosine transforms lose too many
// digits to pass the check.
#include "bench/cpu/peers.hpp"

#ifdef BPLG_MKL_LIBRARY
#include <mkl_dfti.h>
#include <mkl_service.h>

#include <bplg/runtime/symbols.hpp>

#undef DftiCreateDescriptor  // a macro that picks among functions which only linking would find

#define BPLG_MKL(function)                                 \
  [] {                                                     \
    static void* const found = find_in_mkl(#function);     \
    return reinterpret_cast<decltype(&::function)>(found); \
  }()

namespace bplg::bench {
namespace {

void* find_in_mkl(const char* name) {
  void* const found = mkl_function(name);
  if (found == nullptr) detail::fail<Error>("cannot load MKL: ", detail::last_loader_error());
  return found;
}

void check(MKL_LONG status) {
  if (status != 0) detail::fail<Error>("MKL failed with status ", status);
}

std::function<void()> with_mkl(const Problem& problem, const Data& in, const Data& out) {
  const DFTI_CONFIG_VALUE precision = problem.is_double ? DFTI_DOUBLE : DFTI_SINGLE;
  const DFTI_CONFIG_VALUE domain = problem.family == Family::fft ? DFTI_COMPLEX : DFTI_REAL;
  std::vector<MKL_LONG> n(problem.shape.begin() + 1, problem.shape.end());
  DFTI_DESCRIPTOR_HANDLE handle = nullptr;
  const auto create = BPLG_MKL(DftiCreateDescriptor);
  check(problem.axes == 1 ? create(&handle, precision, domain, 1, n[0])
                          : create(&handle, precision, domain, problem.axes, n.data()));
  const std::shared_ptr<DFTI_DESCRIPTOR> owner(handle, [](DFTI_DESCRIPTOR_HANDLE made) {
    BPLG_MKL(DftiFreeDescriptor)(&made);
  });
  const auto set = BPLG_MKL(DftiSetValue);
  check(set(handle, DFTI_PLACEMENT, DFTI_NOT_INPLACE));
  if (domain == DFTI_REAL) check(set(handle, DFTI_CONJUGATE_EVEN_STORAGE, DFTI_COMPLEX_COMPLEX));
  check(set(handle, DFTI_NUMBER_OF_TRANSFORMS, static_cast<MKL_LONG>(problem.shape[0])));
  check(set(handle, DFTI_FWD_DISTANCE, static_cast<MKL_LONG>(in.strides()[0])));
  check(set(handle, DFTI_BWD_DISTANCE, static_cast<MKL_LONG>(out.strides()[0])));
  check(BPLG_MKL(DftiCommitDescriptor)(handle));
  return [owner, in, out, forward = BPLG_MKL(DftiComputeForward)] {
    check(forward(owner.get(), in.data(), out.data()));
  };
}

bool offers(const Problem& problem) {
  return problem.family == Family::fft || (problem.family == Family::rfft && problem.axes == 1);
}

}  // namespace

void* mkl_function(const char* name) {
  void* const library = detail::open_library(BPLG_MKL_LIBRARY);
  return library != nullptr ? dlsym(library, name) : nullptr;
}

std::optional<Peer> mkl_peer() {
  BPLG_MKL(MKL_Set_Threading_Layer)(MKL_THREADING_SEQUENTIAL);
  MKLVersion version{};
  BPLG_MKL(MKL_Get_Version)(&version);
  return Peer{"mkl",
              detail::text("MKL ", version.MajorVersion, '.', version.UpdateVersion, ", with its code for \"",
                           version.Processor, '"'),
              offers, with_mkl};
}

}  // namespace bplg::bench

#else

void* bplg::bench::mkl_function(const char*) { return nullptr; }

std::optional<bplg::bench::Peer> bplg::bench::mkl_peer() { return {}; }

#endif
