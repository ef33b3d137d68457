//! The data that a report draws and searches, packed to fit the page.
//!
//! An *item* is a vertex that can be looked up, and a *point* is a position that is drawn. Each
//! entry of the pack is zlib in Base64: `about` and `ids` hold JSON, and the others hold integers as
//! their count and then their differences, in zigzag and LEB128. `script/data.js` reads them.

use std::collections::BTreeMap;
use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use cheeger::NONE;
use cheeger_io::{Ids, Values, colour};
use flate2::Compression;
use flate2::write::ZlibEncoder;
use rayon::prelude::*;
use serde_json::{Value, json};

use super::columns;
use super::sample::Sample;
use crate::draw::hex;
use crate::map::{self, oblique_basis};
use crate::parts::Parts;
use crate::scene::Scene;
use crate::words::number;
use crate::{Detail, Findings, Subject};

/// The bytes of the pack, which leave a report under 5 MB.
const ROOM: usize = 4_400_000;
/// The most vertices that a page draws in a few frames.
const MOST_DRAWN: usize = 200_000;
/// The steps of an eigenvector from 0 to its largest entry.
const MODE_STEPS: f64 = 10_000.0;
const MOST_MODES: usize = 100;

pub struct Data {
    pub pack: BTreeMap<String, String>,
    /// What is left out, in words.
    pub caption: String,
}

/// One level of a hierarchy, or the only one.
struct Level {
    labels: Vec<u32>,
    /// How typical each vertex is of its part, in hundredths.
    scores: Vec<u8>,
    about: Value,
}

/// Packs all that fits. Ids and parts are the last to be sampled, as they answer a search.
pub fn pack(subject: &Subject, scene: &Scene, parts: &Parts) -> io::Result<Data> {
    let (levels, own_level) = levels(subject, parts);
    let everyone: Vec<usize> = subject.vertices().collect();
    // A run of the vertices tells whether packing them all is worth trying.
    let probe = &everyone[everyone.len() / 2..][..everyone.len() / 32];
    let could_fit = 32 * size(&packed(item_entries(subject, &levels, probe))?) <= 2 * ROOM;
    let all_items =
        could_fit.then(|| packed(item_entries(subject, &levels, &everyone))).transpose()?;
    let all_items = all_items.filter(|pack| size(pack) <= 3 * ROOM / 4);
    let (mut most, lists_all) = (MOST_DRAWN, all_items.is_some());
    loop {
        let sample = Sample::new(subject, scene, parts, most);
        let drawn: Vec<usize> =
            everyone.iter().copied().filter(|&vertex| sample.kept[vertex]).collect();
        let items = if lists_all { &everyone } else { &drawn };
        let mut entries =
            if lists_all { Vec::new() } else { item_entries(subject, &levels, items) };
        let mut item_of = vec![NONE; scene.positions.len()];
        items.iter().zip(0..).for_each(|(&vertex, item)| item_of[vertex] = item);
        let mut about = point_entries(subject, scene, &sample, &item_of, &mut entries);
        let representatives =
            subject.representatives().iter().map(|&vertex| item_of[vertex] as i32);
        about["levels"] = levels.iter().map(|level| level.about.clone()).collect();
        (about["level"], about["representatives"]) = (own_level.into(), representatives.collect());
        (about["items"], about["total"]) = (items.len().into(), everyone.len().into());
        entries.push(("about".into(), about.to_string().into_bytes()));
        let mut pack = packed(entries)?;
        pack.extend(all_items.clone().unwrap_or_default());
        if size(&pack) <= ROOM || most < 1000 {
            let mut caption = sample.caption;
            if items.len() < everyone.len() {
                caption += " The search and the lists know only those that are drawn; the result file has all.";
            } else if drawn.len() < everyone.len() {
                caption += " The search and the lists know them all.";
            }
            return Ok(Data { pack, caption });
        }
        most = most * 2 / 3;
    }
}

fn size(pack: &BTreeMap<String, String>) -> usize {
    pack.values().map(String::len).sum()
}

type Entry = (String, Vec<u8>);

