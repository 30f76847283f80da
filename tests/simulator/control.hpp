// What a test can ask of the simulator beyond the driver API. Link to `bplg_simulator`, or find these with
// dlsym in the library that BPLG_CUDA_DRIVER names. None of them counts as a driver call.
#pragma once

extern "C" {

// The explanation of the latest fault, or "". The text lasts until this thread asks again.
const char* bplg_sim_last_fault();

// Forgets faults, sticky ones too, and any failure still to be injected, and reads again the variables
// that describe the devices. Allocations, modules and streams survive.
void bplg_sim_reset();

// Makes the nth driver call from now (1 is the next; 0 is none) return `result`, a CUresult, and do nothing.
// A call that gives something back (free, unload, destroy, release, pop) does so all the same, so that a
// leak is always the caller's.
void bplg_sim_fail_call(long nth, int result);

// The modelled time of the kernels that have run. If `saturated`, each counts as a part of a far larger grid.
// The library looks this function up, and knows the simulator by it.
double bplg_sim_modelled_seconds(bool saturated);

// The modelled time of a plain copy that reads and writes this many bytes in all.
double bplg_sim_copy_seconds(double bytes);

long bplg_sim_call_count();        // Driver calls so far, cuGetErrorName and cuGetErrorString aside.
long bplg_sim_launch_count();      // Kernels that have run.
long bplg_sim_live_allocations();  // Device, pinned and managed, not yet freed.
long bplg_sim_live_modules();
long bplg_sim_live_handles();     // Streams, events, graphs and memory pools not yet destroyed.
long bplg_sim_context_retains();  // Retains less releases, over all devices.
}
