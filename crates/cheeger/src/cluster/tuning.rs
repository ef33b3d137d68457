//! The settings that all methods share.

crate::tuning::tuning! {
    DENSITY: Density {
        /// The neighbours that measure the spacing, and the dimension at that scale.
        closest: usize = 3,
        close: usize = 6,
        /// Steps that average the radius over neighbours, and the share that each keeps.
        smoothing: usize = 2,
        kept: f64 = 0.25,
    }

    CONFIDENCE: Confidence {
        /// The steps of the walk whose chance to stay in the cluster is the confidence.
        /// Neighbourhoods of points overlap, so there it takes twice as many to get as far.
        steps: usize = 2,
        /// The confidence of a real group that shares a cluster with a larger one is cut by this
        /// share.
        minor: f64 = 0.25,
        /// A representative point has at least this share of the median confidence of its cluster.
        sure: f64 = 0.9,
        /// The ends of a cluster from which its centre is found.
        landmarks: usize = 4,
    }

    OUTLIERS: Outliers {
        /// A point is an outlier if its radius is this many interquartile ranges over its cluster's
        /// upper quartile, which holds for about 1 in 50 of a Gaussian in the plane.
        fence: f32 = 2.0,
        /// The least such range. The radii on a lattice hardly vary.
        least_range: f32 = 0.02,
        /// A vertex of a network is an outlier if it has no more than this share of its weight in
        /// its cluster, where its cluster's usual member has over twice as much.
        stranger: f64 = 0.25,
        /// A component is too small to be a cluster if it has under this share of the mean size.
        small_component: f64 = 0.1,
    }
}
