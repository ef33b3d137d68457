//! Messages in the terms of each front.
//!
//! The libraries name an option as `` `name` `` or `` `name=value` ``, and know nothing of flags.

use clap::{Arg, Args, Command};

use crate::Reading;
use crate::commands::{bisect, cluster, compare, generate, order, partition, score, spectrum};

/// Where a user gives options and reads messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Front {
    /// A command line, with flags.
    Shell,
    /// A Python call, with keywords.
    Python,
}

impl Front {
    /// An error or a note, with each option spelled as this front takes it.
    ///
    /// ```
    /// use cheeger_run::Front;
    ///
    /// let message = "pass `as=edges`, or `two_mode`";
    /// assert_eq!(Front::Shell.word(message), "pass --as edges, or --two-mode");
    /// assert_eq!(Front::Python.word(message), "pass as_=\"edges\", or two_mode=True");
    /// ```
    pub fn word(self, message: &str) -> String {
        if !message.contains('`') {
            return message.into();
        }
        let (options, mut worded, mut rest) = (options(), String::new(), message);
        while let Some((before, after)) = rest.split_once('`') {
            worded += before;
            // Any other quotation is the user's own text, and stays.
            let spelled = after.split_once('`').and_then(|(quoted, after)| {
                let (name, value) =
                    quoted.split_once('=').map_or((quoted, None), |(n, value)| (n, Some(value)));
                let option = options.iter().find(|o| keyword(o).trim_end_matches('_') == name)?;
                Some((self.spell(option, value), after))
            });
            let (text, after) = spelled.unwrap_or(("`".into(), after));
            worded += &text;
            rest = after;
        }
        worded + rest
    }

    fn spell(self, option: &Arg, value: Option<&str>) -> String {
        let (name, is_switch) = (keyword(option), !option.get_action().takes_values());
        if self == Self::Shell {
            let flag = option.get_long().map_or(format!("-{name}"), |long| format!("--{long}"));
            return value.map_or(flag.clone(), |value| format!("{flag} {value}"));
        }
        let literal = |item: &str| item.parse().map_or(format!("{item:?}"), |x: u64| x.to_string());
        match value {
            None if is_switch => format!("{name}=True"),
            None => name,
            Some("yes") => format!("{name}=True"),
            Some("no") => format!("{name}=False"),
            Some(list) if option.get_value_delimiter().is_some() => {
                format!("{name}=[{}]", list.split(',').map(literal).collect::<Vec<_>>().join(", "))
            }
            Some(value) => format!("{name}={}", literal(value)),
        }
    }
}

/// An option's name in Python.
pub fn keyword(option: &Arg) -> String {
    match (option.get_long(), option.get_short()) {
        (Some("as"), _) => "as_".into(),
        (Some(long), _) => long.replace('-', "_"),
        (None, Some(short)) => short.into(),
        (None, None) => option.get_id().to_string(),
    }
}

/// The options of all jobs.
fn options() -> Vec<Arg> {
    let jobs: [fn(Command) -> Command; 9] = [
        Reading::augment_args,
        spectrum::Args::augment_args,
        bisect::Args::augment_args,
        cluster::Args::augment_args,
        partition::Args::augment_args,
        order::Args::augment_args,
        score::Args::augment_args,
        compare::Args::augment_args,
        generate::Args::augment_args,
    ];
    let mut options = ["threads", "report", "array"].map(|name| Arg::new(name).long(name)).to_vec();
    for job in jobs.map(|add| add(Command::new(""))) {
        let own = job.get_subcommands().chain([&job]).flat_map(Command::get_arguments);
        options.extend(own.filter(|option| !option.is_positional()).cloned());
    }
    options
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    #[test]
    fn lists_are_spelled_as_lists_and_the_users_own_quotations_stay() {
        let message = "the columns `age` and it`s differ; pass `columns=1,x` or `header=no`";
        let start = "the columns `age` and it`s differ; pass";
        assert_eq!(Front::Shell.word(message), format!("{start} --columns 1,x or --header no"));
        assert_eq!(
            Front::Python.word(message),
            format!("{start} columns=[1, \"x\"] or header=False")
        );
    }

    fn flags_in(path: &Path) -> Vec<String> {
        if let Ok(entries) = path.read_dir() {
            return entries.flat_map(|entry| flags_in(&entry.unwrap().path())).collect();
        }
        let flags: Vec<_> =
            options().iter().filter_map(|o| Some(format!("--{}", o.get_long()?))).collect();
        let text = std::fs::read_to_string(path).unwrap();
        let code = text.lines().filter_map(|line| line.split("//").next());
        code.filter(|line| flags.iter().any(|flag| line.contains(flag))).map(Into::into).collect()
    }

    #[test]
    fn no_message_of_the_libraries_names_a_flag() {
        for library in ["../cheeger/src", "../cheeger-io/src"] {
            assert_eq!(flags_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join(library)), [""; 0]);
        }
    }
}
