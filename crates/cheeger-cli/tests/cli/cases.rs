//! Small inputs that trip other tools, against their known answers.

use std::collections::BTreeMap;
use std::path::Path;

use cheeger::{Agreement, NONE};
use serde_json::Value;

use crate::support::Folder;

fn command(case: &Value) -> String {
    let args = &case["args"];
    let task = args["attempt"].as_str().or(case["task"].as_str()).unwrap();
    let mut line =
        format!("{} {}", task.replace("lambda2", "spectrum"), case["file"].as_str().unwrap());
    for (key, value) in args.as_object().unwrap() {
        line += &match key.as_str() {
            "k" => format!(" -k {value}"),
            "imbalance" => format!(" --imbalance {value}"),
            "connected" => " --connected".into(),
            "points" => " --as points".into(),
            "flags" => value
                .as_array()
                .unwrap()
                .iter()
                .map(|flag| format!(" {}", flag.as_str().unwrap()))
                .collect(),
            "attempt" => String::new(),
            other => panic!("unknown argument {other}"),
        };
    }
    line
}

/// The last number of each line, with -1 as no label.
fn labels(text: &str) -> Vec<u32> {
    text.lines().map(|line| line.rsplit(' ').next().unwrap().parse().unwrap_or(NONE)).collect()
}

fn check(folder: &Folder, case: &Value) {
    let (line, expect) = (command(case), &case["expect"]);
    if let Some(mentions) = expect["message_mentions"].as_array() {
        let message =
            folder.fail(&line, 1).replace(case["file"].as_str().unwrap(), "").replace(',', "");
        for mention in mentions {
            assert!(
                message.to_lowercase().contains(mention.as_str().unwrap()),
                "{line}: {message}"
            );
        }
        return;
    }
    let summary = folder.json(&format!("{line} -o result"));
    let (result, mut sizes) = (folder.text("result"), BTreeMap::<u32, f64>::new());
    let found = labels(&result);
    found.iter().for_each(|&label| *sizes.entry(label).or_default() += 1.0);
    let figure = |key: &str| summary[key].as_f64().unwrap();
    for (key, wanted) in expect.as_object().unwrap() {
        let want = wanted.as_f64().unwrap_or(f64::NAN);
        let holds = match key.as_str() {
            "vertices" | "edges" | "components" | "k" => figure(key) == want,
            "lambda2" => {
                (figure("algebraic_connectivity") - want).abs()
                    <= expect["rtol"].as_f64().unwrap() * want
            }
            "cut_at_most" => figure("cut") <= want * (1.0 + 1e-9),
            "smaller_side_at_least" => sizes.len() == 2 && sizes.values().all(|&size| size >= want),
            "nonempty_parts" => sizes.len() as f64 == want,
            "max_part_weight" => sizes.values().all(|&size| size <= want),
            "parts_connected" => {
                folder.json(&format!("score {} result", case["file"].as_str().unwrap()))["disconnected_parts"]
                    == 0
            }
            "unassigned" => sizes.get(&NONE) == Some(&want),
            "representatives" => summary[key] == *wanted,
            "multiplicity" => {
                let pairs =
                    folder.json(&format!("{line} -k {}", figure("vertices").min(want + 2.0)));
                let values: Vec<f64> =
                    serde_json::from_value(pairs["eigenvalues"].clone()).unwrap();
                values[1..]
                    .iter()
                    .filter(|value| (*value - values[1]).abs() <= 1e-6 * values[1])
                    .count() as f64
                    == want
            }
            "same_output_twice" => folder.run(&format!("{line} -o - --threads 1")) == result,
            "ari_at_least" => {
                let truth = labels(&folder.text(expect["labels_file"].as_str().unwrap()));
                Agreement::new(&found, &truth).unwrap().adjusted_rand >= want - 1e-9
            }
            "rtol" | "labels_file" => continue,
            other => panic!("unknown expectation {other}"),
        };
        assert!(holds, "{line}: {key} should be {wanted} in {summary}");
    }
}

#[test]
fn every_case_has_its_known_answer() {
    let folder = Folder::new();
    folder.copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases"), "");
    let cases: Vec<Value> = serde_json::from_str(&folder.text("cases.json")).unwrap();
    assert!(!cases.is_empty());
    cases.iter().for_each(|case| check(&folder, case));
}
