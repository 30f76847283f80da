// Both headers in strict C99, used as a C programmer writes: designated initialisers and compound literals.
#include <bplg/bplg.h>
#include <bplg/image.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) expect(condition, __LINE__)

static void expect(int holds, int line) {
  if (holds) return;
  fprintf(stderr, "line %d fails; the last error is: %s\n", line, bplg_last_error());
  _Exit(1);
}

static int near(double a, double b) { return a - b < 1e-13 && b - a < 1e-13; }

static void scans_the_columns_of_a_block_inside_a_halo(void) {
  int32_t x[4][4] = {{9, 9, 9, 9}, {9, 1, 2, 9}, {9, 3, 4, 9}, {9, 9, 9, 9}};
  const int32_t expected[4][4] = {{9, 9, 9, 9}, {9, 3, 8, 9}, {9, 3, 4, 9}, {9, 9, 9, 9}};
  const bplg_array block = {
      .type = BPLG_INT32, .rank = 2, .shape = (int64_t[]){2, 2}, .strides = (int64_t[]){4, 1}};
  bplg_plan plan;
  EXPECT(!bplg_plan_scan(&plan, &block, &block,
                         &(bplg_scan_options){.axes = {(int[]){0}, 1}, .op = BPLG_PROD, .reverse = 1}));
  EXPECT(!bplg_execute(plan, &x[1][1], &x[1][1], &(bplg_run){.threads = 2}));
  EXPECT(memcmp(x, expected, sizeof x) == 0);
  EXPECT(!bplg_destroy(plan));
}

static void solves_with_numbers_that_change_from_run_to_run(void) {
  const bplg_array number = {.type = BPLG_FLOAT64},
                   rows = {.type = BPLG_FLOAT64, .rank = 1, .shape = (int64_t[]){3}};
  double lower = 1, diagonal = 2, x[3], rhs[3] = {2, 5, 8};
  bplg_plan plan;
  EXPECT(!bplg_plan_solve_tridiagonal(&plan, &(bplg_matrix){.lower = number, .diagonal = number}, &rows,
                                      &rows, NULL, NULL));
  EXPECT(!bplg_execute_many(plan, (void*[]){&lower, &diagonal, rhs, x}, 4, NULL));
  EXPECT(near(x[0], 1) && near(x[1], 2) && near(x[2], 3));
  diagonal = 1;
  EXPECT(!bplg_execute_many(plan, (void*[]){&lower, &diagonal, rhs, x}, 4, NULL));
  EXPECT(near(x[0], 2) && near(x[1], 3) && near(x[2], 5));
  EXPECT(!bplg_destroy(plan));
}

static const int64_t five[] = {5};
static bplg_plan median;

static void runs_a_plan_during_exit(void) {
  uint8_t in[] = {1, 9, 2, 3, 4}, out[5];
  EXPECT(!bplg_execute(median, in, out, NULL));
  EXPECT(memcmp(out, (uint8_t[]){1, 2, 3, 3, 4}, sizeof out) == 0);
  EXPECT(!bplg_destroy(median));
  EXPECT(bplg_destroy(median) == BPLG_ERROR_HANDLE && strstr(bplg_last_error(), "destroyed") != NULL);
}

int main(void) {
  const bplg_array line = {.type = BPLG_UINT8, .rank = 1, .shape = five};
  EXPECT(atexit(runs_a_plan_during_exit) == 0);  // first, so that it follows whatever the library registers
  EXPECT(strcmp(bplg_last_error(), "") == 0);
  scans_the_columns_of_a_block_inside_a_halo();
  solves_with_numbers_that_change_from_run_to_run();
  EXPECT(!bplg_image_plan_median_filter(&median, &line, &(bplg_footprint){.shape = {(int64_t[]){3}, 1}},
                                        &line, NULL));
  return 0;
}
