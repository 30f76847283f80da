// The sources in this folder are compiled twice: for double precision, and with BPLG_FFTW_SINGLE for single.
#pragma once

#include "fftw/plans.hpp"

#ifdef BPLG_FFTW_SINGLE
#define BPLG_FFTW_C(name) fftwf_##name
#define BPLG_FFTW_FORTRAN(name) sfftw_##name
#define BPLG_FFTW_FORTRAN_PREFIX "sfftw_"
#define BPLG_FFTW_REAL float
#else
#define BPLG_FFTW_C(name) fftw_##name
#define BPLG_FFTW_FORTRAN(name) dfftw_##name
#define BPLG_FFTW_FORTRAN_PREFIX "dfftw_"
#define BPLG_FFTW_REAL double
#endif

#define BPLG_FFTW_EXPORT extern "C" __attribute__((visibility("default")))

// The head of a C function.
#define C_ENTRY(result, name, ...) BPLG_FFTW_EXPORT result BPLG_FFTW_C(name)(__VA_ARGS__)

// The head of a Fortran subroutine. Compilers add one underscore to its name, or with g77's convention two.
#define FORTRAN_ENTRY(name, ...)                                  \
  BPLG_FFTW_EXPORT void BPLG_FFTW_FORTRAN(name##__)(__VA_ARGS__)  \
      __attribute__((alias(BPLG_FFTW_FORTRAN_PREFIX #name "_"))); \
  BPLG_FFTW_EXPORT void BPLG_FFTW_FORTRAN(name##_)(__VA_ARGS__)

namespace bplg::fftw {

constexpr ElementType real = element_type_of<BPLG_FFTW_REAL>;

// Each family's arguments. These are static, since the two precisions define them differently.
[[maybe_unused]] static Call dft(void* in, void* out, int sign) {
  return {real, Family::dft, {in, out}, sign};
}
[[maybe_unused]] static Call r2c(void* in, void* out) { return {real, Family::r2c, {in, out}}; }
[[maybe_unused]] static Call c2r(void* in, void* out) { return {real, Family::c2r, {in, out}}; }
[[maybe_unused]] static Call r2r(void* in, void* out, const int* kinds) {
  return {real, Family::r2r, {in, out}, forward_sign, kinds};
}
[[maybe_unused]] static Call split_dft(void* in_re, void* in_im, void* out_re, void* out_im) {
  return {real, Family::split_dft, {in_re, in_im, out_re, out_im}};
}
[[maybe_unused]] static Call split_r2c(void* in, void* out_re, void* out_im) {
  return {real, Family::split_r2c, {in, out_re, out_im}};
}
[[maybe_unused]] static Call split_c2r(void* in_re, void* in_im, void* out) {
  return {real, Family::split_c2r, {in_re, in_im, out}};
}

}  // namespace bplg::fftw
