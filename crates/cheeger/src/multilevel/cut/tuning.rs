//! The part of the plan that is the same for every graph.

crate::tuning::tuning! {
    JET: Jet {
        /// Parts that are asked for room before a vertex is left where it is.
        probes: usize = 64,
        /// A vertex with more edges than this is not queued again for each neighbour that is shed,
        /// which would take time quadratic in its degree.
        hub: usize = 256,
        /// A round that gains less than this share of the cut counts as idle.
        least_gain: f64 = 0.002,
        /// On many ranks, the most overload that counts as none until the last step.
        most_left: f64 = 0.01,
    }

    MOVES: Moves {
        /// Moves without a new best after which even the longest border is left.
        most_fruitless: usize = 300,
        /// On a coarse level, an overload below this share of the total is left to the finer ones.
        tolerated_overload: f64 = 0.002,
        /// A vertex with more neighbours than this stays: its move is slow to rate and seldom
        /// helps.
        volume_hub: usize = 256,
        /// The vertices that the test visits before it says no.
        detour: usize = 48,
    }

    EXACT: Exact {
        /// Larger graphs are not tried.
        most_vertices: usize = 32,
        /// The steps after which a search settles for the best so far: some hundredths of a second,
        /// and enough for every bisection of 20 vertices.
        budget: usize = 1_100_000,
    }
}
