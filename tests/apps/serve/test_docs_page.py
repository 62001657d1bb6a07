"""The OpenAPI document, and its page in a real browser."""

import json

import pytest
from fastapi.openapi.models import OpenAPI
from playwright.sync_api import expect

import lapcraft as lc
from tests.apps.serve.served import KEY, client_of, foreign, logged, running
from tests.view.conftest import tab  # noqa: F401


@pytest.mark.parametrize("driver", [logged(), foreign(), lc.load_driver("steady")], ids=repr)
def test_the_document_has_the_real_names_and_its_examples_work(driver):
    client = client_of(driver, lc.load_track("parkland"))
    api = client.get("/openapi.json").json()
    OpenAPI.model_validate(api)
    schemas, told = api["components"]["schemas"], client.get("/driver").json()
    assert schemas["Readings"]["required"] == [each["name"] for each in told["inputs"]]
    answers = {}
    for path, methods in api["paths"].items():
        if "get" in methods:
            assert client.get(path).status_code == 200
            continue
        body = methods["post"]["requestBody"]["content"]["application/json"]
        for name, example in body["examples"].items():
            url = path.format(workspace="a", service="b") + "?format=swagger" * (name == "swagger")
            answers[name] = client.post(url, json=example["value"]).raise_for_status().json()
    assert list(answers) == ["single", "batch", "table", "swagger"]
    assert list(answers["single"]) == schemas["Answer"]["required"]


def test_the_page_tries_requests_and_uses_no_other_server(tab):  # noqa: F811
    markup, asked, faults = "</script><b>gap</b>", [], []
    tab.on("request", lambda sent: asked.append(sent.url))
    tab.on("pageerror", lambda error: faults.append(error))
    with running(foreign(("a", markup)), KEY) as client:
        tab.goto(f"{client.base_url}/docs")
        expect(tab.get_by_role("region", name="Fields")).to_contain_text(markup)
        plain = tab.get_by_role("region", name="POST /predict")
        plain.get_by_role("button").click()
        expect(plain.get_by_role("status")).to_contain_text("401")
        tab.get_by_role("region", name="Key").locator("input").fill(KEY)
        plain.get_by_label("Body").fill(json.dumps({"readings": {"a": 0, markup: -9}}))
        plain.get_by_role("button").click()
        expect(plain.get_by_label("Reply")).to_contain_text('"columns":{"steering":85.0}')
        azure = tab.get_by_role("region", name="POST /workspaces")
        azure.get_by_label("swagger").check()
        azure.get_by_role("button").click()
        expect(azure.get_by_label("Reply")).to_contain_text('[{"Scored Labels":"95.0"}]')
    assert faults == []
    assert all(url.startswith((str(client.base_url), "data:")) for url in asked)
