//! The file formats, and how a name or the first bytes tell them apart.

use std::path::Path;

use crate::{Error, Result};

/// A file format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[non_exhaustive]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    /// METIS graph (.graph, .metis, .mgraph, .chaco).
    #[cfg_attr(feature = "clap", value(alias = "graph"))]
    Metis,
    /// Matrix Market (.mtx, .mm).
    #[cfg_attr(feature = "clap", value(alias = "matrix-market"))]
    Mtx,
    /// Edge list (.edges, .edgelist, .el).
    #[cfg_attr(feature = "clap", value(alias = "edgelist"))]
    Edges,
    /// Edge list in which each line's weight is optional (.ncol).
    Ncol,
    /// KONECT edge list (.konect, out.NAME).
    Konect,
    /// Table of edges, points or a matrix (.csv).
    Csv,
    /// The same with tabs (.tsv, .tab).
    Tsv,
    /// The same with any separator (.txt and other names).
    #[cfg_attr(feature = "clap", value(aliases = ["txt", "text"]))]
    Table,
    /// The same in an Excel workbook (.xlsx, .xlsm).
    Xlsx,
    /// The same in Apache Parquet (.parquet, .pq).
    Parquet,
    /// The same in Apache Arrow (.arrow, .feather, .ipc, .arrows).
    #[cfg_attr(feature = "clap", value(alias = "feather"))]
    Arrow,
    /// NumPy array (.npy).
    Npy,
    /// NumPy archive or SciPy sparse matrix (.npz).
    Npz,
    /// GML (.gml).
    Gml,
    /// GraphML (.graphml).
    Graphml,
    /// GEXF (.gexf).
    Gexf,
    /// Pajek (.net, .paj, .pajek).
    Pajek,
    /// DIMACS (.gr, .col, .clq, .dimacs, .max).
    Dimacs,
    /// Wavefront surface (.obj).
    Obj,
    /// OFF surface (.off).
    Off,
    /// PLY surface or point cloud (.ply).
    Ply,
    /// STL surface (.stl).
    Stl,
    /// Gmsh mesh (.msh).
    #[cfg_attr(feature = "clap", value(alias = "msh"))]
    Gmsh,
    /// METIS mesh (.mesh).
    Mesh,
    /// PNG image (.png).
    Png,
    /// JPEG image (.jpg, .jpeg).
    #[cfg_attr(feature = "clap", value(alias = "jpg"))]
    Jpeg,
    /// hMETIS netlist (.hgr).
    #[cfg_attr(feature = "clap", value(alias = "hmetis"))]
    Hgr,
    /// PaToH netlist (.patoh, .u).
    Patoh,
    /// VTK unstructured grid (.vtu).
    Vtu,
    /// Legacy VTK grid or surface, for input only (.vtk).
    Vtk,
    /// VTK unstructured grid with a file for each part, for results only (.pvtu).
    Pvtu,
}

impl Format {
    /// The format that a file's extension names, looking past `.gz`.
    pub fn of_path(path: &Path) -> Option<Self> {
        Some(match &*extension(path)? {
            "graph" | "metis" | "mgraph" | "chaco" => Self::Metis,
            "mtx" | "mm" => Self::Mtx,
            "edges" | "edgelist" | "el" => Self::Edges,
            "ncol" => Self::Ncol,
            "parquet" | "pq" => Self::Parquet,
            "arrow" | "feather" | "ipc" | "arrows" => Self::Arrow,
            "konect" => Self::Konect,
            "csv" => Self::Csv,
            "tsv" | "tab" => Self::Tsv,
            "xlsx" | "xlsm" => Self::Xlsx,
            "npy" => Self::Npy,
            "npz" => Self::Npz,
            "gml" => Self::Gml,
            "graphml" => Self::Graphml,
            "gexf" => Self::Gexf,
            "net" | "paj" | "pajek" => Self::Pajek,
            "gr" | "col" | "clq" | "dimacs" | "max" => Self::Dimacs,
            "obj" => Self::Obj,
            "off" => Self::Off,
            "ply" => Self::Ply,
            "stl" => Self::Stl,
            "msh" => Self::Gmsh,
            "mesh" => Self::Mesh,
            "png" => Self::Png,
            "jpg" | "jpeg" => Self::Jpeg,
            "hgr" => Self::Hgr,
            "patoh" | "u" => Self::Patoh,
            "vtu" => Self::Vtu,
            "vtk" => Self::Vtk,
            "pvtu" => Self::Pvtu,
            _ => return None,
        })
    }

    /// Whether the format holds triangles in space.
    pub fn is_surface(self) -> bool {
        matches!(self, Self::Obj | Self::Off | Self::Ply | Self::Stl | Self::Vtu)
    }

