//! Whether the boundary between two groups is real, and how much it matters.
//!
//! Every test is local to the two, so it is blind to the sizes of the others.

use super::atoms::{Border, Group};
use super::plan::{Description, Distances, Plan, Test};
use super::tuning::MERGING;

#[derive(Clone, Copy, Debug)]
pub struct Verdict {
    /// Over 0 if the boundary is more than chance would make.
    pub evidence: f64,
    /// What it is given besides when k is known.
    pub doubt: f64,
    /// Boundaries of lower rank go first.
    pub rank: f64,
}

/// The tests, and what they need to know of the whole graph.
#[derive(Clone, Copy)]
pub struct Judge {
    pub plan: Plan,
    pub size: f64,
    pub volume: f64,
    pub small_world: bool,
}

/// `x ln(x / y)`, which is 0 at 0.
fn log_gain(x: f64, y: f64) -> f64 {
    if x > 0.0 && y > 0.0 { x * (x / y).ln() } else { 0.0 }
}

/// The information in saying which of two groups each member is in.
fn entropy(first: f64, second: f64) -> f64 {
    -log_gain(first, first + second) - log_gain(second, first + second)
}

/// How much likelier the edges of two groups are with a rate for each and one between them than
/// with one rate, given the degrees.
fn likelihood(inside: [f64; 2], volumes: [f64; 2], cut: f64) -> f64 {
    let own = |at: usize| log_gain(inside[at], volumes[at] * volumes[at] / 2.0);
    own(0) + own(1) + log_gain(cut, volumes[0] * volumes[1])
        - log_gain(inside[0] + inside[1] + cut, (volumes[0] + volumes[1]).powi(2) / 2.0)
}

impl Judge {
    pub fn verdict(&self, a: &Group, b: &Group, border: &Border) -> Verdict {
        let (evidence, strength, depth) = match &self.plan.test {
            Test::Distances(test) => self.of_points(test, a, b, border),
            Test::Description(test) => self.of_network(test, a, b, border.cut.into()),
        };
        let order = self.plan.order;
        let scaled = (strength + order.offset.at(depth)) / order.scale;
        let softened = if scaled < -20.0 { scaled } else { scaled.min(500.0).exp().ln_1p().ln() };
        let size = a.mass * b.mass / (a.mass + b.mass);
        let larger = a.mass.max(b.mass);
        // Sizes count from that of a small group, so that the dimension alone moves no rank.
        let sizes = order.size.at(depth) * (size / MERGING.small_group).ln()
            + order.larger.at(depth) * (larger / MERGING.small_group).ln();
        Verdict { evidence, doubt: self.plan.doubt.at(depth), rank: softened + sizes }
    }

    /// How much narrower the cut is than the groups, beyond what is usual, and beyond `luck` times
    /// the usual chance.
    fn neck(&self, a: &Group, b: &Group, cut: f64, depth: f64, luck: f64) -> f64 {
        let (neck, narrow) = (self.plan.neck, a.breadth().min(b.breadth()));
        let [narrower, wider, cut] =
            [narrow, a.breadth().max(b.breadth()), cut].map(|weight| weight + neck.slack);
        (narrower / cut).ln() + neck.skew.at(depth) * (wider / narrower).ln()
            - neck.usual.at(depth)
            - neck.chance.at(depth) * luck / (narrow + 1.0).sqrt()
    }

    /// A neck, a valley or a gap each makes a boundary.
    fn of_points(
        &self,
        test: &Distances,
        a: &Group,
        b: &Group,
        border: &Border,
    ) -> (f64, f64, f64) {
        let (size, texture) = (a.size + b.size, a.texture + b.texture);
        let dimension = size / texture.inverse_dimension.max(1e-9);
        let depth = ((dimension / 2.0).ln() / (test.many_dimensions / 2.0).ln()).clamp(0.0, 1.0);
        let curve = (2.0 - size / texture.inverse_close_dimension.max(1e-9)).clamp(0.0, 1.0);
        // In many dimensions, densities differ enormously within one group, so only lengths count.
        let power = dimension.min(2.0);
        let spacing = (a.texture.spacing / a.size).max(b.texture.spacing / b.size);
        let gap = power * (f64::from(border.gap) - spacing).min(50.0);
        let valley = power * (f64::from(border.saddle) - a.peak.max(b.peak)).min(50.0);

        // The best of n chance boundaries stands out by the root of ln n.
        let slices = (size / (a.breadth() + b.breadth() + 1.0)).ln_1p();
        let places = (slices + test.elsewhere * (self.size / size).ln()).max(0.1) / 2.0;
        let roughness = 2.0 * texture.roughness / texture.inverse_close_dimension.max(1e-9);
        let noise = roughness.clamp(0.05, 1.0).powf(test.roughness);
        let luck = noise * places.sqrt();
        let beyond = |value: f64, [usual, chance, weight]: [f64; 3], luck: f64| {
            weight * (value - usual - chance * luck)
        };
        let kinds = [
            self.neck(a, b, border.cut.into(), depth, luck)
                + test.valley_in_neck * valley.clamp(0.0, 2.0)
                - test.curve * curve,
            beyond(valley, test.valley, luck),
            // A gap is held against the spacing as it varies, which is little in many dimensions.
            beyond(
                gap,
                test.gap,
                (2.0 * power * texture.roughness / size).min(1.0) * places.sqrt().sqrt(),
            ),
        ];
        let strongest = kinds.into_iter().fold(f64::MIN, f64::max);
        let shares = kinds.iter().map(|kind| ((kind - strongest) / test.blend).exp());
        let evidence = strongest + test.blend * shares.sum::<f64>().ln();
        let contrast = power * (a.texture.spacing / a.size - b.texture.spacing / b.size).abs();
        (evidence, evidence + test.contrast * (1.0 - depth) * contrast, depth)
    }

    /// A boundary must be a neck, or any mesh would have many. It must also pay for its own
    /// description, and the smaller group for its place in the graph, or any whisker would count.
    fn of_network(&self, test: &Description, a: &Group, b: &Group, cut: f64) -> (f64, f64, f64) {
        let depth = f64::from(self.small_world);
        let neck = self.neck(a, b, cut, depth, 1.0);
        let profit = |gain: f64, labels: f64, edges: f64| {
            test.weight
                * ((gain.max(0.0) + 0.1) / (test.entropy * labels + 0.5 * edges.ln_1p())).ln()
        };
        let gain = likelihood([a.inside, b.inside], [a.volume, b.volume], cut);
        let apart = profit(gain, entropy(a.size, b.size), a.inside + b.inside + cut);
        let small = if a.size < b.size { a } else { b };
        let (leaving, rest) =
            ((small.volume - 2.0 * small.inside).max(0.0), self.volume - small.volume);
        let is_dense = 2.0 * small.inside * self.volume > small.volume * small.volume;
        let gain =
            likelihood([small.inside, (rest - leaving) / 2.0], [small.volume, rest], leaving);
        let exists = profit(
            gain * f64::from(is_dense),
            entropy(small.size, self.size - small.size),
            self.volume.sqrt(),
        );
        (neck.min(apart).min(exists), neck.min(apart + test.headroom), depth)
    }
}