fn packed(entries: Vec<Entry>) -> io::Result<BTreeMap<String, String>> {
    let deflate = |(name, bytes): Entry| {
        let mut encoder = ZlibEncoder::new(Vec::new(), Compression::new(2));
        encoder.write_all(&bytes)?;
        Ok((name, BASE64_STANDARD.encode(encoder.finish()?)))
    };
    entries.into_par_iter().map(deflate).collect()
}

fn integers(name: impl Into<String>, values: impl ExactSizeIterator<Item = i32>) -> Entry {
    let (mut bytes, mut before) = (Vec::with_capacity(values.len() + 5), 0i32);
    let count = values.len() as u32;
    let zigzag = values.map(|value| {
        let step = value.wrapping_sub(std::mem::replace(&mut before, value));
        (step << 1 ^ step >> 31) as u32
    });
    for mut rest in [count].into_iter().chain(zigzag) {
        while rest >= 0x80 {
            bytes.push(rest as u8 | 0x80);
            rest >>= 7;
        }
        bytes.push(rest as u8);
    }
    (name.into(), bytes)
}

/// The levels from fine to coarse, and the place of the answer among them.
fn levels(subject: &Subject, parts: &Parts) -> (Vec<Level>, usize) {
    let Some(labels) = subject.labels() else { return (Vec::new(), 0) };
    let given = &subject.findings.levels;
    let outside = |label: u32| label == NONE;
    let is_answer =
        |level: &Vec<u32>| level.iter().zip(labels).all(|(&a, &b)| a == b || outside(a));
    let own = given.iter().position(is_answer);
    let other = |(index, labels): (usize, &Vec<u32>)| {
        if own == Some(index) {
            return level(subject, parts);
        }
        let count = labels.iter().filter(|&&label| !outside(label)).max().map_or(0, |top| top + 1);
        let values = Values::labels(
            &subject.values.title,
            labels.iter().map(|&label| label.min(count)).collect(),
        )
        .with_names((0..count).map(|label| label.to_string()).chain(["-1".into()]).collect());
        let subject = Subject { values: &values, findings: &Findings::default(), ..*subject };
        level(&subject, &Parts::new(&subject))
    };
    let mut levels: Vec<Level> = given.par_iter().enumerate().map(other).collect();
    if own.is_none() {
        levels.insert(0, level(subject, parts));
    }
    (levels, own.unwrap_or(0))
}

fn level(subject: &Subject, parts: &Parts) -> Level {
    let (n, k) = (subject.dataset.graph.vertex_count(), parts.sizes.len());
    let numbers = |values: &Vec<f64>| values.iter().map(|&value| number(value)).collect::<Vec<_>>();
    let names: Vec<_> = (0..k).map(|label| subject.name(label)).collect();
    let are_numbers = names.iter().enumerate().all(|(label, name)| *name == label.to_string());
    let about = json!({
        "names": (!are_numbers).then_some(names),
        "colours": parts.colours.iter().copied().map(hex).collect::<Vec<_>>(),
        "sizes": parts.sizes,
        "weights": parts.weights.iter().map(numbers).collect::<Vec<_>>(),
        "cuts": numbers(&parts.leaving),
        "score": subject.score_name(),
        "columns": columns::telling(subject, k),
    });
    let scores = (0..n).into_par_iter().map(|vertex| hundredths(subject.score(vertex))).collect();
    Level { labels: (0..n).map(|vertex| subject.label(vertex)).collect(), scores, about }
}

/// A score as every list of the page rounds it.
pub fn hundredths(score: f64) -> u8 {
    (100.0 * score).round() as u8
}

fn item_entries(subject: &Subject, levels: &[Level], items: &[usize]) -> Vec<Entry> {
    let dataset = subject.dataset;
    let mut entries = match dataset.ids {
        Ids::Range { first, count } if first < (1 << 31) - count as u64 => {
            let number =
                |&vertex: &usize| (first as usize + dataset.row(vertex).unwrap_or(0)) as i32;
            vec![integers("numbers", items.iter().map(number))]
        }
        _ => {
            let ids: Vec<String> = items.par_iter().map(|&vertex| dataset.id(vertex)).collect();
            vec![("ids".into(), Value::from(ids).to_string().into_bytes())]
        }
    };
    for (index, Level { labels, scores, .. }) in levels.iter().enumerate() {
        entries.push(integers(
            format!("labels{index}"),
            items.iter().map(|&vertex| labels[vertex] as i32),
        ));
        entries.push(integers(
            format!("scores{index}"),
            items.iter().map(|&vertex| scores[vertex].into()),
        ));
    }
    entries
}

