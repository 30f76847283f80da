// FFTW's planners and executors for legacy Fortran. Its interface for Fortran 2003 calls those for C.
#include "fftw/entries/precision.hpp"

using namespace bplg::fftw;

namespace {

Handle plan_advanced(const Call& call, int rank, const int* n, int howmany = 1, Embedding in = {},
                     Embedding out = {}) {
  return make_plan([&] { return advanced(call, Order::fortran, rank, n, howmany, in, out); });
}

Handle plan_basic(const Call& call, std::initializer_list<int> n) {
  return plan_advanced(call, static_cast<int>(n.size()), n.begin());
}

struct Columns {
  int rank;
  const int *n, *in, *out;

  Dimensions list() const { return dimensions(rank, n, in, out); }
};

// FFTW takes these dimensions in C's order, but still reverses the kinds. Programs have come to rely on that.
Handle plan_guru(const Call& call, const Columns& transformed, const Columns& loops) {
  return make_plan([&] { return guru(call, transformed.list(), loops.list(), Order::fortran); });
}

}  // namespace

// The basic interface.

FORTRAN_ENTRY(plan_dft, Handle* plan, const int* rank, const int* n, void* in, void* out, const int* sign,
              const int* /*flags*/) {
  *plan = plan_advanced(dft(in, out, *sign), *rank, n);
}
FORTRAN_ENTRY(plan_dft_1d, Handle* plan, const int* n, void* in, void* out, const int* sign,
              const int* /*flags*/) {
  *plan = plan_basic(dft(in, out, *sign), {*n});
}
FORTRAN_ENTRY(plan_dft_2d, Handle* plan, const int* n0, const int* n1, void* in, void* out, const int* sign,
              const int* /*flags*/) {
  *plan = plan_basic(dft(in, out, *sign), {*n0, *n1});
}
FORTRAN_ENTRY(plan_dft_3d, Handle* plan, const int* n0, const int* n1, const int* n2, void* in, void* out,
              const int* sign, const int* /*flags*/) {
  *plan = plan_basic(dft(in, out, *sign), {*n0, *n1, *n2});
}

FORTRAN_ENTRY(plan_dft_r2c, Handle* plan, const int* rank, const int* n, void* in, void* out,
              const int* /*flags*/) {
  *plan = plan_advanced(r2c(in, out), *rank, n);
}
FORTRAN_ENTRY(plan_dft_r2c_1d, Handle* plan, const int* n, void* in, void* out, const int* /*flags*/) {
  *plan = plan_basic(r2c(in, out), {*n});
}
FORTRAN_ENTRY(plan_dft_r2c_2d, Handle* plan, const int* n0, const int* n1, void* in, void* out,
              const int* /*flags*/) {
  *plan = plan_basic(r2c(in, out), {*n0, *n1});
}
FORTRAN_ENTRY(plan_dft_r2c_3d, Handle* plan, const int* n0, const int* n1, const int* n2, void* in, void* out,
              const int* /*flags*/) {
  *plan = plan_basic(r2c(in, out), {*n0, *n1, *n2});
}

FORTRAN_ENTRY(plan_dft_c2r, Handle* plan, const int* rank, const int* n, void* in, void* out,
              const int* /*flags*/) {
  *plan = plan_advanced(c2r(in, out), *rank, n);
}
FORTRAN_ENTRY(plan_dft_c2r_1d, Handle* plan, const int* n, void* in, void* out, const int* /*flags*/) {
  *plan = plan_basic(c2r(in, out), {*n});
}
FORTRAN_ENTRY(plan_dft_c2r_2d, Handle* plan, const int* n0, const int* n1, void* in, void* out,
              const int* /*flags*/) {
  *plan = plan_basic(c2r(in, out), {*n0, *n1});
}
FORTRAN_ENTRY(plan_dft_c2r_3d, Handle* plan, const int* n0, const int* n1, const int* n2, void* in, void* out,
              const int* /*flags*/) {
  *plan = plan_basic(c2r(in, out), {*n0, *n1, *n2});
}

FORTRAN_ENTRY(plan_r2r, Handle* plan, const int* rank, const int* n, void* in, void* out, const int* kinds,
              const int* /*flags*/) {
  *plan = plan_advanced(r2r(in, out, kinds), *rank, n);
}
FORTRAN_ENTRY(plan_r2r_1d, Handle* plan, const int* n, void* in, void* out, const int* kind,
              const int* /*flags*/) {
  *plan = plan_basic(r2r(in, out, std::array{*kind}.data()), {*n});
}
FORTRAN_ENTRY(plan_r2r_2d, Handle* plan, const int* n0, const int* n1, void* in, void* out, const int* kind0,
              const int* kind1, const int* /*flags*/) {
  *plan = plan_basic(r2r(in, out, std::array{*kind0, *kind1}.data()), {*n0, *n1});
}
FORTRAN_ENTRY(plan_r2r_3d, Handle* plan, const int* n0, const int* n1, const int* n2, void* in, void* out,
              const int* kind0, const int* kind1, const int* kind2, const int* /*flags*/) {
  *plan = plan_basic(r2r(in, out, std::array{*kind0, *kind1, *kind2}.data()), {*n0, *n1, *n2});
}

// The advanced interface.

