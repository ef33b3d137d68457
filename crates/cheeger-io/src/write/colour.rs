//! The colour of each row of a result.

use cheeger::NONE;

use super::values::ByRow;

const LEFT_OUT: [u8; 3] = [128; 3];

/// A colour for each label: those of Okabe and Ito, which colour-blind readers tell apart, and
/// then an even spread over the colour cube.
pub fn of_label(label: u32) -> [u8; 3] {
    const FIRST: [u32; 7] = [0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0x56b4e9, 0xd55e00, 0xf0e442];
    // The powers of the inverse of the root of x⁴ = x + 1 give steps that never fall into line.
    const STEPS: [f64; 3] = [0.819_172_513_4, 0.671_043_606_7, 0.549_700_477_9];
    match FIRST.get(label as usize) {
        Some(code) => [16, 8, 0].map(|shift| (code >> shift) as u8),
        None if label == NONE => LEFT_OUT,
        None => STEPS.map(|step| (30.0 + 215.0 * (step * f64::from(label)).fract()) as u8),
    }
}

/// The colour of each of `count` rows: by label, or else from blue to orange by the second real
/// column, which is the Fiedler vector of a spectrum.
pub fn of_rows(rows: &ByRow, count: usize) -> impl Fn(usize) -> [u8; 3] + Sync {
    let value =
        |row| rows.reals(row).get(1).or(rows.reals(row).first()).copied().unwrap_or(f64::NAN);
    let largest = (0..count).map(|row| value(row).abs()).fold(f64::MIN_POSITIVE, f64::max);
    move |row| match (&rows.labels, value(row) / largest) {
        (Some(labels), _) => of_label(labels[row]),
        (None, share) if share.is_nan() => LEFT_OUT,
        (None, share) => of_label(u32::from(share > 0.0))
            .map(|end| (255.0 - (255.0 - f64::from(end)) * share.abs()) as u8),
    }
}
