// FFTW's planners and executors for C. No flag changes a plan: none is measured, none touches its arrays, any
// alignment will do, and an input is always preserved.
#include "fftw/entries/precision.hpp"

using namespace bplg::fftw;

namespace {

using Dim = IoDim<int>;
using Dim64 = IoDim<std::ptrdiff_t>;

Handle plan_advanced(const Call& call, int rank, const int* n, int howmany = 1, Embedding in = {},
                     Embedding out = {}) {
  return make_plan([&] { return advanced(call, Order::c, rank, n, howmany, in, out); });
}

Handle plan_basic(const Call& call, std::initializer_list<int> n) {
  return plan_advanced(call, static_cast<int>(n.size()), n.begin());
}

template <class AnyDim>
Handle plan_guru(const Call& call, int rank, const AnyDim* dims, int loops, const AnyDim* loop_dims) {
  return make_plan([&] { return guru(call, dimensions(rank, dims), dimensions(loops, loop_dims)); });
}

}  // namespace

// The basic interface.

C_ENTRY(Handle, plan_dft, int rank, const int* n, void* in, void* out, int sign, unsigned /*flags*/) {
  return plan_advanced(dft(in, out, sign), rank, n);
}
C_ENTRY(Handle, plan_dft_1d, int n, void* in, void* out, int sign, unsigned /*flags*/) {
  return plan_basic(dft(in, out, sign), {n});
}
C_ENTRY(Handle, plan_dft_2d, int n0, int n1, void* in, void* out, int sign, unsigned /*flags*/) {
  return plan_basic(dft(in, out, sign), {n0, n1});
}
C_ENTRY(Handle, plan_dft_3d, int n0, int n1, int n2, void* in, void* out, int sign, unsigned /*flags*/) {
  return plan_basic(dft(in, out, sign), {n0, n1, n2});
}

C_ENTRY(Handle, plan_dft_r2c, int rank, const int* n, void* in, void* out, unsigned /*flags*/) {
  return plan_advanced(r2c(in, out), rank, n);
}
C_ENTRY(Handle, plan_dft_r2c_1d, int n, void* in, void* out, unsigned /*flags*/) {
  return plan_basic(r2c(in, out), {n});
}
C_ENTRY(Handle, plan_dft_r2c_2d, int n0, int n1, void* in, void* out, unsigned /*flags*/) {
  return plan_basic(r2c(in, out), {n0, n1});
}
C_ENTRY(Handle, plan_dft_r2c_3d, int n0, int n1, int n2, void* in, void* out, unsigned /*flags*/) {
  return plan_basic(r2c(in, out), {n0, n1, n2});
}

C_ENTRY(Handle, plan_dft_c2r, int rank, const int* n, void* in, void* out, unsigned /*flags*/) {
  return plan_advanced(c2r(in, out), rank, n);
}
C_ENTRY(Handle, plan_dft_c2r_1d, int n, void* in, void* out, unsigned /*flags*/) {
  return plan_basic(c2r(in, out), {n});
}
C_ENTRY(Handle, plan_dft_c2r_2d, int n0, int n1, void* in, void* out, unsigned /*flags*/) {
  return plan_basic(c2r(in, out), {n0, n1});
}
C_ENTRY(Handle, plan_dft_c2r_3d, int n0, int n1, int n2, void* in, void* out, unsigned /*flags*/) {
  return plan_basic(c2r(in, out), {n0, n1, n2});
}

C_ENTRY(Handle, plan_r2r, int rank, const int* n, void* in, void* out, const int* kinds, unsigned /*flags*/) {
  return plan_advanced(r2r(in, out, kinds), rank, n);
}
C_ENTRY(Handle, plan_r2r_1d, int n, void* in, void* out, int kind, unsigned /*flags*/) {
  return plan_basic(r2r(in, out, std::array{kind}.data()), {n});
}
C_ENTRY(Handle, plan_r2r_2d, int n0, int n1, void* in, void* out, int kind0, int kind1, unsigned /*flags*/) {
  return plan_basic(r2r(in, out, std::array{kind0, kind1}.data()), {n0, n1});
}
C_ENTRY(Handle, plan_r2r_3d, int n0, int n1, int n2, void* in, void* out, int kind0, int kind1, int kind2,
        unsigned /*flags*/) {
  return plan_basic(r2r(in, out, std::array{kind0, kind1, kind2}.data()), {n0, n1, n2});
}

// The advanced interface.

C_ENTRY(Handle, plan_many_dft, int rank, const int* n, int howmany, void* in, const int* inembed, int istride,
        int idist, void* out, const int* onembed, int ostride, int odist, int sign, unsigned /*flags*/) {
  return plan_advanced(dft(in, out, sign), rank, n, howmany, {inembed, istride, idist},
                       {onembed, ostride, odist});
}
C_ENTRY(Handle, plan_many_dft_r2c, int rank, const int* n, int howmany, void* in, const int* inembed,
        int istride, int idist, void* out, const int* onembed, int ostride, int odist, unsigned /*flags*/) {
  return plan_advanced(r2c(in, out), rank, n, howmany, {inembed, istride, idist}, {onembed, ostride, odist});
}
C_ENTRY(Handle, plan_many_dft_c2r, int rank, const int* n, int howmany, void* in, const int* inembed,
        int istride, int idist, void* out, const int* onembed, int ostride, int odist, unsigned /*flags*/) {
  return plan_advanced(c2r(in, out), rank, n, howmany, {inembed, istride, idist}, {onembed, ostride, odist});
}
C_ENTRY(Handle, plan_many_r2r, int rank, const int* n, int howmany, void* in, const int* inembed, int istride,
        int idist, void* out, const int* onembed, int ostride, int odist, const int* kinds,
        unsigned /*flags*/) {
  return plan_advanced(r2r(in, out, kinds), rank, n, howmany, {inembed, istride, idist},
                       {onembed, ostride, odist});
}

