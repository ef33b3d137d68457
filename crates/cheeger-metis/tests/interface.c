/* Every function of the header, on good and bad input, from threads and after fork. */

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "grid.h"

int metis_nodend_(idx_t *, idx_t *, idx_t *, idx_t *, idx_t *, idx_t *, idx_t *);
real_t libmetis__ComputeElementBalance(idx_t, idx_t, idx_t *);

static idx_t one = 1;

static idx_t *with_option(idx_t *options, int slot, idx_t value) {
  CHECK(METIS_SetDefaultOptions(options) == METIS_OK);
  options[slot] = value;
  return options;
}

static int kway(Graph g, idx_t k, idx_t *weights, real_t *targets, idx_t *options, idx_t *cut,
                idx_t *part) {
  return METIS_PartGraphKway(&g.n, &one, g.xadj, g.adjncy, weights, NULL, NULL, &k, targets, NULL,
                             options, cut, part);
}

static idx_t count(const idx_t *labels, idx_t n, idx_t label) {
  idx_t found = 0;
  for (idx_t v = 0; v < n; v++) found += labels[v] == label;
  return found;
}

/* The entries whose two ends have these labels. */
static idx_t between(Graph g, const idx_t *labels, idx_t first, idx_t second) {
  idx_t found = 0, base = g.xadj[0];
  for (idx_t v = 0; v < g.n; v++)
    for (idx_t at = g.xadj[v]; at < g.xadj[v + 1]; at++)
      found += labels[v] == first && labels[g.adjncy[at - base] - base] == second;
  return found;
}

static void check_inverse(idx_t n, const idx_t *perm, const idx_t *iperm, idx_t base) {
  for (idx_t at = 0; at < n; at++)
    CHECK(perm[at] >= base && perm[at] < n + base && iperm[perm[at] - base] == at + base);
}

static void both_numberings(void) {
  for (idx_t base = 0; base < 2; base++) {
    Graph g = grid(10, 40, base), copy = grid(10, 40, base);
    idx_t options[METIS_NOPTIONS], cut, two = 2, *part = indices(g.n), *iperm = indices(g.n);
    with_option(options, METIS_OPTION_NUMBERING, base);
    CHECK(kway(g, 2, NULL, NULL, options, &cut, part) == METIS_OK);
    CHECK(cut == between(g, part, base, base + 1) && cut <= 12);
    CHECK(count(part, g.n, base) <= 206 && count(part, g.n, base + 1) <= 206);
    real_t targets[] = {0.25f, 0.75f};
    CHECK(METIS_PartGraphRecursive(&g.n, &one, g.xadj, g.adjncy, NULL, NULL, NULL, &two, targets,
                                   NULL, options, &cut, part) == METIS_OK);
    CHECK(count(part, g.n, base) == 100 && count(part, g.n, base + 1) == 300);
    CHECK(metis_nodend_(&g.n, g.xadj, g.adjncy, NULL, options, part, iperm) == METIS_OK);
    check_inverse(g.n, part, iperm, base);
    CHECK(!memcmp(g.xadj, copy.xadj, (g.n + 1) * sizeof(idx_t)));
    CHECK(!memcmp(g.adjncy, copy.adjncy, (g.xadj[g.n] - base) * sizeof(idx_t)));
    release(g), release(copy), free(part), free(iperm);
  }
}

