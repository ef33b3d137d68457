//! The embedded font.

use std::sync::LazyLock;

use ab_glyph::{Font, FontRef, OutlineCurve};
use tiny_skia::{Path, PathBuilder};

static FONT: LazyLock<FontRef> =
    LazyLock::new(|| FontRef::try_from_slice(dejavu::sans::regular()).expect("a valid font"));

fn units_per_em() -> f32 {
    FONT.units_per_em().unwrap_or(2048.0)
}

pub fn text_width(text: &str, size: f32) -> f32 {
    let advances = text.chars().map(|letter| FONT.h_advance_unscaled(FONT.glyph_id(letter)));
    advances.sum::<f32>() * size / units_per_em()
}

/// Breaks text at spaces into lines that fit a width.
pub fn wrap(text: &str, size: f32, width: f32) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if text_width(&format!("{line} {word}"), size) <= width => {
                line.extend([" ", word]);
            }
            _ => lines.push(word.into()),
        }
    }
    lines
}

/// The outline of a text whose baseline starts at the origin.
pub fn outline(text: &str, size: f32) -> Option<Path> {
    let (mut path, mut left, scale) = (PathBuilder::new(), 0.0, size / units_per_em());
    for glyph in text.chars().map(|letter| FONT.glyph_id(letter)) {
        let (x, y) = (|p: ab_glyph::Point| left + p.x * scale, |p: ab_glyph::Point| -p.y * scale);
        let mut pen = None;
        for curve in FONT.outline(glyph).map(|outline| outline.curves).unwrap_or_default() {
            let (OutlineCurve::Line(start, end)
            | OutlineCurve::Quad(start, _, end)
            | OutlineCurve::Cubic(start, _, _, end)) = curve;
            if pen.replace(end) != Some(start) {
                path.move_to(x(start), y(start));
            }
            match curve {
                OutlineCurve::Line(..) => path.line_to(x(end), y(end)),
                OutlineCurve::Quad(_, a, _) => path.quad_to(x(a), y(a), x(end), y(end)),
                OutlineCurve::Cubic(_, a, b, _) => {
                    path.cubic_to(x(a), y(a), x(b), y(b), x(end), y(end));
                }
            }
        }
        left += FONT.h_advance_unscaled(glyph) * scale;
    }
    path.finish()
}
