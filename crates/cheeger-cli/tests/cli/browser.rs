//! The report as a reader uses it. Every page is also checked to make no request and no error.

mod driver;

use std::collections::BTreeMap;

use serde_json::json;

use self::driver::Browser;
use crate::support::{Folder, MARKUP};

impl Browser {
    fn search(&mut self, text: &str) -> String {
        self.click("#search");
        self.value("byId('search').select()");
        self.call("Input.insertText", json!({"text": text}));
        self.text("byId('found').textContent")
    }

    fn column(&mut self, table: &str, index: usize) -> Vec<String> {
        let cells = format!(
            "[...byId('{table}').tBodies[0].rows].map(row => row.cells[{index}].textContent)"
        );
        serde_json::from_value(self.value(&cells)).unwrap()
    }

    /// The place in the window of a point in the input's own coordinates.
    fn window_place(&mut self, x: f64, y: f64) -> [f64; 2] {
        let place = format!(
            "screenOf([{x}, {y}, 0].map((at, axis) => (at - scene.middles[axis]) / scene.sizes[axis]))"
        );
        let code = format!(
            "((box, [x, y]) => [box.x + view.left + x, box.y + y])(canvas.getBoundingClientRect(), {place})"
        );
        serde_json::from_value(self.value(&code)).unwrap()
    }

    fn tip_at(&mut self, place: [f64; 2]) -> String {
        self.mouse(place, json!({"type": "mouseMoved"}));
        self.text("byId('tip').checkVisibility() ? byId('tip').textContent : ''")
    }

    /// The colour of the picture at a place in the window.
    fn colour_at(&mut self, [x, y]: [f64; 2]) -> String {
        let at = format!("...[{x} - box.x, {y} - box.y].map(at => at * canvas.width / box.width)");
        let hex = "[...pixel.slice(0, 3)].map(part => part.toString(16).padStart(2, '0')).join('')";
        let copy = "new OffscreenCanvas(1, 1).getContext('2d')";
        self.text(&format!(
            "((box, pen) => (pen.drawImage(canvas, {at}, 1, 1, 0, 0, 1, 1), (pixel => '#' + {hex})(pen.getImageData(0, 0, 1, 1).data)))\
             (canvas.getBoundingClientRect(), {copy})"
        ))
    }
}

/// The cells after the id, for each id of a result in CSV.
fn rows(folder: &Folder, name: &str) -> BTreeMap<String, Vec<String>> {
    let row = |line: &str| {
        let mut cells = line.split(',').map(String::from);
        (cells.next().unwrap(), cells.collect())
    };
    folder.text(name).lines().skip(1).map(row).collect()
}

/// A ring of six cliques of eight, whose vertices are called `a0` to `f7`.
fn write_teams(folder: &Folder) {
    let mut text = String::from("source,target\n");
    for (team, next) in "abcdef".chars().zip("bcdefa".chars()) {
        text.extend((0..8).flat_map(|u| (0..u).map(move |v| format!("{team}{u},{team}{v}\n"))));
        text += &format!("{team}0,{next}1\n");
    }
    folder.write("teams.csv", text);
}

/// A Gmsh mesh of unit squares or cubes, whose elements count from 1 along x, then y, then z.
fn write_cells(folder: &Folder, name: &str, side: usize, is_solid: bool) {
    let (nodes, layers) = (side + 1, if is_solid { side } else { 1 });
    let count = nodes * nodes * (layers + usize::from(is_solid));
    let mut text = format!("$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n{count}\n");
    text.extend((0..count).map(|at| {
        format!("{} {} {} {}\n", at + 1, at % nodes, at / nodes % nodes, at / nodes / nodes)
    }));
    text += &format!("$EndNodes\n$Elements\n{}\n", side * side * layers);
    for at in 0..side * side * layers {
        let first = 1 + at % side + nodes * (at / side % side) + nodes * nodes * (at / side / side);
        text += &format!("{} {} 0", at + 1, if is_solid { 5 } else { 3 });
        for layer in 0..=usize::from(is_solid) {
            text.extend(
                [0, 1, nodes + 1, nodes]
                    .map(|step| format!(" {}", first + step + layer * nodes * nodes)),
            );
        }
        text += "\n";
    }
    folder.write(name, text + "$EndElements\n");
}

