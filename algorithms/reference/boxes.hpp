// The volumes of a host array, one at a time, in long double.
#pragma once

#include <bplg/core/view.hpp>
#include <bplg/network/volume.hpp>

#include <functional>
#include <utility>
#include <vector>

namespace bplg::detail::plain {

using Point = std::vector<Size>;

// Calls f for each point of a box, in row-major order.
void each_point(const Point& shape, const std::function<void(const Point&)>& f);

struct Box {
  Point shape;
  std::vector<long double> values;  // row-major

  explicit Box(Point lengths, long double value = 0);

  bool holds(const Point& point) const;
  long double& operator[](const Point& point) { return values[place(point)]; }
  long double operator[](const Point& point) const { return values[place(point)]; }

  // Anywhere, with a border for each axis, or one for all.
  long double extended(Point point, const std::vector<Border>& borders, long double constant = 0) const;
  // Linear along each axis, and zero outside.
  long double interpolated(const std::vector<long double>& point) const;

 private:
  Size place(const Point& point) const;
};

// A whole array.
Box box_of(const InputView& view);

// Each output has the shape of its volume when `function` gets it. The inputs broadcast along the other axes.
// An integer is rounded to nearest, with halves to even, and saturates.
void map_boxes(const std::vector<InputView>& inputs, const std::vector<OutputView>& outputs,
               const std::vector<int>& axes,
               const std::function<void(const std::vector<Box>&, std::vector<Box>&)>& function);

// The least and the greatest value of an integer type, and 0 and 1 for floats.
std::pair<long double, long double> ends_of(ElementType type);

}  // namespace bplg::detail::plain
