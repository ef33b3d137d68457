//! The settings of the default method that depend on the input.
//!
//! Evidence is a logarithm: how many times narrower, sparser or likelier a boundary is than chance
//! would make it. The weights of its terms were fitted on drawn inputs with and without groups and
//! on public sets.

use serde::Serialize;

/// A setting in the plane, and in many dimensions or a small world.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Span(pub f64, pub f64);

impl Span {
    /// The value at a `depth` from 0 in the plane to 1.
    pub fn at(self, depth: f64) -> f64 {
        self.0 + depth * (self.1 - self.0)
    }
}

/// When a cut that is lighter than the groups beside it are wide counts as a bottleneck.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Neck {
    /// Added to a cut and a width, so that a few edges are little evidence.
    pub slack: f64,
    /// The neck of a large group with no structure. It is negative in many dimensions, where a
    /// boundary is wider than the halves that it parts.
    pub usual: Span,
    /// What chance adds to that, over the root of the width.
    pub chance: Span,
    /// The power of the wider group's width in the comparison. In many dimensions, a small part
    /// of a large group has edges in proportion to both.
    pub skew: Span,
}

/// The order of merges, which decides only among boundaries of one kind: real, or not.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Order {
    /// Evidence counts in full up to about this much, and by its logarithm beyond.
    pub scale: f64,
    pub offset: Span,
    /// The power of the size. Of two boundaries alike, that between larger groups matters more.
    pub size: Span,
    /// The power of the larger group's size. In many dimensions a large group touches all others,
    /// and would swallow them one by one.
    pub larger: Span,
}

/// The further evidence of distances between points.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Distances {
    /// From this dimension on, the settings are those for many.
    pub many_dimensions: f64,
    /// How much of the whole input counts among the places where chance could make a boundary.
    pub elsewhere: f64,
    /// Chance does less among evenly spaced points, by this power of their roughness.
    pub roughness: f64,
    /// What a neck gains from a valley, and loses on a curve, where every cut is a few edges.
    pub valley_in_neck: f64,
    pub curve: f64,
    /// A valley of the density between two peaks: its usual depth, what chance adds, and its weight.
    pub valley: [f64; 3],
    /// The same for a gap in the spacing.
    pub gap: [f64; 3],
    /// Kinds of evidence that are within this much of the strongest add to it.
    pub blend: f64,
    /// In the plane, a boundary ranks higher by this times the contrast of the two densities.
    pub contrast: f64,
}

/// The further test of networks: that a boundary shortens the description of the edges.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Description {
    /// The price of the entropy of the labels. Under 1, as the best of all partitions of a random
    /// graph gains less than their number allows.
    pub entropy: f64,
    pub weight: f64,
    /// How far a neck can raise a boundary in the order, past what the description supports.
    pub headroom: f64,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Test {
    Distances(Distances),
    Description(Description),
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Plan {
    /// Atoms are communities at the resolution of a graph with this many vertices.
    pub atom_scale: f64,
    /// A small graph has a resolution of this or more.
    pub least_resolution: f64,
    /// Atoms lie within communities of this resolution, whose borders are better placed than
    /// merges could place them.
    pub outer_resolution: f64,
    /// Parts of an atom are tied by this share of the weight within either, which two cliques of
    /// five with an edge between them are not.
    pub cohesion: f64,
    /// The share of an atom's width that a group is sure to have. Atoms are chosen to be dense.
    pub atom_width: f64,
    /// A group's width is measured again when it has grown by this factor.
    pub growth: f64,
    pub neck: Neck,
    pub order: Order,
    pub test: Test,
    /// The evidence that a boundary needs falls by this times the logarithm of the resolution.
    pub resolution_step: f64,
    /// With k given, a boundary that falls short of real by up to this much competes with the real
    /// ones. In many dimensions, large classes shade into each other.
    pub doubt: Span,
    /// How often atoms are found and merged, each time within the clusters before.
    pub passes: usize,
}

impl Plan {
    pub fn for_points() -> Self {
        Self {
            atom_scale: 250.0,
            least_resolution: 10.0,
            outer_resolution: 5.0,
            atom_width: 0.45,
            cohesion: 0.055,
            growth: 1.25,
            neck: Neck {
                slack: 1.05,
                usual: Span(0.2, -0.38),
                chance: Span(3.05, 2.0),
                skew: Span(0.25, 0.56),
            },
            order: Order {
                scale: 0.5,
                offset: Span(0.1, 0.05),
                size: Span(0.45, 0.6),
                larger: Span(0.0, 0.1),
            },
            test: Test::Distances(Distances {
                many_dimensions: 11.0,
                elsewhere: 0.5,
                roughness: 0.7,
                valley_in_neck: 0.4,
                curve: 1.2,
                valley: [0.1, 0.75, 1.7],
                gap: [0.85, 1.45, 0.55],
                contrast: 0.3,
                blend: 0.06,
            }),
            resolution_step: 0.5,
            doubt: Span(0.0, 0.45),
            passes: 2,
        }
    }

    /// `closure` is the share of the edges between atoms that lie in triangles beyond chance. Such
    /// edges come in bundles, as in a graph of neighbours, so their counts vary more. `spread` is the
    /// standard deviation of the degrees over their mean. Hubs put edges across every boundary.
    pub fn for_network(closure: f64, spread: f64) -> Self {
        let chance = 0.45 + 1.8 * closure;
        Self {
            atom_scale: 250.0,
            least_resolution: 4.0,
            outer_resolution: 3.0,
            atom_width: 1.0 - 0.6 * closure,
            cohesion: 0.055,
            growth: 1.25,
            neck: Neck {
                slack: 0.5,
                usual: Span(0.45, -0.35 + 0.3 * closure - 0.45 * spread.min(1.0)),
                chance: Span(chance, chance),
                skew: Span(0.25, 0.55),
            },
            order: Order {
                scale: 0.9,
                offset: Span(0.0, 0.15),
                size: Span(0.6, 0.6),
                larger: Span(0.0, 0.1),
            },
            test: Test::Description(Description { entropy: 0.8, weight: 0.6, headroom: 1.0 }),
            resolution_step: 0.5,
            doubt: Span(0.0, 0.0),
            passes: 2,
        }
    }
}