/// Adds the points with their edges, faces and modes, and gives what describes them.
fn point_entries(
    subject: &Subject,
    scene: &Scene,
    sample: &Sample,
    item_of: &[u32],
    entries: &mut Vec<Entry>,
) -> Value {
    let (dataset, Sample { faces, edges, .. }) = (subject.dataset, sample);
    let points: Vec<usize> = (0..sample.kept.len()).filter(|&point| sample.kept[point]).collect();
    let mut point_of = vec![-1; sample.kept.len()];
    points.iter().zip(0..).for_each(|(&point, place)| point_of[point] = place);
    entries.push(integers("item", points.iter().map(|&point| item_of[point] as i32)));
    let (image, steps) = (&dataset.geometry.image, if points.len() <= 50_000 { 4e6 } else { 6e4 });
    let units = scene
        .bounds
        .map(|[low, high]| if image.is_some() { 1.0 } else { high / steps - low / steps });
    for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
        let step = |&point: &usize| {
            ((scene.positions[point][axis] - scene.bounds[axis][0]) / units[axis]).round() as i32
        };
        entries.push(integers(name, points.iter().map(step)));
        entries.push(integers(
            format!("corner{axis}"),
            faces.iter().map(|face| point_of[face.corners[axis] as usize]),
        ));
    }
    let element = |element: u32| point_of.get(element as usize).copied().unwrap_or(-1);
    entries.push(integers("element", faces.iter().map(|face| element(face.element))));
    for (end, name) in ["from", "to"].into_iter().enumerate() {
        entries.push(integers(name, edges.iter().map(|edge| point_of[edge[end] as usize])));
    }
    if let Some(image) = image {
        let grey = map::greys(image);
        entries.push(integers(
            "grey",
            points.iter().map(|&v| grey(dataset.row(v).unwrap_or(0)).into()),
        ));
    }
    let (eigenvalues, count) = match &subject.findings.detail {
        Detail::Spectrum(eigenvalues) => (&eigenvalues[..], subject.values.columns.len()),
        Detail::Bisection { .. } => (&[][..], 1),
        _ => (&[][..], usize::from(subject.labels().is_none())),
    };
    let mut modes = Vec::new();
    for mode in 0..count.min((1_200_000 / points.len().max(1)).clamp(2, MOST_MODES)) {
        let peak = subject.peak(mode);
        let step = |&point: &usize| (subject.entry(point, mode) / peak * MODE_STEPS).round() as i32;
        entries.push(integers(format!("mode{mode}"), points.iter().map(step)));
        let name = eigenvalues.get(mode).map_or("Fiedler vector".into(), |&value| {
            format!("mode {}, λ = {}", mode + 1, number(value))
        });
        modes.push(json!({ "name": name, "peak": peak }));
    }
    json!({
        "noun": subject.noun(),
        "title": subject.values.title,
        "cut": if dataset.netlist.is_some() { "cut nets" } else { "cut" },
        "bounds": scene.bounds,
        "units": units,
        "axes": scene.axes,
        "basis": scene.spatial.then(|| oblique_basis(scene, false)),
        "stretches": dataset.points.is_some() && scene.axes.is_some() && !scene.spatial,
        "isMesh": scene.grain.is_some(),
        "needsDots": scene.has_core || !sample.is_whole,
        "image": image.as_ref().map(|image| json!({ "stride": sample.stride, "height": image.height() })),
        "modes": modes,
        "allModes": count,
        "mode": if subject.labels().is_none() { subject.main_column() as i32 } else { -1 },
        "modeSteps": MODE_STEPS,
        "ramp": (-100..=100).map(|step| hex(colour::of_share(f64::from(step) / 100.0))).collect::<Vec<_>>(),
    })
}
