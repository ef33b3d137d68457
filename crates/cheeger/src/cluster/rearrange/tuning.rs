//! The plan of the search for a Dirichlet partition.

crate::tuning::tuning! {
    ALPHA: Alpha {
        /// The default α over eigenvalue k + 1. With known labels it is higher, so that the fields
        /// of large classes do not blur over small ones, nor a class shrink to its densest part.
        usual: f64 = 2.0,
        labelled: f64 = 50.0,
        /// The default α on a graph of necks, over the mean of the cells' cut over mass.
        stiff: f64 = 8.0,
        /// The α of soft steps over that of hard ones.
        soft: f64 = 2.0,
    }

    LEVELS: Levels {
        /// The coarsest graph keeps at least this many vertices for each cell.
        cell: usize = 40,
        /// On a symmetric domain nothing holds the cells in place, and the grain of a coarse graph
        /// would decide between patterns. It keeps this many, as far as `affordable` vertices times
        /// cells allow.
        symmetric_cell: usize = 200,
        affordable: usize = 500_000,
        /// How many eigenvectors the weights are fitted to, the constant one included.
        eigenvectors: usize = 7,
        /// Cells of more vertices than this have their shape from the graph below.
        resolved_cell: usize = 2000,
        /// The leaders are compared on the finest graph where a step visits this many edges and
        /// fields.
        choice_work: usize = 2_000_000,
        /// A cell with less than this share of the mean mass has been given up.
        starved: f64 = 0.1,
        /// Up to this many vertices, a tree is searched like any other graph.
        tiny_tree: usize = 100,
    }

    STARTS: Starts {
        /// The most drawn starts by default.
        most: usize = 10,
        /// A mesh that is too small to coarsen gets one for this many cells.
        cells: usize = 2,
        /// The default starts together visit about this many edges and fields in each step. Where
        /// cells are free to slide, most starts freeze with a fault in their pattern, and more are
        /// needed.
        work: usize = 2_000_000,
        sliding_work: usize = 20_000_000,
        /// Soft steps end when their progress falls to these shares: for a start, and for a leader
        /// or a start that can slide.
        rough: f64 = 4e-3,
        fine: f64 = 1e-4,
        /// Moves of single cells end after this many pairs in a row that gain under this share.
        patience: usize = 2,
        least_gain: f64 = 1e-3,
        /// How many partitions are kept. The fields of all would be most of the memory.
        leaders: usize = 3,
    }

    SOFT: Soft {
        /// The share of a Jacobi step that is stable under momentum.
        step: f32 = 0.6,
        /// Fields stay above this, so that their eighth powers stay clear of the subnormal numbers.
        floor: f64 = 1e-4,
        /// Progress is judged over this many steps. As many follow without momentum, so that the
        /// energy is that of a resting state.
        burst: usize = 20,
        most_steps: usize = 2000,
    }

    POLISH: Polish {
        /// Sweeps over the boundary between two solves, and the most such rounds. They end when one
        /// saves under this share of the energy.
        sweeps: usize = 10,
        rounds: usize = 8,
        least_gain: f64 = 1e-3,
        /// Up to this many vertices, every move is also tried with exact solves.
        tiny: usize = 40,
    }
}
