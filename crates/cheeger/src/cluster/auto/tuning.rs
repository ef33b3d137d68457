//! The part of the plan that is the same for every input.

crate::tuning::tuning! {
    ATOMS: Atoms {
        /// The wide kernel falls to e⁻² at its last neighbour.
        sharpness: f32 = 2.0,
        /// A wide edge of the usual weight counts as this much of an independent one, as the edges
        /// of close points come and go together.
        independence: f64 = 0.25,
        /// An even cut through a group that was merged on another rank is taken as this share of
        /// its edges.
        unseen_width: f64 = 0.25,
        /// The edges between atoms that are tested for triangles.
        sample: usize = 400,
        /// No further pass is made once under one in this many vertices leave their atom's group.
        settled: usize = 100,
    }

    MERGING: Merging {
        /// A group's heaviest borders that are judged. The others would hardly ever go first.
        shortlist: usize = 4,
        /// A group with more borders than this looks them over only when its width is measured, and
        /// otherwise waits for its neighbours to choose it. A hub would make the time quadratic.
        hub: usize = 64,
        /// Sizes in the order of merges count from this.
        small_group: f64 = 30.0,
    }

    BLOCKS: Blocks {
        /// A dense graph has this many vertices and this mean degree, and each vertex is tied to one
        /// in this many.
        dense_size: usize = 100,
        dense_degree: usize = 64,
        dense_reach: usize = 20,
        /// With fewer ties, the spots are too vague to add to what necks show.
        least_degree: usize = 8,
        /// A group with this share of the vertices may hide others.
        whole: f64 = 0.9,
        /// Groups that cut this share of the weight may be due to noise in the weights.
        crumbled: f64 = 0.3,
        /// Blocks of similarities need to be this many times clearer than chance.
        clear: f64 = 1.5,
        /// A component with under one in this many vertices is not searched.
        crumb: usize = 50,
        /// The numbers of eigenvectors that are tried, each of which fills the solver's block.
        widths: [usize; 3] = [6, 26, 80],
        tolerance: f64 = 0.01,
        /// Uneven degrees widen the noise by up to this factor.
        margin: f64 = 1.05,
        /// Eigenvalues under this share of the first move no point, and those that are not computed
        /// must be under this one.
        faint: f64 = 0.05,
        tail: f64 = 0.5,
        /// Blocks account for this share of the signal, which slices of a continuum do not.
        explained: f64 = 0.9,
        /// With one block fewer they keep this share of that.
        kept: f64 = 0.97,
        /// With k, they may instead account for this many times what the groups of points do.
        lead: f64 = 1.5,
        /// The starts of k-means.
        starts: usize = 20,
    }

    SETTLING: Settling {
        /// The model is fitted this often, and each time vertices move for up to this many rounds.
        fits: usize = 3,
        rounds: usize = 3,
        /// Among points, ties count by the size of their cluster to minus this power, as a large
        /// cluster has more neighbours to offer by chance.
        smallness: f64 = 0.15,
    }

    EVEN: Even {
        /// How much heavier than those they replace the boundaries of a more even answer may be.
        allowance: f64 = 1.6,
        /// The same where edges are weighed by density, which spreads their weights more.
        density_allowance: f64 = 3.0,
        /// Real boundaries that cut less than this share of the weight are too clean to be due to
        /// noise.
        clean: f64 = 0.02,
        /// The most points times clusters that the starts may come to together.
        budget: usize = 120_000,
        most_starts: usize = 12,
    }

    LABELS: Labels {
        /// The labels of a class with no more than this many vote with their surroundings.
        few: usize = 3,
        /// The steps of the walk that finds those, and the least share of it that goes on.
        steps: usize = 3,
        faint: f64 = 1e-4,
        /// The share of a class's votes that its cluster must have, if it has few labels and if
        /// many.
        plausible: f64 = 0.02,
        clear: f64 = 0.75,
        /// The share of all labels that may lie in other clusters, beyond two of them.
        strays: f64 = 0.1,
        /// With more classes, each vertex takes the nearest label, as memory would grow with their
        /// number.
        most_fields: usize = 64,
    }
}
