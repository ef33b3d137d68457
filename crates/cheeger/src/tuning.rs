//! The numbers that steer a method and are the same for every input.

use serde::{Serialize, Serializer};
use serde_json::Value;

/// The sections of one [`tuning!`], by name. They are built only if a result is written.
pub type Sections = fn() -> Vec<(&'static str, Value)>;

/// The fixed part of a plan. It is seen by serialising it, and its keys may change between releases.
#[derive(Clone, Debug, Default)]
pub struct Tuning(pub(crate) Vec<Sections>);

impl Serialize for Tuning {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let sections = self.0.iter().flat_map(|sections| sections());
        serializer.collect_map(sections.map(|(name, values)| (name.to_lowercase(), values)))
    }
}

/// Declares a constant for each section of settings, and `TUNING`, which lists them for a result.
macro_rules! tuning {
    ($($name:ident: $section:ident { $($(#[$reason:meta])* $field:ident: $kind:ty = $value:expr,)+ })+) => {
        pub mod sections {
            $(
                #[derive(serde::Serialize)]
                pub struct $section { $($(#[$reason])* pub $field: $kind,)+ }
            )+
        }
        $(pub const $name: sections::$section = sections::$section { $($field: $value,)+ };)+
        pub const TUNING: $crate::tuning::Sections =
            || vec![$((stringify!($name), serde_json::json!($name))),+];
    };
}
pub(crate) use tuning;
