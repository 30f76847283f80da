/// bplg for C99, and for any language that can call C. Each `bplg_plan_NAME` is `bplg::plan_NAME` of C++.
///
///   bplg_array x = {.type = BPLG_COMPLEX64, .rank = 2, .shape = (int64_t[]){64, 1024}};
///   bplg_plan plan;
///   if (bplg_plan_fft(&plan, &x, &x, NULL) || bplg_execute(plan, in, out, NULL)) puts(bplg_last_error());
///
/// In a struct of options, a member that is zero has its default, and a null pointer stands for such a struct
/// of zeros. A call keeps no pointer to a struct or a list that it is given.
#ifndef BPLG_BPLG_H
#define BPLG_BPLG_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// ---- Errors

/// What a call returns.
typedef int bplg_code;
enum {
  BPLG_OK,
  BPLG_ERROR_ARGUMENT,  ///< a null pointer, or a shape, axis, type or option that the call cannot take
  BPLG_ERROR_HANDLE,    ///< a plan that is null, was destroyed, or was never made
  BPLG_ERROR_POLICY,    ///< a tuning file that cannot be read, or a method that cannot run
  BPLG_ERROR_DEVICE,    ///< a missing or failing driver, compiler or GPU
  BPLG_ERROR_MEMORY,    ///< host or device memory ran out
  BPLG_ERROR_COMPILE,   ///< a compiler rejected a kernel
  BPLG_ERROR_SINGULAR,  ///< a banded system is singular or not finite; the others have been solved
  BPLG_ERROR_OTHER
};

/// The message of this thread's latest failure, or "". It lasts until the thread's next failure.
const char* bplg_last_error(void);

// ---- Devices and arrays

enum { BPLG_CPU, BPLG_CUDA, BPLG_OPENCL };

/// Where data lives or work runs. Zeros are the CPU.
typedef struct bplg_device {
  int kind;
  int index;
  void* queue;  ///< for OpenCL, your own `cl_command_queue`, in place of the index
} bplg_device;

/// How many devices of a kind can be used.
bplg_code bplg_device_count(int kind, int* count);

/// Element types, by NumPy's names. None is zero, so that a forgotten type is an error.
enum {
  BPLG_FLOAT16 = 1,
  BPLG_BFLOAT16,
  BPLG_FLOAT32,
  BPLG_FLOAT64,
  BPLG_COMPLEX64,
  BPLG_COMPLEX128,
  BPLG_INT32,
  BPLG_INT64,
  BPLG_UINT32,
  BPLG_UINT64,
  BPLG_COMPLEX32,
  BPLG_BCOMPLEX32,
  BPLG_BOOL,
  BPLG_UINT8,
  BPLG_INT16,
  BPLG_UINT16
};

enum { BPLG_MAX_RANK = 32 };

/// Element (i, j, ...) is data[i * strides[0] + j * strides[1] + ...]. Rank 0 is one number.
typedef struct bplg_array {
  const void* data;  ///< null will do for planning, unless the plan keeps the values
  int type;
  int rank;
  const int64_t* shape;
  const int64_t* strides;  ///< in elements; null means row-major
  bplg_device device;
} bplg_array;

/// Lists. They are empty by default.
typedef struct bplg_ints {
  const int* values;
  int count;
} bplg_ints;

typedef struct bplg_sizes {
  const int64_t* values;
  int count;
} bplg_sizes;

typedef struct bplg_doubles {
  const double* values;
  int64_t count;
} bplg_doubles;

// ---- Running a plan

/// A plan fixes types, shapes, strides and the device, but not pointers. It may run in many threads at once.
/// A planner that fails sets it to null.
typedef struct bplg_opaque_plan* bplg_plan;

/// What may differ from one run to the next.
typedef struct bplg_run {
  void* stream;     ///< a `cudaStream_t`
  void* workspace;  ///< on the plan's device, aligned to 16 bytes; by default each run allocates its own
  size_t workspace_bytes;
  int threads;  ///< on the CPU; by default BPLG_THREADS, else 1
} bplg_run;

/// Runs a plan of one input and one output.
bplg_code bplg_execute(bplg_plan plan, const void* in, void* out, const bplg_run* run);

