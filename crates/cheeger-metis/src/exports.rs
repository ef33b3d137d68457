//! The functions of `metis.h`, under its argument names. Each reads its inputs, runs its job
//! through [`run`], and writes its outputs only on success.

use std::ffi::{c_int, c_void};

use crate::input::weighted;
use crate::mesh::Mesh;
use crate::options::{SLOTS, Slot};
use crate::parts::Request;
use crate::pointers::{Output, count, hand_over, optional, read, read_options, read_rows};
use crate::threads::{HEAVY, LIGHT, MIDDLING, run};
use crate::{Index, Result, ordering, require};

type In = *const Index;
type Out = *mut Index;
type Reals = *const f32;

/// Exports a function under its C name and, if it has them, under its four Fortran names.
macro_rules! export {
    ($function:ident, $arguments:tt, $name:literal, $upper:literal, $lower:literal) => {
        export!($function, $arguments, $name);
        export!($function, $arguments, $upper);
        export!($function, $arguments, $lower);
        export!($function, $arguments, concat!($lower, "_"));
        export!($function, $arguments, concat!($lower, "__"));
    };
    ($function:ident, ($($argument:ident: $type:ty),*), $name:expr) => {
        const _: () = {
            #[unsafe(export_name = $name)]
            unsafe extern "C" fn exported($($argument: $type),*) -> c_int {
                // SAFETY: the caller's arrays are as long as METIS's manual asks.
                unsafe { $function($($argument),*) }.map_or_else(|code| code as c_int, |()| 1)
            }
        };
    };
}

/// Defines a function whose body relies on that same promise, and exports it.
macro_rules! entry {
    ($($names:literal),+: fn $function:ident $arguments:tt $body:block) => {
        #[allow(clippy::too_many_arguments)]
        unsafe fn $function $arguments -> Result<()> {
            // SAFETY: see `export`. Each output gets as many values as it was made for.
            unsafe { $body }
            Ok(())
        }
        export!($function, $arguments, $($names),+);
    };
}

macro_rules! part_graph {
    ($($names:literal),+: $function:ident, $is_recursive:expr) => {
        entry!($($names),+: fn $function(
            nvtxs: In, ncon: In, xadj: In, adjncy: In, vwgt: In, vsize: In, adjwgt: In,
            nparts: In, tpwgts: Reals, ubvec: Reals, options: In, objval: Out, part: Out
        ) {
            let (options, parts) = (read_options(options), count(read(nparts)?)?);
            let rows = read_rows(read(nvtxs)?, xadj, adjncy, options.base()?)?;
            let (n, constraints) = (rows.count(), count(read(ncon)?)?);
            let (objval, part) = (Output::new(objval, 1)?, Output::new(part, n)?);
            let request = Request {
                parts,
                constraints,
                vertex_weights: optional(vwgt, n * constraints),
                vertex_sizes: optional(vsize, n),
                targets: optional(tpwgts, parts * constraints),
                tolerances: optional(ubvec, constraints),
                options,
                is_recursive: $is_recursive,
            };
            let weights = optional(adjwgt, rows.entries.len());
            let job = move || request.solve(rows.graph(weights)?);
            let (labels, value) = run(rows.work(), LIGHT, job)?;
            part.fill(&labels, rows.base);
            objval.set(0, value);
        });
    };
}

part_graph!("METIS_PartGraphKway", "METIS_PARTGRAPHKWAY", "metis_partgraphkway": kway, false);
part_graph!(
    "METIS_PartGraphRecursive", "METIS_PARTGRAPHRECURSIVE", "metis_partgraphrecursive":
    recursive, true
);

