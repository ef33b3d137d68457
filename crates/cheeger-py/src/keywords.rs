//! Keywords become a job's typed options. Their names, choices and conflicts are read from the
//! definitions that give the command its flags, and their defaults are the options' own.

use std::any::TypeId;
use std::path::PathBuf;

use cheeger::Laplacian;
use cheeger_run::{Front, LabelSource, keyword};
use clap::{Arg, ArgAction, Args, Command};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

/// The option that every call has.
#[derive(Args)]
struct Running {
    /// The number of threads [default: all cores]. The result does not depend on it.
    #[arg(long)]
    threads: Option<usize>,
}

/// The definitions of the options `T`, with those of [`Running`].
pub fn command<T: Args>() -> Command {
    Running::augment_args(T::augment_args(Command::new("cheeger")))
}

/// What the keywords of a call say.
pub struct Parsed<T> {
    pub options: T,
    pub threads: Option<usize>,
    /// The files of labels that they name.
    pub label_files: Vec<PathBuf>,
}

fn answers_to(option: &Arg, name: &str) -> bool {
    let long = name.trim_end_matches('_').replace('_', "-");
    keyword(option) == name
        || option.get_long() == Some(&long)
        || option.get_all_aliases().is_some_and(|aliases| aliases.contains(&&*long))
        || name == "n" && option.get_short() == Some('n')
}

/// Reads the keywords of the function `name`. `kind` is its variant, if it has any.
pub fn parse<T: Args + DeserializeOwned>(
    name: &str,
    kind: Option<&str>,
    keywords: &Bound<'_, PyDict>,
) -> PyResult<Parsed<T>> {
    let command = command::<T>();
    let inner = kind.and_then(|kind| command.find_subcommand(kind));
    if let (Some(kind), None) = (kind, inner) {
        let kinds: Vec<_> = command.get_subcommands().map(Command::get_name).collect();
        let problem = format!("there is no kind {kind:?}; give one of {}", kinds.join(", "));
        return Err(PyValueError::new_err(problem));
    }
    let known =
        || inner.into_iter().flat_map(Command::get_arguments).chain(command.get_arguments());
    let (mut fields, mut given, mut label_files) = (Map::new(), Vec::new(), Vec::new());
    for (key, value) in keywords {
        let key: String = key.extract()?;
        let Some(option) = known().find(|option| answers_to(option, &key)) else {
            return Err(PyTypeError::new_err(format!(
                "{name}() got an unexpected keyword argument '{key}'; help(cheeger.{name}) lists them"
            )));
        };
        if value.is_none() {
            continue;
        }
        let value = typed(option, &value)?;
        if value != false {
            given.push(option);
        }
        label_files.extend(value.as_str().filter(|_| holds::<LabelSource>(option)).map(Into::into));
        fields.insert(option.get_id().to_string(), value);
    }
    if let Some(lacking) = known().find(|o| o.is_required_set() && !given.contains(o)) {
        return Err(PyValueError::new_err(format!("{name}() needs {}=", keyword(lacking))));
    }
    for &option in given.iter().filter(|&&option| command.get_arguments().any(|o| o == option)) {
        let rivals = command.get_arg_conflicts_with(option);
        if let Some(rival) = rivals.into_iter().find(|rival| given.contains(rival)) {
            let (one, other) = (keyword(option), keyword(rival));
            return Err(PyValueError::new_err(format!("{one} and {other} conflict; give one")));
        }
    }
    let threads = fields.get("threads").and_then(Value::as_u64).map(|count| count as usize);
    if let Some(kind) = kind {
        fields.insert("kind".into(), json!({ kind: fields }));
    }
    let options = serde_json::from_value(fields.into())
        .map_err(|error| PyValueError::new_err(Front::Python.word(&error.to_string())))?;
    Ok(Parsed { options, threads, label_files })
}

fn holds<T: 'static>(option: &Arg) -> bool {
    option.get_value_parser().type_id() == TypeId::of::<T>()
}

/// A value as its option's field takes it.
fn typed(option: &Arg, value: &Bound<'_, PyAny>) -> PyResult<Value> {
    let is_list = matches!(option.get_action(), ArgAction::Append) || holds::<Vec<usize>>(option);
    if !is_list {
        return item(option, value);
    }
    let items: PyResult<Vec<_>> = match (value.is_instance_of::<PyString>(), value.try_iter()) {
        (true, _) if option.get_value_delimiter().is_some() => {
            value.call_method1("split", (",",))?.try_iter()?.collect()
        }
        (false, Ok(items)) => items.collect(),
        _ => Ok(vec![value.clone()]),
    };
    items?.iter().map(|value| item(option, value)).collect()
}

fn item(option: &Arg, value: &Bound<'_, PyAny>) -> PyResult<Value> {
    let refusal = |wanted: &str| {
        // The value may be a whole array.
        let shown: String = format!("{value:?}").chars().take(60).collect();
        format!("{} is {shown}; give {wanted}", keyword(option))
    };
    let refuse = |wanted: &str| PyValueError::new_err(refusal(wanted));
    if !option.get_action().takes_values() || holds::<bool>(option) {
        let switch = value.extract::<bool>().map(Value::from);
        return switch.map_err(|_| PyTypeError::new_err(refusal("True or False")));
    }
    if holds::<f64>(option) {
        let number = value.extract::<f64>().ok().filter(|number| number.is_finite());
        return number.map(Value::from).ok_or_else(|| refuse("a finite number"));
    }
    if holds::<PathBuf>(option) || holds::<LabelSource>(option) {
        let path = value.extract::<PathBuf>().ok();
        let text = path.as_ref().and_then(|path| path.to_str());
        return text.map(Value::from).ok_or_else(|| refuse("a path in Unicode"));
    }
    let choices = option.get_possible_values();
    if !choices.is_empty() {
        let text = value.str()?.to_string();
        let names = || choices.iter().map(|choice| choice.get_name()).collect::<Vec<_>>();
        let choice = choices.iter().find(|choice| choice.matches(&text, true));
        let choice = choice.ok_or_else(|| refuse(&format!("one of {}", names().join(", "))))?;
        return Ok(choice.get_name().into());
    }
    if holds::<String>(option) || holds::<Laplacian>(option) {
        return Ok(value.str()?.to_string().into());
    }
    value.extract::<u64>().map(Value::from).map_err(|_| refuse("a whole number of 0 or more"))
}
