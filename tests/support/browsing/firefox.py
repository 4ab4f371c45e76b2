"""A stock Firefox, which Playwright cannot drive, over WebDriver BiDi."""

import json
import re
import shutil
import subprocess
import time
from contextlib import contextmanager

from websockets.sync.client import connect

from tests.support.browsing.browser import PATIENCE

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
_KEYS = {"Tab": "\ue004", "Enter": "\ue006"}
_PREFERENCES = {
    # No background networking.
    "app.normandy.enabled": False,
    "browser.region.network.url": "",
    "browser.safebrowsing.downloads.enabled": False,
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,  # localhost needs no look-up
    "network.trr.mode": 5,
    # Downloads go to our folder without a word.
    "browser.download.alwaysOpenPanel": False,
    "browser.download.folderList": 2,
}


class FirefoxPage:
    """The few calls of Playwright's page that a walk by keyboard needs."""

    def __init__(self, socket, viewport):
        self.socket, self.keyboard = socket, self
        self._send("session.new", capabilities={})
        self.context = self._send("browsingContext.create", type="tab")["context"]
        self._send("browsingContext.setViewport", context=self.context, viewport=viewport)

    def _send(self, method, **params):
        self.socket.send(json.dumps({"id": 0, "method": method, "params": params}))
        answer = json.loads(self.socket.recv(PATIENCE / 1000))
        assert answer["type"] == "success", answer
        return answer["result"]

    def goto(self, url):
        self._send("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def evaluate(self, function, argument=None):
        call = f"(async () => JSON.stringify(await ({function})({json.dumps(argument)}) ?? null))()"
        result = self._send(
            "script.evaluate", expression=call, target={"context": self.context}, awaitPromise=True
        )
        assert result["type"] == "success", result
        return json.loads(result["result"]["value"])

    def press(self, key):
        strokes = [{"type": stroke, "value": _KEYS[key]} for stroke in ("keyDown", "keyUp")]
        keyboard = {"type": "key", "id": "keyboard", "actions": strokes}
        self._send("input.performActions", context=self.context, actions=[keyboard])


@contextmanager
def firefox(folder, viewport):
    """A page in a new Firefox, which keeps its profile in `folder` and saves downloads there."""
    (profile := folder / "profile").mkdir()
    preferences = _PREFERENCES | {"browser.download.dir": str(folder)}
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in preferences.items())
    (profile / "user.js").write_text("".join(lines))
    command = [FIREFOX, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0"]
    with (log := profile / "output.log").open("w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + PATIENCE / 1000
        while not (address := re.search(r"BiDi listening on (ws://\S+)\n", log.read_text())):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.05)
        with connect(f"{address[1]}/session", proxy=None, max_size=None) as socket:
            yield FirefoxPage(socket, viewport)
    finally:
        process.terminate()
        process.wait()
