//! A figure as PNG.

use std::io;

use tiny_skia::{
    Color, FillRule, LineCap, LineJoin, Paint, Path, PathBuilder, Pixmap, Rect, Stroke, Transform,
};

use super::{Anchor, Area, Figure, INK, Mark, Pen, Raster, Rgb, Text, WHITE, font};

/// Pixels for each unit of a figure.
const SCALE: f32 = 2.0;

impl Figure {
    pub fn png(&self) -> io::Result<Vec<u8>> {
        let [width, height] = [self.width, self.height].map(|length| (length * SCALE) as u32);
        let mut canvas = Pixmap::new(width, height).ok_or(io::Error::other("an empty figure"))?;
        canvas.fill(Color::WHITE);
        Painter { canvas: &mut canvas, place: Transform::from_scale(SCALE, SCALE) }.figure(self);
        let pixels = canvas.pixels().iter().map(|p| [p.red(), p.green(), p.blue()]).collect();
        Raster { width: width as usize, height: height as usize, pixels }.png()
    }
}

struct Painter<'a> {
    canvas: &'a mut Pixmap,
    place: Transform,
}

fn paint([red, green, blue]: Rgb, opacity: f32) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color_rgba8(red, green, blue, (255.0 * opacity) as u8);
    paint
}

impl Painter<'_> {
    fn figure(&mut self, figure: &Figure) {
        figure.marks.iter().for_each(|mark| _ = self.mark(mark));
    }

    /// Gives `None` for a mark without extent.
    fn mark(&mut self, mark: &Mark) -> Option<()> {
        match mark {
            Mark::Box(area, colour) => {
                let rect = Rect::from_xywh(area.left, area.top, area.width, area.height)?;
                self.fill(&PathBuilder::from_rect(rect), *colour, 1.0);
            }
            // One path for many long lines would be scanned in quadratic time.
            Mark::Lines(lines, pen) => lines.iter().for_each(|&[from, to]| {
                let mut path = PathBuilder::new();
                path.move_to(from[0], from[1]);
                path.line_to(to[0], to[1]);
                path.finish().inspect(|path| self.stroke(path, *pen));
            }),
            Mark::Dots(dots, pen) => dots
                .iter()
                .filter_map(|&[x, y]| PathBuilder::from_circle(x, y, pen.width / 2.0))
                .for_each(|disc| self.fill(&disc, pen.colour, pen.opacity)),
            Mark::Polygon(corners, colour) => {
                let (mut path, &[x, y]) = (PathBuilder::new(), corners.first()?);
                path.move_to(x, y);
                corners[1..].iter().for_each(|&[x, y]| path.line_to(x, y));
                path.close();
                let path = path.finish()?;
                self.fill(&path, *colour, 1.0);
                self.stroke(&path, Pen::solid(INK, 1.0));
            }
            Mark::Text(text) => self.text(text)?,
            Mark::Pixels(area, raster) => self.pixels(area, raster),
            Mark::Inset([x, y], figure) => {
                Painter { canvas: self.canvas, place: self.place.pre_translate(*x, *y) }
                    .figure(figure);
            }
        }
        Some(())
    }

    fn fill(&mut self, path: &Path, colour: Rgb, opacity: f32) {
        self.canvas.fill_path(path, &paint(colour, opacity), FillRule::Winding, self.place, None);
    }

    fn stroke(&mut self, path: &Path, Pen { colour, width, opacity }: Pen) {
        let stroke = Stroke {
            width,
            line_cap: LineCap::Round,
            line_join: LineJoin::Round,
            ..Stroke::default()
        };
        self.canvas.stroke_path(path, &paint(colour, opacity), &stroke, self.place, None);
    }

    fn text(&mut self, text: &Text) -> Option<()> {
        let (back, turn) = match text.anchor {
            Anchor::Start => (0.0, 0.0),
            Anchor::Middle => (0.5, 0.0),
            Anchor::End => (1.0, 0.0),
            Anchor::Upright => (0.5, -90.0),
        };
        let place = Transform::from_translate(text.at[0], text.at[1])
            .pre_rotate(turn)
            .pre_translate(-back * font::text_width(&text.words, text.size), 0.0);
        let path = font::outline(&text.words, text.size)?.transform(place)?;
        if text.halo {
            self.stroke(&path, Pen::solid(WHITE, 3.0));
        }
        self.fill(&path, text.colour, 1.0);
        Some(())
    }

    /// Copies the nearest pixel, so that cells and small images stay sharp.
    fn pixels(&mut self, area: &Area, raster: &Raster) {
        let left = (area.left * SCALE + self.place.tx).round() as usize;
        let top = (area.top * SCALE + self.place.ty).round() as usize;
        let [width, height] = [area.width, area.height].map(|length| (length * SCALE) as usize);
        let stride = self.canvas.width() as usize * 4;
        for (y, row) in self.canvas.data_mut().chunks_mut(stride).skip(top).take(height).enumerate()
        {
            let source = &raster.pixels[y * raster.height / height * raster.width..];
            for (x, pixel) in row.chunks_mut(4).skip(left).take(width).enumerate() {
                pixel[..3].copy_from_slice(&source[x * raster.width / width]);
            }
        }
    }
}
