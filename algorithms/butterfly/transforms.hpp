// The library's transforms as stages of a pipeline. Their steps are compiled once, in the library.
#pragma once

#include <bplg/algorithms/butterfly/lines.hpp>
#include <bplg/algorithms/fft.hpp>
#include <bplg/core/lane_types.hpp>

namespace bplg::detail {

enum class Transform { fft, rfft, irfft, dht, dct, dst, wht };

struct TransformSettings {
  bool inverse = false;
  Norm norm = Norm::backward;
  int type = 0;      // dct, dst
  Size length = 0;   // irfft
  double scale = 1;  // wht
};

// T is the precision: float or double.
template <class T>
void append_transform(Line& line, Transform which, const TransformSettings& settings, bool real_input);

template <Transform Which>
struct TransformStage {
  TransformSettings settings;
  static inline const std::vector<InputView> beside;

  template <class In>
  static constexpr bool takes() {
    if constexpr (!one_of<In, float, double, Complex<float>, Complex<double>>) {
      static_assert(
          never<In>,
          "bplg: a transform needs one real or complex value, of float or double; put a map before it");
    } else if constexpr (Which == Transform::irfft && !is_complex<In>) {
      static_assert(never<In>, "bplg: irfft needs complex values");
    } else if constexpr (Which != Transform::fft && Which != Transform::irfft && is_complex<In>) {
      static_assert(never<In>, "bplg: rfft, dht, dct, dst and wht need real values");
    } else {
      return true;
    }
    return false;
  }

  template <class In>
  using Result =
      Conditional<Which == Transform::fft || Which == Transform::rfft, Complex<LaneOf<In>>, LaneOf<In>>;

  template <class In, bool First, bool Last>
  void append(Line& line) const {
    append_transform<LaneOf<In>>(line, Which, settings, !is_complex<In>);
  }

  bool describe(PlanKey& key) const {
    key << settings.inverse << settings.norm << settings.type << settings.length << settings.scale;
    return true;
  }
};

}  // namespace bplg::detail
