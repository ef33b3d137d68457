/* The C interface of METIS 5.1, as Cheeger's libmetis provides it.
 *
 * Graphs are compressed rows: the neighbours of v are adjncy[xadj[v]] up to adjncy[xadj[v + 1]],
 * with each edge listed both ways. Weights, tpwgts, ubvec and options may be NULL. No input is
 * changed, although the types do not say so, since they must match METIS's.
 */

#ifndef _METIS_H_
#define _METIS_H_

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* The install step sets this to the width that the library was built with. */
#define IDXTYPEWIDTH 32
#define REALTYPEWIDTH 32

#define METIS_VER_MAJOR 5
#define METIS_VER_MINOR 1
#define METIS_VER_SUBMINOR 0
#define METIS_NOPTIONS 40
#define METIS_API(type) type

#if IDXTYPEWIDTH == 64
typedef int64_t idx_t;
#define IDX_MIN INT64_MIN
#define IDX_MAX INT64_MAX
#define PRIDX PRId64
#define SCIDX SCNd64
#define iabs llabs
#define strtoidx strtoll
#else
typedef int32_t idx_t;
#define IDX_MIN INT32_MIN
#define IDX_MAX INT32_MAX
#define PRIDX PRId32
#define SCIDX SCNd32
#define iabs abs
#define strtoidx strtol
#endif

typedef float real_t;
#define REAL_MIN FLT_MIN
#define REAL_MAX FLT_MAX
#define REAL_EPSILON FLT_EPSILON
#define PRREAL "f"
#define SCREAL "f"
#define rabs fabsf
#define strtoreal strtof
#define REALEQ(a, b) (rabs((a) - (b)) <= REAL_EPSILON)

/* What every function returns. */
typedef enum {
  METIS_OK = 1, METIS_ERROR_INPUT = -2, METIS_ERROR_MEMORY = -3, METIS_ERROR = -4
} rstatus_et;

/* The slots of the options, in each of which -1 is the default. */
typedef enum {
  METIS_OPTION_PTYPE, METIS_OPTION_OBJTYPE, METIS_OPTION_CTYPE, METIS_OPTION_IPTYPE,
  METIS_OPTION_RTYPE, METIS_OPTION_DBGLVL, METIS_OPTION_NITER, METIS_OPTION_NCUTS,
  METIS_OPTION_SEED, METIS_OPTION_NO2HOP, METIS_OPTION_MINCONN, METIS_OPTION_CONTIG,
  METIS_OPTION_COMPRESS, METIS_OPTION_CCORDER, METIS_OPTION_PFACTOR, METIS_OPTION_NSEPS,
  METIS_OPTION_UFACTOR, METIS_OPTION_NUMBERING, METIS_OPTION_HELP, METIS_OPTION_TPWGTS,
  METIS_OPTION_NCOMMON, METIS_OPTION_NOOUTPUT, METIS_OPTION_BALANCE, METIS_OPTION_GTYPE,
  METIS_OPTION_UBVEC
} moptions_et;

/* Their values. */
typedef enum { METIS_OP_PMETIS, METIS_OP_KMETIS, METIS_OP_OMETIS } moptype_et;
typedef enum { METIS_PTYPE_RB, METIS_PTYPE_KWAY } mptype_et;
typedef enum { METIS_OBJTYPE_CUT, METIS_OBJTYPE_VOL, METIS_OBJTYPE_NODE } mobjtype_et;
typedef enum { METIS_GTYPE_DUAL, METIS_GTYPE_NODAL } mgtype_et;
typedef enum { METIS_CTYPE_RM, METIS_CTYPE_SHEM } mctype_et;
typedef enum {
  METIS_IPTYPE_GROW, METIS_IPTYPE_RANDOM, METIS_IPTYPE_EDGE, METIS_IPTYPE_NODE,
  METIS_IPTYPE_METISRB
} miptype_et;
typedef enum {
  METIS_RTYPE_FM, METIS_RTYPE_GREEDY, METIS_RTYPE_SEP2SIDED, METIS_RTYPE_SEP1SIDED
} mrtype_et;
typedef enum {
  METIS_DBG_INFO = 1, METIS_DBG_TIME = 2, METIS_DBG_COARSEN = 4, METIS_DBG_REFINE = 8,
  METIS_DBG_IPART = 16, METIS_DBG_MOVEINFO = 32, METIS_DBG_SEPINFO = 64,
  METIS_DBG_CONNINFO = 128, METIS_DBG_CONTIGINFO = 256, METIS_DBG_MEMORY = 2048
} mdbglvl_et;

