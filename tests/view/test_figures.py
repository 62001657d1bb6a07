"""The study's page and the figures of what evolved, by what a browser draws."""

import colorsys
import dataclasses

import numpy as np
import pytest
from playwright.sync_api import expect

from lapcraft import load_driver
from lapcraft.learn.evolution.lineage import LineageRecorder, Trait
from lapcraft.learn.training.gene_figures import what_evolved
from lapcraft.model.sensors.rays import Rays
from lapcraft.studies.findings import Calibration, Claim, Findings, ResultTable
from lapcraft.studies.results import PAGE_FILE, write_results
from lapcraft.studies.samples import Sample
from lapcraft.view.reports.figures import Curve, Lines, Plot, Plots, ReplayFigure
from lapcraft.view.reports.replay import TrackMarks
from tests.view.looking import ORANGE, WHITE, find, scrub
from tests.view.scripted import drive, ring, straight

MOST_SLIP = (0xF5, 0xEC, 0x4A)
RED = (255, 59, 48)


def paint(hue_deg):
    return tuple(round(255 * each) for each in colorsys.hls_to_rgb(hue_deg / 360, 0.66, 0.85))


def car_with(*angles_deg):
    rays = Rays(angles_deg=angles_deg, range_m=20.0)
    return load_driver("generalist").car.model_copy(update={"rays": (rays,)})


@pytest.fixture
def study(visit, tmp_path):
    def show(claims=(), tables=(), figures=(), title="Study"):
        write_results(tmp_path, Findings(title, title, claims, tables, figures), range(1, 4))
        return visit(tmp_path / PAGE_FILE)

    return show