/// Runs any plan. It takes the address of each array that the planner took, in the same order, but for those
/// that were left out and those whose values the plan keeps.
bplg_code bplg_execute_many(bplg_plan plan, void* const* addresses, int count, const bplg_run* run);

/// No thread may still be in a call on the plan.
bplg_code bplg_destroy(bplg_plan plan);

/// The scratch memory that a run needs.
bplg_code bplg_workspace_bytes(bplg_plan plan, size_t* bytes);

/// Describes a plan's passes over memory. As `snprintf` does, it writes at most `size` bytes with the closing
/// zero, and gives the whole text's `length` without it. `text` may be null if `size` is 0, and `length` may.
bplg_code bplg_explain(bplg_plan plan, char* text, size_t size, size_t* length);

/// Sets `array->data` to an address, which only bplg can read, of `offset` bytes into a `cl_mem`. The array's
/// device must name a queue. An array that is `written` cannot be in a `CL_MEM_READ_ONLY` buffer.
bplg_code bplg_opencl_array(bplg_array* array, void* buffer, size_t offset, int written);

/// Sets the workspace of `run` to `bytes` of a `cl_mem`, from `offset` on.
bplg_code bplg_opencl_workspace(bplg_run* run, void* queue, void* buffer, size_t offset, size_t bytes);

/// Reads a tuning file for all later plans. With "" it goes back to the one that BPLG_CONFIG names.
bplg_code bplg_use_config(const char* path);

/// Unloads the kernels that no plan uses, and gives back the device memory that was kept for reuse.
bplg_code bplg_clear_caches(void);

/// The options that every function takes. Each other struct of options starts with the same two.
typedef struct bplg_options {
  bplg_ints axes;      ///< negative ones count from the end; by default the last
  bplg_device device;  ///< host arrays are copied to a GPU named here, and back; by default the arrays' own
} bplg_options;

// ---- Transforms

/// Which direction is divided by N. `BPLG_ORTHO` divides both by its square root.
enum { BPLG_BACKWARD, BPLG_ORTHO, BPLG_FORWARD };

typedef struct bplg_fft_options {
  bplg_ints axes;
  bplg_device device;
  int norm;
} bplg_fft_options;

typedef struct bplg_rfft_options {
  bplg_ints axes;  ///< the last of them is halved
  bplg_device device;
  int norm;
  bplg_sizes lengths;  ///< N for each of the axes, to pad or truncate to; by default the input's
} bplg_rfft_options;

bplg_code bplg_plan_fft(bplg_plan* plan, const bplg_array* in, const bplg_array* out,
                        const bplg_fft_options* options);
bplg_code bplg_plan_ifft(bplg_plan* plan, const bplg_array* in, const bplg_array* out,
                         const bplg_fft_options* options);
bplg_code bplg_plan_rfft(bplg_plan* plan, const bplg_array* in, const bplg_array* out,
                         const bplg_rfft_options* options);
bplg_code bplg_plan_irfft(bplg_plan* plan, const bplg_array* in, const bplg_array* out,
                          const bplg_fft_options* options);

/// The same, with the real and imaginary parts in two real arrays.
bplg_code bplg_plan_fft_split(bplg_plan* plan, const bplg_array* in_re, const bplg_array* in_im,
                              const bplg_array* out_re, const bplg_array* out_im,
                              const bplg_fft_options* options);
bplg_code bplg_plan_ifft_split(bplg_plan* plan, const bplg_array* in_re, const bplg_array* in_im,
                               const bplg_array* out_re, const bplg_array* out_im,
                               const bplg_fft_options* options);
bplg_code bplg_plan_rfft_split(bplg_plan* plan, const bplg_array* in, const bplg_array* out_re,
                               const bplg_array* out_im, const bplg_rfft_options* options);
bplg_code bplg_plan_irfft_split(bplg_plan* plan, const bplg_array* in_re, const bplg_array* in_im,
                                const bplg_array* out, const bplg_fft_options* options);

/// The least length from `target` on that has no prime factor above 7. If `real`, it is also even, or 1.
bplg_code bplg_next_fast_len(int64_t target, int real, int64_t* length);

/// For a choice whose default depends on other options.
enum { BPLG_NO = -1, BPLG_YES = 1 };

typedef struct bplg_dct_options {
  bplg_ints axes;
  bplg_device device;
  int norm;
  int type;           ///< 1 to 4; by default 2
  int orthogonalize;  ///< `BPLG_YES` or `BPLG_NO`; by default, only with `BPLG_ORTHO`
} bplg_dct_options;

