// All that the header of an operator needs. It compiles on the host, under nvcc and under NVRTC.
#pragma once

#include <bplg/core/complex.hpp>
#include <bplg/core/lanes.hpp>
#include <bplg/core/table.hpp>
#include <bplg/core/tuple.hpp>
#include <bplg/network/networks.hpp>
#include <bplg/network/tree.hpp>
#include <bplg/network/volume.hpp>
#include <bplg/network/wiring.hpp>
