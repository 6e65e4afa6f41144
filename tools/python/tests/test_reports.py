"""The pages, in headless Chromium."""

import json
import math
import os
import shutil
from pathlib import Path

import pytest
from pytest import approx
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

import hopcast
from support import LOGGP, PING_PONG, STUDY, collective, command, ping_pong_us, write

EXAMPLES = Path(__file__).resolve().parents[3] / "scenarios/examples"


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ("headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking",
                 "disable-component-update", "disable-sync", "host-resolver-rules=MAP * ~NOTFOUND",
                 *(["no-sandbox"] if os.geteuid() == 0 else [])):
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as driver:
        yield driver


@pytest.fixture
def page(tmp_path, browser):
    """The report's file. No script may fail, and nothing may be loaded from elsewhere."""
    resize(browser, 1200)
    yield tmp_path / "report.html"
    assert browser.get_log("browser") == []


def resize(browser, width):
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                            {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False})


def menu(browser, title):
    return browser.find_element(By.XPATH, f"//label[text()='{title}']/select")


def rows_under(browser, heading):
    lines = browser.find_elements(By.XPATH, f"(//*[text()='{heading}']/following::tbody)[1]/tr")
    return [[cell.get_attribute("textContent") for cell in line.find_elements(By.TAG_NAME, "td")] for line in lines]


def show(browser, page):
    browser.get(page.as_uri())
    return browser.find_element(By.TAG_NAME, "main").text


def charts(browser):
    return browser.execute_script("""
        return [...document.querySelectorAll('canvas')].map(canvas => Chart.getChart(canvas)).map(chart => ({
          title: chart.canvas.getAttribute('aria-label'),
          axes: [chart.scales.x.type, chart.scales.y.type],
          x: chart.scales.x.ticks.map(tick => tick.label), y: chart.scales.y.ticks.map(tick => tick.label),
          series: chart.data.datasets.map(set => set.data.map(point => point?.y ?? point))}))""")


def test_curves_are_log_log_with_units_and_follow_the_controls(browser, page):
    hopcast.sweep(PING_PONG, {"machine.loggp.L": ["900ns", "1.9us"], "seed": [1, 2], "workload.size": "1:64K:x4"},
                  report=page)
    assert '"type": "ping-pong"' in show(browser, page)
    times = [ping_pong_us(4 ** power) for power in range(9)]
    curves, links = charts(browser)
    assert curves["axes"] == ["logarithmic"] * 2
    assert {"1 B", "1 KiB"} <= set(curves["x"]) and "10 µs" in curves["y"]
    assert curves["series"][0] == approx([time + 1 for time in times])
    assert links["y"][0].startswith("node") and links["y"][0].endswith("(64 KiB)")
    Select(menu(browser, "machine.loggp.L")).select_by_index(0)
    assert charts(browser)[0]["series"][0] == approx(times)


def test_the_map_names_the_best_algorithm_by_size_and_scale(browser, page):
    over = {"workload.size": [16, "16MiB"], "machine.nodes": [4, 16],
            "workload.algorithm": ["ring", "recursive-doubling"]}
    hopcast.sweep(collective("allreduce", 2), over, report=page)
    show(browser, page)
    cells = [cell.text.split()[0] for cell in browser.find_elements(By.CSS_SELECTOR, ".map td")]
    assert cells == ["recursive-doubling"] * 2 + ["ring"] * 2  # fewer steps, then fewer bytes


