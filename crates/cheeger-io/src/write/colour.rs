//! The one palette of coloured outputs, plots and reports.

use cheeger::NONE;

use super::values::ByRow;

const LEFT_OUT: [u8; 3] = [128; 3];

/// Colours that colour-blind readers tell apart: seven of Okabe and Ito's, and three of Tol's.
const FIRST: [u32; 10] = [
    0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0x56b4e9, 0xd55e00, 0xf0e442, 0x332288, 0x882255,
    0x999933,
];

/// How many labels have a colour that is safe for colour-blind readers.
pub const SAFE: usize = FIRST.len();

/// A colour for each label: the safe ones, and then an even spread over the colour cube.
pub fn of_label(label: u32) -> [u8; 3] {
    // The powers of the inverse of the root of x⁴ = x + 1 give steps that never fall into line.
    const STEPS: [f64; 3] = [0.819_172_513_4, 0.671_043_606_7, 0.549_700_477_9];
    match FIRST.get(label as usize) {
        Some(code) => [16, 8, 0].map(|shift| (code >> shift) as u8),
        None if label == NONE => LEFT_OUT,
        None => STEPS.map(|step| (30.0 + 215.0 * (step * f64::from(label)).fract()) as u8),
    }
}

/// From blue at −1 through pale grey to orange at 1.
pub fn of_share(share: f64) -> [u8; 3] {
    const MIDDLE: f64 = 228.0;
    if share.is_nan() {
        return LEFT_OUT;
    }
    of_label(u32::from(share > 0.0))
        .map(|end| (MIDDLE + (f64::from(end) - MIDDLE) * share.abs()) as u8)
}

/// The colour of each of `count` rows: by label, or else from blue to orange by the second real
/// column, which is the Fiedler vector of a spectrum.
pub(super) fn of_rows(rows: &ByRow, count: usize) -> impl Fn(usize) -> [u8; 3] + Sync {
    let value =
        |row| rows.reals(row).get(1).or(rows.reals(row).first()).copied().unwrap_or(f64::NAN);
    let largest = (0..count).map(|row| value(row).abs()).fold(f64::MIN_POSITIVE, f64::max);
    move |row| match &rows.labels {
        Some(labels) => of_label(labels[row]),
        None => of_share(value(row) / largest),
    }
}
