// Every algorithm. The references, which need Eigen, are in <bplg/algorithms/reference.hpp>.
#pragma once

#include <bplg/algorithms/dct.hpp>
#include <bplg/algorithms/dht.hpp>
#include <bplg/algorithms/fft.hpp>
#include <bplg/algorithms/rfft.hpp>
#include <bplg/runtime/caches.hpp>
#include <bplg/runtime/config.hpp>
