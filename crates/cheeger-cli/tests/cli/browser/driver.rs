//! Headless Chromium, driven through the DevTools protocol on a pipe.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::Folder;

pub struct Browser {
    process: Child,
    messages: Receiver<Value>,
    session: Option<Value>,
    calls: u64,
    events: Vec<Value>,
    page: String,
}

impl Browser {
    /// `None` if Chromium is not installed.
    pub fn start(folder: &Folder) -> Option<Self> {
        if Command::new("chromium").arg("--version").output().is_err() {
            // Written directly, since the harness hides what a passing test prints.
            _ = writeln!(std::io::stderr(), "skipped a browser test: chromium is not on PATH");
            return None;
        }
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
        let mut browser = Self {
            process,
            messages,
            session: None,
            calls: 0,
            events: Vec::new(),
            page: String::new(),
        };
        let tab =
            browser.call("Target.createTarget", json!({"url": "about:blank"}))["targetId"].take();
        let mut attached =
            browser.call("Target.attachToTarget", json!({"targetId": tab, "flatten": true}));
        browser.session = Some(attached["sessionId"].take());
        for domain in ["Page", "Runtime", "Log", "Network"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        Some(browser)
    }

    fn receive(&mut self) -> &Value {
        self.events
            .push(self.messages.recv_timeout(Duration::from_secs(120)).expect("Chromium answers"));
        self.events.last().unwrap()
    }

    pub fn call(&mut self, method: &str, params: Value) -> Value {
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
    pub fn value(&mut self, code: &str) -> Value {
        let code =
            format!("ready.then(() => new Promise(requestAnimationFrame)).then(() => {code})");
        let options = json!({"expression": code, "returnByValue": true, "awaitPromise": true});
        self.call("Runtime.evaluate", options)["result"]["value"].take()
    }

    pub fn text(&mut self, code: &str) -> String {
        self.value(code).as_str().unwrap_or_else(|| panic!("{code} is no text")).into()
    }

    pub fn number(&mut self, code: &str) -> f64 {
        self.value(code).as_f64().unwrap_or_else(|| panic!("{code} is no number"))
    }

    /// Waits for what the browser does in its own time, such as scrolling.
    pub fn wait_for(&mut self, condition: &str) {
        self.value(&format!("new Promise(function look(done) {{ {condition} ? done() : setTimeout(look, 10, done) }})"));
    }

    pub fn open(&mut self, folder: &Folder, name: &str, width: u32) {
        self.assert_quiet();
        let screen =
            json!({"width": width, "height": 1000, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", screen);
        self.events.clear();
        self.page = format!("file://{}", folder.path(name).display());
        self.call("Page.navigate", json!({"url": self.page}));
        while !self.events.iter().any(|event| event["method"] == "Page.loadEventFired") {
            self.receive();
        }
    }

    pub fn mouse(&mut self, [x, y]: [f64; 2], mut event: Value) {
        (event["x"], event["y"]) = (x.into(), y.into());
        self.call("Input.dispatchMouseEvent", event);
    }

    pub fn click_at(&mut self, place: [f64; 2]) {
        for kind in ["mousePressed", "mouseReleased"] {
            self.mouse(place, json!({"type": kind, "button": "left", "clickCount": 1}));
        }
    }

    /// Scrolls to an element, and gives the place of its middle in the window.
    pub fn middle_of(&mut self, selector: &str) -> [f64; 2] {
        let found = format!("document.querySelector({selector:?})");
        self.value(&format!("{found}.scrollIntoView({{block: 'nearest'}})"));
        let middle = format!(
            "(box => [box.x + box.width / 2, box.y + box.height / 2])({found}.getBoundingClientRect())"
        );
        serde_json::from_value(self.value(&middle)).unwrap()
    }

    pub fn click(&mut self, selector: &str) {
        let place = self.middle_of(selector);
        self.click_at(place);
    }

    /// Presses keys, which are named as in a `KeyboardEvent` and have spaces between them.
    pub fn press(&mut self, keys: &str) {
        for key in keys.split(' ') {
            let (key, modifiers) = key.strip_prefix("Shift+").map_or((key, 0), |key| (key, 8));
            let code = if key == "Tab" { 9 } else { 0 };
            for kind in ["rawKeyDown", "keyUp"] {
                let event = json!({"type": kind, "key": key, "modifiers": modifiers, "windowsVirtualKeyCode": code});
                self.call("Input.dispatchKeyEvent", event);
            }
        }
    }

    /// Checks that the page has asked for nothing and has logged nothing.
    fn assert_quiet(&self) {
        for event in &self.events {
            match event["method"].as_str().unwrap_or_default() {
                "Network.requestWillBeSent" => {
                    let url = event["params"]["request"]["url"].as_str().unwrap();
                    assert!(url == self.page || url.starts_with("data:"), "a request for {url}");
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
        if !std::thread::panicking() {
            self.assert_quiet();
        }
    }
}