#[test]
fn a_search_leads_to_the_members_of_a_cluster_on_every_level() {
    let folder = Folder::new();
    let Some(mut browser) = Browser::start(&folder) else { return };
    write_teams(&folder);
    folder.run("cluster teams.csv -o found.csv --hierarchy levels.csv --report page.html");
    let (found, levels) = (rows(&folder, "found.csv"), rows(&folder, "levels.csv"));
    browser.open(&folder, "page.html", 1200);

    let (cluster, confidence) = (&found["c1"][0], found["c1"][1].parse::<f64>().unwrap());
    assert_eq!(browser.search(" C1"), format!("c1: cluster {cluster}, confidence {confidence:.2}"));
    let mut members = browser.column("members", 0);
    assert!(browser.column("members", 1).iter().rev().is_sorted());
    // The two with an edge to another team are the least typical.
    let least = browser.text("byId('least').textContent");
    assert!(least.contains("c0 (") && least.contains("c1 ("), "{least}");

    browser.call(
        "Browser.grantPermissions",
        json!({"permissions": ["clipboardReadWrite", "clipboardSanitizedWrite"]}),
    );
    browser.click("#copy");
    browser.wait_for("byId('copied').textContent");
    assert_eq!(browser.text("navigator.clipboard.readText()"), members.join("\n") + "\n");
    members.sort();
    assert_eq!(members, (0..8).map(|at| format!("c{at}")).collect::<Vec<_>>());

    assert!(levels["c1"].len() > 1);
    levels["c1"].iter().for_each(|_| browser.click("#finer"));
    for (level, own) in levels["c1"].iter().enumerate() {
        let mut members = browser.column("members", 0);
        members.sort();
        assert!(
            members.iter().eq(levels.iter().filter(|row| row.1[level] == *own).map(|row| row.0)),
            "level {level}"
        );
        browser.click("#coarser");
    }
    assert_eq!(browser.search("z9"), "No vertex has this id.");
    browser.search("7");
    browser.click("#matches button:nth-child(2)");
    assert!(browser.text("byId('found').textContent").starts_with("b7: "));
}

#[test]
fn ids_stay_text_in_the_page_and_in_a_saved_list() {
    let folder = Folder::with_markup();
    let Some(mut browser) = Browser::start(&folder) else { return };
    folder.run("cluster a&b.csv --labels known.csv --report page.html");
    browser.open(&folder, "page.html", 1200);
    for id in MARKUP {
        assert!(browser.search(id).starts_with(&format!("{id}: cluster {}, ", MARKUP[0])));
        assert!(browser.column("members", 0).contains(&id.into()));
        assert_eq!(browser.value("document.querySelectorAll('img, b').length"), 0);
    }

    folder.write("odd.csv", "source,target\n=1+1,007\n007,\"a,b\"\n\"a,b\",=1+1\n7,x\nx,y\ny,7\n");
    folder.run("bisect odd.csv --report page.html");
    browser.open(&folder, "page.html", 1200);
    browser.call(
        "Browser.setDownloadBehavior",
        json!({"behavior": "allow", "downloadPath": folder.path("")}),
    );
    let side = if browser.search("007").starts_with("007: side 0") { 0 } else { 1 };
    browser.click("#save");
    let name = format!("side-{side}.csv");
    for _ in
        (0..3000).take_while(|_| !folder.path(&name).metadata().is_ok_and(|file| file.len() > 0))
    {
        browser.value("0");
    }
    assert_eq!(
        folder.text(&name),
        format!("id,side,share inside\n'=1+1,{side},1.00\n007,{side},1.00\n\"a,b\",{side},1.00\n")
    );
}

#[test]
fn pointing_names_the_element_under_the_pointer_at_any_zoom() {
    const SIDE: usize = 130;
    let folder = Folder::new();
    let Some(mut browser) = Browser::start(&folder) else { return };
    write_cells(&folder, "squares.msh", SIDE, false);
    folder.run("partition squares.msh -k 40 -o parts.csv --report page.html");
    let parts = rows(&folder, "parts.csv");
    browser.open(&folder, "page.html", 1200);
    assert!(browser.text("byId('parts').tHead.textContent").contains("elements"));
    // The wheel zooms about this corner of an element.
    let (column, row) = (40, 90);
    for (turns, reach) in [(0, 30), (5, 5), (5, 1)] {
        for _ in 0..turns {
            let (place, zoom) =
                (browser.window_place(column as f64, row as f64), browser.number("view.zoom"));
            browser.mouse(
                place,
                json!({"type": "mouseWheel", "deltaX": 0, "deltaY": -100, "modifiers": 2}),
            );
            browser.wait_for(&format!("view.zoom > {zoom}"));
        }
        for step in 0..12 {
            let [x, y] =
                [column - reach + step * 7 % (2 * reach), row - reach + step * 5 % (2 * reach)];
            let place = browser.window_place(x as f64 + 0.35, y as f64 + 0.65);
            let id = (1 + x + SIDE * y).to_string();
            let tip = browser.tip_at(place);
            assert!(tip.starts_with(&format!("{id}\npart {}\n", parts[&id][0])), "{tip} for {id}");
        }
    }
    assert!(browser.number("view.zoom") > 50.0);
    let (place, part) =
        (browser.window_place(40.7, 90.2), &parts[&(1 + column + SIDE * row).to_string()][0]);
    assert_eq!(browser.colour_at(place), browser.text(&format!("level().colours[{part}]")));
    browser.click_at(place);
    assert_eq!(browser.text("byId('chosen-name').textContent"), format!("part {part}"));

    let zoom = browser.number("view.zoom");
    browser.mouse(place, json!({"type": "mouseWheel", "deltaX": 0, "deltaY": 100}));
    browser.wait_for("scrollY > 0");
    assert_eq!(browser.number("view.zoom"), zoom);
}