    /// Whether the format declares its rows to be edges.
    pub(crate) fn is_edge_list(self) -> bool {
        matches!(self, Self::Edges | Self::Ncol | Self::Konect)
    }

    /// The first line in lower case, if it is KONECT's, such as `% bip posweighted`; else nothing.
    pub(crate) fn konect_banner(head: &[u8]) -> String {
        let line = head.trim_ascii_start().split(|&byte| byte == b'\n').next().unwrap_or_default();
        let line = String::from_utf8_lossy(&line[..line.len().min(80)]).to_lowercase();
        let kind = line.strip_prefix('%').and_then(|rest| rest.split_whitespace().next());
        if matches!(kind, Some("sym" | "asym" | "bip")) {
            line.replace('%', " ")
        } else {
            String::new()
        }
    }

    /// The format, binary or partly so, that starts with these bytes. Any zip archive counts as
    /// [`Npz`](Self::Npz) until its members are seen.
    pub(crate) fn of_magic(start: &[u8]) -> Option<Self> {
        let marks: [(&[u8], _); 13] = [
            (b"PAR1\x15", Self::Parquet),
            (b"ARROW1\0", Self::Arrow),
            (b"\xff\xff\xff\xff", Self::Arrow),
            (b"FEA1\0", Self::Arrow),
            (b"\x93NUMPY", Self::Npy),
            (b"PK\x03\x04", Self::Npz),
            (b"\x89PNG", Self::Png),
            (b"\xff\xd8\xff", Self::Jpeg),
            (b"ply\n", Self::Ply),
            (b"ply\r", Self::Ply),
            (b"$MeshFormat", Self::Gmsh),
            (b"# vtk DataFile", Self::Vtk),
            (b"<VTKFile", Self::Vtu),
        ];
        marks.into_iter().find(|(mark, _)| start.starts_with(mark)).map(|(_, format)| format)
    }

    /// The text format that announces itself in these first lines.
    pub(crate) fn of_banner(head: &[u8]) -> Option<Self> {
        let start = head[..head.len().min(4096)].trim_ascii_start().to_ascii_lowercase();
        let start = String::from_utf8_lossy(&start);
        let begins = |marks: &[&str]| marks.iter().any(|mark| start.starts_with(mark));
        [
            (begins(&["%%matrixmarket", "%matrixmarket"]), Self::Mtx),
            (!Self::konect_banner(head).is_empty(), Self::Konect),
            (begins(&["<"]) && start.contains("<graphml"), Self::Graphml),
            (begins(&["<"]) && start.contains("<gexf"), Self::Gexf),
        ]
        .into_iter()
        .find_map(|(found, format)| found.then_some(format))
    }

    /// The text format that these first lines suggest, where the name says nothing.
    pub(crate) fn of_text(head: &[u8]) -> Option<Self> {
        let start = String::from_utf8_lossy(&head[..head.len().min(8192)]).to_lowercase();
        let lines = start.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
        let lines: Vec<_> = lines
            .filter(|words| words.first().is_some_and(|first| !first.starts_with(['#', '%'])))
            .collect();
        let is_number = |word: &str| word.parse::<f64>().is_ok();
        let first_of =
            |skipped: &[&str]| lines.iter().position(|words| !skipped.contains(&words[0]));
        let word = |line: Option<usize>, at: usize| {
            line.and_then(|line| lines.get(line)?.get(at).copied()).unwrap_or("")
        };
        let (gml, dimacs) = (first_of(&["creator", "version"]), first_of(&["c"]));
        let (obj, first) = (first_of(&["mtllib", "o", "g", "usemtl", "s"]), Some(0));
        let bracket = word(gml, 1) == "[" || word(gml.map(|line| line + 1), 0) == "[";
        [
            (word(gml, 0) == "graph" && bracket || word(gml, 0) == "graph[", Self::Gml),
            (matches!(word(first, 0), "*vertices" | "*network" | "*partition"), Self::Pajek),
            (
                word(dimacs, 0) == "p" && !is_number(word(dimacs, 1)) && is_number(word(dimacs, 3)),
                Self::Dimacs,
            ),
            (
                word(obj, 0) == "v"
                    && is_number(word(obj, 3))
                    && word(obj.map(|line| line + 1), 0).starts_with('v'),
                Self::Obj,
            ),
            (
                matches!(word(first, 0), "off" | "coff" | "noff") && word(first, 1).is_empty(),
                Self::Off,
            ),
            (word(first, 0) == "solid" && word(Some(1), 0) == "facet", Self::Stl),
        ]
        .into_iter()
        .find_map(|(found, format)| found.then_some(format))
    }
}