FORTRAN_ENTRY(plan_many_dft, Handle* plan, const int* rank, const int* n, const int* howmany, void* in,
              const int* inembed, const int* istride, const int* idist, void* out, const int* onembed,
              const int* ostride, const int* odist, const int* sign, const int* /*flags*/) {
  *plan = plan_advanced(dft(in, out, *sign), *rank, n, *howmany, {inembed, *istride, *idist},
                        {onembed, *ostride, *odist});
}
FORTRAN_ENTRY(plan_many_dft_r2c, Handle* plan, const int* rank, const int* n, const int* howmany, void* in,
              const int* inembed, const int* istride, const int* idist, void* out, const int* onembed,
              const int* ostride, const int* odist, const int* /*flags*/) {
  *plan = plan_advanced(r2c(in, out), *rank, n, *howmany, {inembed, *istride, *idist},
                        {onembed, *ostride, *odist});
}
FORTRAN_ENTRY(plan_many_dft_c2r, Handle* plan, const int* rank, const int* n, const int* howmany, void* in,
              const int* inembed, const int* istride, const int* idist, void* out, const int* onembed,
              const int* ostride, const int* odist, const int* /*flags*/) {
  *plan = plan_advanced(c2r(in, out), *rank, n, *howmany, {inembed, *istride, *idist},
                        {onembed, *ostride, *odist});
}
FORTRAN_ENTRY(plan_many_r2r, Handle* plan, const int* rank, const int* n, const int* howmany, void* in,
              const int* inembed, const int* istride, const int* idist, void* out, const int* onembed,
              const int* ostride, const int* odist, const int* kinds, const int* /*flags*/) {
  *plan = plan_advanced(r2r(in, out, kinds), *rank, n, *howmany, {inembed, *istride, *idist},
                        {onembed, *ostride, *odist});
}

// The guru interface.

FORTRAN_ENTRY(plan_guru_dft, Handle* plan, const int* rank, const int* n, const int* is, const int* os,
              const int* loops, const int* loop_n, const int* loop_is, const int* loop_os, void* in,
              void* out, const int* sign, const int* /*flags*/) {
  *plan = plan_guru(dft(in, out, *sign), {*rank, n, is, os}, {*loops, loop_n, loop_is, loop_os});
}
FORTRAN_ENTRY(plan_guru_dft_r2c, Handle* plan, const int* rank, const int* n, const int* is, const int* os,
              const int* loops, const int* loop_n, const int* loop_is, const int* loop_os, void* in,
              void* out, const int* /*flags*/) {
  *plan = plan_guru(r2c(in, out), {*rank, n, is, os}, {*loops, loop_n, loop_is, loop_os});
}
FORTRAN_ENTRY(plan_guru_dft_c2r, Handle* plan, const int* rank, const int* n, const int* is, const int* os,
              const int* loops, const int* loop_n, const int* loop_is, const int* loop_os, void* in,
              void* out, const int* /*flags*/) {
  *plan = plan_guru(c2r(in, out), {*rank, n, is, os}, {*loops, loop_n, loop_is, loop_os});
}
FORTRAN_ENTRY(plan_guru_r2r, Handle* plan, const int* rank, const int* n, const int* is, const int* os,
              const int* loops, const int* loop_n, const int* loop_is, const int* loop_os, void* in,
              void* out, const int* kinds, const int* /*flags*/) {
  *plan = plan_guru(r2r(in, out, kinds), {*rank, n, is, os}, {*loops, loop_n, loop_is, loop_os});
}
FORTRAN_ENTRY(plan_guru_split_dft, Handle* plan, const int* rank, const int* n, const int* is, const int* os,
              const int* loops, const int* loop_n, const int* loop_is, const int* loop_os, void* in_re,
              void* in_im, void* out_re, void* out_im, const int* /*flags*/) {
  *plan = plan_guru(split_dft(in_re, in_im, out_re, out_im), {*rank, n, is, os},
                    {*loops, loop_n, loop_is, loop_os});
}
FORTRAN_ENTRY(plan_guru_split_dft_r2c, Handle* plan, const int* rank, const int* n, const int* is,
              const int* os, const int* loops, const int* loop_n, const int* loop_is, const int* loop_os,
              void* in, void* out_re, void* out_im, const int* /*flags*/) {
  *plan = plan_guru(split_r2c(in, out_re, out_im), {*rank, n, is, os}, {*loops, loop_n, loop_is, loop_os});
}
FORTRAN_ENTRY(plan_guru_split_dft_c2r, Handle* plan, const int* rank, const int* n, const int* is,
              const int* os, const int* loops, const int* loop_n, const int* loop_is, const int* loop_os,
              void* in_re, void* in_im, void* out, const int* /*flags*/) {
  *plan = plan_guru(split_c2r(in_re, in_im, out), {*rank, n, is, os}, {*loops, loop_n, loop_is, loop_os});
}

// Executing.

FORTRAN_ENTRY(execute, const Handle* plan) { execute(*plan); }
FORTRAN_ENTRY(execute_dft, const Handle* plan, void* in, void* out) {
  execute(*plan, real, Family::dft, {in, out});
}
FORTRAN_ENTRY(execute_dft_r2c, const Handle* plan, void* in, void* out) {
  execute(*plan, real, Family::r2c, {in, out});
}
FORTRAN_ENTRY(execute_dft_c2r, const Handle* plan, void* in, void* out) {
  execute(*plan, real, Family::c2r, {in, out});
}
FORTRAN_ENTRY(execute_r2r, const Handle* plan, void* in, void* out) {
  execute(*plan, real, Family::r2r, {in, out});
}
FORTRAN_ENTRY(execute_split_dft, const Handle* plan, void* in_re, void* in_im, void* out_re, void* out_im) {
  execute(*plan, real, Family::split_dft, {in_re, in_im, out_re, out_im});
}
FORTRAN_ENTRY(execute_split_dft_r2c, const Handle* plan, void* in, void* out_re, void* out_im) {
  execute(*plan, real, Family::split_r2c, {in, out_re, out_im});
}
FORTRAN_ENTRY(execute_split_dft_c2r, const Handle* plan, void* in_re, void* in_im, void* out) {
  execute(*plan, real, Family::split_c2r, {in_re, in_im, out});
}