#[test]
fn the_keyboard_moves_the_picture_and_reaches_every_id() {
    let folder = Folder::new();
    let Some(mut browser) = Browser::start(&folder) else { return };
    write_teams(&folder);
    folder.run("cluster teams.csv --report page.html");
    browser.open(&folder, "page.html", 1200);
    browser.press("Tab Tab");
    assert_eq!(browser.text("document.activeElement.id"), "picture");
    let first = "screenOf(placeOf(0))[0]";
    let start = browser.number(first);
    browser.press("+ +");
    let zoomed = browser.number(first);
    browser.press("ArrowRight");
    assert!(
        browser.number("view.zoom") == 4.0 && (browser.number(first) - zoomed + 60.0).abs() < 1e-6
    );

    let mut reached = Vec::new();
    for _ in 0..6 {
        browser.press("]");
        for _ in 0..8 {
            browser.press("n");
            reached.push(browser.text("byId('found').firstChild.textContent"));
            assert_eq!(
                browser.value("isInView(screenOf(placeOf(data.pointOf[state.item])))"),
                true
            );
        }
    }
    reached.sort();
    reached.dedup();
    assert_eq!(reached.len(), 48);
    browser.press("0 Escape /");
    assert_eq!(browser.number(first), start);
    assert_eq!(
        browser.value("[byId('chosen').hidden, document.activeElement.id]"),
        json!([true, "search"])
    );
}

#[test]
fn every_part_can_be_seen_even_inside_a_volume_or_a_sample() {
    let folder = Folder::new();
    let Some(mut browser) = Browser::start(&folder) else { return };
    write_cells(&folder, "cubes.msh", 6, true);
    let blocks = (0..216).map(|at| format!("{}\n", at % 6 / 2 + at / 6 % 6 / 2 * 3 + at / 72 * 9));
    folder.write("blocks.txt", blocks.collect::<String>());
    folder.run("score cubes.msh blocks.txt --report cubes.html --plot cubes.svg");
    assert!(folder.text("cubes.svg").contains("with all of part 13"));
    folder.run("partition cubes.msh --mesh-graph nodes -k 20 --report nodes.html");
    folder.run("generate torus --rows 40 -o torus.graph");
    folder.run("partition torus.graph -k 16 --report torus.html");
    for (page, count) in [("cubes.html", 27), ("nodes.html", 20), ("torus.html", 16)] {
        browser.open(&folder, page, 1200);
        assert_eq!(browser.column("parts", 0).len(), count);
        for part in 0..count {
            browser.click(&format!("#parts [data-part='{part}']"));
            let seen = format!("frame.owners.some(point => labels()[data.item[point]] === {part})");
            assert_eq!(browser.value(&seen), true, "part {part} of {page}");
        }
    }

    browser.open(&folder, "cubes.html", 1200);
    let middle = browser.middle_of("#picture");
    let front = browser.tip_at(middle);
    browser.press("Tab Tab");
    (0..16).for_each(|_| browser.press("Shift+ArrowLeft"));
    let back = browser.tip_at([middle[0] + 1.0, middle[1]]);
    // Half a turn shows the layer of least z in place of that of the greatest.
    let layer = |tip: &str| (tip.lines().next().unwrap().parse::<usize>().unwrap() - 1) / 36;
    assert_eq!((layer(&front), layer(&back)), (5, 0));

    folder.run("generate grid --rows 600 -o grid.graph");
    folder.write(
        "specks.txt",
        (0..360_000)
            .map(|v| format!("{}\n", if v % 36_000 == 777 { 1 + v / 36_000 } else { 0 }))
            .collect::<String>(),
    );
    folder.run("score grid.graph specks.txt --tolerance 0.1 --report grid.html");
    browser.open(&folder, "grid.html", 1200);
    assert!(browser.text("byId('caption').textContent").contains("of the 360000 vertices"));
    for part in 1..=10 {
        let found = browser.search(&(36_000 * (part - 1) + 778).to_string());
        assert!(found.ends_with(&format!(": part {part}, share inside 0.00")), "{found}");
    }
    let undrawn = browser.text("idOf(data.pointOf.indexOf(NONE))");
    assert!(
        browser
            .search(&undrawn)
            .ends_with("part 0, share inside 1.00. It is not in the sample that is drawn.")
    );
}

