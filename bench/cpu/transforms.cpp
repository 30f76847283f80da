// The transforms on the CPU, beside each peer that has them.
#include "bench/cpu/peers.hpp"

namespace bplg::bench {
namespace {

constexpr Family families[] = {Family::fft, Family::rfft, Family::dct2, Family::dct4, Family::dht};

// Past this many points the reference takes seconds, so a peer vouches for our answer instead.
constexpr Size longest_for_the_reference = 1 << 17;

void add_problem(const Problem& problem) {
  const Size points = detail::checked_count(problem.shape) / problem.shape[0];
  if (checking() && points > 4096) return;
  Library witness;
  if (points > longest_for_the_reference && !peers().empty() && peers().front().offers(problem))
    witness = peers().front().library;
  add_transform(problem, Device::cpu(), "bplg", with_bplg, witness);
  if (problem.series == "threads")
    return add_transform(problem, Device::cpu(), "bplg_two_threads", with_bplg_threads(2), witness);
  for (const Peer& peer : peers()) {
    if (peer.offers(problem)) add_transform(problem, Device::cpu(), peer.name, peer.library, with_bplg);
  }
}

// As many rows as a power of two can be, within `points` in all.
void add_batch(Family family, bool is_double, Size length, Size points, const char* series = "") {
  if (checking()) points = std::min<Size>(points, 16384);
  Size rows = 1;
  while (2 * rows * length <= points) rows *= 2;
  add_problem({family, is_double, {rows, length}, 1, series});
}

// 2^18 points are a few megabytes: past the second-level cache, and within the last.
constexpr Size usual_points = 1 << 18;

void add_batches(bool is_double) {
  for (const Family family : families) {
    for (Size n = 4; n <= 65536; n *= 2) add_batch(family, is_double, n, usual_points);
    for (const Size n : {7, 12, 17, 1000, 1009, 1080, 3000}) add_batch(family, is_double, n, usual_points);
  }
  const Size element = is_double ? 16 : 8;
  for (Size n = 64; n <= 65536; n *= 2) {
    add_batch(Family::fft, is_double, n, (Size{128} << 10) / element, "cache");
    add_batch(Family::fft, is_double, n, (Size{128} << 20) / element, "memory");
  }
  // Each call then takes a millisecond or more.
  for (const Family family : {Family::fft, Family::dct2}) {
    for (const Size n : {64, 1024, 16384}) add_batch(family, is_double, n, 1 << 22, "threads");
  }
}

void add_singles(bool is_double) {
  for (const Family family : families) {
    const auto add_single = [&](Size n) { add_problem({family, is_double, {1, n}, 1, "single"}); };
    // The longest take seconds to check and to time, so the real families get fewer.
    for (Size n = 4; n <= 1 << 22; n *= family == Family::fft ? 2 : n < 1 << 16 ? 4 : 8) add_single(n);
    for (const Size n : {17, 127, 1000, 1009, 1080, 3000, 10007}) add_single(n);
    if (family != Family::fft) continue;
    for (const Size n : {65537, 108000}) add_single(n);
  }
  const Size side = checking() ? 64 : 1024;
  add_problem({Family::fft, is_double, {1, side, side}, 2});
}

const Cases transform_cases([] {
  for (const bool is_double : {false, true}) {
    add_batches(is_double);
    add_singles(is_double);
  }
});

}  // namespace
}  // namespace bplg::bench
