// Finds three notes buried in noise: a real FFT of two seconds of sound, on the GPU if there is one.
#include <bplg/algorithms/all.hpp>
#include <bplg/runtime/gpus.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <random>

namespace {

constexpr int rate = 8000;  // samples a second
constexpr int seconds = 2;
constexpr int samples = rate * seconds;

struct Note {
  const char* name;
  double hertz, amplitude;
};
constexpr Note chord[] = {{"A4", 440, 1.0}, {"C#5", 554.5, 0.6}, {"E5", 659, 0.8}};

std::vector<float> chord_in_noise() {
  std::mt19937 engine;
  std::normal_distribution<double> noise(0, 2);
  std::vector<float> sound(samples);
  for (int i = 0; i < samples; ++i) {
    double sum = noise(engine);
    for (const Note& note : chord) sum += note.amplitude * std::sin(2 * M_PI * note.hertz * i / rate);
    sound[i] = static_cast<float>(sum);
  }
  return sound;
}

// The amplitude of the sine wave in each bin.
std::vector<float> amplitudes(const std::vector<float>& sound, bplg::Device device) {
  std::vector<std::complex<float>> spectrum(samples / 2 + 1);
  bplg::RfftOptions options;
  options.norm = bplg::Norm::forward;
  options.device = device;  // host data is copied to a GPU and back
  bplg::rfft(bplg::view(sound), bplg::view(spectrum), options);

  std::vector<float> result(spectrum.size());
  std::transform(spectrum.begin(), spectrum.end(), result.begin(),
                 [](auto bin) { return 2 * std::abs(bin); });
  return result;
}

// Draws the strongest bin of each band, and returns whether the peaks are the chord's notes and no others.
bool draw(const std::vector<float>& amplitude) {
  constexpr int band = 25;  // Hz
  int peaks = 0;
  int recognised = 0;
  for (int low = 350; low < 750; low += band) {
    const auto first = amplitude.begin() + low * seconds;
    const auto peak = std::max_element(first, first + band * seconds);
    const double hertz = static_cast<double>(peak - amplitude.begin()) / seconds;
    std::printf("%4d Hz |%s", low, std::string(std::lround(*peak * 40), '#').c_str());
    if (*peak > 0.3) ++peaks;
    for (const Note& note : chord) {
      if (hertz != note.hertz || std::abs(*peak - note.amplitude) > 0.1) continue;
      std::printf("  %s: %.1f Hz, amplitude %.2f (played at %.2f)", note.name, hertz, *peak, note.amplitude);
      ++recognised;
    }
    std::printf("\n");
  }
  return peaks == 3 && recognised == 3;
}

}  // namespace

int main() {
  try {
    const bool gpu = bplg::gpu_count() > 0;
    const std::string where = gpu ? bplg::gpu_name() : "the CPU";
    if (!gpu) std::printf("No GPU: %s.\n", bplg::why_no_gpu().c_str());
    std::printf("An A major chord under noise twice as strong: the spectrum of %d samples, on %s.\n\n",
                samples, where.c_str());
    if (draw(amplitudes(chord_in_noise(), gpu ? bplg::Device::cuda() : bplg::Device::cpu()))) return 0;
    std::fprintf(stderr, "The peaks are not the notes that were played.\n");
  } catch (const bplg::Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
  }
  return 1;
}
