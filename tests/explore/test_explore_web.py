"""The page and the report, in real Chromium. Every server here is one that a test starts."""

import contextlib
import http.client
import json
import os
import re
import signal
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import urlsplit
from xml.etree import ElementTree

import chromium
import pytest
from conftest import COMMAND, ENVIRONMENT, edit, stepper_of
from playwright.sync_api import expect

from realmcheck.checking.run import Settings, run_row
from realmcheck.design.catalogue import load_model, model_named
from realmcheck.formats.itf import read_trace
from realmcheck.formats.results import Consequence, Finding, Result
from realmcheck.paths import STORED_ATTACKS
from realmcheck.views.report import write_report

# For a machine that is busy with the other tests.
PATIENCE_MS = 180_000
HOSTILE = "</text></script><img src=x onerror=document.title=1337><b id=planted>&amp;"

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def browser():
    with chromium.launched() as launched:
        yield launched


@pytest.fixture
def tab(browser):
    """It fails a test whose page has a script error, or asks for anything from elsewhere."""
    with contextlib.closing(browser.new_context(viewport={"width": 1366, "height": 800})) as window:
        window.set_default_timeout(PATIENCE_MS)
        page, errors, asked = window.new_page(), [], []
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: asked.append(urlsplit(request.url)))
        yield page
    assert not errors
    assert asked and {url.hostname for url in asked} <= {"127.0.0.1", None}


