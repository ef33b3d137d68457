//! Components side by side.

use super::{Layout, extent};

/// Gives each layout room in proportion to its vertices, in columns from the left. The largest
/// comes first.
pub fn arrange(layouts: &mut [Layout]) {
    const GAP: f32 = 1.5;
    let side = |layout: &Layout| GAP * ((layout.positions.len() as f32).sqrt() - 1.0);
    let room: f32 = layouts.iter().map(|layout| (side(layout) + GAP).powi(2)).sum();
    let height = (0.8 * room.sqrt()).max(side(&layouts[0]));
    let (mut left, mut right, mut top) = (0.0, 0.0f32, 0.0);
    for layout in layouts {
        let [x, y] = [0, 1].map(|axis| extent(&layout.positions, axis));
        let scale = side(layout) / (x[1] - x[0]).max(y[1] - y[0]).max(f32::MIN_POSITIVE);
        let size = [x, y].map(|[low, high]| (high - low) * scale);
        if top + size[1] > height && top > 0.0 {
            (left, top) = (right, 0.0);
        }
        for place in &mut layout.positions {
            *place = [
                left + (place[0] - x[0]) * scale,
                (place[1] - y[1]) * scale - top,
                place[2] * scale,
            ];
        }
        let gap = GAP + 0.04 * size[0];
        (right, top) = (right.max(left + size[0] + gap), top + size[1] + gap);
    }
}
