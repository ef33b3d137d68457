//! The result of an image, as an image.

use std::io::{self, Write};

use cheeger::NONE;
use png::{BitDepth, ColorType};

use super::colour;
use super::values::ByRow;
use crate::Result;
use crate::error::refuse;

/// Writes a PNG in which each pixel's value is its label: an index into a palette for up to 255
/// labels, and a 16-bit grey for more. Real results are written in colour.
pub fn write_png(out: &mut dyn Write, [width, height]: [usize; 2], rows: &ByRow) -> Result<()> {
    let mut encoder = png::Encoder::new(out, width as u32, height as u32);
    let labels = rows.labels.as_deref();
    let largest = labels
        .map(|labels| labels.iter().copied().filter(|&label| label != NONE).max().unwrap_or(0));
    let left_out = labels.is_some_and(|labels| labels.contains(&NONE));
    let labels = labels.unwrap_or_default().iter();
    let samples: Vec<u8> = match largest {
        None => {
            encoder.set_color(ColorType::Rgb);
            (0..width * height).flat_map(colour::of_rows(rows, width * height)).collect()
        }
        Some(..255) => {
            encoder.set_color(ColorType::Indexed);
            encoder
                .set_palette((0..255).chain([NONE]).flat_map(colour::of_label).collect::<Vec<_>>());
            if left_out {
                encoder.set_trns([vec![255; 255], vec![0]].concat());
            }
            labels.map(|&label| label as u8).collect()
        }
        Some(..0xffff) => {
            encoder.set_depth(BitDepth::Sixteen);
            if left_out {
                encoder.set_trns(vec![0xff; 2]);
            }
            labels.flat_map(|&label| (label as u16).to_be_bytes()).collect()
        }
        Some(_) => refuse!("a PNG holds at most 65535 labels; write .npy instead"),
    };
    let written = encoder
        .write_header()
        .and_then(|mut writer| writer.write_image_data(&samples).and_then(|()| writer.finish()));
    Ok(written.map_err(|error| match error {
        png::EncodingError::IoError(error) => error,
        other => io::Error::other(other),
    })?)
}
