/* What the C tests share. */

#include <metis.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition)                                         \
  do {                                                           \
    if (!(condition)) {                                          \
      fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition); \
      exit(1);                                                   \
    }                                                            \
  } while (0)

typedef struct {
  idx_t n, *xadj, *adjncy;
} Graph;

/* Exactly as long as asked for, so that Valgrind sees one step too many. */
static inline idx_t *indices(idx_t count) { return malloc((size_t)count * sizeof(idx_t)); }

/* A grid whose rows are unsorted, counted from base. */
static inline Graph grid(idx_t rows, idx_t columns, idx_t base) {
  idx_t n = rows * columns, at = 0;
  Graph graph = {n, indices(n + 1), indices(4 * n - 2 * rows - 2 * columns)};
  for (idx_t v = 0; v < n; v++) {
    graph.xadj[v] = at + base;
    if (v + columns < n) graph.adjncy[at++] = v + columns + base;
    if (v % columns > 0) graph.adjncy[at++] = v - 1 + base;
    if (v % columns < columns - 1) graph.adjncy[at++] = v + 1 + base;
    if (v >= columns) graph.adjncy[at++] = v - columns + base;
  }
  graph.xadj[n] = at + base;
  return graph;
}

static inline void release(Graph graph) {
  free(graph.xadj);
  free(graph.adjncy);
}
