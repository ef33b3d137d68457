//! Figures as lists of marks, and the back ends that draw them.

mod font;
mod paint;
mod raster;
mod svg;

pub use font::{text_width, wrap};
pub use raster::Raster;
pub use svg::hex;

pub type Rgb = [u8; 3];
/// A place in a figure, from its top left corner.
pub type Point = [f32; 2];

pub const WHITE: Rgb = [255; 3];
pub const INK: Rgb = [28, 30, 34];
pub const GREY: Rgb = [92, 98, 108];
pub const FAINT: Rgb = [226, 229, 234];

/// The colour that lies `share` of the way from one to another.
pub fn mix(from: Rgb, to: Rgb, share: f32) -> Rgb {
    [0, 1, 2].map(|c| (f32::from(from[c]) * (1.0 - share) + f32::from(to[c]) * share + 0.5) as u8)
}

pub fn distance(a: Point, b: Point) -> f32 {
    ((a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)).sqrt()
}

/// A rectangle in a figure.
#[derive(Clone, Copy, Debug)]
pub struct Area {
    pub left: f32,
    pub top: f32,
    pub width: f32,
    pub height: f32,
}

impl Area {
    pub fn new(left: f32, top: f32, width: f32, height: f32) -> Self {
        Self { left, top, width, height }
    }

    pub fn right(&self) -> f32 {
        self.left + self.width
    }

    pub fn bottom(&self) -> f32 {
        self.top + self.height
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Pen {
    pub colour: Rgb,
    pub width: f32,
    pub opacity: f32,
}

impl Pen {
    pub fn solid(colour: Rgb, width: f32) -> Self {
        Self { colour, width, opacity: 1.0 }
    }
}

/// Which point of a text lies at its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anchor {
    Start,
    Middle,
    End,
    /// The middle of a text that reads upwards.
    Upright,
}

#[derive(Clone, Debug)]
pub struct Text {
    pub words: String,
    /// A point of the baseline.
    pub at: Point,
    pub size: f32,
    pub colour: Rgb,
    pub anchor: Anchor,
    /// Whether a white edge sets it off from what lies beneath.
    pub halo: bool,
}

#[derive(Clone, Debug)]
pub enum Mark {
    Box(Area, Rgb),
    Lines(Vec<[Point; 2]>, Pen),
    /// Discs as wide as the pen.
    Dots(Vec<Point>, Pen),
    /// A shape with a dark edge.
    Polygon(Vec<Point>, Rgb),
    Text(Text),
    Pixels(Area, Raster),
    Inset(Point, Figure),
}

/// Marks on a white ground, in the order of drawing.
#[derive(Clone, Debug)]
pub struct Figure {
    pub width: f32,
    pub height: f32,
    pub marks: Vec<Mark>,
}

impl Figure {
    pub fn new(width: f32, height: f32) -> Self {
        Self { width, height, marks: Vec::new() }
    }

    pub fn add(&mut self, mark: Mark) {
        self.marks.push(mark);
    }

    pub fn line(&mut self, from: Point, to: Point, pen: Pen) {
        self.add(Mark::Lines(vec![[from, to]], pen));
    }

    pub fn text(
        &mut self,
        words: impl Into<String>,
        at: Point,
        size: f32,
        colour: Rgb,
        anchor: Anchor,
    ) {
        self.add(Mark::Text(Text { words: words.into(), at, size, colour, anchor, halo: false }));
    }

    /// Writes over other marks.
    pub fn tag(&mut self, words: impl Into<String>, at: Point, size: f32, anchor: Anchor) {
        self.add(Mark::Text(Text {
            words: words.into(),
            at,
            size,
            colour: INK,
            anchor,
            halo: true,
        }));
    }

    /// Draws the mark of a representative.
    pub fn star(&mut self, [x, y]: Point, radius: f32) {
        let corner = |index: u8| {
            let (sin, cos) = (f32::from(index) * std::f32::consts::PI / 5.0).sin_cos();
            let reach = if index.is_multiple_of(2) { radius } else { 0.45 * radius };
            [x + reach * sin, y - reach * cos]
        };
        self.add(Mark::Polygon((0..10).map(corner).collect(), WHITE));
    }

    /// Puts another figure below all that is there.
    pub fn append(&mut self, left: f32, figure: Figure) {
        let top = self.height;
        self.height += figure.height;
        self.add(Mark::Inset([left, top], figure));
    }
}
