//! Borders between the parts of a picture in which each pixel shows one vertex.

use cheeger::NONE;

use crate::Subject;

/// Whether the pixel at `at` is beside one of another part. `owners` has the vertex of each
/// pixel, or [`NONE`].
pub fn on_border(subject: &Subject, owners: &[u32], width: usize, at: usize) -> bool {
    let (x, own) = (at % width, subject.label(owners[at] as usize));
    let beside = [
        (x > 0).then(|| at - 1),
        (x + 1 < width).then_some(at + 1),
        at.checked_sub(width),
        Some(at + width),
    ];
    let mut others = beside.into_iter().flatten().filter_map(|other| owners.get(other));
    others.any(|&other| other != NONE && subject.label(other as usize) != own)
}
