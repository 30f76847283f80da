/// The image toolbox for C. Each `bplg_image_plan_NAME` is `bplg::image::plan_NAME` of C++, and follows the
/// rules of <bplg/bplg.h>. Link `bplg::image`, or `-lbplg_image -lbplg`.
///
/// `axes` are by default all, or for `edges`, `radon`, `iradon` and `dither` the last two. A list with a
/// value for each axis may have one for all. A plan keeps its weights and tables, which are in host memory.
/// To run a plan in place, make it with the same `data` in the input and the output.
#ifndef BPLG_IMAGE_H
#define BPLG_IMAGE_H

#include <bplg/bplg.h>

#ifdef __cplusplus
extern "C" {
#endif

// ---- Points

/// y = table[x].
bplg_code bplg_image_plan_lookup(bplg_plan* plan, const bplg_array* in, const bplg_array* table,
                                 const bplg_array* out, const bplg_options* options);

typedef struct bplg_adjust_options {
  bplg_ints axes;
  bplg_device device;
  const double* in_range;   ///< two values; by default 0 and 1 for floats, and the ends of an integer type
  const double* out_range;  ///< likewise
  double gamma;             ///< by default 1
} bplg_adjust_options;

bplg_code bplg_image_plan_adjust(bplg_plan* plan, const bplg_array* in, const bplg_array* out,
                                 const bplg_adjust_options* options);

typedef struct bplg_combination_options {
  bplg_ints axes;
  bplg_device device;
  double offset;
} bplg_combination_options;

/// y = offset + the sum of weights[k] * images[k]. There are as many `images` as `weights`.
bplg_code bplg_image_plan_linear_combination(bplg_plan* plan, bplg_doubles weights, const bplg_array* images,
                                             const bplg_array* out, const bplg_combination_options* options);

bplg_code bplg_image_plan_mean(bplg_plan* plan, const bplg_array* in, const bplg_array* out,
                               const bplg_options* options);
bplg_code bplg_image_plan_dither(bplg_plan* plan, const bplg_array* in, const bplg_array* out,
                                 const bplg_options* options);

// ---- Filters

/// What lies past the ends of an axis, by SciPy's names.
enum { BPLG_REFLECT, BPLG_CONSTANT, BPLG_NEAREST, BPLG_MIRROR, BPLG_WRAP };

typedef struct bplg_filter_options {
  bplg_ints axes;
  bplg_device device;
  bplg_ints mode;      ///< the border of each axis
  double cval;         ///< for `BPLG_CONSTANT`
  bplg_ints origin;    ///< for each axis, how far the centre is moved from element extent / 2
  const char* method;  ///< of a linear filter: "window", "separable" or "fft"; by default the cheapest
} bplg_filter_options;

bplg_code bplg_image_plan_correlate(bplg_plan* plan, const bplg_array* in, const bplg_array* weights,
                                    const bplg_array* out, const bplg_filter_options* options);
bplg_code bplg_image_plan_convolve(bplg_plan* plan, const bplg_array* in, const bplg_array* weights,
                                   const bplg_array* out, const bplg_filter_options* options);
bplg_code bplg_image_plan_uniform_filter(bplg_plan* plan, const bplg_array* in, bplg_sizes size,
                                         const bplg_array* out, const bplg_filter_options* options);
bplg_code bplg_image_plan_sobel(bplg_plan* plan, const bplg_array* in, int axis, const bplg_array* out,
                                const bplg_filter_options* options);

typedef struct bplg_gaussian_options {
  bplg_ints axes;
  bplg_device device;
  bplg_ints mode;
  double cval;
  bplg_ints order;   ///< of the derivative along each axis
  double truncate;   ///< the radius in standard deviations; by default 4
  bplg_ints radius;  ///< in elements, in place of that where it is not negative
} bplg_gaussian_options;

bplg_code bplg_image_plan_gaussian_filter(bplg_plan* plan, const bplg_array* in, bplg_doubles sigma,
                                          const bplg_array* out, const bplg_gaussian_options* options);

enum { BPLG_BOTH, BPLG_HORIZONTAL, BPLG_VERTICAL };

typedef struct bplg_edge_options {
  bplg_ints axes;
  bplg_device device;
  const double* threshold;  ///< by default twice the root mean square of each image's gradient
  int direction;
  int no_thinning;  ///< keep all that passes the threshold, and not only the peaks
} bplg_edge_options;

bplg_code bplg_image_plan_edges(bplg_plan* plan, const bplg_array* in, const bplg_array* out,
                                const bplg_edge_options* options);

// ---- Ranks and shapes

/// Which neighbours an output reads.
typedef struct bplg_footprint {
  bplg_sizes shape;     ///< of a box
  const uint8_t* mask;  ///< nonzero for the elements to read, in row-major order; by default all
} bplg_footprint;

bplg_code bplg_image_plan_rank_filter(bplg_plan* plan, const bplg_array* in, int64_t rank,
                                      const bplg_footprint* footprint, const bplg_array* out,
                                      const bplg_filter_options* options);
bplg_code bplg_image_plan_median_filter(bplg_plan* plan, const bplg_array* in,
                                        const bplg_footprint* footprint, const bplg_array* out,
                                        const bplg_filter_options* options);

typedef struct bplg_morphology_options {
  bplg_ints axes;
  bplg_device device;
  bplg_ints mode;
  double cval;
  bplg_ints origin;
  bplg_doubles structure;  ///< a height for each element of the footprint's box; by default it is flat
} bplg_morphology_options;

bplg_code bplg_image_plan_grey_erosion(bplg_plan* plan, const bplg_array* in, const bplg_footprint* footprint,
                                       const bplg_array* out, const bplg_morphology_options* options);
bplg_code bplg_image_plan_grey_dilation(bplg_plan* plan, const bplg_array* in,
                                        const bplg_footprint* footprint, const bplg_array* out,
                                        const bplg_morphology_options* options);
bplg_code bplg_image_plan_grey_opening(bplg_plan* plan, const bplg_array* in, const bplg_footprint* footprint,
                                       const bplg_array* out, const bplg_morphology_options* options);
bplg_code bplg_image_plan_grey_closing(bplg_plan* plan, const bplg_array* in, const bplg_footprint* footprint,
                                       const bplg_array* out, const bplg_morphology_options* options);

typedef struct bplg_maxima_options {
  bplg_ints axes;
  bplg_device device;
  int connectivity;          ///< along how many axes at once a neighbour may lie; by default all
  bplg_footprint footprint;  ///< the neighbours, in place of that
  int exclude_borders;       ///< leave out a maximum that touches the border
} bplg_maxima_options;

bplg_code bplg_image_plan_regional_maxima(bplg_plan* plan, const bplg_array* in, const bplg_array* out,
                                          const bplg_maxima_options* options);

typedef struct bplg_distance_options {
  bplg_ints axes;
  bplg_device device;
  bplg_doubles sampling;  ///< the spacing along each axis; by default 1
} bplg_distance_options;

/// `indices`, for the coordinates of the nearest zero, may be null.
bplg_code bplg_image_plan_distance_transform_edt(bplg_plan* plan, const bplg_array* in, const bplg_array* out,
                                                 const bplg_array* indices,
                                                 const bplg_distance_options* options);

// ---- Tomography

typedef struct bplg_radon_options {
  bplg_ints axes;
  bplg_device device;
  bplg_doubles theta;  ///< in degrees; by default they are spread evenly over 180
  int no_circle;       ///< the image need not be zero outside its inscribed circle
  double scale;        ///< by default 1
} bplg_radon_options;

/// The number of bins that `radon` gives.
bplg_code bplg_image_radon_bins(int64_t height, int64_t width, int no_circle, int64_t* bins);
bplg_code bplg_image_plan_radon(bplg_plan* plan, const bplg_array* in, const bplg_array* out,
                                const bplg_radon_options* options);

enum { BPLG_RAMP, BPLG_SHEPP_LOGAN, BPLG_COSINE, BPLG_HAMMING, BPLG_HANN, BPLG_NO_FILTER };
enum { BPLG_LINEAR_INTERPOLATION, BPLG_NEAREST_INTERPOLATION, BPLG_CUBIC_INTERPOLATION };

typedef struct bplg_iradon_options {
  bplg_ints axes;
  bplg_device device;
  bplg_doubles theta;
  int no_circle;
  double scale;
  int filter;
  int interpolation;
} bplg_iradon_options;

bplg_code bplg_image_plan_iradon(bplg_plan* plan, const bplg_array* in, const bplg_array* out,
                                 const bplg_iradon_options* options);

#ifdef __cplusplus
}
#endif

#endif
