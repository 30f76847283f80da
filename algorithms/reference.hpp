/// A slow, plain version of each built-in, for checking results. Link `bplg::reference`. They work on the
/// host in long double, and share no arithmetic with the library.
#pragma once

#include <bplg/algorithms/reference/butterfly.hpp>
#include <bplg/algorithms/reference/compare.hpp>
#include <bplg/algorithms/reference/convolve.hpp>
#include <bplg/algorithms/reference/dct.hpp>
#include <bplg/algorithms/reference/dht.hpp>
#include <bplg/algorithms/reference/fft.hpp>
#include <bplg/algorithms/reference/image.hpp>
#include <bplg/algorithms/reference/ntt.hpp>
#include <bplg/algorithms/reference/pentadiagonal.hpp>
#include <bplg/algorithms/reference/poisson.hpp>
#include <bplg/algorithms/reference/r2r.hpp>
#include <bplg/algorithms/reference/scan.hpp>
#include <bplg/algorithms/reference/sort.hpp>
#include <bplg/algorithms/reference/split.hpp>
#include <bplg/algorithms/reference/tridiagonal.hpp>
#include <bplg/algorithms/reference/wht.hpp>
