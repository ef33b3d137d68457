//! What the name of a column says about it. Names are compared in their [`simplified`] form.

/// A name in lower case, with only its letters and digits.
pub fn simplified(name: &[u8]) -> String {
    let name = String::from_utf8_lossy(name).to_lowercase();
    name.chars().filter(|c| c.is_alphanumeric()).collect()
}

fn among(name: &str, words: &str) -> bool {
    words.split(' ').any(|word| word == name)
}

/// Whether two names are those of the ends of an edge.
fn are_endpoints(first: &str, second: &str) -> bool {
    const PAIRS: &str = "source-target source-destination source-dest src-dst src-dest src-tgt \
                         from-to head-tail origin-destination origin-dest sender-receiver \
                         parent-child";
    const THINGS: &str = "node nodeid vertex id name user userid person protein gene author actor \
                          character end endpoint city station item word";
    // "from_id" and "to_id", or "node_from" and "node_to", differ only in one such word.
    let around = |a: &str, b: &str| {
        first.strip_prefix(a).is_some_and(|rest| second.strip_prefix(b) == Some(rest))
            || first.strip_suffix(a).is_some_and(|rest| second.strip_suffix(b) == Some(rest))
    };
    let numbered = |(a, b): (&str, &str)| {
        first
            .strip_suffix(a)
            .is_some_and(|stem| among(stem, THINGS) && second.strip_suffix(b) == Some(stem))
    };
    PAIRS.split(' ').filter_map(|pair| pair.split_once('-')).any(|(a, b)| around(a, b))
        || [("1", "2"), ("a", "b"), ("0", "1")].into_iter().any(numbered)
}

/// Whether the first two names are those of different kinds of thing, as "user" and "item" are.
pub fn are_two_kinds(names: impl IntoIterator<Item = String>) -> bool {
    const KINDS: &str = "user item movie film book song track artist product customer author paper \
                         article document doc word term tag gene cell disease drug plant pollinator \
                         actor person member event student course";
    let stems: Vec<String> =
        names.into_iter().take(2).map(|name| name.trim_end_matches("id").into()).collect();
    stems.len() == 2 && stems[0] != stems[1] && stems.iter().all(|stem| among(stem, KINDS))
}

/// What the rows of a table often are.
const SUBJECTS: &str = "node vertex row point sample item record object case subject patient \
                        customer user cell gene passenger student product file image";

/// Whether the name is that of the thing in each row, such as "customer".
pub fn is_subject(name: &str) -> bool {
    among(name, SUBJECTS)
}

/// Whether the column names the thing that its row describes.
pub fn is_id(name: &str) -> bool {
    let suffixed = |suffix| name.strip_suffix(suffix).is_some_and(is_subject);
    among(
        name,
        "id name index idx key node vertex row point sample no nr uid uuid unnamed0 barcode",
    ) || ["id", "name", "no", "number", "index"].into_iter().any(suffixed)
}

/// Whether a name as typed ends in the word "id", as `order_id` and `OrderID` do.
pub fn ends_in_id(name: &str) -> bool {
    let lower = name.to_lowercase();
    ["_id", " id", ".id", "-id"].iter().any(|end| lower.ends_with(end))
        || ["ID", "Id"].iter().any(|end| {
            name.strip_suffix(end).is_some_and(|stem| stem.ends_with(char::is_lowercase))
        })
}

/// Whether the column holds the class of its row.
pub fn is_class(name: &str) -> bool {
    const WORDS: &str = "class classes label labels cluster clusters part partition group category \
                         species target truth groundtruth community type variety digit outcome";
    among(name, WORDS)
        || among(name, "modularityclass componentnumber")
        || ["id", "name", "label"]
            .iter()
            .any(|end| name.strip_suffix(end).is_some_and(|stem| among(stem, WORDS)))
        || name.strip_prefix("true").is_some_and(|rest| among(rest, WORDS))
}

/// Whether the column is a coordinate or a measurement.
pub fn is_measurement(name: &str) -> bool {
    const WORDS: &str = "x y z lat lon lng long latitude longitude easting northing pc dim feature \
                         umap tsne pixel coord posx posy xcoord ycoord width height length weight age";
    among(name.trim_end_matches(|c: char| c.is_ascii_digit()), WORDS)
}

/// Whether the column holds the weights of edges.
pub fn is_weight(name: &str) -> bool {
    among(name, "weight weights edgeweight w wt")
}

/// Whether the column holds moments in time.
pub fn is_time(name: &str) -> bool {
    among(name, "t ts when year month day epoch start end created createdat updatedat since")
        || ["timestamp", "date", "time"]
            .iter()
            .any(|word| name.starts_with(word) || name.ends_with(word))
            && !among(name, "times candidate")
}

/// Whether a row with this name sums up the others.
pub fn is_total(name: &str) -> bool {
    among(name, "total totals grandtotal sum summe gesamt totaal totale somme suma")
}

/// The columns that a header names as the ends of edges.
pub fn endpoints(header: &[String]) -> Option<[usize; 2]> {
    let simple: Vec<_> = header.iter().take(64).map(|name| simplified(name.as_bytes())).collect();
    let mut pairs = (0..simple.len()).flat_map(|a| (0..simple.len()).map(move |b| [a, b]));
    let short = simple.len() <= 3
        && simple.get(..2).is_some_and(|two| two == ["u", "v"] || two == ["i", "j"]);
    pairs.find(|&[a, b]| are_endpoints(&simple[a], &simple[b])).or(short.then_some([0, 1]))
}

/// The columns of a header that name a net and a cell.
pub fn net_and_cell(header: &[String]) -> Option<[usize; 2]> {
    let find = |words: &str| {
        header.iter().map(|name| simplified(name.as_bytes())).position(|name| {
            among(name.strip_suffix("id").or(name.strip_suffix("name")).unwrap_or(&name), words)
        })
    };
    Some([find("net hyperedge")?, find("cell instance vertex node")?])
}
