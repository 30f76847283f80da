// Every algorithm. The references, which need Eigen, are in <bplg/algorithms/reference.hpp>.
#pragma once

#include <bplg/algorithms/butterfly.hpp>
#include <bplg/algorithms/convolve.hpp>
#include <bplg/algorithms/dct.hpp>
#include <bplg/algorithms/dht.hpp>
#include <bplg/algorithms/fft.hpp>
#include <bplg/algorithms/ntt.hpp>
#include <bplg/algorithms/pentadiagonal.hpp>
#include <bplg/algorithms/poisson.hpp>
#include <bplg/algorithms/r2r.hpp>
#include <bplg/algorithms/recurrence.hpp>
#include <bplg/algorithms/reduce.hpp>
#include <bplg/algorithms/rfft.hpp>
#include <bplg/algorithms/scan.hpp>
#include <bplg/algorithms/sort.hpp>
#include <bplg/algorithms/split.hpp>
#include <bplg/algorithms/tridiagonal.hpp>
#include <bplg/algorithms/wht.hpp>
#include <bplg/runtime/caches.hpp>
#include <bplg/runtime/config.hpp>
#include <bplg/runtime/gpus.hpp>
