//! Keywords are parsed as the flags of the same names, so defaults and checks exist once.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Arg, Args, Command, FromArgMatches};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;

/// The flag that every call has.
#[derive(Args)]
pub struct Running {
    /// The number of threads [default: all cores]. The result does not depend on it.
    #[arg(long, global = true)]
    pub threads: Option<usize>,
}

/// The flags `T` with those of [`Running`].
pub fn command<T: Args>() -> Command {
    let command = Command::new("cheeger").no_binary_name(true).disable_help_flag(true);
    Running::augment_args(T::augment_args(command))
}

/// The keyword of a flag.
pub fn keyword(flag: &Arg) -> String {
    match (flag.get_long(), flag.get_short()) {
        (Some("as"), _) => "as_".into(),
        (Some(long), _) => long.replace('-', "_"),
        (None, Some(short)) => short.into(),
        (None, None) => flag.get_id().to_string(),
    }
}

fn answers_to(flag: &Arg, name: &str) -> bool {
    let long = name.trim_end_matches('_').replace('_', "-");
    keyword(flag) == name
        || flag.get_long() == Some(&long)
        || flag.get_all_aliases().is_some_and(|aliases| aliases.contains(&&*long))
        || name == "n" && flag.get_short() == Some('n')
}

/// Parses the keywords of the function `name`. `kind` is its subcommand, if it has any.
pub fn parse<T: Args>(
    name: &str,
    kind: Option<&str>,
    keywords: &Bound<'_, PyDict>,
) -> PyResult<(T, Option<usize>)> {
    parse_with_files(name, kind, keywords).map(|(flags, threads, _)| (flags, threads))
}

/// [`parse`], with the files of labels that the keywords name.
pub fn parse_with_files<T: Args>(
    name: &str,
    kind: Option<&str>,
    keywords: &Bound<'_, PyDict>,
) -> PyResult<(T, Option<usize>, Vec<PathBuf>)> {
    let command = command::<T>();
    let inner = kind.and_then(|kind| command.find_subcommand(kind));
    if let (Some(kind), None) = (kind, inner) {
        let kinds: Vec<_> = command.get_subcommands().map(Command::get_name).collect();
        let problem = format!("there is no kind {kind:?}; give one of {}", kinds.join(", "));
        return Err(PyValueError::new_err(problem));
    }
    let flags =
        || inner.into_iter().flat_map(Command::get_arguments).chain(command.get_arguments());
    let mut words: Vec<OsString> = kind.into_iter().map(Into::into).collect();
    let mut positional = vec![OsString::from("--")];
    for (key, value) in keywords {
        let key: String = key.extract()?;
        let Some(flag) = flags().find(|flag| answers_to(flag, &key)) else {
            return Err(PyTypeError::new_err(format!(
                "{name}() got an unexpected keyword argument '{key}'; help(cheeger.{name}) lists them"
            )));
        };
        if value.is_none() {
            continue;
        }
        let mut word = OsString::from(match (flag.get_long(), flag.get_short()) {
            (Some(long), _) => format!("--{long}"),
            (None, Some(short)) => format!("-{short}"),
            (None, None) => {
                positional.push(text(&value)?);
                continue;
            }
        });
        if flag.get_action().takes_values() {
            word.extend(["=".into(), text(&value)?]);
        } else if !value
            .extract::<bool>()
            .map_err(|_| PyTypeError::new_err(format!("{key} is {value:?}; give True or False")))?
        {
            continue;
        }
        words.push(word);
    }
    let matches = command.try_get_matches_from(words.into_iter().chain(positional));
    let parsed = matches.and_then(|matches| {
        let threads = Running::from_arg_matches(&matches)?.threads;
        Ok((T::from_arg_matches(&matches)?, threads, cheeger_cli::LabelSource::files(&matches)))
    });
    parsed.map_err(|error| {
        let message = error.to_string();
        let cause = message.trim_start_matches("error: ").split("\n\nUsage:").next();
        // The value is quoted, and may be a whole array.
        let short = |word: &str| match word.char_indices().nth(60) {
            Some((end, _)) => format!("{}…", &word[..end]),
            None => word.to_owned(),
        };
        let words: Vec<_> = cause.unwrap_or("").split_whitespace().take(60).map(short).collect();
        PyValueError::new_err(words.join(" "))
    })
}

/// A value as it would be typed, with commas between the items of a list.
fn text(value: &Bound<'_, PyAny>) -> PyResult<OsString> {
    if let Ok(path) = value.extract::<PathBuf>() {
        return Ok(path.into());
    }
    let Ok(items) = value.try_iter() else { return value.str()?.extract() };
    let items: PyResult<Vec<String>> = items.map(|item| item?.str()?.extract()).collect();
    Ok(items?.join(",").into())
}
