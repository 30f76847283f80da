// What a task passes to the loop of a Window, a Gather or a Serial.
#pragma once

#include <bplg/cpu/simd/isa.hpp>
#include <bplg/ir/volume.hpp>
#include <bplg/network/volume_calls.hpp>

#include <cstdint>

namespace bplg::detail::cpu {

// Offsets, pitches and positions count elements.
struct VolumeCall {
  const std::byte* op = nullptr;
  const std::byte* in[most_volume_arrays] = {};
  std::byte* out[most_volume_arrays] = {};

  // The outputs are `count` elements of a row from `first`. Of fewer than a block, a whole block is read and
  // written. The row lies along `row_axis` of the volume, if any, with its channels interleaved.
  int first = 0, count = 0;
  int row_axis = -1, channel_axis = -1, channels = 1;
  int index[max_volume_rank] = {}, length[max_volume_rank] = {};

  int steps = 0;  // of a fold

  // Window: the offset of each tap, and then the centre's. They are moved by `turn` round a ring of `ring`.
  const Size* taps = nullptr;
  Size turn = 0, ring = 0;

  // Window: the next rows of an input and an output, prefetched so that memory and arithmetic overlap.
  struct Upcoming {
    std::uintptr_t address = 0, stride = 0;
  } upcoming[2];

  // Gather: the input has one zero before it on each axis, and two after.
  int input_length[max_volume_rank] = {}, input_pitch[max_volume_rank] = {};

  // Serial: the buffers start at inputs `origin` and outputs `output_origin`. Lines in packs are interleaved,
  // with a pitch from one element to the next; others have it from one line to the next.
  int lines = 0, part = 0, origin = 0, output_origin = 0;
  Size pitch = 0, output_pitch = 0;
  std::byte* states = nullptr;
};

struct VolumeLoop {
  void (*run)(const VolumeCall*);
  int block;  // the outputs, or the lines, that it takes at once
};

struct VolumeKernels {
  VolumeLoop (*loop_for)(Isa);
};

// These loops wait mostly for memory, so AVX2's serve AVX-512 too, and spare a third of the compile time.
constexpr Isa volume_isa(Isa isa) { return isa == Isa::baseline ? isa : Isa::avx2; }

}  // namespace bplg::detail::cpu