/// The extension in lower case, looking past `.gz`.
fn extension(path: &Path) -> Option<String> {
    let name = path.file_name()?.to_string_lossy().to_ascii_lowercase();
    Some(name.strip_suffix(".gz").unwrap_or(&name).rsplit_once('.')?.1.into())
}

/// A well-known format that is neither read nor written.
pub(crate) struct Foreign {
    pub name: &'static str,
    extensions: &'static str,
    /// How its files start.
    marks: &'static [&'static [u8]],
    /// What to use in its place.
    pub instead: &'static str,
}

const FOREIGN: &[Foreign] = {
    const fn foreign(
        name: &'static str,
        extensions: &'static str,
        marks: &'static [&'static [u8]],
        instead: &'static str,
    ) -> Foreign {
        Foreign { name, extensions, marks, instead }
    }
    const MESH: &str = "a Gmsh .msh or a .vtu";
    const NETWORK: &str = ".graphml or .edges";
    const DATA: &str = ".csv, .parquet or .npy";
    &[
        foreign("LGL", "lgl", &[], ".ncol"),
        foreign(
            "Graphviz DOT",
            "dot gv",
            &[b"digraph {", b"strict graph ", b"strict digraph "],
            NETWORK,
        ),
        foreign("graph6", "g6 s6", &[b">>graph6<<", b">>sparse6<<"], NETWORK),
        foreign("a NetworkX adjacency list", "adjlist", &[], NETWORK),
        foreign("LEDA", "gw lgr", &[b"LEDA.GRAPH"], NETWORK),
        foreign("Harwell-Boeing", "hb rb rua rsa", &[], ".mtx"),
        foreign("Abaqus", "inp", &[b"*HEADING", b"*Heading", b"*NODE", b"*Node"], MESH),
        foreign("Nastran", "bdf nas fem", &[b"BEGIN BULK", b"$ Nastran"], MESH),
        foreign("Exodus or NetCDF", "exo ex2 exii nc", &[b"CDF\x01", b"CDF\x02", b"CDF\x05"], MESH),
        foreign("Medit", "meshb", &[b"MeshVersionFormatted"], MESH),
        foreign("VTK of another kind than an unstructured grid", "vtp vti vts vtr", &[], MESH),
        foreign("XDMF", "xdmf xmf", &[], MESH),
        foreign("SU2", "su2", &[b"NDIME="], MESH),
        foreign("glTF", "gltf glb", &[b"glTF\x02"], ".obj or .ply"),
        foreign("MATLAB", "mat", &[b"MATLAB 5.0", b"MATLAB 7.3"], DATA),
        foreign("HDF5", "h5 hdf5 hdf h5ad h5m med cgns", &[b"\x89HDF"], DATA),
        foreign("a Python pickle", "pkl pickle gpickle", &[b"\x80\x04\x95", b"\x80\x05\x95"], DATA),
        foreign("R data", "rds rdata rda", &[], DATA),
        foreign("JSON", "json jsonl ndjson geojson", &[], DATA),
        foreign("SQLite", "sqlite", &[b"SQLite format 3"], DATA),
        foreign("ORC or Avro", "orc avro", &[b"Obj\x01"], DATA),
        foreign(
            "a binary Excel or OpenDocument workbook",
            "xls xlsb ods",
            &[b"\xd0\xcf\x11\xe0"],
            ".xlsx or .csv",
        ),
        foreign(
            "TIFF, GIF, BMP or WebP",
            "tif tiff gif bmp webp",
            &[b"II*\0", b"MM\0*", b"GIF89a"],
            ".png",
        ),
        foreign("PDF, SVG or HTML", "pdf svg html", &[b"%PDF-"], DATA),
        foreign(
            "an archive other than gzip",
            "bz2 xz zst 7z tar tgz zip",
            &[],
            "a plain or gzipped file",
        ),
    ]
};

impl Foreign {
    pub fn of_path(path: &Path) -> Option<&'static Self> {
        let extension = extension(path)?;
        FOREIGN.iter().find(|format| format.extensions.split(' ').any(|own| own == extension))
    }

    pub fn of_magic(start: &[u8]) -> Option<&'static Self> {
        FOREIGN.iter().find(|format| format.marks.iter().any(|mark| start.starts_with(mark)))
    }

    /// Refuses a name that promises one of these formats, which would hold something else.
    pub fn check_output(path: &Path) -> Result<()> {
        let Some(Self { name, .. }) = Self::of_path(path) else { return Ok(()) };
        let problem = format!(
            "the name asks for {name}, which is not written; use .csv, .parquet, .graphml or .vtu"
        );
        Err(Error::usage(problem).in_file(path.display()))
    }
}
