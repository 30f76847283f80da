// bplg tune NAMES FILE: makes a workload of each problem, and hands them to bplg::tune.
#include <bplg/runtime/gpu_info.hpp>
#include <bplg/runtime/opencl/devices.hpp>

#include <chrono>
#include <csignal>
#include <iomanip>
#include <iostream>

#include "cli/calls.hpp"
#include "cli/common.hpp"
#include "cli/types.hpp"
#include "cli/workloads.hpp"

namespace bplg::cli {
namespace {

using detail::fail;

volatile std::sig_atomic_t caught_signal = 0;
std::chrono::steady_clock::time_point caught_at;  // only the handler uses it

// The first Ctrl-C stops the search and the next ends the program, which leaves the file as last saved.
void catch_signals() {
  struct sigaction action {};
  action.sa_handler = [](int number) {
    // One signal may come twice at once: `timeout` sends it to the process and to its group.
    const auto now = std::chrono::steady_clock::now();
    if (caught_signal == 0) caught_at = now;
    if (now - caught_at > std::chrono::milliseconds(100)) {
      std::signal(number, SIG_DFL);
      std::raise(number);
    }
    caught_signal = number;
  };
  sigfillset(&action.sa_mask);
  action.sa_flags = SA_RESTART;
  for (const int number : {SIGINT, SIGTERM}) sigaction(number, &action, nullptr);
}

// Whether it takes real input as well as complex, and runs otherwise on it.
bool has_real_input(const Function& function) { return function.name == "fft" || function.name == "ifft"; }

// Lines enough for the device. A GPU needs far more data than its cache holds, since that is where it is
// used. A CPU's data stays in its cache, where policies differ most. The simulator needs only whole blocks,
// and OpenCL on a CPU enough to outweigh a launch.
Size lines_for(Size length, ElementType type, Device device) {
  const bool real_gpu = device.is_opencl() ? detail::opencl::facts_of(device.index()).is_gpu
                                           : device.is_cuda() && !detail::gpu_info(device.index()).simulated;
  const Size points = Size{1} << (real_gpu ? (is_wide(type) ? 23 : 24) : device.is_opencl() ? 19 : 16);
  const Size lines = std::max<Size>(points / length, 1);
  // The likely numbers of lines in a block or a pack divide these.
  return lines >= 96 ? lines / 96 * 96 : lines >= 12 && !device.is_cpu() ? lines / 12 * 12 : lines;
}

// With several functions, an option goes to those that have it.
std::vector<const Function*> read_functions(const Arguments& arguments) {
  std::vector<const Function*> chosen;
  for (const std::string& name : arguments.words("NAMES")) chosen.push_back(&function_named(name));
  const std::vector<Parameter> options = setting_parameters();
  for (const Parameter& option : options) {
    const std::string objection =
        arguments.has(option.name) ? objection_to(option.name, chosen, options) : "";
    if (!objection.empty()) fail(objection);
  }
  const auto is_fft = [](const Function* function) { return has_real_input(*function); };
  if (arguments.has("--real") && std::none_of(chosen.begin(), chosen.end(), is_fft))
    fail("--real goes with fft or ifft; the other functions take their type from --dtype");
  return chosen;
}

// A transform takes only the precision, so that `fft,dct --dtype float64` suits both.
std::vector<ElementType> read_types(const Function& function, const Arguments& arguments) {
  std::vector<ElementType> types;
  for (const std::string& name : arguments.words("--dtype")) {
    const Function& of_both_kinds = function_named("fft");
    const auto named = [&](ElementType type) { return name == name_of(type); };
    const bool any_kind =
        function.is_transform() && std::any_of(of_both_kinds.types.begin(), of_both_kinds.types.end(), named);
    types.push_back(type_named(any_kind ? of_both_kinds : function, name));
  }
  if (types.empty()) types.push_back(function.types.front());
  if (!function.is_transform()) return types;
  const bool complex =
      holds_complex(function.types.front()) && !(has_real_input(function) && arguments.has("--real"));
  for (ElementType& type : types) type = floating_type(complex, is_wide(type));
  return types;
}

std::vector<Problem> read_problems(const Arguments& arguments, const Settings& settings, Device device) {
  constexpr Size longest = Size{1} << 40;
  if (arguments.has("--length") == arguments.has("--shape"))
    fail("tune needs either --length or --shape, such as --length 1000,4096");
  for (const char* option : {"--batch", "--strided"}) {
    if (arguments.has(option) && arguments.has("--shape"))
      fail(option, " goes with --length, not with --shape");
  }
  if (arguments.has("--axes") && arguments.has("--length"))
    fail("--axes goes with --shape, not with --length");
  const Dims shape(arguments.numbers("--shape", 1, longest));
  const std::vector<Size> lengths = arguments.numbers("--length", 1, longest);
  const std::optional<Size> batch = arguments.number("--batch", 1, longest);

  std::vector<Problem> all;
  for (const Function* function : read_functions(arguments)) {
    for (const ElementType type : read_types(*function, arguments)) {
      const auto add = [&](const Dims& whole, const std::vector<int>& axes) {
        all.push_back({function, type, whole, settings, described_options(*function, arguments)});
        all.back().settings.axes = axes;
      };
      if (!shape.empty()) add(shape, read_axes(*function, arguments, shape.size()));
      for (const Size length : lengths) {
        const Size lines = batch.value_or(lines_for(length, type, device));
        if (arguments.has("--strided")) {
          add({length, batch ? lines : std::max<Size>(lines, 16)}, {0});
        } else {
          add({lines, length}, {1});
        }
      }
    }
  }
  return all;
}

// Other calls that an entry for this problem would serve. Of the transforms around an FFT, the sine transform
// of type 3 needs the most registers. A GPU's plan is the same for any batch, but a CPU's is not.
std::vector<Problem> relatives_of(const Problem& problem, Device device) {
  std::vector<Problem> all;
  if (problem.settings.axes.size() > 1) return all;
  const int axis = problem.settings.axes.front();
  if (device.is_cpu() && axis + 1 == problem.shape.size()) {
    Problem single = problem;
    single.shape = {1, problem.shape[axis]};
    single.settings.axes = {1};
    all.push_back(single);
    // Threads can share a long line under some policies only.
    single.threads = std::min(available_cores(), 4);
    if (problem.shape[axis] >= 32768 && single.threads > 1) all.push_back(single);
  }
  if (problem.function->name == "fft") {
    Problem& sine = all.emplace_back(Problem{
        &function_named("dst"), floating_type(false, is_wide(problem.type)), problem.shape, {}, ", type 3"});
    sine.settings.axes = {axis};
    sine.settings.type = 3;
    // Two real points make one complex point.
    if (holds_complex(problem.type)) sine.shape[axis] *= 2;
  }
  return all;
}

double read_seconds(const Arguments& arguments) {
  const std::string given = arguments.text("--seconds", "60");
  char* end = nullptr;
  const double seconds = std::strtod(given.c_str(), &end);
  if (*end != '\0' || !(seconds > 0))
    fail("--seconds takes a number above 0, such as 30, but got \"", given, "\"");
  return seconds;
}

void print(const std::vector<Tuned>& all, const std::string& file) {
  if (all.empty())
    std::cout << "nothing to tune: no pass of the plan takes a policy, as with a short filter\n";
  int written = 0;
  for (const Tuned& tuned : all) {
    std::cout << tuned.network << ": ";
    const std::string policy = detail::to_json(tuned.policy);
    if (policy != "{}") {
      std::cout << policy << ", " << std::fixed << std::setprecision(2) << tuned.speedup
                << "x the default heuristic, " << (tuned.measured ? "measured" : "modelled");
    } else {
      std::cout << (tuned.candidates == 0 && !tuned.complete ? "not searched"
                                                             : "nothing beats the default heuristic");
    }
    std::cout << " (" << tuned.candidates << " tried" << (tuned.complete ? "" : ", cut short");
    if (tuned.wrong > 0) std::cout << ", " << tuned.wrong << " WRONG: please report this";
    std::cout << ")\n";
    written += tuned.written ? 1 : 0;
  }
  std::cout << file << ": " << written << (written == 1 ? " entry" : " entries") << " written" << std::endl;
}

void run(const Arguments& arguments) {
  TuneOptions options;
  options.model_for = arguments.text("--model-for");
  const Settings settings = read_settings(arguments);
  const bool on_cpu = arguments.has("--model-for") && arguments.text("--device", "auto") == "auto";
  const Device device = on_cpu ? Device::cpu() : settings.device.value();
  if (arguments.has("--threads")) options.run = settings.run;
  options.seconds = read_seconds(arguments);
  options.candidates =
      static_cast<int>(arguments.number("--candidates", 0, 1000000).value_or(options.candidates));
  options.any_device = arguments.has("--any-device");
  if (!arguments.has("--quiet"))
    options.progress = [](const std::string& line) { std::cerr << line << '\n'; };
  options.stop = [] { return caught_signal != 0; };

  Workloads owner(device);
  std::vector<Workload> workloads;
  for (const Problem& problem : read_problems(arguments, settings, device)) {
    workloads.push_back(owner.make(problem));
    if (!arguments.has("--any-device")) continue;
    for (const Problem& relative : relatives_of(problem, device))
      workloads.emplace_back(owner.make(relative)).guards_only = true;
  }
  catch_signals();
  print(tune(arguments.text("FILE"), workloads, options), arguments.text("FILE"));
  if (caught_signal != 0) throw Exit{128 + caught_signal};
}

}  // namespace

Command tune_command() {
  using Kind = Parameter::Kind;
  std::vector<Parameter> parameters = {
      {"NAMES", Kind::required, "NAME,...", listed(function_names(), "or")},
      {"FILE", Kind::required, "FILE", "The tuning file to create, or to merge into"},
      {"--length", Kind::optional, "N,M,...", "A batch of lines for each of these lengths"},
      {"--batch", Kind::optional, "N", "The lines in a batch; by default enough for the device"},
      {"--strided", Kind::flag, "", "The lines are the columns of a row-major matrix"},
      {"--shape", Kind::optional, "N,M,...", "One array of this shape, in place of --length"},
      axes_parameter("A,B,...|all", "Its axes to work along; by default the last"),
      {"--dtype", Kind::optional, "NAME,...",
       "The input's types, such as float16 or int64; fft to idst take only the precision"},
      {"--real", Kind::flag, "", "Give fft and ifft real input, in place of complex"},
      {"--seconds", Kind::optional, "S", "The time for the whole search; by default 60"},
      {"--candidates", Kind::optional, "N", "The most new policies to run for each network"},
      {"--any-device", Kind::flag, "",
       "Entries for any device of this architecture, which slow no related call"},
      {"--model-for", Kind::optional, "ISA", "Modelled entries for an instruction set, such as avx512"},
      {"--quiet", Kind::flag, "", "Show no progress"}};
  append(parameters, labelled_parameters(setting_parameters()));
  for (Parameter& parameter : common_parameters()) {
    if (parameter.name == "--threads") parameter.help = "CPU threads; by default BPLG_THREADS, else 1";
    if (parameter.name != "--config") parameters.push_back(std::move(parameter));
  }
  return {"tune", "Search for faster policies on this device, and merge them into a tuning file",
          "bplg tune fft,dct mine.json --length 1000,4096 --seconds 30", parameters, run};
}

}  // namespace bplg::cli