@contextlib.contextmanager
def served(*arguments):
    command = [*COMMAND, "explore", "--web", *map(str, arguments)]
    with subprocess.Popen(command, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://\S+", server.stdout.readline())[0], server.pid
        finally:
            server.terminate()


def settled(tab):
    tab.wait_for_selector("body:not([aria-busy])")


def click(tab, selector):
    tab.click(selector)
    settled(tab)


def press(tab, key):
    tab.keyboard.press(key)
    settled(tab)


def tab_to(tab, selector):
    for _ in range(60):
        if tab.evaluate("selector => document.activeElement.matches(selector)", selector):
            return
        tab.keyboard.press("Tab")
    pytest.fail(f"the Tab key does not reach {selector}")


def downloaded(tab, link):
    with tab.expect_download() as download:
        tab.get_by_text(link).click()
    return Path(download.value.path())


def stays_text(tab):
    assert tab.locator("#planted, img").count() == 0 and tab.title() != "1337"


def test_a_newcomer_watches_the_reassignment_race_in_two_clicks(tab):
    with served() as (url, _):
        tab.goto(url)
        tab.get_by_text("Watch the reassignment race").click()
        tab.get_by_role("button", name="▶ Play").click()
        expect(tab.locator("#violation")).to_contain_text("sees the secret of Realm 2")
        expect(tab.locator("#invariants")).to_contain_text("✗ Confidentiality is broken")
        expect(tab.locator("#lanes .observation")).to_be_in_viewport()
        expect(tab.locator(".path .changed").first).to_contain_text("stream: open was blocked")
        settled(tab)

        tab.click("#tool-why summary")
        tab.fill("#question", "RSI_DEV_MNG_DONE realm=1")
        click(tab, "#why")
        expect(tab.locator("#notice")).to_contain_text("Refused by not_system_realm")

        tab.click("#tool-replay summary")
        click(tab, "#replay")
        expect(tab.locator("#outcome")).to_be_in_viewport()
        expect(tab.locator("#outcome")).to_contain_text("the attack succeeded")
        expect(tab.locator("tr.decides")).to_contain_text("sees the secret")
        expect(tab.locator("tr.diverges")).to_contain_text("DIVERGES")

        tab.click("#tool-safeguards summary")
        click(tab, "#safeguard-unmap_previous_owner")
        expect(tab.locator("#notice")).to_contain_text("The same steps are possible")
        expect(tab.locator("#invariants")).to_contain_text("✓ Confidentiality holds")

        click(tab, "#catalogue")
        tab.fill("#filter", "hand_over")
        expect(tab.locator(".attacks li:visible")).to_have_count(1)
        click(tab, "#attack-rmm-locks-hand_over_hand")
        press(tab, "End")
        for cpu in ("cpu1", "cpu2"):
            tile = tab.locator(".tile", has_text=cpu)
            expect(tile).to_contain_text(re.compile(r"holds: g\d+.*waits for: g\d+", re.S))
        assert tab.locator("#lanes .holds").count() and tab.locator("#lanes .waits").count()


def test_on_a_phone_the_lanes_are_legible_and_no_key_is_lost(tab):
    tab.set_viewport_size({"width": 390, "height": 844})
    with served("--load", STORED_ATTACKS / "gpt_lock.itf.json") as (url, _):
        tab.goto(url)
        assert tab.locator("#lanes .step text").first.bounding_box()["height"] >= 11
        assert tab.evaluate("document.documentElement.scrollWidth") <= 390
        last = int(tab.locator("#position").get_attribute("data-step"))
        for _ in range(5):
            tab.keyboard.press("ArrowLeft")
        expect(tab.locator("#position")).to_have_attribute("data-step", str(last - 5))
        settled(tab)
        tab.go_back()
        expect(tab.locator("#position")).to_have_attribute("data-step", str(last - 4))
        settled(tab)
        tab.set_input_files("#load", STORED_ATTACKS / "unique_vmid.itf.json")
        expect(tab.locator("h1")).to_contain_text("rmm")
        settled(tab)


def test_the_keyboard_alone_reaches_a_violation_of_a_user_s_model(tab, turnstile):
    with served(turnstile) as (url, _):
        tab.goto(url)
        for target in ("#resume", "#tool-safeguards summary"):
            tab_to(tab, target)
            press(tab, "Enter")
        tab_to(tab, "#safeguard-check_payment")
        press(tab, "Space")
        tab_to(tab, "#move-2")
        press(tab, "Enter")
        expect(tab.locator("#violation")).to_contain_text("This breaks NoFreeRide")
        expect(tab.locator("#spoken")).to_contain_text("This breaks NoFreeRide")
        expect(tab.locator("#state .changed")).to_have_text("passed = 1")
        press(tab, "ArrowLeft")
        expect(tab.locator("#violation")).to_have_count(0)

        tab_to(tab, "#tool-search summary")
        press(tab, "Enter")
        tab_to(tab, "#goal")
        tab.keyboard.type("paid = 2")
        press(tab, "Enter")
        expect(tab.locator("#notice")).to_contain_text("a shortest way has 2 steps")
        expect(tab.locator("#tool-branches button")).to_have_count(3)


def test_work_outlives_a_cancelled_search_a_wrong_trace_and_a_dead_stepper(tab, turnstile):
    with served(turnstile, "--set", "Coins=100000") as (url, pid):
        tab.goto(url)
        click(tab, "#resume")
        click(tab, "#move-1")

        tab.click("#tool-search summary")
        for limit in ("steps", "states", "seconds"):
            tab.fill(f"#limit-{limit}", "1000000000")
        tab.click("#search")
        click(tab, "#cancel")
        expect(tab.locator("#notice")).to_contain_text("Cancelled, so this is undecided")

        tab.set_input_files("#load", {"name": "x.json", "mimeType": "", "buffer": b"{}"})
        expect(tab.get_by_role("alert")).to_contain_text("x.json")
        settled(tab)

        os.kill(stepper_of(pid), signal.SIGKILL)
        click(tab, "#move-1")
        expect(tab.get_by_role("alert")).to_contain_text("Your steps are kept and can be saved")
        saved = downloaded(tab, "Save ITF")
        assert read_trace(saved).steps[-1].state == {"paid": 1, "passed": 0}
        click(tab, "#move-1")
        expect(tab.locator("#now")).to_contain_text("paid becomes 2")
        tab.set_input_files("#load", saved)
        expect(tab.locator("#now")).to_contain_text("Step 1 of 2")
        settled(tab)
    tab.click("#back")
    expect(tab.get_by_role("alert")).to_contain_text("Is it still running")


def with_hostile_text(turnstile):
    edit(turnstile / "Turnstile.tla", "[person |-> passed']", f'[actor |-> "{HOSTILE}"]')
    edit(turnstile / "manifest.toml", "nobody passes without paying", HOSTILE)
    edit(turnstile / "manifest.toml", "the gate opens only for a coin", HOSTILE)
    return turnstile


def test_text_from_models_and_files_stays_text_on_the_page(tab, turnstile):
    with served(with_hostile_text(turnstile), "--without", "check_payment") as (url, _):
        tab.goto(url)
        expect(tab.locator("#attack-turnstile-check_payment")).to_contain_text(HOSTILE)
        stays_text(tab)
        click(tab, "#resume")
        click(tab, "#move-2")
        for part in ("#violation", "#lanes", "#moves h3 >> nth=0"):
            expect(tab.locator(part)).to_contain_text(HOSTILE)
        trace = json.dumps({"#meta": {"model": HOSTILE}, "states": [{}]}).encode()
        name = "<b id=planted>.json"
        tab.set_input_files("#load", {"name": name, "mimeType": "text/plain", "buffer": trace})
        expect(tab.get_by_role("alert")).to_contain_text(f"{name}: this is a trace of {HOSTILE}")
        stays_text(tab)
        diagram = ElementTree.parse(downloaded(tab, "Save SVG")).getroot()
        assert HOSTILE in "".join(diagram.itertext())
        tags = {element.tag.rpartition("}")[2] for element in diagram.iter()}
        assert tags == {"svg", "title", "rect", "text", "line", "g"}


class OtherSite(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(b"<p>Another site</p>")

    def log_message(self, *_):
        pass


def test_only_the_page_itself_is_served(tab, turnstile):
    with served(turnstile) as (url, _), HTTPServer(("127.0.0.1", 0), OtherSite) as other:
        port, token = urlsplit(url).port, urlsplit(url).query
        step = json.dumps({"verb": "step", "argument": "1", "at": "0"})

        def status(path, body=None, token=token, **headers):
            with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
                named = {name.replace("_", "-"): value for name, value in headers.items()}
                sent = {"Content-Type": "application/json"} | named
                connection.request("POST" if body else "GET", f"{path}?{token}", body, sent)
                return connection.getresponse().status

        listening = Path("/proc/net/tcp").read_text()
        assert re.findall(rf"(\w+):{port:04X} 0+:0000 0A", listening) == ["0100007F"]
        assert status("/trace.itf.json", Host=f"localhost:{port}") == 200
        for path, body in (("/", None), ("/trace.itf.json", None), ("/do", step)):
            assert status(path, body, "") == status(path, body, token[:-1]) == 403
            assert status(path, body, Host=f"rebound.invalid:{port}") == 403
            assert status(path, body, Origin="http://elsewhere.invalid") == 403
            assert status(path, body, Origin="null") == 403
        assert status("/trace.svg", Sec_Fetch_Site="cross-site") == 403
        assert status("/do", step, Content_Type="text/plain") == 415
        assert status("/do", "{") == 400
        assert status("/../server.py") == 404

        threading.Thread(target=other.serve_forever, daemon=True).start()
        tab.goto(f"http://127.0.0.1:{other.server_port}/")
        other.shutdown()
        attempts = """([url, body, type]) => Promise.all([
            fetch(url.replace("?", "trace.itf.json?")),
            fetch(url.replace("?", "do?"), { method: "POST", body: new Blob([body], { type }) }),
            fetch(url.replace("?", "do?"), { method: "POST", body, mode: "no-cors" }),
        ].map((attempt) => attempt.then((response) => response.ok, () => false)))"""
        assert tab.evaluate(attempts, [url, step, "application/json"]) == [False] * 3

        # The session has not moved, and the page cannot name a program to run.
        tab.goto(url)
        click(tab, "#resume")
        expect(tab.locator("#now")).to_contain_text("The start")
        tab.evaluate("send('replay', { argument: './firmware' })")
        expect(tab.get_by_role("alert")).to_contain_text("./firmware")
        expect(tab.get_by_role("alert")).to_contain_text("Unknown target")
        assert status("/do", step) == 200
        click(tab, "#move-1")
        expect(tab.get_by_role("alert")).to_contain_text("Another page has moved this session on")


def test_a_tab_acts_on_what_it_shows_after_another_has_moved_on(tab, turnstile):
    with served(turnstile) as (url, _):
        tab.goto(url)
        for button in ("#resume", "#move-1", "#move-1", "#back", "#move-2", "#back"):
            click(tab, button)
        other = tab.context.new_page()
        other.goto(url)
        for button in ("#tool-branches summary", "#branch-2", "#move-1", "#catalogue"):
            click(other, button)
        click(other, "#attack-delegation-gpt_lock")

        saved = read_trace(downloaded(tab, "Save ITF"))
        assert [label["action"] for label in saved.labels] == ["PAY", "PASS"]
        assert "PASS(person=1)" in downloaded(tab, "Save SVG").read_text()
        tab.click("#tool-branches summary")
        click(tab, "#branch-2")
        expect(tab.locator("#now")).to_contain_text("paid becomes 2")


def attack_result(trace):
    about = trace.about
    return Result(
        name=trace.name,
        model=trace.model,
        manifest=model_named(trace.model).file,
        verdict="violated",
        expected="violated",
        safeguard=",".join(about["without"]),
        invariant=about["invariant"],
        steps=len(trace.labels),
        counterexample=trace,
    )


def test_the_report_is_one_file_that_steps_through_its_attacks(tab, turnstile, tmp_path):
    [row] = load_model(with_hostile_text(turnstile)).rows
    rows = row, row.with_changes({}, ["check_payment"])
    results = [run_row(each, Settings(tmp_path), lambda _: None) for each in rows]
    results += [attack_result(read_trace(STORED_ATTACKS / "unmap_previous_owner.itf.json"))]
    log = tmp_path / "reproducer.jsonl"
    log.write_text(json.dumps({"note": HOSTILE}))
    replay = Result(name="firmware/rmm", verdict="conforms", traces=1, calls=1)
    replay.count_coverage(["A.reached", "A.missed"], {"A.reached"})
    replay.diverge(
        [Finding(cause=HOSTILE, explanation=HOSTILE, trace=log, line=1, steps=1, fingerprints=[])]
    )
    replay.consequences = [Consequence(text=HOSTILE, trace=log)]
    report = write_report([*results, replay], "a run", tmp_path)
    log.unlink()

    loaded = []
    tab.on("request", lambda request: loaded.append(request.url))
    tab.goto(report.as_uri())
    expect(tab.locator("#total")).to_contain_text("The exit status is 1")
    expect(tab.locator("tr", has_text="holds")).to_contain_text(
        re.compile("6 states.*Coins=2", re.S)
    )
    expect(tab.locator("#coverage + table")).to_contain_text(re.compile("1 of 2.*A.missed", re.S))
    expect(tab.locator("section.problem details")).to_contain_text(HOSTILE)

    matrix = tab.locator(".matrix", has_text="unmap_previous_owner")
    expect(matrix.locator("thead th").nth(1)).to_have_text("Confidentiality")
    matrix.locator("td").first.get_by_text("6 steps").click()
    attack = tab.locator(".attack[open]")
    expect(attack.locator("output")).to_have_text("At the start")
    attack.get_by_text("Next").click()
    expect(attack.locator(".state")).to_contain_text("waits for: gpu")
    for _ in range(5):
        tab.keyboard.press("ArrowRight")
    expect(attack.locator(".current.observation")).to_contain_text("secret of Realm 2")

    hostile = tab.locator(".attack", has_text="turnstile")
    hostile.locator("summary").click()
    expect(hostile.locator(".lanes")).to_contain_text(HOSTILE)
    stays_text(tab)
    assert loaded == [report.as_uri()]