bplg_code bplg_plan_dct(bplg_plan* plan, const bplg_array* in, const bplg_array* out,
                        const bplg_dct_options* options);
bplg_code bplg_plan_idct(bplg_plan* plan, const bplg_array* in, const bplg_array* out,
                         const bplg_dct_options* options);
bplg_code bplg_plan_dst(bplg_plan* plan, const bplg_array* in, const bplg_array* out,
                        const bplg_dct_options* options);
bplg_code bplg_plan_idst(bplg_plan* plan, const bplg_array* in, const bplg_array* out,
                         const bplg_dct_options* options);

typedef struct bplg_dht_options {
  bplg_ints axes;
  bplg_device device;
  int norm;
  int separable;  ///< one 1-D transform after another, instead of the true N-dimensional one
} bplg_dht_options;

bplg_code bplg_plan_dht(bplg_plan* plan, const bplg_array* in, const bplg_array* out,
                        const bplg_dht_options* options);
bplg_code bplg_plan_idht(bplg_plan* plan, const bplg_array* in, const bplg_array* out,
                         const bplg_dht_options* options);

/// What `r2r` does along one axis. The first two go into and out of half-complex order.
enum {
  BPLG_R2HC,
  BPLG_HC2R,
  BPLG_DHT,
  BPLG_DCT1,
  BPLG_DCT2,
  BPLG_DCT3,
  BPLG_DCT4,
  BPLG_DST1,
  BPLG_DST2,
  BPLG_DST3,
  BPLG_DST4
};

typedef struct bplg_r2r_options {
  bplg_ints axes;  ///< by default the last, as many as there are kinds
  bplg_device device;
  int norm;
  bplg_ints kinds;  ///< one for each of the axes, or one for all; you must set it
} bplg_r2r_options;

/// With the same options, the second undoes the first.
bplg_code bplg_plan_r2r(bplg_plan* plan, const bplg_array* in, const bplg_array* out,
                        const bplg_r2r_options* options);
bplg_code bplg_plan_ir2r(bplg_plan* plan, const bplg_array* in, const bplg_array* out,
                         const bplg_r2r_options* options);

typedef struct bplg_wht_options {
  bplg_ints axes;
  bplg_device device;
  double scale;  ///< by default 1
} bplg_wht_options;

bplg_code bplg_plan_wht(bplg_plan* plan, const bplg_array* in, const bplg_array* out,
                        const bplg_wht_options* options);

typedef struct bplg_ntt_options {
  bplg_ints axes;
  bplg_device device;
  uint64_t modulus;    ///< an odd prime; you must set it
  uint64_t generator;  ///< by default the least primitive root
} bplg_ntt_options;

bplg_code bplg_plan_ntt(bplg_plan* plan, const bplg_array* in, const bplg_array* out,
                        const bplg_ntt_options* options);
bplg_code bplg_plan_intt(bplg_plan* plan, const bplg_array* in, const bplg_array* out,
                         const bplg_ntt_options* options);
bplg_code bplg_primitive_root(uint64_t prime, uint64_t* root);

// ---- Sorting, scans and convolution

bplg_code bplg_plan_sort(bplg_plan* plan, const bplg_array* in, const bplg_array* out,
                         const bplg_options* options);

enum { BPLG_SUM, BPLG_PROD, BPLG_MIN, BPLG_MAX };

typedef struct bplg_scan_options {
  bplg_ints axes;
  bplg_device device;
  int op;
  int reverse;    ///< from the last element to the first
  int exclusive;  ///< y[k] leaves out x[k]
} bplg_scan_options;

typedef struct bplg_reduce_options {
  bplg_ints axes;
  bplg_device device;
  int op;
} bplg_reduce_options;

bplg_code bplg_plan_scan(bplg_plan* plan, const bplg_array* in, const bplg_array* out,
                         const bplg_scan_options* options);
bplg_code bplg_plan_reduce(bplg_plan* plan, const bplg_array* in, const bplg_array* out,
                           const bplg_reduce_options* options);

typedef struct bplg_recurrence_options {
  bplg_ints axes;
  bplg_device device;
  int reverse;
} bplg_recurrence_options;

