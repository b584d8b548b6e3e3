"""Drives headless Chromium and Firefox, with no network.

Chromium speaks its DevTools protocol over two pipes. Firefox speaks Marionette on a local port.
"""

import base64
import json
import os
import select
import shutil
import signal
import socket
import subprocess
import time

import harness

# Each key's code in Chromium, and its character in WebDriver.
KEYS = {"Backspace": (8, "\ue003"), "Tab": (9, "\ue004"), "Enter": (13, "\ue007"),
        "Escape": (27, "\ue00c"), "PageUp": (33, "\ue00e"), "PageDown": (34, "\ue00f"),
        "End": (35, "\ue010"), "Home": (36, "\ue011"), "ArrowLeft": (37, "\ue012"),
        "ArrowUp": (38, "\ue013"), "ArrowRight": (39, "\ue014"), "ArrowDown": (40, "\ue015")}
CONTROL = 2
# The headless shell has the same engine, and needs far less CPU time than the whole browser.
CHROMIUM_PROGRAMS = ("chromium-headless-shell", "chromium", "chromium-browser")


class Tab:
    """What both browsers do alike. Each has open(), reload(), evaluate(), press() and click()."""

    def on(self, selector, member):
        """Evaluates a property or a method call on the first element that matches."""
        return self.evaluate(f"document.querySelector({json.dumps(selector)}).{member}")

    def each(self, selector, member):
        return self.evaluate(
            f"[...document.querySelectorAll({json.dumps(selector)})].map((e) => e.{member})")

    def texts(self, selector):
        return self.each(selector, "textContent")

    def text(self, selector):
        return self.on(selector, "textContent")

    def box(self, selector):
        return self.on(selector, "getBoundingClientRect().toJSON()")

    def point_at(self, selector, x=None, y=None):
        """The window's position of (x, y) from an element's top left corner, or of its centre."""
        self.on(selector, "scrollIntoView({block: 'nearest'})")
        box = self.box(selector)
        return {"x": box["x"] + (box["width"] / 2 if x is None else x),
                "y": box["y"] + (box["height"] / 2 if y is None else y)}

    def settle(self):
        """Waits until the page has been drawn, and has had its events of scrolling."""
        self.evaluate(
            "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")

    def travel(self, steps):
        """Goes Back (-1) or Forward (1) within the page."""
        self.evaluate("new Promise((done) => {addEventListener('popstate', () => setTimeout(done));"
                      f"history.go({steps})}})")


class Browser(Tab):
    """Chromium. `problems` lists the page's errors, and `requests` the URLs that it requested."""

    def __init__(self, profile):
        program = next(filter(None, map(shutil.which, CHROMIUM_PROGRAMS)), None)
        assert program, "the tests need Chromium"
        # The shell moves the pipes to the descriptors that Chromium expects them at.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh", program, "--headless",
             "--remote-debugging-pipe", "--no-sandbox", "--disable-gpu", "--no-first-run",
             "--disable-dev-shm-usage", "--disable-background-networking",
             "--disable-component-update", "--disable-extensions", "--hide-scrollbars",
             "--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={profile}", "about:blank"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
            env={**harness.clean_environment(), "HOME": str(profile)}, start_new_session=True,
        )
        self.received = b""
        self.serial = 0
        self.session = {}
        self.problems, self.requests, self.loaded = [], [], False

        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)

    def close(self):
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        self.process.stdin.close()
        self.process.stdout.close()

    def receive(self):
        pipe = self.process.stdout.fileno()
        while b"\0" not in self.received:
            readable = select.select([pipe], [], [], harness.TIMEOUT_SECONDS)[0]
            assert readable, "no reply from Chromium"
            more = os.read(pipe, 1 << 20)
            assert more, "Chromium has exited"
            self.received += more
        text, self.received = self.received.split(b"\0", 1)
        message = json.loads(text)

        method = message.get("method")
        if method == "Page.loadEventFired":
            self.loaded = True
        elif method == "Network.requestWillBeSent":
            self.requests.append(message["params"]["request"]["url"])
        elif method == "Runtime.exceptionThrown" or (
                method == "Log.entryAdded" and message["params"]["entry"]["level"] == "error"):
            self.problems.append(message["params"])
        return message

    def call(self, method, **parameters):
        self.serial += 1
        request = {"id": self.serial, "method": method, "params": parameters, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        self.process.stdin.flush()
        while (reply := self.receive()).get("id") != self.serial:
            pass
        assert "error" not in reply, reply
        return reply["result"]

    def open(self, path, scheme="light", width=1280, height=1000, address=""):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height,
                  deviceScaleFactor=1, mobile=False)
        self.call("Emulation.setEmulatedMedia",
                  features=[{"name": "prefers-color-scheme", "value": scheme}])
        self.problems, self.requests = [], []
        self.load("Page.navigate", url=path.as_uri() + address)

    def reload(self):
        self.load("Page.reload")

    def load(self, method, **parameters):
        self.loaded = False
        self.call(method, **parameters)
        while not self.loaded:
            self.receive()

    def evaluate(self, expression):
        reply = self.call("Runtime.evaluate", expression=expression, returnByValue=True,
                          awaitPromise=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def press(self, *keys):
        for key in keys:
            text = {"Enter": "\r"}.get(key, key if len(key) == 1 else "")
            code = KEYS[key][0] if key in KEYS else ord(key.upper())
            for kind in ("keyDown", "keyUp"):
                self.call("Input.dispatchKeyEvent", type=kind, key=key, text=text,
                          windowsVirtualKeyCode=code if key.isalnum() or key == " " else 0)

    def mouse(self, kind, selector, x=None, y=None, **more):
        self.call("Input.dispatchMouseEvent", type=kind, **self.point_at(selector, x, y), **more)

    def click(self, selector, x=None, y=None):
        point = self.point_at(selector, x, y)
        for kind in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **point)

    def screenshot(self):
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])