def test_intervals_are_bands_and_a_close_winner_is_marked(browser, page):
    scenario = collective("allreduce", 16) | {"machine": {"preset": "infiniband-edr", "nodes": 16}}
    rows = hopcast.sweep(scenario, {"workload.size": [16, "16MiB"], "workload.algorithm": ["ring", "rabenseifner"]},
                         report=page)
    assert "Bands are 80% intervals" in show(browser, page)
    short, long = browser.find_elements(By.CSS_SELECTOR, ".map td")
    assert "≈" not in short.text and "≈" in long.text  # 8 steps against 30, and then the same bytes
    # Halfway along, there is ink between the ring's curve and its upper bound, and none above.
    highs = [row["time_high_us"] for row in rows if row["algorithm"] == "ring"]
    ink = browser.execute_script("""
        const chart = Chart.getChart(document.querySelector('canvas'));
        const {x, y} = chart.scales;
        const pixels = chart.ctx.getImageData(x.getPixelForValue(20000), 0, 1, chart.height).data;
        const has_ink = row => pixels[4 * Math.round(row) + 3] > 0;  // a grid line fills only one of the two rows
        return arguments[0].map(time => [-2, 2].every(offset => has_ink(y.getPixelForValue(time) + offset)))""",
                                 [math.sqrt(highs[0] * highs[1]) * factor for factor in (0.7, 2)])
    assert ink == [True, False]


def test_one_point_and_failed_points_have_pages_too(browser, page):
    hopcast.run(PING_PONG, report=page)
    assert "1.307 µs" in show(browser, page)
    with pytest.warns(hopcast.FailedPoints):
        hopcast.sweep(PING_PONG, {"workload.peer": [1, 7], "engine": ["native", "simgrid"]}, report=page)
    assert "2 of 4 points failed" in show(browser, page)


def test_validation_and_calibration_show_both_times_and_the_residuals(browser, page):
    result = hopcast.validate(STUDY / "tcp.csv", benchmarks="ping-pong", against={"machine": {"loggp": LOGGP}},
                              report=page)
    assert '"L": "900ns"' in show(browser, page)
    points = [point for point in result["points"] if point["size_bytes"] > 0]
    _, curves, residuals = charts(browser)
    assert sorted(curves["series"][0]) == sorted(point["measured_us"] for point in points)
    assert sorted(residuals["series"][0]) == approx(sorted(p["predicted_us"] / p["measured_us"] - 1 for p in points))
    command("calibrate", STUDY / "tcp.csv", "--benchmark", "ping-pong", "--preset", "ethernet-100g-tcp",
            "--report", page)
    assert "fitted" in show(browser, page)
    assert len(charts(browser)) == 3


def test_a_replay_shows_its_totals_its_calls_and_its_ranks(browser, page, tmp_path):
    trace = {"type": "trace", "file": str(STUDY.parent / "testbed/lammps")}
    command("validate", write(tmp_path / "a.json", {"machine": {"loggp": LOGGP}, "workload": trace}), "--report", page)
    assert "Validation of a replay" in show(browser, page)
    assert len(charts(browser)) == 3
    totals = {name: times for name, *times, _ in rows_under(browser, "Predicted against measured")}
    measured, predicted = totals["computation"]
    assert measured == predicted  # a replay copies it from the trace
    assert "MPI_Allreduce" in [row[0] for row in rows_under(browser, "By call")]
    assert [row[0] for row in rows_under(browser, "By rank")] == [str(rank) for rank in range(8)]


def test_each_of_many_series_is_drawn_in_a_style_of_its_own(browser, page):
    algorithms = ["binomial", "linear", "pipeline", "chain", "binary-tree", "split-binary-tree", "knomial",
                  "double-binary-tree", "scatter-allgather", "scatter-ring-allgather"]
    rows = hopcast.sweep(collective("bcast", 8), {"workload.size": "1K:64K:x4", "workload.algorithm": algorithms},
                         report=page)
    show(browser, page)
    drawn = [time for series in charts(browser)[0]["series"] for time in series]
    assert sorted(drawn) == approx(sorted(row["time_us"] for row in rows))
    styles = browser.execute_script("""
        return Chart.getChart(document.querySelector('canvas')).data.datasets.map(
            set => JSON.stringify([set.borderColor, set.pointStyle, set.borderDash]))""")
    assert len(set(styles)) == len(algorithms)


