// The references of <bplg/algorithms/image.hpp>.
#pragma once

#include <bplg/algorithms/image.hpp>
#include <bplg/algorithms/reference/arguments.hpp>

namespace bplg::reference::image {

/// Each is its function's definition, one output at a time. They check few of their arguments.
void lookup(const Input& in, const Input& table, const Output& out);
void adjust(const Input& in, const Output& out, const bplg::image::AdjustOptions& options = {});
void linear_combination(const std::vector<double>& weights, const std::vector<InputView>& images,
                        const Output& out, const bplg::image::CombinationOptions& options = {});
void mean(const Input& in, const Output& out, const Options& options = {});

/// The linear filters, with a term for each weight.
void correlate(const Input& in, const Input& weights, const Output& out,
               const bplg::image::FilterOptions& options = {});
void convolve(const Input& in, const Input& weights, const Output& out,
              const bplg::image::FilterOptions& options = {});
void gaussian_filter(const Input& in, const std::vector<double>& sigma, const Output& out,
                     const bplg::image::GaussianOptions& options = {});
void uniform_filter(const Input& in, const Dims& size, const Output& out,
                    const bplg::image::FilterOptions& options = {});
void sobel(const Input& in, int axis, const Output& out, const bplg::image::FilterOptions& options = {});
void edges(const Input& in, const Output& out, const bplg::image::EdgeOptions& options = {});

/// These sort the values under the footprint.
void rank_filter(const Input& in, Size rank, const Footprint& footprint, const Output& out,
                 const bplg::image::FilterOptions& options = {});
void median_filter(const Input& in, const Footprint& footprint, const Output& out,
                   const bplg::image::FilterOptions& options = {});
void grey_erosion(const Input& in, const Footprint& footprint, const Output& out,
                  const bplg::image::MorphologyOptions& options = {});
void grey_dilation(const Input& in, const Footprint& footprint, const Output& out,
                   const bplg::image::MorphologyOptions& options = {});
void grey_opening(const Input& in, const Footprint& footprint, const Output& out,
                  const bplg::image::MorphologyOptions& options = {});
void grey_closing(const Input& in, const Footprint& footprint, const Output& out,
                  const bplg::image::MorphologyOptions& options = {});

/// These take time that may grow with the square of the number of elements.
void regional_maxima(const Input& in, const Output& out, const bplg::image::MaximaOptions& options = {});
void distance_transform_edt(const Input& in, const Output& out,
                            const bplg::image::DistanceOptions& options = {});
void radon(const Input& in, const Output& out, const bplg::image::RadonOptions& options = {});
void iradon(const Input& in, const Output& out, const bplg::image::IradonOptions& options = {});

/// The serial loop, in the precision that `bplg::image::dither` has.
void dither(const Input& in, const Output& out, const Options& options = {});

}  // namespace bplg::reference::image