class Firefox(Tab):
    """`problems` lists the errors that the page has had since it was loaded."""

    PREFERENCES = {
        "marionette.port": 0, "network.dns.disabled": True, "fission.autostart": False,
        "network.captive-portal-service.enabled": False, "dom.ipc.processPrelaunch.enabled": False,
        "network.connectivity-service.enabled": False, "general.smoothScroll": False,
        # These only save CPU time.
        "ui.prefersReducedMotion": 1, "places.history.enabled": False,
        "browser.newtabpage.enabled": False, "browser.newtab.preload": False,
        "browser.chrome.site_icons": False, "browser.translations.enable": False,
    }

    def __init__(self, profile):
        program = shutil.which("firefox-esr") or shutil.which("firefox")
        assert program, "the tests need Firefox"
        (profile / "user.js").write_text("".join(
            f"user_pref({json.dumps(name)}, {json.dumps(value)});\n"
            for name, value in self.PREFERENCES.items()))
        self.process = subprocess.Popen(
            [program, "--headless", "--marionette", "--no-remote", "--profile", profile],
            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
            env={**harness.clean_environment(), "HOME": str(profile)}, start_new_session=True)
        self.serial, self.stream, self.size = 0, None, None
        try:
            self.connect(profile / "MarionetteActivePort")
        except BaseException:
            self.close()
            raise

    def connect(self, port_file):
        deadline = time.monotonic() + harness.TIMEOUT_SECONDS
        while not (port_file.exists() and (port := port_file.read_text())):
            assert self.process.poll() is None, "Firefox has exited"
            assert time.monotonic() < deadline, "Firefox has opened no port"
            time.sleep(0.05)
        with socket.create_connection(("127.0.0.1", int(port)), harness.TIMEOUT_SECONDS) as link:
            self.stream = link.makefile("rwb")
        self.receive()
        self.call("NewSession")

    def close(self):
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        if self.stream:
            self.stream.close()

    def receive(self):
        length = b""
        while (byte := self.stream.read(1)) != b":":
            assert byte, "Firefox has exited"
            length += byte
        return json.loads(self.stream.read(int(length)))

    def call(self, command, **parameters):
        self.serial += 1
        request = json.dumps([0, self.serial, f"WebDriver:{command}", parameters]).encode()
        self.stream.write(b"%d:%s" % (len(request), request))
        self.stream.flush()
        _, _, error, result = self.receive()
        assert not error, error
        return result

    def open(self, path, width=1280, height=800, address=""):
        if self.size != (width, height):
            self.size = width, height
            self.call("SetWindowRect", width=width, height=height)
        self.load("Navigate", url=path.as_uri() + address)

    def reload(self):
        self.load("Refresh")

    def load(self, command, **parameters):
        self.call(command, **parameters)
        self.evaluate("void addEventListener('error', (event) => window.problems.push("
                      "event.message), window.problems = [])")

    @property
    def problems(self):
        return self.evaluate("window.problems")

    def evaluate(self, expression):
        return self.call("ExecuteScript", script=f"return {expression}", args=[])["value"]

    def press(self, *keys):
        actions = [{"type": kind, "value": KEYS[key][1] if key in KEYS else key}
                   for key in keys for kind in ("keyDown", "keyUp")]
        self.call("PerformActions", actions=[{"type": "key", "id": "keys", "actions": actions}])

    def click(self, selector, x=None, y=None):
        point = {axis: round(value) for axis, value in self.point_at(selector, x, y).items()}
        actions = [{"type": "pointerMove", "duration": 0, **point},
                   {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}]
        self.call("PerformActions", actions=[{"type": "pointer", "id": "hand", "actions": actions}])

    def screenshot(self):
        return base64.b64decode(self.call("TakeScreenshot", full=False)["value"])
