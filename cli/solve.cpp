// bplg solve LOWER DIAGONAL UPPER RHS OUT, and bplg pentadiagonal with two diagonals more.
#include <bplg/algorithms/reference/compare.hpp>
#include <bplg/algorithms/reference/pentadiagonal.hpp>

#include <cmath>
#include <cstdlib>
#include <iomanip>
#include <iostream>

#include "cli/common.hpp"
#include "cli/functions.hpp"
#include "cli/npy.hpp"
#include "cli/types.hpp"

namespace bplg::cli {
namespace {

// A word of digits alone is an integer, which the solver's precision must hold exactly.
void refuse_rounding(const std::string& word, double number, bool wide) {
  const std::size_t first = word.find_first_not_of("+-0");
  if (first == word.npos || word.find_first_not_of("0123456789", first) != word.npos) return;
  const double held = std::abs(wide ? number : static_cast<float>(number));
  if (detail::text(std::fixed, std::setprecision(0), held) != word.substr(first)) {
    detail::fail(name_of(floating_type(false, wide)), " would round the integer ", word,
                 "; if that will do, write ", word, ".0");
  }
}

// The files, brought to types that go together: single precision only if all are, and complex where needed.
class Inputs {
 public:
  explicit Inputs(const Arguments& arguments)
      : rhs_(read_npy(arguments.text("RHS"))), five_(arguments.has("LOWER2")) {
    constexpr const char* coefficient_names[] = {"LOWER2", "LOWER", "DIAGONAL", "UPPER", "UPPER2", "--shift"};
    bool wide = is_wide(rhs_.type());
    bool complex = false;
    for (int i = 0; i < 6; ++i) {
      const std::string word = arguments.text(coefficient_names[i], "0");
      char* end = nullptr;
      numbers_[i] = std::strtod(word.c_str(), &end);
      if (!word.empty() && *end == '\0') continue;
      const ElementType type = arrays_[i].emplace(read_npy(word)).type();
      wide = wide || is_wide(type);
      complex = complex || holds_complex(type);
    }
    for (int i = 0; i < 6; ++i) {
      if (std::optional<HostArray>& array = arrays_[i]) {
        array = array->converted(floating_type(complex, wide));
      } else {
        refuse_rounding(arguments.text(coefficient_names[i], "0"), numbers_[i], wide);
      }
    }
    rhs_ = rhs_.converted(floating_type(complex || holds_complex(rhs_.type()), wide));
  }

  const HostArray& rhs() const { return rhs_; }
  bool has_five_diagonals() const { return five_; }
  TridiagonalMatrix three() const { return {coefficient(1), coefficient(2), coefficient(3), coefficient(5)}; }
  PentadiagonalMatrix five() const {
    return {coefficient(0), coefficient(1), coefficient(2), coefficient(3), coefficient(4), coefficient(5)};
  }

 private:
  ArrayOrScalar coefficient(int i) const {
    const std::optional<HostArray>& array = arrays_[i];
    return array ? ArrayOrScalar(*array) : ArrayOrScalar(numbers_[i]);
  }

