/* CHOLMOD solves a grid's system under both of its orderings that call METIS. */

#include <suitesparse/cholmod.h>

#include "grid.h"

int main(void) {
  Graph g = grid(60, 60, 0);
  cholmod_common common;
  cholmod_start(&common);
  cholmod_sparse *matrix = cholmod_allocate_sparse(g.n, g.n, 5 * g.n, 0, 1, 1, CHOLMOD_REAL, &common);
  int *offsets = matrix->p, *rows = matrix->i, next = 0;
  double *values = matrix->x;
  for (int v = 0; v < g.n; v++) {
    for (int at = g.xadj[v]; at < g.xadj[v + 1]; at++) rows[next] = g.adjncy[at], values[next++] = -1;
    rows[next] = v, values[next++] = 1 + g.xadj[v + 1] - g.xadj[v];
    offsets[v + 1] = next;
  }
  cholmod_dense *ones = cholmod_ones(g.n, 1, CHOLMOD_REAL, &common);
  for (int ordering = CHOLMOD_METIS; ordering <= CHOLMOD_NESDIS; ordering++) {
    common.nmethods = 1;
    common.method[0].ordering = ordering;
    cholmod_factor *factor = cholmod_analyze(matrix, &common);
    /* The natural order, a band, has 216,000 nonzeros. */
    CHECK(factor && factor->ordering == ordering && common.lnz < 65000);
    CHECK(cholmod_factorize(matrix, factor, &common));
    cholmod_dense *solution = cholmod_solve(CHOLMOD_A, factor, ones, &common);
    for (int v = 0; v < g.n; v++) CHECK(fabs(((double *)solution->x)[v] - 1) < 1e-10);
  }
  return 0;
}