/// h[i] = a[i] * h[i - 1] + b[i], from h[-1] = initial. A null `initial` is zero.
bplg_code bplg_plan_recurrence(bplg_plan* plan, const bplg_array* a, const bplg_array* b,
                               const bplg_array* initial, const bplg_array* h,
                               const bplg_recurrence_options* options);

/// Which part of a convolution to keep.
enum { BPLG_FULL, BPLG_SAME, BPLG_VALID, BPLG_CIRCULAR, BPLG_CAUSAL };

typedef struct bplg_convolve_options {
  bplg_ints axes;
  bplg_device device;
  int mode;
} bplg_convolve_options;

/// The second reads the filter `b` now, and keeps it.
bplg_code bplg_plan_convolve(bplg_plan* plan, const bplg_array* a, const bplg_array* b, const bplg_array* out,
                             const bplg_convolve_options* options);
bplg_code bplg_plan_convolve_with(bplg_plan* plan, const bplg_array* a, const bplg_array* b,
                                  const bplg_array* out, const bplg_convolve_options* options);

/// Writes the shape that the output must have. Its rank is the larger of the inputs'.
bplg_code bplg_convolved_shape(const bplg_array* a, const bplg_array* b, const bplg_convolve_options* options,
                               int64_t* shape);

// ---- Solvers

/// The diagonals of banded systems, and a shift of the main one for each system. One that is left out is
/// zero. One of rank 0 in host memory is a number for all rows, of any real or complex type of 32 bits or
/// more. A tridiagonal matrix has no `lower2` or `upper2`.
typedef struct bplg_matrix {
  bplg_array lower2, lower, diagonal, upper, upper2, shift;
} bplg_matrix;

/// How to solve. Only the first two pivot, and only they take five diagonals.
enum { BPLG_AUTO, BPLG_QR, BPLG_THOMAS, BPLG_CR, BPLG_PCR, BPLG_WANG_MOU, BPLG_LADNER_FISCHER };

/// What became of a system. x is usable after the first two.
enum { BPLG_SOLVED, BPLG_ILL_CONDITIONED, BPLG_SINGULAR, BPLG_NOT_FINITE };

typedef struct bplg_solve_options {
  bplg_ints axes;
  bplg_device device;
  int periodic;
  int method;
} bplg_solve_options;

/// `status` is an int32 array with an element for each system, or null. Without it a run waits for the
/// device, and returns `BPLG_ERROR_SINGULAR` if a system failed. The last reads the matrix now, and keeps it
/// with its factors.
bplg_code bplg_plan_solve_tridiagonal(bplg_plan* plan, const bplg_matrix* matrix, const bplg_array* rhs,
                                      const bplg_array* x, const bplg_array* status,
                                      const bplg_solve_options* options);
bplg_code bplg_plan_solve_pentadiagonal(bplg_plan* plan, const bplg_matrix* matrix, const bplg_array* rhs,
                                        const bplg_array* x, const bplg_array* status,
                                        const bplg_solve_options* options);
bplg_code bplg_plan_solve_tridiagonal_with(bplg_plan* plan, const bplg_matrix* matrix, const bplg_array* rhs,
                                           const bplg_array* x, const bplg_array* status,
                                           const bplg_solve_options* options);

/// The homogeneous condition at an end of an axis, and where the points lie.
enum { BPLG_DIRICHLET, BPLG_NEUMANN, BPLG_PERIODIC };
enum { BPLG_CELL, BPLG_VERTEX };

typedef struct bplg_poisson_axis {
  double spacing;  ///< by default 1
  int low, high;   ///< the conditions before the first point and after the last
  int grid;
  bplg_doubles widths;  ///< of each cell, in place of `spacing`, on one axis at most
} bplg_poisson_axis;

typedef struct bplg_poisson_options {
  bplg_ints axes;  ///< by default the last, as many as the box has
  bplg_device device;
  double shift;
} bplg_poisson_options;

/// (Laplacian + shift) u = f, by second differences, in a `box` of `box_rank` axes.
bplg_code bplg_plan_solve_poisson(bplg_plan* plan, const bplg_array* f, const bplg_array* u,
                                  const bplg_poisson_axis* box, int box_rank,
                                  const bplg_poisson_options* options);

#ifdef __cplusplus
}
#endif

#endif
