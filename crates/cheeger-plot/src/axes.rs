//! Scales, ticks and the frame of a chart.

use crate::draw::{Anchor, Area, FAINT, Figure, GREY, Pen, Point};
use crate::words::number;

/// The least and the greatest of the finite values, or zeros.
pub fn span(values: impl IntoIterator<Item = f64>) -> [f64; 2] {
    let finite = values.into_iter().filter(|value| value.is_finite());
    finite.map(|x| [x, x]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or_default()
}

/// How values lie along an axis.
#[derive(Clone, Copy, Debug)]
pub struct Scale {
    low: f64,
    high: f64,
    kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Real,
    Whole,
    Logarithmic,
}

impl Scale {
    pub fn exact([low, high]: [f64; 2]) -> Self {
        Self { low, high, kind: Kind::Real }
    }

    /// A scale with a margin around the span.
    pub fn around([low, high]: [f64; 2]) -> Self {
        let size = low.abs().max(high.abs());
        let margin = match high - low {
            _ if size == 0.0 => 1.0,
            length if length <= 1e-12 * size => 0.1 * size,
            length => 0.06 * length,
        };
        Self::exact([low - margin, high + margin])
    }

    pub fn whole(first: usize, last: usize) -> Self {
        Self { low: first as f64 - 0.5, high: last as f64 + 0.5, kind: Kind::Whole }
    }

    /// A scale for a positive span, logarithmic if the span is wide.
    pub fn of_magnitudes([low, high]: [f64; 2]) -> Self {
        if low <= 0.0 || high < 30.0 * low {
            return Self::around([0.0, 1.1 * high]);
        }
        Self { kind: Kind::Logarithmic, ..Self::around([low.log10(), (2.0 * high).log10()]) }
    }

    pub fn reversed(self) -> Self {
        Self { low: self.high, high: self.low, ..self }
    }

    /// How far along the axis a value lies, from 0 to 1.
    pub fn share(&self, value: f64) -> f32 {
        let value = if self.kind == Kind::Logarithmic { value.log10() } else { value };
        let share = (value - self.low) / (self.high - self.low);
        if share.is_nan() { 0.5 } else { share.clamp(0.0, 1.0) as f32 }
    }

    /// About `count` round values, each with its label.
    fn ticks(&self, count: f32) -> impl Iterator<Item = (f64, String)> {
        let [low, high] = span([self.low, self.high]);
        let rough = (high - low) / f64::from(count.max(2.0));
        let rough = if self.kind == Kind::Real { rough } else { rough.max(1.0) };
        let decade = 10f64.powf(rough.log10().floor());
        let factor = [1.0, 2.0, 5.0].into_iter().find(|factor| 1.3 * factor * decade >= rough);
        let step = factor.unwrap_or(10.0) * decade;
        let first = (low / step).ceil();
        let values = (0..20).map(move |index| (first + f64::from(index)) * step);
        values.take_while(move |&value| value <= high).map(move |value| {
            let value = if self.kind == Kind::Logarithmic { 10f64.powf(value) } else { value };
            // Six digits do not tell apart the ticks of a narrow range far from zero.
            let crowded = self.kind == Kind::Real && step < 1e-5 * value.abs() && step > 1e-12;
            let decimals = (-step.log10()).ceil().max(0.0) as usize;
            (value, if crowded { format!("{value:.decimals$}") } else { number(value) })
        })
    }
}

/// Two scales over an area.
#[derive(Clone, Copy, Debug)]
pub struct Axes {
    pub area: Area,
    pub x: Scale,
    pub y: Scale,
}

impl Axes {
    /// The room that the labels need on the left and below.
    pub const MARGINS: [f32; 2] = [76.0, 46.0];

    pub fn place(&self, x: f64, y: f64) -> Point {
        let Self { area, .. } = self;
        [area.left + area.width * self.x.share(x), area.bottom() - area.height * self.y.share(y)]
    }

    /// Draws the frame, the ticks and the titles of both axes.
    pub fn draw(&self, figure: &mut Figure, [x_title, y_title]: [&str; 2], grid: bool) {
        let (area, pen, faint) = (self.area, Pen::solid(GREY, 0.8), Pen::solid(FAINT, 0.8));
        for (value, label) in self.x.ticks(area.width / 85.0) {
            let [x, _] = self.place(value, 0.0);
            figure.line([x, area.bottom()], [x, area.bottom() + 4.0], pen);
            figure.text(label, [x, area.bottom() + 18.0], 11.0, GREY, Anchor::Middle);
        }
        for (value, label) in self.y.ticks(area.height / 45.0) {
            let [_, y] = self.place(0.0, value);
            if grid {
                figure.line([area.left, y], [area.right(), y], faint);
            }
            figure.line([area.left - 4.0, y], [area.left, y], pen);
            figure.text(label, [area.left - 7.0, y + 4.0], 11.0, GREY, Anchor::End);
        }
        figure.line([area.left, area.top], [area.left, area.bottom()], pen);
        figure.line([area.left, area.bottom()], [area.right(), area.bottom()], pen);
        let middle = [area.left + area.width / 2.0, area.top + area.height / 2.0];
        figure.text(x_title, [middle[0], area.bottom() + 38.0], 12.0, GREY, Anchor::Middle);
        figure.text(y_title, [area.left - 62.0, middle[1]], 12.0, GREY, Anchor::Upright);
    }
}
