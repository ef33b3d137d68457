/* Microseconds for each call on tiny grids, with whichever libmetis the loader finds. */

#include <time.h>

#include "../crates/cheeger-metis/tests/grid.h"

int main(void) {
  enum { CALLS = 1000 };
  for (idx_t side = 3; side <= 24; side *= 2) {
    Graph g = grid(side, side, 0);
    idx_t one = 1, k = 4, value, *first = indices(g.n), *second = indices(g.n);
    for (int job = 0; job < 4; job++) {
      clock_t start = clock();
      for (int call = 0; call < CALLS; call++)
        CHECK(METIS_OK ==
              (job == 0   ? METIS_NodeND(&g.n, g.xadj, g.adjncy, NULL, NULL, first, second)
               : job == 1 ? METIS_ComputeVertexSeparator(&g.n, g.xadj, g.adjncy, NULL, NULL, &value, first)
                          : (job == 2 ? METIS_PartGraphKway : METIS_PartGraphRecursive)(
                                &g.n, &one, g.xadj, g.adjncy, NULL, NULL, NULL, &k, NULL, NULL,
                                NULL, &value, first)));
      const char *names[] = {"NodeND", "Separator", "Kway", "Recursive"};
      printf("%s %d %.1f\n", names[job], (int)g.n, 1e6 * (clock() - start) / CLOCKS_PER_SEC / CALLS);
    }
    release(g), free(first), free(second);
  }
}
