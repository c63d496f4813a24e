"""The explorer's page, in headless Chromium. A test fails if the page logs an error or leaves its server."""

import os
import re
import shutil
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urljoin

import pytest
from playwright.sync_api import expect, sync_playwright
from serving import MARKUP, serving, three_topics
from support import run, sql, value, write_csv

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def tab():
    chromium = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if not chromium:
        (pytest.fail if "CI" in os.environ else pytest.skip)("there is no chromium on the PATH")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium, args=FLAGS) as browser:
        tab = browser.new_page()
        tab.faults = []
        tab.on("console", lambda message: message.type == "error" and tab.faults.append(message.text))
        tab.on("pageerror", lambda error: tab.faults.append(error.stack))
        tab.on(
            "request", lambda sent: sent.url.startswith(("http://127.0.0.1:", "about:")) or tab.faults.append(sent.url)
        )
        yield tab


@pytest.fixture
def explore(tab):
    """Serves a database, and gives the tab at one of its views."""
    with ExitStack() as servers:

        def explore(db, path="/", *options):
            server = servers.enter_context(serving(db, *options))
            tab.goto(f"{server.base}{path}{'&' if '?' in path else '?'}token={server.token}")
            return tab

        tab.faults.clear()
        tab.set_viewport_size({"width": 1280, "height": 800})
        yield explore
        settle(tab)
        tab.goto("about:blank")
        assert tab.faults == []


@pytest.fixture
def db(tmp_path):
    return three_topics(tmp_path)


def settle(page):
    expect(page.locator("h1")).to_be_visible()
    expect(page.locator("[aria-busy]")).to_have_count(0)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).last.click()


def search(page, words):
    settle(page)
    page.keyboard.press("/")
    page.keyboard.type(words + "\n")
    expect(page.locator("h1")).to_contain_text(words)


def test_search_by_keyboard_then_open_a_document_and_its_cluster(explore, db):
    page = explore(db)
    search(page, "t1w3")
    assert "token" not in page.url
    page.get_by_role("link", name="Keyword").click()
    holders = value(db, "SELECT count(*) FROM DocText WHERE instr(Text, 't1w3')")
    expect(page.locator(".documents li")).to_have_count(holders)
    assert set(page.locator("mark").all_inner_texts()) == {"t1w3"}

    page.get_by_role("link", name="By cluster").click()
    page.locator(".branch .text").first.click()
    expect(page.locator(".fields")).to_contain_text("topic 1")
    expect(page.locator(".documents li")).to_have_count(8)

    page.locator(".fields a").first.click()
    expect(page.get_by_text("1–25 of 30")).to_be_visible()
    page.get_by_label("Column").select_option("region")
    page.get_by_role("link", name="north: 10").click()
    expect(page.locator(".documents li")).to_have_count(10)
    page.reload()
    expect(page.locator(".documents li")).to_have_count(10)

    page.get_by_text("The SQL behind this view").click()
    page.locator("figure", has_text="Explore_Documents").get_by_role("link").click()
    expect(page.get_by_role("heading", name="10 rows", exact=True)).to_be_visible()


def test_gather_and_follow_the_trail_back(explore, db):
    page = explore(db)
    expect(page.locator(".island")).to_have_count(3)
    for box in page.get_by_role("checkbox").all()[:2]:
        box.check()
    press(page, "Gather")
    page.get_by_label("Number of clusters").fill("4")
    page.keyboard.press("Enter")
    expect(page.get_by_text("60 documents in 4 clusters")).to_be_visible()
    assert value(db, "SELECT count(*) FROM ClusterSummary") == 3

    page.get_by_label("Trail").get_by_role("link", name="topics").click()
    expect(page.get_by_text("92 documents in 3 clusters")).to_be_visible()


def test_rename_move_merge_split_and_undo(explore, db):
    def sizes():
        return sorted(size for (size,) in sql(db, "SELECT Size FROM ClusterSummary"))

    page = explore(db, "/cluster/1")
    press(page, "Rename")
    page.keyboard.type("Billing\n")
    expect(page.locator("h1")).to_have_text("Billing")
    assert value(db, "SELECT Name FROM ClusterSummary WHERE Cluster = 1") == "Billing"

    page.get_by_role("checkbox").first.check()
    press(page, "Move to…")
    press(page, "Move")
    expect(page.get_by_text("29 documents")).to_be_visible()
    assert sizes() == [29, 30, 31]
    press(page, "Undo")
    expect(page.get_by_text("30 documents")).to_be_visible()

    press(page, "Split")
    page.keyboard.press("Enter")
    expect(page.get_by_text("in 4 clusters")).to_be_visible()
    for box in page.get_by_role("checkbox").all()[2:]:
        box.check()
    press(page, "Merge")
    expect(page.get_by_text("in 3 clusters")).to_be_visible()
    assert sizes() == [30, 30, 30]


