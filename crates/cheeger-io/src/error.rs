//! Why a file could not be read or written.

use std::{fmt, io};

/// The result of reading or writing.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The kinds of failure that a caller treats differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input was refused, or the job failed.
    Refused,
    /// An option is outside its range, or contradicts another.
    Usage,
    /// The operating system refused.
    System(io::ErrorKind),
    /// The job needs more memory than is free.
    Memory,
    /// The job was cancelled.
    Cancelled,
}

/// A failure with its file, line, cause and remedy.
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    file: Option<String>,
    line: Option<u64>,
    /// The vertex that `problem` is said of, until its id is known.
    vertex: Option<usize>,
    problem: String,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, problem: impl Into<String>) -> Self {
        let problem = problem.into();
        Self(Box::new(Details { kind, file: None, line: None, vertex: None, problem }))
    }

    /// A refused input. The message gives the cause and the remedy.
    pub fn refused(problem: impl Into<String>) -> Self {
        Self::new(ErrorKind::Refused, problem)
    }

    /// A wrong option. The message gives the cause and the remedy.
    pub fn usage(problem: impl Into<String>) -> Self {
        Self::new(ErrorKind::Usage, problem)
    }

    /// What kind of failure it is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Names the line, counted from 1, unless one is named already.
    #[must_use]
    pub fn at_line(mut self, line: u64) -> Self {
        self.0.line.get_or_insert(line);
        self
    }

    /// Names the file, unless one is named already.
    #[must_use]
    pub fn in_file(mut self, file: impl fmt::Display) -> Self {
        self.0.file.get_or_insert_with(|| file.to_string());
        self
    }

    pub(crate) fn with_vertex_name(mut self, name: impl Fn(usize) -> String) -> Self {
        if let Some(vertex) = self.0.vertex.take() {
            self.0.problem = format!("vertex {} {}", name(vertex), self.0.problem);
        }
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { file, line, vertex, problem, .. } = &*self.0;
        match (file.as_deref().filter(|file| !file.is_empty()), line) {
            (Some(file), Some(line)) => write!(out, "{file}, line {line}: ")?,
            (Some(file), None) => write!(out, "{file}: ")?,
            (None, Some(line)) => write!(out, "line {line}: ")?,
            (None, None) => {}
        }
        if let Some(vertex) = vertex {
            write!(out, "vertex {vertex} ")?;
        }
        out.write_str(problem)
    }
}

impl std::error::Error for Error {}

impl From<cheeger::Error> for Error {
    fn from(error: cheeger::Error) -> Self {
        match error {
            cheeger::Error::Option(_) | cheeger::Error::OutOfRange { .. } => {
                Self::usage(error.to_string())
            }
            cheeger::Error::Cancelled => Self::new(ErrorKind::Cancelled, "cancelled"),
            cheeger::Error::Memory { message, .. } => Self::new(ErrorKind::Memory, message),
            cheeger::Error::Vertex { vertex, problem } => {
                let mut error = Self::refused(problem);
                error.0.vertex = Some(vertex);
                error
            }
            other => Self::refused(other.to_string()),
        }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        use io::ErrorKind::*;
        // Readers and writers of this crate pass their own errors through `io::Error`.
        let error = match error.downcast::<Self>() {
            Ok(own) => return own,
            Err(error) => error,
        };
        let remedy = match error.kind() {
            UnexpectedEof | InvalidData | InvalidInput => {
                return Self::refused(format!(
                    "the file is cut short or damaged ({error}); copy or export it again"
                ));
            }
            NotFound | NotADirectory => "; check the path",
            IsADirectory => "; name a file",
            PermissionDenied | ReadOnlyFilesystem => "; check its permissions or use another path",
            StorageFull | QuotaExceeded | FileTooLarge => "; free some space or use another path",
            _ => "",
        };
        Self::new(ErrorKind::System(error.kind()), format!("{error}{remedy}"))
    }
}

/// Returns a refusal with a formatted message.
macro_rules! refuse {
    ($($message:tt)+) => {
        return Err($crate::Error::refused(format!($($message)+)))
    };
}
pub(crate) use refuse;

/// A short, printable form of some input, in quotes.
pub(crate) fn shown(text: &[u8]) -> String {
    const LONGEST: usize = 40;
    let start = String::from_utf8_lossy(&text[..text.len().min(LONGEST)]);
    format!("\"{}{}\"", start.escape_debug(), if text.len() > LONGEST { "…" } else { "" })
}

/// "1 thing" or "2 things".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
