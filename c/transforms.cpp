// The planners of the transforms.
#include <bplg/algorithms/dct.hpp>
#include <bplg/algorithms/dht.hpp>
#include <bplg/algorithms/ntt.hpp>
#include <bplg/algorithms/r2r.hpp>
#include <bplg/algorithms/split.hpp>
#include <bplg/algorithms/wht.hpp>
#include <c/convert.hpp>

using namespace bplg;
using namespace bplg::detail::c;

namespace {

template <class Own, class Given>
Own normed_options(const Given& given) {
  auto own = common_options<Own>(given);
  own.norm = choice(given.norm, "norm", {Norm::backward, Norm::ortho, Norm::forward});
  return own;
}

FftOptions fft_options_of(const bplg_fft_options& given) { return normed_options<FftOptions>(given); }

RfftOptions rfft_options_of(const bplg_rfft_options& given) {
  auto own = normed_options<RfftOptions>(given);
  for (const Size length : list_of(given.lengths, "lengths")) own.lengths.push_back(length);
  return own;
}

DctOptions dct_options_of(const bplg_dct_options& given) {
  auto own = normed_options<DctOptions>(given);
  own.type = or_default(given.type, own.type);
  if (given.orthogonalize < BPLG_NO || given.orthogonalize > BPLG_YES)
    detail::fail("orthogonalize is ", given.orthogonalize, ", but must be BPLG_YES, BPLG_NO or 0");
  if (given.orthogonalize != 0) own.orthogonalize = given.orthogonalize == BPLG_YES;
  return own;
}

DhtOptions dht_options_of(const bplg_dht_options& given) {
  auto own = normed_options<DhtOptions>(given);
  own.separable = given.separable != 0;
  return own;
}

R2rOptions r2r_options_of(const bplg_r2r_options& given) {
  using K = R2rKind;
  auto own = normed_options<R2rOptions>(given);
  for (const int kind : list_of(given.kinds, "kinds")) {
    own.kinds.push_back(choice(
        kind, "a kind",
        {K::r2hc, K::hc2r, K::dht, K::dct1, K::dct2, K::dct3, K::dct4, K::dst1, K::dst2, K::dst3, K::dst4}));
  }
  return own;
}

WhtOptions wht_options_of(const bplg_wht_options& given) {
  auto own = common_options<WhtOptions>(given);
  own.scale = or_default(given.scale, own.scale);
  return own;
}

NttOptions ntt_options_of(const bplg_ntt_options& given) {
  auto own = common_options<NttOptions>(given);
  own.modulus = given.modulus;
  if (given.generator != 0) own.generator = given.generator;
  return own;
}

}  // namespace

bplg_code bplg_plan_fft(bplg_plan* plan, const bplg_array* in, const bplg_array* out,
                        const bplg_fft_options* options) {
  return planned(plan, plan_fft, in, out, options, fft_options_of);
}

bplg_code bplg_plan_ifft(bplg_plan* plan, const bplg_array* in, const bplg_array* out,
                         const bplg_fft_options* options) {
  return planned(plan, plan_ifft, in, out, options, fft_options_of);
}

bplg_code bplg_plan_rfft(bplg_plan* plan, const bplg_array* in, const bplg_array* out,
                         const bplg_rfft_options* options) {
  return planned(plan, plan_rfft, in, out, options, rfft_options_of);
}

bplg_code bplg_plan_irfft(bplg_plan* plan, const bplg_array* in, const bplg_array* out,
                          const bplg_fft_options* options) {
  return planned(plan, plan_irfft, in, out, options, fft_options_of);
}

bplg_code bplg_plan_fft_split(bplg_plan* plan, const bplg_array* in_re, const bplg_array* in_im,
                              const bplg_array* out_re, const bplg_array* out_im,
                              const bplg_fft_options* options) {
  return planned(plan, [&] {
    return plan_fft_split(view_of(in_re, "in_re"), view_of(in_im, "in_im"), view_of(out_re, "out_re"),
                          view_of(out_im, "out_im"), fft_options_of(given_or_zeros(options)));
  });
}