#ifdef __cplusplus
extern "C" {
#endif

/* Fills METIS_NOPTIONS slots with -1. */
int METIS_SetDefaultOptions(idx_t *options);

/* Balanced parts. objval is the cut, or the volume under METIS_OBJTYPE_VOL. */
int METIS_PartGraphKway(idx_t *nvtxs, idx_t *ncon, idx_t *xadj, idx_t *adjncy, idx_t *vwgt,
                        idx_t *vsize, idx_t *adjwgt, idx_t *nparts, real_t *tpwgts,
                        real_t *ubvec, idx_t *options, idx_t *objval, idx_t *part);

/* The same, with a default imbalance of 0.1% in place of 3%. */
int METIS_PartGraphRecursive(idx_t *nvtxs, idx_t *ncon, idx_t *xadj, idx_t *adjncy, idx_t *vwgt,
                             idx_t *vsize, idx_t *adjwgt, idx_t *nparts, real_t *tpwgts,
                             real_t *ubvec, idx_t *options, idx_t *objval, idx_t *part);

/* Balances the elements of a mesh. A node in no element gets -2. */
int METIS_PartMeshDual(idx_t *ne, idx_t *nn, idx_t *eptr, idx_t *eind, idx_t *vwgt, idx_t *vsize,
                       idx_t *ncommon, idx_t *nparts, real_t *tpwgts, idx_t *options,
                       idx_t *objval, idx_t *epart, idx_t *npart);

/* Balances its nodes. */
int METIS_PartMeshNodal(idx_t *ne, idx_t *nn, idx_t *eptr, idx_t *eind, idx_t *vwgt, idx_t *vsize,
                        idx_t *nparts, real_t *tpwgts, idx_t *options, idx_t *objval,
                        idx_t *epart, idx_t *npart);

/* The graph of elements that share ncommon nodes, and that of nodes that share an element.
 * Release both arrays with METIS_Free or free. */
int METIS_MeshToDual(idx_t *ne, idx_t *nn, idx_t *eptr, idx_t *eind, idx_t *ncommon,
                     idx_t *numflag, idx_t **xadj, idx_t **adjncy);
int METIS_MeshToNodal(idx_t *ne, idx_t *nn, idx_t *eptr, idx_t *eind, idx_t *numflag,
                      idx_t **xadj, idx_t **adjncy);
int METIS_Free(void *pointer);

/* A fill-reducing ordering: perm[new] = old, and iperm[old] = new. */
int METIS_NodeND(idx_t *nvtxs, idx_t *xadj, idx_t *adjncy, idx_t *vwgt, idx_t *options,
                 idx_t *perm, idx_t *iperm);

/* The same over npes subdomains. sizes gets their weights, then those of the npes - 1
 * separators, with the top one last. */
int METIS_NodeNDP(idx_t nvtxs, idx_t *xadj, idx_t *adjncy, idx_t *vwgt, idx_t npes,
                  idx_t *options, idx_t *perm, idx_t *iperm, idx_t *sizes);

/* Two sides, 0 and 1, and between them a separator, 2, which weighs sepsize. */
int METIS_ComputeVertexSeparator(idx_t *nvtxs, idx_t *xadj, idx_t *adjncy, idx_t *vwgt,
                                 idx_t *options, idx_t *sepsize, idx_t *part);

/* Improves such labels in place. A vertex may leave the separator only for the side that its
 * hmarker names, or for either if that is -1. */
int METIS_NodeRefine(idx_t nvtxs, idx_t *xadj, idx_t *vwgt, idx_t *adjncy, idx_t *where,
                     idx_t *hmarker, real_t ubfactor);

#ifdef __cplusplus
}
#endif

#endif
