#!/usr/bin/env python3
"""Opens a page in headless Chromium, takes some steps, and prints what it saw as JSON.

    browse.py BROWSER FILE STEP...

Before the page is loaded:  dark  no-scripts  print  width=PIXELS  vision=deuteranopia
After:  click=SELECTOR  hover=SELECTOR  focus=SELECTOR  drag=SELECTOR (across its second quarter)
        key=NAME (such as Tab, + or Shift+ArrowLeft)  type=TEXT  png=FILE  pdf=FILE
        read=EXPRESSION, in which all(SELECTOR) gives the elements that show, and texts() their text

The output is {"values": [...], "errors": [...], "requests": [...]}, with a value for each read.
The browser is driven through a pipe, so nothing listens on a port.
"""

import base64
import contextlib
import fcntl
import json
import os
import pathlib
import subprocess
import sys
import tempfile

FLAGS = """--headless --remote-debugging-pipe --disable-gpu --disable-dev-shm-usage --hide-scrollbars
    --disable-background-networking --disable-component-update --disable-sync --disable-quic
    --no-first-run""".split()
SETTINGS = {"dark", "no-scripts", "print", "width", "vision"}
KEY_CODES = {"Tab": 9, "Enter": 13, "Escape": 27, "End": 35, "Home": 36, "ArrowLeft": 37,
             "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40}
HELPERS = """const all = (selector) => [...document.querySelectorAll(selector)]
        .filter((element) => element.checkVisibility());
    const texts = (selector) => all(selector).map((element) => element.textContent.trim());"""


class Browser:
    def __init__(self, program, profile):
        theirs_in, ours_out = os.pipe()
        ours_in, theirs_out = os.pipe()

        def give_pipes():  # Chromium reads descriptor 3 and writes 4.
            high = [fcntl.fcntl(pipe, fcntl.F_DUPFD_CLOEXEC, 10) for pipe in (theirs_in, theirs_out)]
            os.dup2(high[0], 3)
            os.dup2(high[1], 4)

        sandbox = ["--no-sandbox"] if os.geteuid() == 0 else []
        self.log = open(os.path.join(profile, "log"), "w+")
        self.process = subprocess.Popen(
            [program, *FLAGS, *sandbox, f"--user-data-dir={profile}", "about:blank"],
            stdin=subprocess.DEVNULL, stdout=self.log, stderr=self.log, close_fds=False,
            preexec_fn=give_pipes)
        os.close(theirs_in)
        os.close(theirs_out)
        self.reader, self.writer = ours_in, os.fdopen(ours_out, "wb", buffering=0)
        self.unread, self.events, self.last_id, self.session = b"", [], 0, {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)

    def receive(self):
        while b"\0" not in self.unread:
            more = os.read(self.reader, 1 << 20)
            if not more:
                self.log.seek(0)
                sys.exit("the browser ended: " + self.log.read()[:4000])
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        self.events.append(json.loads(text))
        return self.events[-1]

    def call(self, method, **parameters):
        self.last_id += 1
        request = {"id": self.last_id, "method": method, "params": parameters, **self.session}
        with contextlib.suppress(BrokenPipeError):  # receive() says why the browser ended
            self.writer.write(json.dumps(request).encode() + b"\0")
        while (reply := self.receive()).get("id") != self.last_id:
            pass
        if "error" in reply:
            sys.exit(f"{method}: {reply['error']}")
        return reply["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def close(self):
        self.writer.close()  # which tells it to quit
        try:
            self.process.wait(20)
        except subprocess.TimeoutExpired:
            self.process.kill()


class Page:
    def __init__(self, browser, url, settings):
        self.browser, self.call, self.values = browser, browser.call, []
        self.width = int(settings.get("width", 1280))
        for domain in ("Page", "Runtime", "Network", "Log"):
            self.call(f"{domain}.enable")
        scheme = {"name": "prefers-color-scheme", "value": "dark" if "dark" in settings else "light"}
        self.call("Emulation.setEmulatedMedia", media="print" if "print" in settings else "",
                  features=[scheme])
        self.call("Emulation.setDeviceMetricsOverride", width=self.width, height=900,
                  deviceScaleFactor=1, mobile=False)
        self.call("Emulation.setEmulatedVisionDeficiency", type=settings.get("vision", "none"))
        self.call("Emulation.setScriptExecutionDisabled", value="no-scripts" in settings)
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)
        self.call("Page.navigate", url=url)
        while not (browser.seen("Page.loadEventFired")
                   and self.evaluate("location.protocol + document.readyState") == "file:complete"):
            browser.receive()

    def evaluate(self, expression):
        reply = self.call("Runtime.evaluate", expression=f"{{ {HELPERS} ({expression}) }}",
                          returnByValue=True)
        if "exceptionDetails" in reply:
            sys.exit(f"{expression}: {reply['result'].get('description')}")
        return reply["result"].get("value")

    def mouse(self, kind, selector, fraction=0.5, **parameters):
        x, y = self.evaluate(f"""((element) => {{
            element.scrollIntoView({{block: "nearest", inline: "nearest"}});
            const box = element.getBoundingClientRect();
            return [box.left + box.width * {fraction}, box.top + box.height / 2];
        }})(all({json.dumps(selector)})[0])""")
        self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, **parameters)

    def step_read(self, expression):
        self.values.append(self.evaluate(expression))

    def step_hover(self, selector):
        self.mouse("mouseMoved", selector)

    def step_click(self, selector):
        for kind in ("mousePressed", "mouseReleased"):
            self.mouse(kind, selector, button="left", clickCount=1)

    def step_drag(self, selector):
        for kind, fraction in (("mousePressed", 0.25), ("mouseMoved", 0.5), ("mouseReleased", 0.5)):
            self.mouse(kind, selector, fraction, button="left", clickCount=1)

    def step_focus(self, selector):
        self.evaluate(f"all({json.dumps(selector)})[0].focus()")

    def step_key(self, name):
        key = name.replace("Shift+", "")
        text = {"Enter": "\r"}.get(key, key if len(key) == 1 else "")
        for kind in ("keyDown", "keyUp"):
            self.call("Input.dispatchKeyEvent", type=kind, key=key, text=text,
                      modifiers=8 if key != name else 0, windowsVirtualKeyCode=KEY_CODES.get(key, 0))

    def step_type(self, text):
        self.call("Input.insertText", text=text)

    def step_png(self, path):
        height = self.evaluate("document.documentElement.scrollHeight")
        clip = {"x": 0, "y": 0, "width": self.width, "height": height, "scale": 1}
        picture = self.call("Page.captureScreenshot", clip=clip, captureBeyondViewport=True)
        pathlib.Path(path).write_bytes(base64.b64decode(picture["data"]))

    def step_pdf(self, path):
        pathlib.Path(path).write_bytes(base64.b64decode(self.call("Page.printToPDF")["data"]))


