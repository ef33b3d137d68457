//! The settings of the steps around the cycle.

crate::tuning::tuning! {
    ATTEMPTS: Attempts {
        /// A small graph gets up to as many attempts as make up this much work, which nobody waits
        /// for.
        least_work: usize = 20_000,
        /// Up to this much work, a further cycle takes only hundredths of a second.
        quick_work: usize = 250_000,
        /// Up to this much work, the best effort also anneals: so many times, each for this much
        /// work.
        annealed_work: usize = 12_000,
        annealings: usize = 8,
        swept_work: usize = 25_000_000,
        /// Slices are refined if their cut is within this factor of the one in hand.
        promising_slices: f64 = 2.0,
        /// So few cells keep their optimum, even if that leaves a part light.
        few_cells: usize = 32,
        /// The share of the slack that goes to the outer cut, which matters most.
        outer_slack: f64 = 0.7,
    }

    CONNECTING: Connecting {
        /// The search ends at a cut within this factor of the one that needed no connected parts.
        fair: f64 = 1.25,
        /// The most pieces that are cut anew at once.
        region: usize = 12,
        /// The mean loss that a step may bring, in squared limits.
        heat: f64 = 0.03,
        /// The edges that a search visits without progress before it gives up: about a second's
        /// worth.
        patience: usize = 60_000_000,
    }

    RANKS: Ranks {
        /// The depth of the band, in edges.
        depth: usize = 4,
        /// The imbalance that a network has until its last step.
        least_slack: f64 = 0.01,
        /// With no annealing, Jet may go on this many times as long, among up to this many parts.
        /// Among more, that would take away the speed of a second rank to save 2% of the cut.
        jet_factor: usize = 3,
        few_parts: usize = 16,
        /// Where ranks get in each other's way, they take turns in this many groups.
        turns: usize = 4,
        /// They go round at most this often, and until a lap saves less than this share of the cut.
        laps: usize = 4,
        least_gain: f64 = 0.01,
    }
}