@pytest.mark.parametrize("verb", ["run", "explain"])
def test_names_stay_text(browser, page, tmp_path, verb):
    name = "</script><!--<img src=x onerror=alert(1)>&amp;"
    (tmp_path / "net.dot").write_text(f'graph {{ s [type=switch]; "{name}" -- s; b -- s }}')
    fabric = {"type": "file", "file": "net.dot"}
    scenario = write(tmp_path / "a.json", PING_PONG | {"machine": {"loggp": LOGGP, "topology": fabric}})
    command(verb, scenario, "--report", page)
    assert "The scenario" in show(browser, page)
    assert any(label.startswith(name) for label in charts(browser)[-1]["y"])
    assert browser.find_elements(By.TAG_NAME, "img") == []


def test_packets_show_their_queues_in_the_reports_and_the_timeline(browser, page, tmp_path):
    scenario = {"engine": "packet", "machine": {"preset": "ethernet-100g-roce", "nodes": 5},
                "workload": {"type": "incast", "size": "1MiB"}}
    # PFC lets each of four inputs hold 64 KiB, and a few packets more.
    depth = approx(4 * 65536, rel=0.25)
    for analysis in hopcast.run, hopcast.explain:
        analysis(scenario, report=page)
        assert "queues" in show(browser, page) or "congested ports" in show(browser, page)
        assert max(charts(browser)[-1]["series"][0]) == depth
    command("run", write(tmp_path / "a.json", scenario), "--timeline", tmp_path / "timeline.json")
    events = json.loads((tmp_path / "timeline.json").read_text())["traceEvents"]
    assert max(event["args"]["bytes"] for event in events if event["ph"] == "C") == depth


def test_designs_get_the_answer_first_with_their_costs_and_assumptions(browser, page):
    slow = {"loggp": LOGGP | {"L": "100us"}, "prices": {"switch": 1000}, "mpi": {"library": "openmpi-4.1"}}
    scenario = {"title": "<b>Ours</b>", "machine": {"nodes": 8, "loggp": LOGGP},
                "prices": {"switch": 5000, "nic": 100, "currency": "EUR"}, "designs": {"Fast": {}, "<i>Slow": slow},
                "workloads": {"heat": {"type": "stencil", "cells": [64, 64, 64]},
                              "FFT": {"type": "fft", "cells": [64, 64, 64]}}}
    hopcast.sweep(scenario, report=page)
    text = show(browser, page)
    assert browser.title == "<b>Ours</b>" and browser.find_elements(By.CSS_SELECTOR, "b, i") == []
    assert browser.find_element(By.TAG_NAME, "h2").text == "The answer"
    assert "For heat, “Fast” is the fastest" in text and "mpi.library changes along with the hardware" in text
    assert [row[:2] for row in rows_under(browser, "The answer")] == [["Fast", "5,800 EUR"], ["<i>Slow", "1,800 EUR"]]
    assert [chart["title"] for chart in charts(browser)].count("time against cost") == 2
    saved = browser.execute_script("""
        const urls = [];
        HTMLAnchorElement.prototype.click = function() { urls.push(this.href); };
        document.querySelectorAll('.save').forEach(button => button.click());
        return urls.map(url => url.slice(0, 14))""")
    assert set(saved) == {"data:image/png", "data:image/svg"}


def test_explain_names_the_cable_and_draws_the_fabric_and_the_path(browser, page):
    command("explain", EXAMPLES / "slow-cable.json", "--report", page)
    text = show(browser, page)
    assert 'The cable from "node03" to "leaf1" has 25%' in text and "The latency between two nodes" in text
    assert str(EXAMPLES) not in text
    titles = [each.get_attribute("textContent") for each in browser.find_elements(By.CSS_SELECTOR, "svg path title")]
    assert "the critical path" in titles and len(titles) == 1 + 12 + 3 * 2