def errors_in(browser):
    thrown = [event["exceptionDetails"] for event in browser.seen("Runtime.exceptionThrown")]
    logged = [event["entry"] for event in browser.seen("Log.entryAdded")]
    return ([details.get("exception", {}).get("description", details["text"]) for details in thrown]
            + [entry["text"] for entry in logged if entry["level"] in ("warning", "error")]
            + [str(event["args"]) for event in browser.seen("Runtime.consoleAPICalled")])


def main(program, path, *words):
    steps = [word.partition("=")[::2] for word in words]
    url = pathlib.Path(path).resolve(strict=True).as_uri()
    with tempfile.TemporaryDirectory() as profile:
        browser = Browser(program, profile)
        try:
            page = Page(browser, url, {name: value for name, value in steps if name in SETTINGS})
            for name, value in steps:
                if name not in SETTINGS:
                    getattr(page, f"step_{name}")(value)
            page.evaluate("null")  # by its reply, every event has come
        finally:
            browser.close()
    requests = [event["request"]["url"] for event in browser.seen("Network.requestWillBeSent")]
    print(json.dumps({"values": page.values, "errors": errors_in(browser),
                      "requests": [each for each in requests if each not in (url, "data:,")]}))


if __name__ == "__main__":
    main(*sys.argv[1:])
