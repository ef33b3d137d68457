//! GML: nested lists of keys and values.

use std::borrow::Cow;

use super::nodes::{MAX_DEPTH, Network, Node, lacks_end, too_deep};
use crate::error::{refuse, shown};
use crate::read::scan::{Cursor, is_space, lossless_text, parse_real};
use crate::read::text::Text;
use crate::{IdSource, Input, ReadOptions, Result};

enum Value<'a> {
    /// A list was opened.
    List,
    Scalar(&'a [u8]),
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    depth: usize,
}

impl<'a> Parser<'a> {
    /// The next bracket, word or string with its quotes; empty at the end.
    fn token(&mut self) -> Result<&'a [u8]> {
        self.cursor.find_content(b"#");
        let rest = self.cursor.rest;
        let length = match rest.first() {
            None => 0,
            Some(b'[' | b']') => 1,
            Some(b'"') => {
                let Some(inside) = memchr::memchr(b'"', &rest[1..]) else {
                    return Err(self.cursor.error("a string is never closed; add its quote"));
                };
                self.cursor.line +=
                    rest[..=inside].iter().filter(|&&byte| byte == b'\n').count() as u64;
                inside + 2
            }
            _ => rest
                .iter()
                .position(|&b| is_space(b) || matches!(b, b'[' | b']' | b'"'))
                .unwrap_or(rest.len()),
        };
        self.cursor.rest = &rest[length..];
        Ok(&rest[..length])
    }

    /// The next key and value of the current list, or `None` at its end.
    fn pair(&mut self) -> Result<Option<(&'a [u8], Value<'a>)>> {
        let key = self.token()?;
        match key {
            [] if self.depth == 0 => return Ok(None),
            [] => {
                return Err(self
                    .cursor
                    .error("the file ends inside a list; it is cut short, so copy it again"));
            }
            b"]" if self.depth > 0 => {
                self.depth -= 1;
                return Ok(None);
            }
            [first, ..] if first.is_ascii_alphabetic() || *first == b'_' => {}
            _ => return Err(self.cursor.unexpected(key, "a key")),
        }
        let value = match self.token()? {
            b"[" if self.depth == MAX_DEPTH => return Err(too_deep(self.cursor.line)),
            b"[" => {
                self.depth += 1;
                Value::List
            }
            token @ ([] | b"]") => {
                return Err(self.cursor.unexpected(token, &format!("a value for {}", shown(key))));
            }
            [b'"', text @ .., b'"'] | text => Value::Scalar(text),
        };
        Ok(Some((key, value)))
    }

    /// Reads to the end of the current list, passing each scalar with its depth below the list.
    fn scalars(&mut self, mut visit: impl FnMut(&'a [u8], &'a [u8], usize)) -> Result<()> {
        let own = self.depth;
        while self.depth >= own {
            if let Some((key, Value::Scalar(value))) = self.pair()? {
                visit(key, value, self.depth - own);
            }
        }
        Ok(())
    }

    fn node(&mut self) -> Result<Node> {
        let mut node = Node { line: self.cursor.line, ..Node::default() };
        self.scalars(|key, value, depth| match (key, depth) {
            (b"id", 0) => node.id = Some(unescaped(value).into()),
            (b"label", 0) => node.label = unescaped(value).into(),
            (b"name", 0) if node.label.is_empty() => node.label = unescaped(value).into(),
            (&[axis @ b'x'..=b'z'], 0 | 1) => {
                node.position[usize::from(axis - b'x')] = parse_real(value)
            }
            _ => {}
        })?;
        Ok(node)
    }

    fn edge(&mut self, network: &mut Network, options: &ReadOptions) -> Result<()> {
        let (line, mut ends, mut weight, mut value) = (self.cursor.line, [None, None], None, None);
        self.scalars(|key, text, depth| match (key, depth) {
            (b"source", 0) => ends[0] = Some(unescaped(text)),
            (b"target", 0) => ends[1] = Some(unescaped(text)),
            (b"weight", 0) => weight = Some(text),
            (b"Weight", 0) => weight = weight.or(Some(text)),
            (b"value", 0) => value = parse_real(text),
            _ => {}
        })?;
        let weight = match weight.filter(|_| !options.unweighted) {
            Some(text) => Some(Cursor::at(text, line).real("a weight")?),
            None => value.filter(|_| !options.unweighted),
        };
        let [Some(source), Some(target)] = &ends else { return Err(lacks_end(line)) };
        network.edge([source, target], weight, line);
        Ok(())
    }
}

/// A string with its character references resolved, which in GML are those of HTML.
fn unescaped(text: &[u8]) -> Cow<'_, [u8]> {
    if !text.contains(&b'&') {
        return text.into();
    }
    html_escape::decode_html_entities(&lossless_text(text)).into_owned().into_bytes().into()
}

pub fn read(text: Text, options: &ReadOptions) -> Result<Input<'static>> {
    let bytes = text.into_bytes()?;
    let mut parser = Parser { cursor: Cursor::at(&bytes, 1), depth: 0 };
    let (mut network, mut graphs) = (Network::default(), 0);
    while let Some((key, value)) = parser.pair()? {
        let Value::List = value else { continue };
        graphs += usize::from(key == b"graph");
        if key != b"graph" || graphs > 1 {
            parser.scalars(|_, _, _| {})?;
            continue;
        }
        network.undirected = true;
        while let Some(pair) = parser.pair()? {
            match pair {
                (b"node", Value::List) => network.node(parser.node()?)?,
                (b"edge", Value::List) => parser.edge(&mut network, options)?,
                (b"directed", Value::Scalar(flag)) => network.undirected = flag == b"0",
                (_, Value::List) => parser.scalars(|_, _, _| {})?,
                _ => {}
            }
        }
    }
    if graphs == 0 {
        refuse!("there is no list \"graph [ … ]\"; check that the file is GML");
    }
    drop(bytes);
    let mut input = network.into_input("a GML network", IdSource::Label, options)?;
    input.notes.extend((graphs > 1).then(|| format!("read the first of {graphs} graphs")));
    Ok(input)
}