/// Partitions the dual graph if `common` is given, or else the nodal one.
unsafe fn part_mesh(
    [ne, nn, eptr, eind, vwgt, vsize, nparts, options]: [In; 8],
    common: Option<Index>,
    tpwgts: Reals,
    [objval, epart, npart]: [Out; 3],
) -> Result<()> {
    // SAFETY: see `export`.
    unsafe {
        let (options, parts) = (read_options(options), count(read(nparts)?)?);
        let base = options.base()?;
        let (rows, nodes) = (read_rows(read(ne)?, eptr, eind, base)?, count(read(nn)?)?);
        let (epart, npart) = (Output::new(epart, rows.count())?, Output::new(npart, nodes)?);
        let (objval, n) = (Output::new(objval, 1)?, common.map_or(nodes, |_| rows.count()));
        let request = Request {
            parts,
            constraints: 1,
            vertex_weights: optional(vwgt, n),
            vertex_sizes: optional(vsize, n),
            targets: optional(tpwgts, parts),
            tolerances: &[],
            options,
            is_recursive: !options.flag(Slot::Ptype, true)?,
        };
        let (of_elements, of_nodes, value) = run(rows.work() + nodes, MIDDLING, move || {
            let mesh = Mesh::new(rows, nodes)?;
            let Some(common) = common else {
                let (labels, value) = request.solve(mesh.nodal()?.into_graph()?)?;
                return Ok((mesh.elements.induced_parts(&labels), labels, value));
            };
            let (labels, value) = request.solve(mesh.dual(common.max(1) as _)?.into_graph()?)?;
            let of_nodes = mesh.nodes.induced_parts(&labels);
            Ok((labels, of_nodes, value))
        })?;
        epart.fill(&of_elements, base);
        npart.fill(&of_nodes, base);
        objval.set(0, value);
    }
    Ok(())
}

entry!("METIS_PartMeshDual", "METIS_PARTMESHDUAL", "metis_partmeshdual": fn part_dual(
    ne: In, nn: In, eptr: In, eind: In, vwgt: In, vsize: In, ncommon: In, nparts: In,
    tpwgts: Reals, options: In, objval: Out, epart: Out, npart: Out
) {
    let inputs = [ne, nn, eptr, eind, vwgt, vsize, nparts, options];
    part_mesh(inputs, Some(read(ncommon)?), tpwgts, [objval, epart, npart])?;
});

entry!("METIS_PartMeshNodal", "METIS_PARTMESHNODAL", "metis_partmeshnodal": fn part_nodal(
    ne: In, nn: In, eptr: In, eind: In, vwgt: In, vsize: In, nparts: In, tpwgts: Reals,
    options: In, objval: Out, epart: Out, npart: Out
) {
    let inputs = [ne, nn, eptr, eind, vwgt, vsize, nparts, options];
    part_mesh(inputs, None, tpwgts, [objval, epart, npart])?;
});

/// Gives the dual graph if `common` is given, or else the nodal one.
unsafe fn mesh_graph(
    [ne, nn, eptr, eind, numflag]: [In; 5],
    common: Option<Index>,
    places: [*mut Out; 2],
) -> Result<()> {
    // SAFETY: see `export`.
    unsafe {
        let base = read(numflag)?;
        require(base == 0 || base == 1)?;
        let (rows, nodes) = (read_rows(read(ne)?, eptr, eind, base)?, count(read(nn)?)?);
        let lists = run(rows.work() + nodes, MIDDLING, move || {
            let mesh = Mesh::new(rows, nodes)?;
            common.map_or_else(|| mesh.nodal(), |common| mesh.dual(common.max(1) as usize))
        })?;
        hand_over(&lists, base, places)
    }
}

entry!("METIS_MeshToDual", "METIS_MESHTODUAL", "metis_meshtodual": fn to_dual(
    ne: In, nn: In, eptr: In, eind: In, ncommon: In, numflag: In, xadj: *mut Out, adjncy: *mut Out
) {
    mesh_graph([ne, nn, eptr, eind, numflag], Some(read(ncommon)?), [xadj, adjncy])?;
});

entry!("METIS_MeshToNodal", "METIS_MESHTONODAL", "metis_meshtonodal": fn to_nodal(
    ne: In, nn: In, eptr: In, eind: In, numflag: In, xadj: *mut Out, adjncy: *mut Out
) {
    mesh_graph([ne, nn, eptr, eind, numflag], None, [xadj, adjncy])?;
});

unsafe fn write_order(order: &[u32], base: Index, [perm, iperm]: [Output; 2]) {
    // SAFETY: both have room for a permutation.
    unsafe {
        perm.fill(order, base);
        order.iter().zip(base..).for_each(|(&v, position)| iperm.set(v as usize, position));
    }
}

