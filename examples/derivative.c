// The spectral derivative of periodic rows, from C: an FFT, a product with ik, and the inverse.
#include <bplg/bplg.h>

#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { rows = 8, n = 96, bins = n / 2 + 1 };

static void check(bplg_code code) {
  if (code == BPLG_OK) return;
  fprintf(stderr, "bplg: %s\n", bplg_last_error());
  exit(1);
}

int main(void) {
  static double u[rows][n];
  static double complex modes[rows][bins];
  const double step = 2 * acos(-1) / n;
  for (int row = 0; row < rows; ++row) {
    for (int i = 0; i < n; ++i) u[row][i] = exp(sin(step * i + row));
  }

  // A plan needs the layouts of its arrays, but not yet their addresses.
  const bplg_array points = {.type = BPLG_FLOAT64, .rank = 2, .shape = (int64_t[]){rows, n}};
  const bplg_array spectra = {.type = BPLG_COMPLEX128, .rank = 2, .shape = (int64_t[]){rows, bins}};
  bplg_plan forward, backward;
  check(bplg_plan_rfft(&forward, &points, &spectra, NULL));
  check(bplg_plan_irfft(&backward, &spectra, &points, NULL));

  check(bplg_execute(forward, u, modes, NULL));
  for (int row = 0; row < rows; ++row) {
    for (int k = 0; k < bins; ++k) modes[row][k] *= I * k;
  }
  check(bplg_execute(backward, modes, u, NULL));
  check(bplg_destroy(forward));
  check(bplg_destroy(backward));

  double squares = 0;
  for (int row = 0; row < rows; ++row) {
    for (int i = 0; i < n; ++i) squares += pow(u[row][i] - cos(step * i + row) * exp(sin(step * i + row)), 2);
  }
  const double error = sqrt(squares / (rows * n));
  printf("root mean square error: %.1e\n", error);
  return error < 1e-12 ? 0 : 1;
}