  HostArray rhs_;
  bool five_;
  std::optional<HostArray> arrays_[6];
  double numbers_[6] = {};
};

// The error of x grows with the condition number, so it is shown and has no limit.
void check(const Inputs& inputs, const HostArray& x, const HostArray& status,
           const TridiagonalOptions& options) {
  const HostArray expected(floating_type(holds_complex(x.type()), true), x.shape());
  const HostArray codes(ElementType::int32, status.shape());
  if (inputs.has_five_diagonals()) {
    reference::solve_pentadiagonal(inputs.five(), inputs.rhs(), expected, codes, options);
  } else {
    reference::solve_tridiagonal(inputs.three(), inputs.rhs(), expected, codes, options);
  }
  std::cout << "solve by " << name_of(options.method) << " on " << options.device.value_or(Device()).name()
            << ": " << name_of(x.type()) << ' ' << x.shape()
            << "\nagainst the reference: " << compare(x, expected) << '\n';
}

void run(const Arguments& arguments) {
  auto options = narrow<TridiagonalOptions>(read_settings(arguments));
  const Inputs inputs(arguments);
  const HostArray& rhs = inputs.rhs();
  options.axes = read_axes(arguments, rhs.rank());
  const int axis = detail::resolve_axis(options, rhs.rank(), "solve");
  Dims batch;
  for (int i = 0; i < rhs.rank(); ++i) {
    if (i != axis) batch.push_back(rhs.shape()[i]);
  }

  const HostArray x(rhs.type(), rhs.shape());
  const HostArray status(ElementType::int32, batch);
  if (inputs.has_five_diagonals()) {
    solve_pentadiagonal(inputs.five(), rhs, x, status, options);
  } else {
    solve_tridiagonal(inputs.three(), rhs, x, status, options);
  }
  const int* const codes = static_cast<const int*>(status.data());
  const int* const end = codes + status.size();
  if (!arguments.has("--status")) {
    const int* const failed =
        std::find_if(codes, end, [](int code) { return code >= TridiagonalStatus::singular; });
    if (failed != end) {
      detail::fail<Error>("system ", failed - codes,
                          *failed == TridiagonalStatus::singular
                              ? " is singular, or too hard for a method that does not pivot"
                              : " has an input or a solution that is not finite",
                          "; pass --status FILE to keep the other solutions");
    }
    if (const auto doubtful = std::count(codes, end, TridiagonalStatus::ill_conditioned))
      std::cerr << "bplg: warning: " << doubtful << " of " << status.size()
                << " systems are singular or ill-conditioned; --status FILE says which\n";
  }
  if (arguments.has("--check")) check(inputs, x, status, options);
  if (arguments.has("--status")) write_npy(arguments.text("--status"), status);
  write_npy(arguments.text("OUT"), x);
}

std::vector<Parameter> parameters_of(bool five) {
  using Kind = Parameter::Kind;
  std::vector<Parameter> parameters = {
      {"LOWER", Kind::required, "FILE|NUMBER", "The entries below the diagonal: n - 1 of them, or n"},
      {"DIAGONAL", Kind::required, "FILE|NUMBER", "The diagonal"},
      {"UPPER", Kind::required, "FILE|NUMBER", "The entries above it"},
      {"RHS", Kind::required, "FILE", "The right-hand sides, a .npy file"},
      {"OUT", Kind::required, "FILE", "The .npy file to write; after a failure it is as it was"},
      axes_parameter("N", "The axis along which the systems lie; by default the last"),
      {"--shift", Kind::optional, "FILE|NUMBER", "Added to the diagonal: one value a system"},
      {"--status", Kind::optional, "FILE", "Write each system's status there, instead of failing for one"},
      {"--check", Kind::flag, "", "Print the error against the reference"}};
  if (five) {
    parameters.insert(parameters.begin() + 3,
                      {"UPPER2", Kind::required, "FILE|NUMBER", "Those two above it"});
    parameters.insert(parameters.begin(), {"LOWER2", Kind::required, "FILE|NUMBER",
                                           "The entries two below the diagonal: n - 2 of them, or n"});
  }
  append(parameters, setting_parameters({"--periodic", "--method"}));
  append(parameters, common_parameters());
  return parameters;
}

}  // namespace

Command solve_command() {
  return {"solve", "Solve tridiagonal systems", "bplg solve -1 diagonal.npy -1 b.npy x.npy --periodic",
          parameters_of(false), run};
}

Command pentadiagonal_command() {
  return {"pentadiagonal", "Solve pentadiagonal systems",
          "bplg pentadiagonal 1 -4 diagonal.npy -4 1 b.npy x.npy", parameters_of(true), run};
}

}  // namespace bplg::cli
