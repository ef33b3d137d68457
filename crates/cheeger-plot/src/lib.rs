//! Pictures of a result: a plot as PNG or SVG, and a report in one HTML file.
//!
//! A [`Subject`] is a dataset with what a job found. Nothing is solved here: layouts and bounds
//! come with it, as its [`Evidence`]. It becomes figures, which are lists of marks that one back end
//! paints and another writes as SVG, and a report holds its data for a script to draw. No display
//! and no system font is used, and the bytes are the same at any thread count.

mod answers;
mod axes;
mod charts;
mod draw;
mod map;
mod parts;
mod poster;
mod report;
mod scene;
mod subject;
mod thumbnails;
mod words;

pub use poster::{PlotKind, plot};
pub use report::{Run, report};
pub use scene::own_positions;
pub use subject::{Detail, Evidence, Findings, Subject};
pub use words::number;
