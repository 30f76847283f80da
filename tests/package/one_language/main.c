// A user's program in C. It fails on a wrong answer.
#include <bplg/image.h>

int main(void) {
  int32_t x[] = {3, 1, 2};
  const bplg_array line = {.type = BPLG_INT32, .rank = 1, .shape = (int64_t[]){3}};
  bplg_plan plan;
  if (bplg_plan_scan(&plan, &line, &line, NULL) || bplg_execute(plan, x, x, NULL)) return 1;
  return bplg_destroy(plan) || x[2] != 6;
}