// The guru interface.

C_ENTRY(Handle, plan_guru_dft, int rank, const Dim* dims, int loops, const Dim* loop_dims, void* in,
        void* out, int sign, unsigned /*flags*/) {
  return plan_guru(dft(in, out, sign), rank, dims, loops, loop_dims);
}
C_ENTRY(Handle, plan_guru_dft_r2c, int rank, const Dim* dims, int loops, const Dim* loop_dims, void* in,
        void* out, unsigned /*flags*/) {
  return plan_guru(r2c(in, out), rank, dims, loops, loop_dims);
}
C_ENTRY(Handle, plan_guru_dft_c2r, int rank, const Dim* dims, int loops, const Dim* loop_dims, void* in,
        void* out, unsigned /*flags*/) {
  return plan_guru(c2r(in, out), rank, dims, loops, loop_dims);
}
C_ENTRY(Handle, plan_guru_r2r, int rank, const Dim* dims, int loops, const Dim* loop_dims, void* in,
        void* out, const int* kinds, unsigned /*flags*/) {
  return plan_guru(r2r(in, out, kinds), rank, dims, loops, loop_dims);
}
C_ENTRY(Handle, plan_guru_split_dft, int rank, const Dim* dims, int loops, const Dim* loop_dims, void* in_re,
        void* in_im, void* out_re, void* out_im, unsigned /*flags*/) {
  return plan_guru(split_dft(in_re, in_im, out_re, out_im), rank, dims, loops, loop_dims);
}
C_ENTRY(Handle, plan_guru_split_dft_r2c, int rank, const Dim* dims, int loops, const Dim* loop_dims, void* in,
        void* out_re, void* out_im, unsigned /*flags*/) {
  return plan_guru(split_r2c(in, out_re, out_im), rank, dims, loops, loop_dims);
}
C_ENTRY(Handle, plan_guru_split_dft_c2r, int rank, const Dim* dims, int loops, const Dim* loop_dims,
        void* in_re, void* in_im, void* out, unsigned /*flags*/) {
  return plan_guru(split_c2r(in_re, in_im, out), rank, dims, loops, loop_dims);
}

C_ENTRY(Handle, plan_guru64_dft, int rank, const Dim64* dims, int loops, const Dim64* loop_dims, void* in,
        void* out, int sign, unsigned /*flags*/) {
  return plan_guru(dft(in, out, sign), rank, dims, loops, loop_dims);
}
C_ENTRY(Handle, plan_guru64_dft_r2c, int rank, const Dim64* dims, int loops, const Dim64* loop_dims, void* in,
        void* out, unsigned /*flags*/) {
  return plan_guru(r2c(in, out), rank, dims, loops, loop_dims);
}
C_ENTRY(Handle, plan_guru64_dft_c2r, int rank, const Dim64* dims, int loops, const Dim64* loop_dims, void* in,
        void* out, unsigned /*flags*/) {
  return plan_guru(c2r(in, out), rank, dims, loops, loop_dims);
}
C_ENTRY(Handle, plan_guru64_r2r, int rank, const Dim64* dims, int loops, const Dim64* loop_dims, void* in,
        void* out, const int* kinds, unsigned /*flags*/) {
  return plan_guru(r2r(in, out, kinds), rank, dims, loops, loop_dims);
}
C_ENTRY(Handle, plan_guru64_split_dft, int rank, const Dim64* dims, int loops, const Dim64* loop_dims,
        void* in_re, void* in_im, void* out_re, void* out_im, unsigned /*flags*/) {
  return plan_guru(split_dft(in_re, in_im, out_re, out_im), rank, dims, loops, loop_dims);
}
C_ENTRY(Handle, plan_guru64_split_dft_r2c, int rank, const Dim64* dims, int loops, const Dim64* loop_dims,
        void* in, void* out_re, void* out_im, unsigned /*flags*/) {
  return plan_guru(split_r2c(in, out_re, out_im), rank, dims, loops, loop_dims);
}
C_ENTRY(Handle, plan_guru64_split_dft_c2r, int rank, const Dim64* dims, int loops, const Dim64* loop_dims,
        void* in_re, void* in_im, void* out, unsigned /*flags*/) {
  return plan_guru(split_c2r(in_re, in_im, out), rank, dims, loops, loop_dims);
}

// Executing.

C_ENTRY(void, execute, Handle plan) { execute(plan); }
C_ENTRY(void, execute_dft, Handle plan, void* in, void* out) { execute(plan, real, Family::dft, {in, out}); }
C_ENTRY(void, execute_dft_r2c, Handle plan, void* in, void* out) {
  execute(plan, real, Family::r2c, {in, out});
}
C_ENTRY(void, execute_dft_c2r, Handle plan, void* in, void* out) {
  execute(plan, real, Family::c2r, {in, out});
}
C_ENTRY(void, execute_r2r, Handle plan, void* in, void* out) { execute(plan, real, Family::r2r, {in, out}); }
C_ENTRY(void, execute_split_dft, Handle plan, void* in_re, void* in_im, void* out_re, void* out_im) {
  execute(plan, real, Family::split_dft, {in_re, in_im, out_re, out_im});
}
C_ENTRY(void, execute_split_dft_r2c, Handle plan, void* in, void* out_re, void* out_im) {
  execute(plan, real, Family::split_r2c, {in, out_re, out_im});
}
C_ENTRY(void, execute_split_dft_c2r, Handle plan, void* in_re, void* in_im, void* out) {
  execute(plan, real, Family::split_c2r, {in_re, in_im, out});
}