static void awkward_partitions(void) {
  Graph path = grid(1, 7, 0);
  idx_t options[METIS_NOPTIONS], cut, part[7], two = 2, three = 3;
  idx_t heavy[] = {100, 1, 1, 1, 1, 1, 1}, zeros[7] = {0}, sevens[] = {7, 7, 7, 7, 7, 7, 7};
  CHECK(kway(path, 3, heavy, NULL, NULL, &cut, part) == METIS_OK);
  CHECK(count(part, 7, part[0]) == 1 && count(part, 7, part[1]) == 3 && cut == 2);
  CHECK(kway(path, 2, zeros, NULL, NULL, &cut, part) == METIS_OK && cut == 1);
  CHECK(kway(path, 2, sevens, NULL, NULL, &cut, part) == METIS_OK && cut == 1);
  CHECK(kway(path, 1, NULL, NULL, NULL, &cut, part) == METIS_OK && count(part, 7, 0) == 7);
  CHECK(kway(path, 20, NULL, NULL, NULL, &cut, part) == METIS_OK && cut == 6);
  with_option(options, METIS_OPTION_OBJTYPE, METIS_OBJTYPE_VOL);
  CHECK(METIS_PartGraphKway(&path.n, &one, path.xadj, path.adjncy, NULL, sevens, NULL, &three,
                            NULL, NULL, options, &cut, part) == METIS_OK && cut == 28);
  idx_t pairs[] = {1, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1};
  CHECK(METIS_PartGraphKway(&path.n, &two, path.xadj, path.adjncy, pairs, NULL, NULL, &two, NULL,
                            NULL, NULL, &cut, part) == METIS_OK);
  CHECK(part[0] != part[1] && part[5] != part[6]);

  Graph empty = {0, zeros, NULL}, apart = {4, zeros, NULL};
  Graph looped = {3, (idx_t[]){0, 2, 5, 6}, (idx_t[]){0, 1, 2, 1, 0, 1}};
  CHECK(kway(empty, 2, NULL, NULL, NULL, &cut, NULL) == METIS_OK && cut == 0);
  CHECK(METIS_NodeND(&empty.n, zeros, NULL, NULL, NULL, NULL, NULL) == METIS_OK);
  CHECK(kway(looped, 2, NULL, NULL, NULL, &cut, part) == METIS_OK && cut == 1);
  CHECK(kway(apart, 2, NULL, NULL, NULL, &cut, part) == METIS_OK && count(part, 4, 0) == 2);
  with_option(options, METIS_OPTION_CONTIG, 1);
  CHECK(kway(apart, 2, NULL, NULL, options, &cut, part) == METIS_ERROR);
  Graph star = {5, (idx_t[]){0, 4, 5, 6, 7, 8}, (idx_t[]){1, 2, 3, 4, 0, 0, 0, 0}};
  CHECK(kway(star, 2, NULL, NULL, options, &cut, part) == METIS_OK && cut == 1);
  release(path);
}

static void bad_input(void) {
  Graph g = grid(2, 2, 0);
  idx_t options[METIS_NOPTIONS], cut, part[4], iperm[4], bad = METIS_ERROR_INPUT;
  CHECK(kway(g, 0, NULL, NULL, NULL, &cut, part) == bad);
  CHECK(kway(g, 2, NULL, NULL, NULL, &cut, NULL) == bad);
  CHECK(kway(g, 2, (idx_t[]){1, -1, 1, 1}, NULL, NULL, &cut, part) == bad);
  CHECK(kway(g, 2, NULL, (real_t[]){0.5f, 0.9f}, NULL, &cut, part) == bad);
  CHECK(kway(g, 2, NULL, (real_t[]){NAN, 1}, NULL, &cut, part) == bad);
  CHECK(kway(g, 2, NULL, NULL, with_option(options, METIS_OPTION_CTYPE, 9), &cut, part) == bad);
  CHECK(kway(g, 2, NULL, NULL, with_option(options, METIS_OPTION_NUMBERING, 1), &cut, part) == bad);
  CHECK(METIS_NodeND(NULL, g.xadj, g.adjncy, NULL, NULL, part, iperm) == bad);
  CHECK(METIS_NodeND(&g.n, g.xadj, NULL, NULL, NULL, part, iperm) == bad);
  for (idx_t outside = -1; outside <= 4; outside += 5) {
    g.adjncy[3] = outside;
    CHECK(METIS_NodeND(&g.n, g.xadj, g.adjncy, NULL, NULL, part, iperm) == bad);
  }
  g.xadj[1] = 7;
  CHECK(kway(g, 2, NULL, NULL, NULL, &cut, part) == bad);
  release(g);
}

static void separators(void) {
  Graph g = grid(9, 41, 0);
  idx_t size, sizes[7], *part = indices(g.n), *other = indices(g.n);
  CHECK(METIS_ComputeVertexSeparator(&g.n, g.xadj, g.adjncy, NULL, NULL, &size, part) == METIS_OK);
  CHECK(size == 9 && count(part, g.n, 2) == 9 && between(g, part, 0, 1) == 0);

  for (idx_t v = 0; v < g.n; v++) part[v] = v % 41 < 19 ? 0 : v % 41 > 21 ? 1 : 2, other[v] = -1;
  CHECK(METIS_NodeRefine(g.n, g.xadj, NULL, g.adjncy, part, other, 1.2f) == METIS_OK);
  CHECK(count(part, g.n, 2) == 9 && between(g, part, 0, 1) == 0);

  CHECK(METIS_NodeNDP(g.n, g.xadj, g.adjncy, NULL, 4, NULL, part, other, sizes) == METIS_OK);
  check_inverse(g.n, part, other, 0);
  idx_t first = sizes[0] + sizes[1] + sizes[4], second = sizes[2] + sizes[3] + sizes[5];
  CHECK(sizes[6] == 9 && first + second + 9 == g.n);
  for (idx_t v = 0; v < g.n; v++) part[v] = (other[v] >= first) + (other[v] >= first + second);
  CHECK(between(g, part, 0, 1) == 0);
  release(g), free(part), free(other);
}

