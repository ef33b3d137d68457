//! The report in headless Chromium, driven through the DevTools protocol on a pipe.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{Folder, MARKUP};

struct Browser {
    process: Child,
    messages: Receiver<Value>,
    session: Option<Value>,
    calls: u64,
    events: Vec<Value>,
}

impl Browser {
    fn start(folder: &Folder) -> Self {
        let mut command = Command::new("sh");
        // Chromium takes calls on descriptor 3 and answers on 4.
        command.args(["-c", r#"exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1"#, "sh"]);
        command.args([
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--remote-debugging-pipe",
        ]);
        command.arg(format!("--user-data-dir={}", folder.path("profile").display()));
        // Chromium refuses to run its sandbox as root.
        if folder.path("").metadata().unwrap().uid() == 0 {
            command.arg("--no-sandbox");
        }
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (answers, (sender, messages)) =
            (BufReader::new(process.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            let parsed =
                answers.split(0).map_while(|bytes| serde_json::from_slice(&bytes.ok()?).ok());
            parsed.for_each(|message| _ = sender.send(message));
        });
        let mut browser = Self { process, messages, session: None, calls: 0, events: Vec::new() };
        let tab =
            browser.call("Target.createTarget", json!({"url": "about:blank"}))["targetId"].take();
        let mut attached =
            browser.call("Target.attachToTarget", json!({"targetId": tab, "flatten": true}));
        browser.session = Some(attached["sessionId"].take());
        for domain in ["Page", "Runtime", "Log", "Network"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser
    }

    fn receive(&mut self) -> &Value {
        self.events
            .push(self.messages.recv_timeout(Duration::from_secs(120)).expect("Chromium answers"));
        self.events.last().unwrap()
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        self.calls += 1;
        let (id, mut call) =
            (self.calls, json!({"id": self.calls, "method": method, "params": params}));
        if let Some(session) = &self.session {
            call["sessionId"] = session.clone();
        }
        write!(self.process.stdin.as_mut().unwrap(), "{call}\0").unwrap();
        while self.receive()["id"] != id {}
        let mut answer = self.events.pop().unwrap();
        assert!(
            answer["error"].is_null() && answer["result"]["exceptionDetails"].is_null(),
            "{answer}"
        );
        answer["result"].take()
    }

    /// The value of an expression, once the page has drawn what came before.
    fn value(&mut self, code: &str) -> Value {
        let code = format!("new Promise(requestAnimationFrame).then(() => {code})");
        let options = json!({"expression": code, "returnByValue": true, "awaitPromise": true});
        self.call("Runtime.evaluate", options)["result"]["value"].take()
    }

    fn open(&mut self, url: &str, width: u32) {
        let screen =
            json!({"width": width, "height": 1200, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", screen);
        self.events.clear();
        self.call("Page.navigate", json!({"url": url}));
        while !self.events.iter().any(|event| event["method"] == "Page.loadEventFired") {
            self.receive();
        }
    }

    /// Sends a mouse event to where the first vertex is on the screen.
    fn point_at_first_vertex(&mut self, mut event: Value) {
        let at = self.value("new DOMPoint(vertices[0][0], vertices[0][1]).matrixTransform(svg.getScreenCTM()).toJSON()");
        (event["x"], event["y"]) = (at["x"].clone(), at["y"].clone());
        self.call("Input.dispatchMouseEvent", event);
    }

    fn hovered_text(&mut self) -> Value {
        self.point_at_first_vertex(json!({"type": "mouseMoved"}));
        self.value("tip.checkVisibility() && tip.textContent")
    }

    fn assert_quiet(&self, page: &str) {
        for event in &self.events {
            match event["method"].as_str().unwrap_or_default() {
                "Network.requestWillBeSent" => {
                    let url = event["params"]["request"]["url"].as_str().unwrap();
                    assert!(url == page || url.starts_with("data:"), "a request for {url}");
                }
                "Log.entryAdded" | "Runtime.exceptionThrown" | "Runtime.consoleAPICalled" => {
                    panic!("{event}")
                }
                _ => {}
            }
        }
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // Waiting closes the pipe, on which Chromium ends itself and its children.
        _ = self.process.wait();
    }
}

#[test]
fn the_report_works_offline_in_a_browser() {
    if Command::new("chromium").arg("--version").output().is_err() {
        // Written directly, since the harness hides what a passing test prints.
        _ = writeln!(std::io::stderr(), "skipped the browser test: chromium is not on PATH");
        return;
    }
    let folder = Folder::with_markup();
    folder.run("cluster a&b.csv --labels known.csv --report small.html");
    folder.run("generate grid --rows 100 --columns 110 -o grid.graph");
    folder.run("bisect grid.graph --report large.html");
    let mut browser = Browser::start(&folder);
    for (page, width, id) in [
        ("small.html", 1200, MARKUP[0]),
        ("small.html", 360, MARKUP[0]),
        ("large.html", 1200, ""),
        ("large.html", 360, ""),
    ] {
        let url = format!("file://{}", folder.path(page).display());
        browser.open(&url, width);
        let first = browser.value("vertices[0][2]");
        assert!(first.as_str().unwrap().starts_with(id));
        assert_eq!(browser.hovered_text(), first, "{page} at {width}");

        let whole = browser.value("svg.viewBox.baseVal.width").as_f64().unwrap();
        browser.point_at_first_vertex(json!({"type": "mouseWheel", "deltaX": 0, "deltaY": -100}));
        let zoomed = "new Promise(function look(done) { view.zoom > 1 ? done(svg.viewBox.baseVal.width) : setTimeout(look, 10, done) })";
        assert!(browser.value(zoomed).as_f64().unwrap() < 0.8 * whole);
        assert_eq!(browser.hovered_text(), first, "{page} at {width}, zoomed");
        assert_eq!(browser.value("(byId('reset').click(), svg.viewBox.baseVal.width)"), whole);

        let fits = "document.documentElement.scrollWidth <= document.documentElement.clientWidth";
        assert_eq!(browser.value(fits), true, "{page} at {width}");
        assert_eq!(browser.value("document.querySelectorAll('img, b').length"), 0);
        browser.assert_quiet(&url);
    }
}
