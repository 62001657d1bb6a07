"""The report of `imitate`, in a browser."""

import numpy as np

import lapcraft as lc

NAME = "</script><img src=x onerror=alert(1)>"


def test_the_page_draws_the_rule_and_keeps_names_as_text(visit, tmp_path):
    near, hum = np.random.default_rng(1).integers(0, 10, (2, 2000))
    table = np.column_stack([1000 + near, hum, np.where(near <= 3, 30, -20)])
    header = f"{NAME},hum,steering"
    np.savetxt(tmp_path / "log.csv", table, "%d", ",", header=header, comments="")
    lc.imitate(tmp_path / "log.csv", model="trees,linear", threads=1, out=tmp_path / "out")
    page = visit(tmp_path / "out/report.html")

    assert page.locator("img").count() == 0
    assert page.locator(".figures tbody th").all_inner_texts() == ["trees", "linear", "a constant"]
    assert "cannot race" in page.locator(".ranking").inner_text()
    assert page.locator(".bars tbody tr").first.locator("th, td").all_inner_texts() == [
        NAME,
        "100%",
        "100%",
    ]
    assert page.locator(".fork").first.text_content() == f"{NAME}\u00a0≤ 1,003.5"
    leaves = [text.replace("−", "-").split() for text in page.locator(".leaf").all_text_contents()]
    mean = table[:, 2].mean()
    # The first tree goes a fifth of the way from the mean.
    assert abs(float(leaves[0][0]) - (mean + 0.2 * (30 - mean))) < 1
    assert abs(float(leaves[-1][0]) - (mean + 0.2 * (-20 - mean))) < 1
    assert page.locator(".chart").count() == 4
