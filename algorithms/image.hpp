/// The image toolbox, in `bplg::image`. Link `bplg::image` for it.
///
/// A function that SciPy or scikit-image has takes their names, borders and centres. Arrays hold bool,
/// integers or floats, and the output may have another type than the input. An integer result is rounded
/// once, with halves to even, and saturates.
///
/// `axes` are by default all, or for `edges`, `radon`, `iradon` and `dither` the last two. The others are a
/// batch or channels. A window has at most three. A list with a value for each axis may have one for all.
///
/// Each plan runs as `plan(in, out)`, and keeps its own copy of weights and tables, which are in host memory.
/// To run one in place, make it with the same view as the input and the output.
#pragma once

#include <bplg/ir/footprint.hpp>
#include <bplg/network/volume.hpp>
#include <bplg/plan/plan.hpp>

#include <array>

namespace bplg::image {

/// y = table[x], for bool, uint8, int16 or uint16. The table has an entry for each value, and the output's
/// type. A negative x counts from its end.
void lookup(const InputView& in, const InputView& table, const OutputView& out, const Options& options = {});
Plan plan_lookup(const InputView& in, const InputView& table, const OutputView& out,
                 const Options& options = {});

/// The options of `adjust`. A range is by default 0 to 1 for floats, and all that an integer type holds.
struct AdjustOptions : Options {
  std::optional<std::array<double, 2>> in_range;   ///< values outside it are clipped
  std::optional<std::array<double, 2>> out_range;  ///< it may fall, for a negative
  double gamma = 1;                                ///< under 1 brightens
};

/// Maps one range of values to another, along the curve t^gamma.
void adjust(const InputView& in, const OutputView& out, const AdjustOptions& options = {});
Plan plan_adjust(const InputView& in, const OutputView& out, const AdjustOptions& options = {});

/// The options of `linear_combination`.
struct CombinationOptions : Options {
  double offset = 0;  ///< added to the sum
};

/// y = Σ weights[k] · images[k] + offset. The images broadcast, and may differ in type. Run the plan with
/// `execute`, on the images and then the output.
void linear_combination(const std::vector<double>& weights, const std::vector<InputView>& images,
                        const OutputView& out, const CombinationOptions& options = {});
Plan plan_linear_combination(const std::vector<double>& weights, const std::vector<InputView>& images,
                             const OutputView& out, const CombinationOptions& options = {});

/// The mean over `axes`. The output either leaves those out or has a length of 1 there.
void mean(const InputView& in, const OutputView& out, const Options& options = {});
Plan plan_mean(const InputView& in, const OutputView& out, const Options& options = {});

/// The options of a filter.
struct FilterOptions : Options {
  std::vector<Border> mode;  ///< for each axis; by default `reflect`
  double cval = 0;           ///< for `Border::constant`
  std::vector<int> origin;   ///< for each axis, how far the centre is moved from element extent / 2
};

/// y[i] = Σ weights[j] · x[i + j − centre], and the same with the weights reversed. They have an axis for
/// each of `axes`. The cheapest method is taken, unless `Policy::method` is `"window"`, `"separable"` or
/// `"fft"`.
void correlate(const InputView& in, const InputView& weights, const OutputView& out,
               const FilterOptions& options = {});
Plan plan_correlate(const InputView& in, const InputView& weights, const OutputView& out,
                    const FilterOptions& options = {});
void convolve(const InputView& in, const InputView& weights, const OutputView& out,
              const FilterOptions& options = {});
Plan plan_convolve(const InputView& in, const InputView& weights, const OutputView& out,
                   const FilterOptions& options = {});

/// The options of `gaussian_filter`, which takes no `origin`.
struct GaussianOptions : FilterOptions {
  std::vector<int> order;   ///< of the derivative along each axis; by default 0
  double truncate = 4;      ///< the radius, in standard deviations
  std::vector<int> radius;  ///< in elements, in place of that where it is not negative
};

/// Smooths with a Gaussian that has a standard deviation for each axis.
void gaussian_filter(const InputView& in, const std::vector<double>& sigma, const OutputView& out,
                     const GaussianOptions& options = {});
Plan plan_gaussian_filter(const InputView& in, const std::vector<double>& sigma, const OutputView& out,
                          const GaussianOptions& options = {});

/// The mean of a box, in time that does not grow with its size.
void uniform_filter(const InputView& in, const Dims& size, const OutputView& out,
                    const FilterOptions& options = {});
Plan plan_uniform_filter(const InputView& in, const Dims& size, const OutputView& out,
                         const FilterOptions& options = {});

/// The difference (−1, 0, 1) along `axis`, smoothed by (1, 2, 1) along the other `axes`.
void sobel(const InputView& in, int axis, const OutputView& out, const FilterOptions& options = {});
Plan plan_sobel(const InputView& in, int axis, const OutputView& out, const FilterOptions& options = {});

/// Which edges to find. A horizontal one lies along the second axis.
enum class Direction { both, horizontal, vertical };

/// The options of `edges`.
struct EdgeOptions : Options {
  /// The least gradient, for an image that runs from 0 to 1 or over all that its integer type holds. By
  /// default it is twice the root mean square of each image's gradient.
  std::optional<double> threshold;
  Direction direction = Direction::both;  ///< which to find
  bool thinning = true;                   ///< keep only where the gradient peaks along an axis
};

/// Marks where Sobel's gradient passes a threshold, as `edge` does in Octave. Of two equal neighbours across
/// a sharp step, thinning keeps the second, where Octave keeps neither.
void edges(const InputView& in, const OutputView& out, const EdgeOptions& options = {});
Plan plan_edges(const InputView& in, const OutputView& out, const EdgeOptions& options = {});

/// Element `rank` of the sorted footprint, counted from the end if it is negative. The median of n is element
/// n / 2. A footprint that holds a NaN gives NaN.
void rank_filter(const InputView& in, Size rank, const Footprint& footprint, const OutputView& out,
                 const FilterOptions& options = {});
Plan plan_rank_filter(const InputView& in, Size rank, const Footprint& footprint, const OutputView& out,
                      const FilterOptions& options = {});
void median_filter(const InputView& in, const Footprint& footprint, const OutputView& out,
                   const FilterOptions& options = {});
Plan plan_median_filter(const InputView& in, const Footprint& footprint, const OutputView& out,
                        const FilterOptions& options = {});

/// The options of grey morphology.
struct MorphologyOptions : FilterOptions {
  std::vector<double> structure;  ///< a height for each element of the footprint's box; by default it is flat
};

/// The least value under the footprint; the greatest under the reversed footprint; and one after the other. A
/// flat box takes time that does not grow with its size. A footprint that holds a NaN gives NaN.
void grey_erosion(const InputView& in, const Footprint& footprint, const OutputView& out,
                  const MorphologyOptions& options = {});
Plan plan_grey_erosion(const InputView& in, const Footprint& footprint, const OutputView& out,
                       const MorphologyOptions& options = {});
void grey_dilation(const InputView& in, const Footprint& footprint, const OutputView& out,
                   const MorphologyOptions& options = {});
Plan plan_grey_dilation(const InputView& in, const Footprint& footprint, const OutputView& out,
                        const MorphologyOptions& options = {});
void grey_opening(const InputView& in, const Footprint& footprint, const OutputView& out,
                  const MorphologyOptions& options = {});
Plan plan_grey_opening(const InputView& in, const Footprint& footprint, const OutputView& out,
                       const MorphologyOptions& options = {});
void grey_closing(const InputView& in, const Footprint& footprint, const OutputView& out,
                  const MorphologyOptions& options = {});
Plan plan_grey_closing(const InputView& in, const Footprint& footprint, const OutputView& out,
                       const MorphologyOptions& options = {});

/// The options of `regional_maxima`.
struct MaximaOptions : Options {
  int connectivity = 0;  ///< along how many axes at once a neighbour may lie; by default all
  Footprint footprint;   ///< the neighbours, in place of that: symmetric, with an extent of 3 on each axis
  bool allow_borders = true;  ///< whether a maximum may touch the border
};

/// Marks each connected set of equal values that has no greater neighbour, as scikit-image's `local_maxima`
/// does. A constant image has none, and a NaN is none.
void regional_maxima(const InputView& in, const OutputView& out, const MaximaOptions& options = {});
Plan plan_regional_maxima(const InputView& in, const OutputView& out, const MaximaOptions& options = {});

/// The options of `distance_transform_edt`.
struct DistanceOptions : Options {
  std::vector<double> sampling;  ///< the spacing along each axis; by default 1
};

/// The exact Euclidean distance to the nearest zero, or infinity if there is none. `indices` has one more
/// axis, first, for the coordinates of that zero along each of `axes`, or −1. Run its plan as
/// `plan(in, zip(out, indices))`.
void distance_transform_edt(const InputView& in, const OutputView& out, const DistanceOptions& options = {});
Plan plan_distance_transform_edt(const InputView& in, const OutputView& out,
                                 const DistanceOptions& options = {});
void distance_transform_edt(const InputView& in, const OutputView& out, const OutputView& indices,
                            const DistanceOptions& options = {});
Plan plan_distance_transform_edt(const InputView& in, const OutputView& out, const OutputView& indices,
                                 const DistanceOptions& options = {});

/// The options of `radon`.
struct RadonOptions : Options {
  std::vector<double> theta;  ///< in degrees; by default the output's angles are spread evenly over 180
  bool circle = true;         ///< the image is zero outside its inscribed circle, so fewer bins are needed
  double scale = 1;           ///< a factor for the result
};

/// The number of bins that `radon` gives for an image of this height and width.
Size radon_bins(Size height, Size width, bool circle = true);

/// Sums an image along parallel rays. The output has the bins along the first axis, and the angles along the
/// second. The centre of rotation is element n / 2.
void radon(const InputView& in, const OutputView& out, const RadonOptions& options = {});
Plan plan_radon(const InputView& in, const OutputView& out, const RadonOptions& options = {});

/// What `iradon` multiplies the spectrum of each projection by, and how it reads between bins.
enum class RadonFilter { ramp, shepp_logan, cosine, hamming, hann, none };
enum class Interpolation { linear, nearest, cubic };

/// The options of `iradon`.
struct IradonOptions : RadonOptions {
  RadonFilter filter = RadonFilter::ramp;               ///< all but `none` include the ramp
  Interpolation interpolation = Interpolation::linear;  ///< `cubic` is a not-a-knot spline
};

/// Filtered back-projection, into a square output of any size.
void iradon(const InputView& in, const OutputView& out, const IradonOptions& options = {});
Plan plan_iradon(const InputView& in, const OutputView& out, const IradonOptions& options = {});

/// Floyd–Steinberg error diffusion to 0 and 1, with the bits of the serial loop on every device. Black and
/// white are 0 and 1 for floats, and the ends of an integer type.
void dither(const InputView& in, const OutputView& out, const Options& options = {});
Plan plan_dither(const InputView& in, const OutputView& out, const Options& options = {});

}  // namespace bplg::image