bplg_code bplg_plan_ifft_split(bplg_plan* plan, const bplg_array* in_re, const bplg_array* in_im,
                               const bplg_array* out_re, const bplg_array* out_im,
                               const bplg_fft_options* options) {
  return planned(plan, [&] {
    return plan_ifft_split(view_of(in_re, "in_re"), view_of(in_im, "in_im"), view_of(out_re, "out_re"),
                           view_of(out_im, "out_im"), fft_options_of(given_or_zeros(options)));
  });
}

bplg_code bplg_plan_rfft_split(bplg_plan* plan, const bplg_array* in, const bplg_array* out_re,
                               const bplg_array* out_im, const bplg_rfft_options* options) {
  return planned(plan, [&] {
    return plan_rfft_split(view_of(in, "in"), view_of(out_re, "out_re"), view_of(out_im, "out_im"),
                           rfft_options_of(given_or_zeros(options)));
  });
}

bplg_code bplg_plan_irfft_split(bplg_plan* plan, const bplg_array* in_re, const bplg_array* in_im,
                                const bplg_array* out, const bplg_fft_options* options) {
  return planned(plan, [&] {
    return plan_irfft_split(view_of(in_re, "in_re"), view_of(in_im, "in_im"), view_of(out, "out"),
                            fft_options_of(given_or_zeros(options)));
  });
}

bplg_code bplg_plan_dct(bplg_plan* plan, const bplg_array* in, const bplg_array* out,
                        const bplg_dct_options* options) {
  return planned(plan, plan_dct, in, out, options, dct_options_of);
}

bplg_code bplg_plan_idct(bplg_plan* plan, const bplg_array* in, const bplg_array* out,
                         const bplg_dct_options* options) {
  return planned(plan, plan_idct, in, out, options, dct_options_of);
}

bplg_code bplg_plan_dst(bplg_plan* plan, const bplg_array* in, const bplg_array* out,
                        const bplg_dct_options* options) {
  return planned(plan, plan_dst, in, out, options, dct_options_of);
}

bplg_code bplg_plan_idst(bplg_plan* plan, const bplg_array* in, const bplg_array* out,
                         const bplg_dct_options* options) {
  return planned(plan, plan_idst, in, out, options, dct_options_of);
}

bplg_code bplg_plan_dht(bplg_plan* plan, const bplg_array* in, const bplg_array* out,
                        const bplg_dht_options* options) {
  return planned(plan, plan_dht, in, out, options, dht_options_of);
}

bplg_code bplg_plan_idht(bplg_plan* plan, const bplg_array* in, const bplg_array* out,
                         const bplg_dht_options* options) {
  return planned(plan, plan_idht, in, out, options, dht_options_of);
}

bplg_code bplg_plan_r2r(bplg_plan* plan, const bplg_array* in, const bplg_array* out,
                        const bplg_r2r_options* options) {
  return planned(plan, plan_r2r, in, out, options, r2r_options_of);
}

bplg_code bplg_plan_ir2r(bplg_plan* plan, const bplg_array* in, const bplg_array* out,
                         const bplg_r2r_options* options) {
  return planned(plan, plan_ir2r, in, out, options, r2r_options_of);
}

bplg_code bplg_plan_wht(bplg_plan* plan, const bplg_array* in, const bplg_array* out,
                        const bplg_wht_options* options) {
  return planned(plan, plan_wht, in, out, options, wht_options_of);
}

bplg_code bplg_plan_ntt(bplg_plan* plan, const bplg_array* in, const bplg_array* out,
                        const bplg_ntt_options* options) {
  return planned(plan, plan_ntt, in, out, options, ntt_options_of);
}

bplg_code bplg_plan_intt(bplg_plan* plan, const bplg_array* in, const bplg_array* out,
                         const bplg_ntt_options* options) {
  return planned(plan, plan_intt, in, out, options, ntt_options_of);
}

bplg_code bplg_next_fast_len(int64_t target, int real, int64_t* length) {
  return guarded([&] { required(length, "length") = next_fast_len(target, real != 0); });
}

bplg_code bplg_primitive_root(uint64_t prime, uint64_t* root) {
  return guarded([&] { required(root, "root") = primitive_root(prime); });
}
