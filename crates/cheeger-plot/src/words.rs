//! Numbers and names as people read them.

/// A number for people: whole if it is, else with six significant digits.
pub fn number(value: f64) -> String {
    let rounded = format!("{value:.5e}").parse().unwrap_or(value);
    if value.fract() == 0.0 && value.abs() < 1e15 {
        format!("{}", value + 0.0)
    } else if (1e-4..1e9).contains(&value.abs()) {
        format!("{rounded}")
    } else {
        format!("{rounded:e}")
    }
}

/// A number with three significant digits, for a label.
pub fn brief(value: f64) -> String {
    number(format!("{value:.2e}").parse().unwrap_or(value))
}

/// A count with its noun, which is given for one and for many.
pub fn counted(count: usize, [one, many]: [&str; 2]) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

/// The text, cut to `most` characters.
pub fn clipped(text: &str, most: usize) -> String {
    if text.chars().nth(most).is_none() {
        return text.into();
    }
    text.chars().take(most - 1).chain(['…']).collect()
}
