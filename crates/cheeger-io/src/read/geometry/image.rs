//! PNG and JPEG images.

use std::io::Cursor;

use cheeger::construct::Image;
use cheeger::{Coordinates, Points};
use image::{DynamicImage, ImageDecoder, ImageReader};

use crate::error::refuse;
use crate::{Error, Input, ReadOptions, Result, Role};

const MAX_PIXELS: u64 = 1 << 26;

fn damaged(error: impl std::fmt::Display) -> Error {
    Error::refused(format!("the image cannot be decoded ({error}); save it again as PNG or JPEG"))
}

fn check_size(width: u32, height: u32) -> Result<()> {
    if u64::from(width) * u64::from(height) > MAX_PIXELS {
        refuse!(
            "the image has {width} × {height} pixels, above the limit of {MAX_PIXELS}; scale it down"
        );
    }
    Ok(())
}

/// Blackens what is transparent, so that a colour that cannot be seen makes no edge.
fn premultiply<T: Copy>(samples: &mut [T], channels: usize, scale: impl Fn(T, T) -> T) {
    for pixel in samples.chunks_mut(channels).filter(|_| channels.is_multiple_of(2)) {
        let (colours, alpha) = pixel.split_at_mut(channels - 1);
        colours.iter_mut().for_each(|colour| *colour = scale(*colour, alpha[0]));
    }
}

/// Whether a JPEG's segments lead to its end marker, as the decoder fills in what a file lacks.
/// Cameras put anything after that marker.
fn jpeg_ends(mut bytes: &[u8]) -> bool {
    while let Some(at) = memchr::memchr(0xff, bytes) {
        let length = match bytes[at + 1..] {
            [0xd9, ..] => return true,
            [0 | 1 | 0xd0..=0xd8 | 0xff, ..] => 1,
            [_, high, low, ..] => 2 + usize::from(u16::from_be_bytes([high, low])),
            _ => return false,
        };
        bytes = bytes.get(at + length..).unwrap_or_default();
    }
    false
}

pub fn read(bytes: &[u8], options: &ReadOptions) -> Result<Input<'static>> {
    let mut decoder = ImageReader::new(Cursor::new(bytes))
        .with_guessed_format()?
        .into_decoder()
        .map_err(damaged)?;
    check_size(decoder.dimensions().0, decoder.dimensions().1)?;
    // Each block of 64 pixels takes at least a bit.
    let (width, height) = decoder.dimensions();
    let is_filled = u64::from(width) * u64::from(height) <= 512 * bytes.len() as u64;
    if bytes.starts_with(b"\xff\xd8") && !(jpeg_ends(bytes) && is_filled) {
        refuse!("the image is cut short; copy it again");
    }
    let orientation = decoder.orientation().map_err(damaged)?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(damaged)?;
    image.apply_orientation(orientation);
    let (width, channels) = (image.width() as usize, usize::from(image.color().channel_count()));
    let samples: Coordinates = if let Some(deep) = image.as_flat_samples_u16() {
        let mut samples: Vec<_> =
            deep.samples.iter().map(|&sample| f32::from(sample) / 257.0).collect();
        premultiply(&mut samples, channels, |colour, alpha| colour * alpha / 255.0);
        samples.into()
    } else {
        let mut samples = image.into_bytes();
        premultiply(&mut samples, channels, |colour, alpha| {
            (u16::from(colour) * u16::from(alpha) / 255) as u8
        });
        samples.into()
    };
    let pixels = Points::new(samples, channels)?;
    Ok(match options.role {
        Some(Role::Points) => Input::from_points(pixels),
        _ => Input::from_image(Image::new(pixels, width)?),
    })
}

/// The palette index or grey value of each pixel of a label image, and -1 where a palette entry
/// or the grey is marked as transparent; and the height and width.
pub fn read_labels(bytes: &[u8]) -> Result<(Vec<f64>, [usize; 2])> {
    let mut reader = png::Decoder::new(Cursor::new(bytes)).read_info().map_err(damaged)?;
    let png::Info { width, height, color_type, bit_depth, trns, .. } = reader.info().clone();
    check_size(width, height)?;
    if color_type.samples() != 1 {
        refuse!(
            "the image has several channels; save the labels as grey values or palette indices"
        );
    }
    let mut samples = vec![0; reader.output_buffer_size().unwrap_or(0)];
    let (line, bits) =
        (reader.next_frame(&mut samples).map_err(damaged)?.line_size, bit_depth as usize);
    let sample = |row: &[u8], x: usize| match bits {
        16 => usize::from(row[2 * x]) << 8 | usize::from(row[2 * x + 1]),
        _ => usize::from(row[x * bits / 8]) >> (8 - bits - x * bits % 8) & ((1 << bits) - 1),
    };
    let transparent = |value: usize| match (color_type, trns.as_deref()) {
        (png::ColorType::Indexed, Some(alpha)) => alpha.get(value) == Some(&0),
        (_, grey) => grey.is_some_and(|grey| {
            value == grey.iter().fold(0, |sum, &byte| sum << 8 | usize::from(byte))
        }),
    };
    let values =
        samples.chunks(line).flat_map(|row| (0..width as usize).map(move |x| sample(row, x)));
    let values = values.map(|value| if transparent(value) { -1.0 } else { value as f64 });
    Ok((values.collect(), [height as usize, width as usize]))
}