def test_labels_sweep_and_comparison(explore, db):
    sql(db, "EXEC KMeans 2")
    page = explore(db, "/labels?run=1")
    expect(page.locator(".shaded")).to_have_text(["30"] * 3)
    press(page, "Evaluate")
    expect(page.get_by_text("NMI 1.000")).to_be_visible()

    page.get_by_role("link", name="Runs").click()
    press(page, "Sweep…")
    page.get_by_label("To", exact=True).fill("5")
    press(page, "Sweep")
    expect(page.get_by_role("img", name="NMI by k, best at k = 3")).to_be_visible()
    page.get_by_role("link", name="Compare").click()
    expect(page.get_by_text("90 documents in both")).to_be_visible()


def test_step_through_a_lesson_with_a_students_procedure(explore, db):
    swap = run("explain", "PAM_SWAP").stdout.replace("Carries out a swap", "My own swap")
    Path("mine.sql").write_text("-- Homework\nSELECT 1;\n\n" + swap, encoding="utf-8")
    page = explore(db, "/lesson", "--procedures", "mine.sql")
    statement = page.locator(".current")
    settle(page)
    for _ in range(40):
        page.keyboard.press("c")
        if "UPDATE PAM_Medoids" in statement.inner_text():
            break
    expect(statement).to_have_text(re.compile(r"^\s*UPDATE PAM_Medoids SET Medoid = @newMedoid .*;\s*$"))
    expect(page.locator(".explanation")).to_contain_text("My own swap")
    expect(page.locator(".equations")).to_contain_text("medoids − {i} + {h}")
    expect(page.locator(".variables tr", has_text="@oldMedoid")).to_contain_text("9")
    expect(page.locator(".removed")).to_have_text("9")

    press(page, "Step")
    expect(statement).to_contain_text("EXEC PAM_SetFirstMedoid")
    expect(page.locator(".removed")).to_have_count(0)
    page.keyboard.press("ArrowLeft")
    expect(statement).to_contain_text("UPDATE PAM_Medoids")


def test_long_work_shows_progress_and_can_be_cancelled(explore, db):
    endless = "WITH RECURSIVE n AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT count(*) FROM n"
    Path("mine.sql").write_text(f"CREATE PROCEDURE PAM_BUILD @k int AS BEGIN SET @k = {endless}; END")
    page = explore(db, "/lesson", "--procedures", "mine.sql")
    expect(page.get_by_role("dialog")).to_contain_text("Recording the steps")
    press(page, "Cancel")
    expect(page.get_by_role("alert")).to_contain_text("Interrupted")


def test_markup_is_shown_as_text_and_fits_a_phone(explore):
    records = [{"id": f"{i}{MARKUP}", "label": MARKUP, "text": "cats purr " * i, MARKUP: MARKUP} for i in range(1, 4)]
    run("import", "marked.db", write_csv("marked.csv", records))
    quoted = f"CAST(x'{MARKUP.encode().hex()}' AS TEXT)"
    sql("marked.db", f"UPDATE DocText SET Text = Text || {quoted}; EXEC EM 1; EXEC Rename 1, {quoted}")
    page = explore("marked.db", "/sql")
    settle(page)
    page.set_viewport_size({"width": 360, "height": 700})
    for path in ["/", "/cluster/1", "/document/1", "/search?q=cats", "/labels", "/compare", "/lesson?documents=8&k=1"]:
        page.goto(urljoin(page.url, path))
        settle(page)
        expect(page.locator("main")).to_contain_text(MARKUP)
        assert page.locator("main img, main script").count() == 0 and page.title() != "ran"
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path


def test_a_run_is_found_by_its_number_though_another_has_that_name(explore, db):
    sql(db, "EXEC EM @k = 2; UPDATE ClusterRun SET Name = '1' WHERE Run = 2")
    expect(explore(db, "/?run=1").locator("ol.clusters > li:not(.left-out)")).to_have_count(3)


def test_what_is_missing_gets_a_helpful_page(explore, db):
    expect(explore(db, "/?run=7").get_by_text("There is no run 7")).to_be_visible()
    expect(explore(db, "/cluster/9").get_by_text("Run 1 has no cluster 9")).to_be_visible()
    sql(db, "EXEC DropRun 1")
    page = explore(db)
    expect(page.get_by_text("docword cluster tickets.csv")).to_be_visible()
    search(page, "t0w0")
    page.locator(".text").first.click()
    expect(page.locator(".documents li")).to_have_count(8)
