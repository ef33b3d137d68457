//! Excel workbooks. A sheet becomes text, row for line, and is read as any other table is.

use std::io::Cursor;

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};

use super::archive::{self, damaged};
use super::source::{Source, check_expansion};
use super::table;
use super::text::Text;
use crate::error::{refuse, shown};
use crate::write::Line;
use crate::{Decimal, Format, Input, ReadOptions, Result};

/// The rows and columns of a sheet.
const SHEET_SIZE: (u32, u32) = (1 << 20, 1 << 14);

fn push_cell(value: &DataRef, text: &mut Vec<u8>) {
    let mut quoted =
        |words: &str| _ = text.text("\"").text(&words.trim().replace('"', "\"\"")).text("\"");
    match value {
        DataRef::String(words) | DataRef::DateTimeIso(words) | DataRef::DurationIso(words) => {
            quoted(words)
        }
        DataRef::SharedString(words) => quoted(words),
        DataRef::Error(error) => quoted(&error.to_string()),
        DataRef::Bool(value) => quoted(if *value { "TRUE" } else { "FALSE" }),
        // A date is stored as a number, which must not pass for a weight or a coordinate.
        DataRef::DateTime(moment) if (0.0..3e6).contains(&moment.as_f64()) => {
            let (year, month, day, hour, minute, second, _) = moment.to_ymd_hms_milli();
            quoted(&format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}"));
        }
        DataRef::DateTime(_) => quoted("(date)"),
        DataRef::Int(value) => _ = text.integer(*value),
        DataRef::Float(value) => _ = text.real(*value),
        DataRef::Empty => {}
    }
}

fn sheet_text(workbook: &mut Xlsx<Cursor<&[u8]>>, name: &str, packed: usize) -> Result<Vec<u8>> {
    let mut cells = workbook.worksheet_cells_reader(name).map_err(damaged)?;
    let (mut text, mut place) = (Vec::new(), (0, 0));
    while let Some(cell) = cells.next_cell().map_err(damaged)? {
        let (row, column) = cell.get_position();
        if *cell.get_value() == DataRef::Empty {
            continue;
        }
        if row >= SHEET_SIZE.0
            || column >= SHEET_SIZE.1
            || (!text.is_empty() && (row, column) <= place)
        {
            return Err(damaged("a cell is out of place"));
        }
        text.resize(text.len() + (row - place.0) as usize, b'\n');
        text.resize(
            text.len() + (column - if row == place.0 { place.1 } else { 0 }) as usize,
            b';',
        );
        push_cell(cell.get_value(), &mut text);
        place = (row, column);
        check_expansion(packed as u64, text.len() as u64)?;
    }
    Ok(text)
}

/// The options for a sheet's text, whose numbers are written here.
pub fn text_options(options: &ReadOptions) -> ReadOptions {
    ReadOptions { decimal: Some(Decimal::Point), ..options.clone() }
}

pub fn read(bytes: &[u8], options: &ReadOptions) -> Result<Input<'static>> {
    let Sheet { text, name, names } = sheet(bytes, options)?;
    let text = Text::new(Source::new(&text[..], None)?)?;
    let mut input = table::read(text, Format::Xlsx, &text_options(options))?;
    input.description += &format!(" on the sheet {}", shown(name.as_bytes()));
    if names.len() > 1 {
        let names = archive::listed(&names);
        input.notes.push(format!("the workbook has the sheets {names}; `sheet` chooses one"));
    }
    Ok(input)
}

/// One sheet as text, with its name among those of all.
pub struct Sheet {
    pub text: Vec<u8>,
    name: String,
    names: Vec<String>,
}

/// Whether a sheet has data, as one of remarks has not: two rows with a number or several cells.
fn has_data(text: &[u8]) -> bool {
    let is_data = |row: &&[u8]| {
        let row = &row[row.iter().take_while(|&&byte| byte == b';').count()..];
        !row.is_empty() && (row[0] != b'"' || memchr::memmem::find(row, b"\";").is_some())
    };
    text.split(|&byte| byte == b'\n').filter(is_data).nth(1).is_some()
}

/// The sheet that the options name, or else the only one with data.
pub fn sheet(bytes: &[u8], options: &ReadOptions) -> Result<Sheet> {
    archive::check_workbook(bytes)?;
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
    let visible = workbook.sheets_metadata().iter().filter(|sheet| {
        sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible
    });
    let names = match &options.sheet {
        Some(wanted) => vec![archive::named(wanted, &workbook.sheet_names())?.clone()],
        None => visible.map(|sheet| sheet.name.clone()).collect(),
    };
    // Gephi and NodeXL keep the edges on a sheet of that name, beside one of nodes.
    let edges = names.iter().position(|name| name.eq_ignore_ascii_case("edges"));
    let mut filled = Vec::new();
    for name in edges.map_or(&names[..], |at| &names[at..=at]) {
        let text = sheet_text(&mut workbook, name, bytes.len())?;
        filled.extend((!text.is_empty()).then(|| (name.clone(), text)));
    }
    if filled.iter().any(|sheet| has_data(&sheet.1)) {
        filled.retain(|sheet| has_data(&sheet.1));
    }
    if filled.len() > 1 {
        let names: Vec<_> = filled.into_iter().map(|sheet| sheet.0).collect();
        refuse!("the sheets {} all hold data; choose one with `sheet`", archive::listed(&names));
    }
    let Some((name, text)) = filled.pop() else {
        refuse!("the sheet is empty; put one edge or one point on each row")
    };
    Ok(Sheet { text, name, names })
}