def test_claims_and_tables_are_text_and_fit_a_phone(study):
    text = "</script><img src=x onerror=f()>"
    sample = Sample(text, [1, None, 3])
    claims = [
        Claim("True", text, sample, True, test="t", reason="hidden reason"),
        Claim("False", "p", [sample, text], False, test="t", reason="shown reason"),
    ]
    mark = Calibration(text, "the natural setting", claims[1])
    claims.append(Claim("Helped", "p", sample, True, test="t", reason="r", calibrated=mark))
    cells = [[f"row {n}", *(Sample("s", [n * k, n * k + 2.0]) for k in range(8))] for n in (1, 2)]
    page = study(claims, [ResultTable(text, ["", *"abcdefgh"], cells, heat=True)], title=text)
    assert page.locator(".verdict").all_text_contents() == ["Holds", "Fails", "Fails"]
    assert page.locator(".claim:has(.calibrated)").get_attribute("aria-label") == "Helped"
    assert f"Holds with {text}" in page.locator(".claim").last.text_content()
    expect(page.locator("body")).not_to_contain_text("hidden reason")
    expect(page.get_by_role("article", name="False")).to_contain_text("shown reason")
    expect(page.get_by_role("note")).to_contain_text("too few")
    assert (page.locator("h1").text_content(), page.locator("img").count()) == (text, 0)

    expect(page.locator("td").last).to_have_text("15.0 ± 1.4")
    shades = page.locator("tbody tr:last-child td").evaluate_all(
        "cells => cells.map(cell => getComputedStyle(cell).backgroundColor.split(' ')[1])"
    )
    assert (np.diff(np.array(shades, float)) < 0).all()
    page.set_viewport_size({"width": 340, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 340


def test_curves_are_drawn_where_their_values_are(study):
    curves = [Curve.over("low", [[1] * 900, [2] * 900, [3] * 900]), Curve("high", [8] * 450)]
    page = study(figures=[Plots("Card", [Plot("Score", curves, levels={"published": 9})])])
    low, high = (find(page, colour, "Score") for colour in ((0xC9, 0x5F, 0), (0, 0x72, 0xB2)))
    assert high.y < low.y - 100
    assert high.x < 0.6 * low.x
    expect(page.locator("figcaption")).to_contain_text("low 2high 8")


def test_lines_show_slip_on_one_scale(study):
    track = ring()
    grips = drive(track, label="grips")
    slides = dataclasses.replace(
        grips, label="slides", sideways_mps=np.where(grips.y_m > 0, grips.speed_mps, 0)
    )
    assert slides.slip_deg.max() == pytest.approx(45)
    page = study(figures=[Lines("Lines", [(track, grips), (track, slides)], "slip")])
    assert page.locator("figcaption").all_text_contents() == ["0° of slip45° of slip"] * 2
    left, right = (page.locator(".line-map").nth(at) for at in (0, 1))
    assert find(left, MOST_SLIP, "slip").pixels == 0
    assert 0 < find(right, MOST_SLIP, "slip").y < right.bounding_box()["height"] / 3


def test_a_report_shows_sensors_genes_and_colours(report):
    recorder = LineageRecorder(
        [Trait("car.mass_kg", "real", 0, 100), Trait("car.hue_deg", "passenger", 0, 360)]
    )
    for generation in range(1, 11):
        hues = [0, 0, 120, 240] if generation <= 5 else [240] * 4
        values = np.column_stack([generation * np.array([1.0, 2, 2, 9]), hues])
        recorder.add(generation, values, np.arange(4.0))
    cars = {"before": car_with(60.0), "after": car_with(-60.0)}
    figures = what_evolved(recorder.lineage(), cars)
    assert what_evolved(LineageRecorder([]).lineage(), dict.fromkeys("ab", cars["after"])) == []

    page = report(ring(), [drive(ring())], [], figures=figures)
    for label, side in (("before", -1), ("after", 1)):
        tip, body = (find(page, colour, f"{label}: the rays") for colour in (WHITE, ORANGE))
        angle_deg = np.degrees(np.arctan2(tip.x - body.x, body.y - tip.y))
        assert angle_deg == pytest.approx(60 * side, abs=3)
    expect(page.get_by_role("region", name="Genes")).to_contain_text("Median 20Best car 90")
    red, green, blue = (find(page, paint(hue), "colours by generation") for hue in (0, 120, 240))
    assert red.x == green.x < blue.x
    assert blue.pixels > red.pixels + green.pixels


def test_a_replay_shows_hue_contacts_and_gates(replay):
    track = straight()
    plain = drive(track)
    gates = np.array([[(x, 6), (x, -6)] for x in (0, 100)], float)
    bumped = dataclasses.replace(
        plain, hue_deg=120.0, contacts=1.0 * (plain.time_s >= 5), marks=TrackMarks(gates)
    )
    page = replay(track, bumped)
    scrub(page, 4.9)
    assert find(page, paint(120)).pixels > 50
    assert find(page, ORANGE).pixels == find(page, RED).pixels == 0
    with_gate = page.get_by_role("img", name="The cars").screenshot()
    scrub(page, 5)
    expect(page.locator(".roster")).to_contain_text("1 contact")
    assert find(page, RED).pixels > 10

    page = replay(track, dataclasses.replace(bumped, marks=TrackMarks()))
    scrub(page, 4.9)
    assert page.get_by_role("img", name="The cars").screenshot() != with_gate


def test_a_small_arena_is_shown_whole(replay):
    track = ring(0.7, width_m=0.6)
    page = replay(track, drive(track))
    east = find(page, ORANGE)
    scrub(page, 5)
    box = page.get_by_role("img", name="The cars").bounding_box()
    metre = (box["height"] - 80) / 2
    assert east.x - find(page, ORANGE).x == pytest.approx(1.4 * metre, abs=10)
    assert east.pixels > 100


def test_two_replays_on_a_page_keep_their_own_choices(study):
    track = ring()
    page = study(
        figures=[ReplayFigure(name, track, [drive(track, label=name)]) for name in ("A", "B")]
    )
    page.get_by_role("radio", name="Whole track").last.check()
    expect(page.get_by_role("radio", name="Follow", exact=True).first).to_be_checked()
    assert page.locator(".roster :checked").count() == 2
