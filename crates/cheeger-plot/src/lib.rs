//! Pictures of a result: a plot as PNG or SVG, and a report in one HTML file.
//!
//! A [`Subject`] is a dataset with what a job found. It becomes figures, which are lists of marks
//! that one back end paints and another writes as SVG. No display and no system font is used, and
//! the bytes are the same at any thread count.

mod axes;
mod charts;
mod draw;
mod layout;
mod map;
mod parts;
mod poster;
mod report;
mod subject;
mod thumbnails;
mod words;

pub use poster::{PlotKind, plot};
pub use report::{Run, report};
pub use subject::{Detail, Findings, Subject};
pub use words::number;
