//! The file formats, and how a name or the first bytes tell them apart.

use std::path::Path;

/// A file format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Format {
    /// METIS graph (.graph, .metis, .mgraph, .chaco).
    #[cfg_attr(feature = "clap", value(alias = "graph"))]
    Metis,
    /// Matrix Market (.mtx, .mm).
    #[cfg_attr(feature = "clap", value(alias = "matrix-market"))]
    Mtx,
    /// Edge list (.edges, .edgelist, .ncol, .el).
    #[cfg_attr(feature = "clap", value(aliases = ["edgelist", "ncol"]))]
    Edges,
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
    /// VTK unstructured grid, for output only (.vtu).
    Vtu,
}

impl Format {
    /// The format that a file's extension names, looking past `.gz`.
    pub fn of_path(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy().to_ascii_lowercase();
        let name = name.strip_suffix(".gz").unwrap_or(&name);
        Some(match name.rsplit_once('.')?.1 {
            "graph" | "metis" | "mgraph" | "chaco" => Self::Metis,
            "mtx" | "mm" => Self::Mtx,
            "edges" | "edgelist" | "ncol" | "el" => Self::Edges,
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
            "vtu" => Self::Vtu,
            _ => return None,
        })
    }

    /// Whether the format holds triangles in space.
    pub fn is_surface(self) -> bool {
        matches!(self, Self::Obj | Self::Off | Self::Ply | Self::Stl | Self::Vtu)
    }

    /// The format, binary or partly so, that starts with these bytes. Any zip archive counts as
    /// [`Npz`](Self::Npz) until its members are seen.
    pub(crate) fn of_magic(start: &[u8]) -> Option<Self> {
        let marks: [(&[u8], _); 7] = [
            (b"\x93NUMPY", Self::Npy),
            (b"PK\x03\x04", Self::Npz),
            (b"\x89PNG", Self::Png),
            (b"\xff\xd8\xff", Self::Jpeg),
            (b"ply\n", Self::Ply),
            (b"ply\r", Self::Ply),
            (b"$MeshFormat", Self::Gmsh),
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
            (begins(&["% sym ", "% asym ", "% bip "]), Self::Konect),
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
            (matches!(word(first, 0), "*vertices" | "*network"), Self::Pajek),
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
