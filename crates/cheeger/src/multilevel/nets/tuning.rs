//! The part of the plan that is the same for every hypergraph.

crate::tuning::tuning! {
    COARSENING: Coarsening {
        /// Pins that are looked at in a net that is too large to rate in full.
        window: usize = 8,
        /// Rounds of moves on each level. With two, cuts are 2% larger.
        community_rounds: usize = 4,
    }

    PASSES: Passes {
        /// A search starts at the pins of a cut net only on a side that has at most this many.
        few_pins: u32 = 32,
        /// A cell up to this many times the mean weight may overfill a part, to open a trade.
        light: f64 = 4.0,
    }

    ANNEALING: Annealing {
        /// The last sweep has this share of the first one's temperature.
        cold: f64 = 0.2,
        /// A cell whose best move loses this many temperatures rests until a neighbour moves.
        frozen: f64 = 5.0,
    }

    SEARCHES: Searches {
        /// Cells that start one search. With one each it takes four times as long, to save 1% at
        /// most.
        seeds: usize = 10,
        /// A cell starts a search if its best move loses at most this share of its own tie.
        promise: f64 = 0.5,
        /// A search ends once its squared loss is this many times the sum of its squared gains.
        drift: f64 = 2.0,
        /// Parts that are asked for room before a cell of an overfull part is left where it is.
        probes: u32 = 64,
    }

    FLOWS: Flows {
        /// A band does not grow through a net with more pins than this, nor start at one.
        large_net: usize = 64,
        /// A net that touches more parts than this starts no band: it has too many pairs of them.
        spread: usize = 6,
    }

    EXACT: Exact {
        /// Larger inputs are not tried.
        most_cells: usize = 32,
        /// The pins that a search visits before it settles for the best so far: some milliseconds,
        /// and enough for every bisection of 16 cells.
        budget: usize = 3_000_000,
    }
}
