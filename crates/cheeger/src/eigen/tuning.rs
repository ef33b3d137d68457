//! The part of the plan that is the same for every graph.

crate::tuning::tuning! {
    CHOICE: Choice {
        /// The mean number of neighbours past which vertices are not renumbered.
        long_row: usize = 128,
        /// Past rows of this length, products dwarf the rest of a step, and steps make better use of
        /// them than a polynomial does. That then visits at most this many entries of a row.
        short_row: usize = 50,
        filter_entries: usize = 800,
        /// From this many pairs on, finding the cost of a factor takes little beside any method.
        many_pairs: usize = 20,
        /// One vector converges quickly alone if the next eigenvalue is this many times its own.
        well_apart: f64 = 1.4,
        /// Weights that span more than this need the preconditioner in double precision.
        single_precision_range: f64 = 1e9,
        /// Multigrid beats a polynomial when the wanted eigenvalues are under this share of the
        /// mean.
        ill_conditioned: f64 = 1e-3,
        /// Values within this share of each other are a crowd.
        crowd: f64 = 0.01,
        /// The dense work on a block this wide dwarfs that of any polynomial.
        wide_block: usize = 48,
        /// A hub has one in this many vertices as neighbours, and this many times their mean
        /// number.
        hub_reach: usize = 64,
        /// One in this many vertices may have ties weaker than the amount that is taken off.
        stragglers: usize = 20,
    }

    MULTIGRID: Multigrid {
        /// The most members that an aggregate starts with.
        aggregate: usize = 9,
        /// A level with at most this many vertices is solved directly.
        coarsest: usize = 48,
        /// Every rank repeats the work of a gathered level on every visit, so it has at most this
        /// many.
        gathered: usize = 3000,
        /// Elimination earns a level of its own when this share of the vertices has degree 1 or 2.
        eliminated: f64 = 0.3,
        /// The Jacobi steps of a smoothing: the inverse Chebyshev points of `[0.35, 1.9]`.
        damping: [f64; 2] = [0.598, 1.733],
        /// A correction that is constant on aggregates is too stiff, and so too short by about
        /// this.
        boost: f64 = 1.4,
        /// How much cheaper a level must be than the last that was visited twice, to be so too.
        shrinkage: f64 = 2.5,
        /// Steps on each coarse level. The first removes the stairs of the prolongation.
        coarse_steps: usize = 2,
    }

    LANCZOS: Lanczos {
        /// The most vectors in a basis, whose small eigenproblem then takes a fraction of a second.
        longest_run: usize = 1024,
        /// The share of the last eigenvalue within which a missed one counts as its equal.
        equal: f64 = 5e-7,
        /// Runs in a row that may find nothing. Each crosses eleven decades, or narrows a cluster.
        patience: usize = 64,
    }
}
