#include <bplg/core/error.hpp>
#include <bplg/plan/options.hpp>

#include <algorithm>

namespace bplg::detail {

std::vector<int> resolve_axes(const Options& options, int rank) {
  if (rank == 0) fail("an array needs at least one axis; give a single value the shape (1)");
  if (options.axes.empty()) return {rank - 1};
  std::vector<int> axes;
  for (const int given : options.axes) {
    if (given < -rank || given >= rank) {
      fail("axis ", given, " is out of range: an array of rank ", rank, " has axes from ", -rank, " to ",
           rank - 1);
    }
    const int axis = given < 0 ? given + rank : given;
    if (std::find(axes.begin(), axes.end(), axis) != axes.end()) {
      fail("axis ", axis, " is repeated; each axis may be given once");
    }
    axes.push_back(axis);
  }
  return axes;
}

int resolve_axis(const Options& options, int rank, const char* function) {
  if (options.axes.size() > 1)
    fail(function, " works along one axis, but got ", options.axes.size(), " axes; give one");
  return resolve_axes(options, rank).front();
}

}  // namespace bplg::detail
