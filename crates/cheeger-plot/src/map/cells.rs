//! Borders in a picture in which each pixel shows one vertex.

use cheeger::NONE;

/// Whether the pixel at `at` is beside one of another group. `owners` has the vertex of each
/// pixel, or [`NONE`].
pub fn on_border(owners: &[u32], width: usize, at: usize, group: impl Fn(usize) -> u32) -> bool {
    let (x, own) = (at % width, group(owners[at] as usize));
    let beside = [
        (x > 0).then(|| at - 1),
        (x + 1 < width).then_some(at + 1),
        at.checked_sub(width),
        Some(at + width),
    ];
    let mut others = beside.into_iter().flatten().filter_map(|other| owners.get(other));
    others.any(|&other| other != NONE && group(other as usize) != own)
}