#[test]
fn a_table_of_points_reads_on_a_phone_and_prints_whole() {
    let folder = Folder::new();
    let Some(mut browser) = Browser::start(&folder) else { return };
    let mut text = String::from("width,height,depth,price\n");
    for row in 0..600 {
        let noise = |step: f64| (f64::from(row) * step).fract();
        text += &format!(
            "{},{},{},{}\n",
            noise(0.618),
            noise(0.414),
            noise(0.732) + f64::from(row % 2 * 9),
            noise(0.236)
        );
    }
    folder.write("goods.csv", text);
    folder.run("cluster goods.csv -k 2 --report page.html");
    browser.open(&folder, "page.html", 390);
    assert!(
        browser
            .text("document.querySelector('h1').textContent")
            .starts_with("2 clusters of 300 rows")
    );
    browser.search("1");
    // Half of the rows lie 9 further on, which is two standard deviations.
    assert_eq!(
        [0, 1, 3].map(|index| browser.column("columns", index).remove(0)),
        ["depth", "9.5", "+2.0"]
    );
    assert_eq!(
        browser
            .value("document.documentElement.scrollWidth <= document.documentElement.clientWidth"),
        true
    );
    let shrunk = "[...document.querySelectorAll('svg')].map(svg => svg.clientWidth / svg.viewBox.baseVal.width)";
    assert!(browser.number(&format!("Math.min(...{shrunk})")) > 0.95);

    let [x, y] = browser.middle_of("#picture");
    for (kind, gap) in [("touchStart", 20.0), ("touchMove", 40.0), ("touchMove", 60.0)] {
        let fingers = json!([{"x": x - gap, "y": y, "id": 0}, {"x": x + gap, "y": y, "id": 1}]);
        browser.call("Input.dispatchTouchEvent", json!({"type": kind, "touchPoints": fingers}));
    }
    browser.call("Input.dispatchTouchEvent", json!({"type": "touchEnd", "touchPoints": []}));
    assert!((browser.number("view.zoom") - 3.0).abs() < 0.01);

    assert_eq!(browser.column("members", 0).len(), 100);
    browser.value("addEventListener('beforeprint', () => (window.printed = byId('members').tBodies[0].rows.length))");
    browser.call("Page.printToPDF", json!({}));
    assert_eq!(browser.value("printed"), 300);
    browser.call("Emulation.setEmulatedMedia", json!({"media": "print"}));
    assert_eq!(browser.value("[...document.querySelectorAll('.rows')].every(rows => rows.scrollHeight <= rows.clientHeight)"), true);
}

#[test]
fn the_modes_of_a_walled_volume_are_seen_from_inside() {
    let folder = Folder::new();
    let Some(mut browser) = Browser::start(&folder) else { return };
    write_cells(&folder, "cubes.msh", 6, true);
    // Each cube becomes the six tetrahedra along the paths between two opposite corners.
    let mut text = folder.text("cubes.msh").split("$Elements").next().unwrap().to_owned();
    text += "$Elements\n1296\n";
    for at in 0..1296 {
        let first = 1 + at / 6 % 6 + 7 * (at / 36 % 6) + 49 * (at / 216);
        let [a, b] = [[1, 7], [1, 49], [7, 1], [7, 49], [49, 1], [49, 7]][at % 6];
        text += &format!("{} 4 0 {first} {} {} {}\n", at + 1, first + a, first + a + b, first + 57);
    }
    folder.write("solid.msh", text + "$EndElements\n");
    folder.run("spectrum solid.msh --laplacian area --boundary dirichlet -k 4 --report page.html");
    browser.open(&folder, "page.html", 1200);
    // The node at the centre, 3 steps along each axis, is the peak of the first mode.
    let middle = browser.middle_of("#picture");
    assert!(browser.tip_at(middle).starts_with(&format!("{}\n", 1 + 3 + 3 * 7 + 3 * 49)));
    assert_eq!(
        browser.value("Math.abs(data.mode0[data.pointOf[171]]) === data.about.modeSteps"),
        true
    );
}