def test_a_menu_keeps_its_chart_the_focus_and_the_hidden_curves(browser, page):
    hopcast.sweep(PING_PONG, {"machine.loggp.L": ["1us", "9us"], "seed": [1, 2], "workload.size": [1, 64]}, report=page)
    browser.get("about:blank")
    assert "The curves of 1 and 2 coincide" in show(browser, page)
    first_chart = "Chart.getChart(document.querySelector('canvas'))"
    browser.execute_script(f"const {{legend}} = {first_chart};"
                           "legend.options.onClick(null, legend.legendItems[0], legend)")
    menu(browser, "machine.loggp.L").send_keys("1")
    assert browser.switch_to.active_element == menu(browser, "machine.loggp.L")
    assert browser.execute_script(f"return [0, 1].map(index => {first_chart}.isDatasetVisible(index))") == [False, True]
    browser.back()
    browser.forward()
    latency = int(Select(menu(browser, "machine.loggp.L")).first_selected_option.text[0])
    assert charts(browser)[0]["series"][1][0] == approx(latency + 0.4)


def test_a_narrow_page_keeps_its_labels_and_its_key_columns(browser, page):
    over = {"workload.size": [16, "1MiB"], "machine.nodes": [2, 4, 8, 16, 32], "seed": list(range(30)),
            "workload.algorithm": ["ring", "recursive-doubling"]}
    hopcast.sweep(collective("allreduce", 2), over, report=page)
    resize(browser, 400)
    show(browser, page)
    Select(menu(browser, "a series for each")).select_by_visible_text("seed")
    assert len(charts(browser)[0]["series"]) == 30
    assert browser.execute_script("return document.documentElement.scrollWidth") <= 400
    overhang, first_column = browser.execute_async_script("""
        const bars = Chart.getChart([...document.querySelectorAll('canvas')].at(-1)).scales.y;
        const frame = [...document.querySelectorAll('.scrolls')].at(-1);
        frame.scrollLeft = 1000;
        setTimeout(() => arguments[0]([bars._labelSizes.widest.width - bars.width,
                                       frame.querySelector('td').getBoundingClientRect().left]), 100)""")
    assert overhang <= 0 <= first_column


def test_validation_names_its_worst_points_sorts_and_survives_hovering(browser, page, tmp_path):
    (tmp_path / "m.csv").write_text("benchmark,nodes,ranks_per_node,size_bytes,time_us\n" + "".join(
        f"ping-pong,{nodes},1,{size},{time}\n" for nodes, size, time in [(10, 8, 1.3), (2, 0, 1.3), (2, 64, 130)]))
    hopcast.validate(tmp_path / "m.csv", against={"machine": {"loggp": LOGGP}}, report=page)
    text = show(browser, page)
    assert "0 B has no place on this axis" in text and str(tmp_path) not in text
    assert rows_under(browser, "The worst points")[0][1] == "64 B"
    assert [row[1] for row in rows_under(browser, "Points")] == ["2", "2", "10"]
    heading = browser.find_element(By.XPATH, "//h2[text()='Points']/following::button[text()='size']")
    heading.click()
    heading.click()
    assert [row[3] for row in rows_under(browser, "Points")] == ["64 B", "8 B", "0 B"]
    canvas = browser.find_element(By.TAG_NAME, "canvas")
    browser.execute_script("arguments[0].scrollIntoView()", canvas)
    x, y = browser.execute_script("""
        const chart = Chart.getChart(arguments[0]);
        const end = chart.getDatasetMeta(chart.data.datasets.length - 1).data[0];
        return [end.x - chart.width / 2, end.y - chart.height / 2]""", canvas)
    pointer = ActionChains(browser, duration=0).move_to_element(canvas)
    pointer.move_by_offset(round(x) + 1, round(y) - 1).pause(0.2).perform()


def test_without_chart_js_a_report_keeps_its_tables_and_says_what_it_lacks(browser, page, tmp_path, monkeypatch):
    (tmp_path / "empty.js").touch()
    monkeypatch.setenv("HOPCAST_CHARTJS", str(tmp_path / "empty.js"))
    for name, example, words in ("run", "allreduce.json", "rabenseifner"), ("explain", "slow-cable.json", "node03"):
        command(name, EXAMPLES / example, "--report", page)
        assert "HOPCAST_CHARTJS" in show(browser, page)
        assert any(words in cell.get_attribute("textContent") for cell in browser.find_elements(By.TAG_NAME, "td"))
