//! A figure as SVG.

use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use minijinja::HtmlEscape;

use super::{Anchor, Area, Figure, INK, Mark, Pen, Rgb, Text};

pub fn hex([red, green, blue]: Rgb) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// Text that stays text. XML cannot hold control characters, even as references.
fn escaped(text: &str) -> String {
    let barred = |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}');
    HtmlEscape(&text.replace(barred, "\u{fffd}")).to_string()
}

impl Figure {
    /// An `svg` element, with a description for those who cannot see it.
    pub fn svg(&self, description: &str) -> io::Result<String> {
        let (mut out, Self { width, height, .. }) = (Vec::new(), self);
        writeln!(
            out,
            r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" role="img" aria-label="{}" font-family="DejaVu Sans,Verdana,sans-serif" stroke-linecap="round" stroke-linejoin="round"><rect width="{width}" height="{height}" fill="#fff"/>"##,
            escaped(description)
        )?;
        self.marks.iter().try_for_each(|mark| write_mark(&mut out, mark))?;
        writeln!(out, "</svg>")?;
        String::from_utf8(out).map_err(io::Error::other)
    }
}

fn extent(Area { left, top, width, height }: &Area) -> String {
    format!(r#"x="{left:.1}" y="{top:.1}" width="{width:.1}" height="{height:.1}""#)
}

fn write_strokes(
    out: &mut Vec<u8>,
    pen: &Pen,
    steps: impl Iterator<Item = String>,
) -> io::Result<()> {
    let mut steps = steps.peekable();
    // A path has one opacity however often it crosses itself, so faint lines go in small batches.
    let batch = if pen.opacity < 1.0 { 16 } else { usize::MAX };
    let (colour, Pen { width, opacity, .. }) = (hex(pen.colour), pen);
    write!(
        out,
        r#"<g stroke="{colour}" stroke-width="{width:.2}" stroke-opacity="{opacity:.2}">"#
    )?;
    while steps.peek().is_some() {
        write!(out, r#"<path d="{}"/>"#, steps.by_ref().take(batch).collect::<String>())?;
    }
    writeln!(out, "</g>")
}

fn write_mark(out: &mut Vec<u8>, mark: &Mark) -> io::Result<()> {
    match mark {
        Mark::Box(area, colour) => {
            writeln!(out, r#"<rect {} fill="{}"/>"#, extent(area), hex(*colour))
        }
        Mark::Lines(lines, pen) => {
            let steps =
                lines.iter().map(|[[x, y], [u, v]]| format!("M{x:.1} {y:.1} {u:.1} {v:.1}"));
            write_strokes(out, pen, steps)
        }
        // A stroke's round cap is the disc, which can then keep its size under zoom.
        Mark::Dots(dots, pen) => {
            write_strokes(out, pen, dots.iter().map(|[x, y]| format!("M{x:.1} {y:.1}h.01")))
        }
        Mark::Polygon(corners, colour) => {
            let corners: String = corners.iter().map(|[x, y]| format!("{x:.1},{y:.1} ")).collect();
            let (fill, edge) = (hex(*colour), hex(INK));
            writeln!(out, r#"<polygon points="{corners}" fill="{fill}" stroke="{edge}"/>"#)
        }
        Mark::Text(Text { words, at: [x, y], size, colour, anchor, halo }) => {
            write!(
                out,
                r#"<text x="{x:.1}" y="{y:.1}" font-size="{size}" fill="{}""#,
                hex(*colour)
            )?;
            match anchor {
                Anchor::Start => {}
                Anchor::Middle => write!(out, r#" text-anchor="middle""#)?,
                Anchor::End => write!(out, r#" text-anchor="end""#)?,
                Anchor::Upright => {
                    write!(out, r#" text-anchor="middle" transform="rotate(-90 {x:.1} {y:.1})""#)?;
                }
            }
            if *halo {
                write!(out, r##" stroke="#fff" stroke-width="3" paint-order="stroke""##)?;
            }
            writeln!(out, ">{}</text>", escaped(words))
        }
        Mark::Pixels(area, raster) => {
            let coarse = (raster.width as f32) < area.width;
            writeln!(
                out,
                r#"<image {} preserveAspectRatio="none"{} href="data:image/png;base64,{}"/>"#,
                extent(area),
                if coarse { r#" style="image-rendering:pixelated""# } else { "" },
                BASE64_STANDARD.encode(raster.png()?)
            )
        }
        Mark::Inset([x, y], figure) => {
            writeln!(out, r#"<g transform="translate({x:.1} {y:.1})">"#)?;
            figure.marks.iter().try_for_each(|mark| write_mark(out, mark))?;
            writeln!(out, "</g>")
        }
    }
}