entry!("METIS_NodeND", "METIS_NODEND", "metis_nodend": fn node_nd(
    nvtxs: In, xadj: In, adjncy: In, vwgt: In, options: In, perm: Out, iperm: Out
) {
    let options = read_options(options);
    let rows = read_rows(read(nvtxs)?, xadj, adjncy, options.base()?)?;
    let outputs = [Output::new(perm, rows.count())?, Output::new(iperm, rows.count())?];
    let weights = optional(vwgt, rows.count());
    let job = move || ordering::permutation(&weighted(rows.graph(&[])?, weights)?, options);
    write_order(&run(rows.work(), HEAVY, job)?, rows.base, outputs);
});

entry!("METIS_NodeNDP": fn node_ndp(
    nvtxs: Index, xadj: In, adjncy: In, vwgt: In, npes: Index, options: In, perm: Out,
    iperm: Out, sizes: Out
) {
    require(npes > 0)?;
    let (options, leaves) = (read_options(options), count(npes)?);
    let (rows, sizes) = (read_rows(nvtxs, xadj, adjncy, 0)?, Output::new(sizes, 2 * leaves - 1)?);
    let outputs = [Output::new(perm, rows.count())?, Output::new(iperm, rows.count())?];
    let weights = optional(vwgt, rows.count());
    let (order, found) = run(rows.work(), HEAVY, move || {
        ordering::for_processors(&weighted(rows.graph(&[])?, weights)?, leaves, options, weights)
    })?;
    write_order(&order, 0, outputs);
    found.into_iter().enumerate().for_each(|(at, size)| sizes.set(at, size));
});

entry!("METIS_ComputeVertexSeparator": fn vertex_separator(
    nvtxs: In, xadj: In, adjncy: In, vwgt: In, options: In, sepsize: Out, part: Out
) {
    let (options, rows) = (read_options(options), read_rows(read(nvtxs)?, xadj, adjncy, 0)?);
    let (sepsize, part) = (Output::new(sepsize, 1)?, Output::new(part, rows.count())?);
    let weights = optional(vwgt, rows.count());
    let job = move || ordering::sides(&weighted(rows.graph(&[])?, weights)?, options);
    let sides = run(rows.work(), MIDDLING, job)?;
    let members = (0..sides.len()).filter(|&v| sides[v] == 2);
    let size = members.map(|v| weights.get(v).copied().unwrap_or(1)).fold(0, Index::saturating_add);
    part.fill(&sides, 0);
    sepsize.set(0, size);
});

entry!("METIS_NodeRefine": fn node_refine(
    nvtxs: Index, xadj: In, vwgt: In, adjncy: In, sides: Out, hmarker: In, ubfactor: f32
) {
    let rows = read_rows(nvtxs, xadj, adjncy, 0)?;
    let (n, output) = (rows.count(), Output::new(sides, rows.count())?);
    let (weights, markers) = (optional(vwgt, n), optional(hmarker, n));
    let before = optional(sides, n).to_vec();
    let job = move || ordering::refined(rows, weights, before, markers, ubfactor);
    output.fill(&run(rows.work(), LIGHT, job)?, 0);
});

entry!("METIS_SetDefaultOptions", "METIS_SETDEFAULTOPTIONS", "metis_setdefaultoptions":
    fn set_default_options(options: Out) {
        let options = Output::new(options, SLOTS)?;
        (0..SLOTS).for_each(|slot| options.set(slot, -1));
    }
);

entry!("METIS_Free", "METIS_FREE", "metis_free": fn free(pointer: *mut c_void) {
    libc::free(pointer);
});

/// The size of the largest part over the mean. It is not in the header, but FreeFEM imports it.
#[unsafe(export_name = "libmetis__ComputeElementBalance")]
unsafe extern "C" fn element_balance(ne: Index, nparts: Index, part: In) -> f32 {
    // SAFETY: there is a part for each element.
    let mut parts = unsafe { optional(part, count(ne).unwrap_or(0)) }.to_vec();
    parts.sort_unstable();
    let largest = parts.chunk_by(|a, b| a == b).map(<[Index]>::len).max();
    largest.map_or(1.0, |largest| nparts as f32 * largest as f32 / parts.len() as f32)
}

/// Tells the install step which header to write.
#[cfg(feature = "idx64")]
#[unsafe(export_name = "cheeger_metis_idx64")]
static IS_WIDE: u8 = 1;