static void meshes(void) {
  /* A strip of four triangles, and a node that none has. */
  idx_t ne = 4, nn = 7, eptr[] = {0, 3, 6, 9, 12}, eind[] = {0, 1, 2, 1, 2, 3, 2, 3, 4, 3, 4, 5};
  idx_t zero = 0, two = 2, cut, epart[4], npart[7], *xadj, *adjncy;
  CHECK(METIS_MeshToDual(&ne, &nn, eptr, eind, &two, &zero, &xadj, &adjncy) == METIS_OK);
  CHECK(xadj[4] == 6 && xadj[1] == 1 && adjncy[0] == 1 && adjncy[5] == 2);
  free(xadj), METIS_Free(adjncy);
  CHECK(METIS_MeshToNodal(&ne, &nn, eptr, eind, &zero, &xadj, &adjncy) == METIS_OK);
  CHECK(xadj[6] == 18 && xadj[7] == 18);
  free(xadj), METIS_Free(adjncy);
  CHECK(METIS_PartMeshDual(&ne, &nn, eptr, eind, NULL, NULL, &two, &two, NULL, NULL, &cut, epart,
                           npart) == METIS_OK);
  CHECK(cut == 1 && epart[1] != epart[2] && npart[0] == epart[0] && npart[6] == -2);
  CHECK(libmetis__ComputeElementBalance(4, 2, epart) == 1.0f);
  CHECK(METIS_PartMeshNodal(&ne, &nn, eptr, eind, NULL, NULL, &two, NULL, NULL, &cut, epart,
                            npart) == METIS_OK);
  CHECK(cut <= 3 && count(epart, 4, 0) + count(epart, 4, 1) == 4);
  idx_t collapsed[] = {0, 1, 2, 2};
  CHECK(METIS_MeshToNodal(&one, &nn, (idx_t[]){0, 4}, collapsed, &zero, &xadj, &adjncy) == METIS_OK);
  CHECK(xadj[3] == 6);
  free(xadj), free(adjncy);
  nn = 5;
  CHECK(METIS_MeshToNodal(&ne, &nn, eptr, eind, &zero, &xadj, &adjncy) == METIS_ERROR_INPUT);
}

/* Large enough for the call to start threads of its own. */
enum { SIDE = 64, LARGE = SIDE * SIDE };

static void *order_large(void *perm) {
  Graph g = grid(SIDE, SIDE, 0);
  idx_t *iperm = indices(g.n);
  CHECK(METIS_NodeND(&g.n, g.xadj, g.adjncy, NULL, NULL, perm, iperm) == METIS_OK);
  check_inverse(g.n, perm, iperm, 0);
  release(g), free(iperm);
  return NULL;
}

static void threads_and_fork(void) {
  static idx_t perms[4][LARGE];
  pthread_t threads[2];
  setenv("CHEEGER_NUM_THREADS", "1", 1);
  order_large(perms[2]);
  setenv("CHEEGER_NUM_THREADS", "2", 1);
  for (int at = 0; at < 2; at++) CHECK(!pthread_create(&threads[at], NULL, order_large, perms[at]));
  for (int at = 0; at < 2; at++) {
    CHECK(!pthread_join(threads[at], NULL));
    CHECK(!memcmp(perms[at], perms[2], sizeof perms[0]));
  }
  pid_t child = fork();
  if (child == 0) {
    alarm(120);
    order_large(perms[3]);
    _exit(memcmp(perms[3], perms[2], sizeof perms[0]) != 0);
  }
  int status;
  CHECK(waitpid(child, &status, 0) == child && status == 0);
}

int main(void) {
  both_numberings();
  awkward_partitions();
  bad_input();
  separators();
  meshes();
  threads_and_fork();
  return 0;
}
