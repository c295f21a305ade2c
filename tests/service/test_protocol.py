"""Requests and responses of WPS 1.0.0."""

import base64
import json
import random
import time
from datetime import datetime
from urllib.parse import quote

import pytest
import requests
from owslib.wps import ComplexDataInput

from tests.live import NAMESPACES, execute_xml, find, job_id, until

XMLNS = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in NAMESPACES.items())
XMLNS += ' xmlns:xlink="http://www.w3.org/1999/xlink"'
INVALID, MISSING = "InvalidParameterValue", "MissingParameterValue"
AWKWARD = "=a<b> & ]]> $x$ 'q' \"r\" [s] 5% °C /\\"
RAW_ECHO = "<wps:RawDataOutput><ows:Identifier>echo</ows:Identifier></wps:RawDataOutput>"


def document(inputs="", form=RAW_ECHO, prologue=""):
    return (
        f'{prologue}<wps:Execute service="WPS" version="1.0.0" {XMLNS}>'
        f"<ows:Identifier>probe</ows:Identifier><wps:DataInputs>{inputs}</wps:DataInputs>"
        f"<wps:ResponseForm>{form}</wps:ResponseForm></wps:Execute>"
    )


def given(name, content):
    return f"<wps:Input><ows:Identifier>{name}</ows:Identifier>{content}</wps:Input>"


def data(text, attributes=""):
    content = f"<wps:Data><wps:ComplexData {attributes}>{text}</wps:ComplexData></wps:Data>"
    return given("dataset_train", content)


def reference(children):
    link = f'<wps:Reference xlink:href="http://127.0.0.1/a.csv">{children}</wps:Reference>'
    return given("dataset_train", link)


def kvp(server, **params):
    usual = {"service": "WPS", "version": "1.0.0", "request": "Execute", "identifier": "probe"}
    return server.get(**usual | params)


def refusal(response):
    [code], locator = find(response, "/ows:*/*/@exceptionCode"), find(response, "//@locator")
    [text] = find(response, "//ows:ExceptionText/text()")
    assert text.endswith((".", "?"))
    return response.status_code, code, *locator


def test_capabilities_and_descriptions_by_get_and_post(server, valid):
    by_get = valid(
        server.get(SERVICE="wps", Request="getcapabilities", AcceptVersions="2.0.0,1.0.0")
    )
    assert find(by_get, "//ows:ServiceTypeVersion/text()") == ["1.0.0"]
    assert server.post(f'<wps:GetCapabilities service="WPS" {XMLNS}/>').text == by_get.text
    described = valid(kvp(server, request="DescribeProcess"))
    body = (
        f"<wps:DescribeProcess {XMLNS}><ows:Identifier>all</ows:Identifier></wps:DescribeProcess>"
    )
    assert server.post(body).text == described.text
    assert find(described, "//Input[ows:Identifier='flag']//DefaultValue/text()") == ["True"]


def test_every_status_is_valid_with_its_lineage(server, valid):
    inputs = {
        "lineage": True,
        "words": [AWKWARD, "two"],
        "dataset_train": [ComplexDataInput("a]]>\n1\n"), ComplexDataInput("1\n" * 600_000)],
        "outputs": [("result", False), ("report", True)],
    }
    holders = [server.submit(action="hold", text="statuses", **inputs) for _ in range(2)]
    queued = valid(server.execute(action="refuse", text="No.", **inputs))
    assert find(queued, "//wps:ProcessAccepted")
    until(lambda: find(valid(server.get(f"/jobs/{holders[0]}.xml")), "//wps:ProcessStarted"))
    server.release("statuses")
    server.ended(holders[0]), server.ended(holders[1]), server.ended(job_id(queued))
    assert find(valid(server.get(f"/jobs/{job_id(queued)}.xml")), "//wps:ProcessFailed")
    done = valid(server.get(f"/jobs/{holders[0]}.xml"))
    assert (
        find(done, "//wps:Input[ows:Identifier='words']//wps:LiteralData/text()") == inputs["words"]
    )
    assert find(done, "//wps:Input//wps:ComplexData/text()") == ["a]]>\n1\n"]
    assert find(done, "//wps:OutputDefinitions/*/@asReference") == ["false", "true"]


@pytest.mark.parametrize(
    ("params", "expected"),
    [
        ({"service": None}, (400, MISSING, "service")),
        ({"service": "WMS"}, (400, INVALID, "service")),
        ({"identifier": ["probe", "other"]}, (400, INVALID, "identifier")),
        ({"request": None}, (400, MISSING, "request")),
        ({"request": "GetMap"}, (501, "OperationNotSupported", "GetMap")),
        ({"version": "2.0.0"}, (400, INVALID, "version")),
        (
            {"request": "GetCapabilities", "AcceptVersions": "0.4.0"},
            (400, "VersionNegotiationFailed"),
        ),
        ({"language": "fr-CA"}, (400, INVALID, "language")),
        ({"identifier": None}, (400, MISSING, "Identifier")),
        ({"identifier": "<x>"}, (400, INVALID, "Identifier")),
        ({"request": "DescribeProcess", "identifier": None}, (400, MISSING, "Identifier")),
        ({"request": "DescribeProcess", "identifier": "x"}, (400, INVALID, "Identifier")),
        ({"DataInputs": "sead=1"}, (400, INVALID, "sead")),
        ({"DataInputs": "sead="}, (400, INVALID, "sead")),
        ({"DataInputs": "seed=1;seed=2"}, (400, INVALID, "seed")),
        ({"DataInputs": "seed=1.5"}, (400, INVALID, "seed")),
        ({"DataInputs": "flag=perhaps"}, (400, INVALID, "flag")),
        ({"DataInputs": "seed=@xlink:href=http://127.0.0.1/"}, (400, INVALID, "seed")),
        ({"ResponseDocument": "resutl"}, (400, INVALID, "resutl")),
        ({"ResponseDocument": "report@mimeType=image/png"}, (400, INVALID, "report")),
        ({"RawDataOutput": "result;report"}, (400, INVALID, "RawDataOutput")),
        ({"status": "true"}, (400, INVALID, "status")),
        (
            {"DataInputs": "action=refuse;text=No.", "RawDataOutput": "result"},
            (400, INVALID, "text"),
        ),
    ],
)
def test_exceptions_have_their_code_and_locator(server, valid, params, expected):
    assert refusal(valid(kvp(server, **params))) == expected


@pytest.mark.parametrize(
    ("body", "locator"),
    [
        ("", "request"),
        ('{"identifier": "probe"}', "request"),
        ("<Execute/>", "request"),
        (document(data("&a;"), prologue='<!DOCTYPE a [<!ENTITY a "b">]>'), "request"),
        (document(data("<row>1</row>")), "dataset_train"),
        (document(data("not base64!", 'encoding="base64"')), "dataset_train"),
        (document(given("seed", "")), "seed"),
        (document(given("seed", "<wps:Data><wps:BoundingBoxData/></wps:Data>")), "seed"),
        (document("<wps:Input/>"), "Identifier"),
        (document("<undeclared:a/>"), "request"),
        (document("<a>" * 40 + "</a>" * 40), "request"),
        (document("<a " + " ".join(f"a{n}=''" for n in range(40)) + "/>"), "request"),
        (document(f"<a xmlns='{'u' * 400}'/>"), "request"),
        (document(reference('<wps:Header key="a" value="b"/>')), "dataset_train"),
        (document(reference('<wps:BodyReference xlink:href="b"/>')), "dataset_train"),
    ],
)
def test_xml_that_cannot_be_honoured_is_refused(server, valid, body, locator):
    assert refusal(valid(server.post(body))) == (400, INVALID, locator)


def test_a_message_arrives_whole_and_without_server_paths(server, valid):
    message = f"{AWKWARD} {'word ' * 200}end."
    response = server.execute(
        wait=True, action="refuse", text=message, dataset_train=ComplexDataInput("1")
    )
    assert find(valid(response), "//ows:ExceptionText/text()") == [f"{message} file-1"]


def test_kvp_values_may_hold_any_character(server):
    words = ["location=Halifax", "me@example.org", "a;b@href=c", "50% é"]
    sent = [words[0], words[1], *(quote(word, safe="") for word in words[2:])]
    inputs = "".join(f"words={word};" for word in sent) + "text=;flag=false"
    options = kvp(server, DataInputs=inputs, RawDataOutput="result").json()["options"]
    assert (options["words"], options["flag"]) == (words, False)


def test_kvp_runs_asynchronously(server):
    response = kvp(
        server,
        DataInputs="dataset_train=AAEC@encoding=base64",
        ResponseDocument="echo@asReference=true",
        storeExecuteResponse="true",
        status="true",
    )
    assert server.output(server.ended(job_id(response)), "echo").content == b"\0\1\2"


def test_only_the_requested_outputs_are_made(server):
    job = server.run(text="subset", outputs=[("report", True)])
    assert [path.name for path in (server.state / "outputs" / job["id"]).iterdir()] == [
        "report.html"
    ]
    assert not server.diary("echo", "subset")
    assert server.get(f"/outputs/{job['id']}/result.json").status_code == 404
    assert "default-src 'none'" in server.output(job, "report").headers["Content-Security-Policy"]
    everything = find(kvp(server), "//wps:Output[wps:Reference]/ows:Identifier/text()")
    assert everything == ["result", "report", "provenance", "echo"]


def test_inline_outputs_come_back_as_they_are(server, valid):
    blob = bytes(range(256))
    sent = ComplexDataInput(base64.b64encode(blob).decode(), encoding="base64")
    outputs = [("result", False), ("echo", False)]
    response = valid(server.execute(wait=True, text=AWKWARD, dataset_train=sent, outputs=outputs))
    result, echo = find(response, "//wps:ComplexData/text()")
    assert json.loads(result)["summary"] == AWKWARD
    assert base64.b64decode(echo) == blob
    assert find(response, "//wps:ComplexData/@encoding") == ["utf-8", "base64"]


@pytest.mark.parametrize("charset", ["utf-8", "iso-8859-1", "utf-16"])
def test_a_character_set_is_not_taken_for_base64(server, charset):
    table = "débit,T°\n1,2\n"
    prologue = f'<?xml version="1.0" encoding="{charset}"?>'
    body = document(data(f"<![CDATA[{table}]]>", f'encoding="{charset}"'), prologue=prologue)
    assert server.post(body.encode(charset)).content == table.encode()


def test_large_inline_files_arrive_intact(server):
    table, blob = "1.25,2.5\n" * 1_400_000, random.Random(0).randbytes(9_000_001)
    inputs = data(f"<![CDATA[{table}]]>") + data(
        base64.encodebytes(blob).decode(), 'encoding="base64"'
    )
    assert server.post(document(inputs)).content == table.encode() + blob


@pytest.mark.parametrize(
    "markup", ["<a/>" * 250_000, f"<a b='{'c' * 5_000_000}'/>"], ids=["many", "long"]
)
def test_endless_markup_is_refused(server, markup):
    assert refusal(server.post(document(markup))) == (400, "FileSizeExceeded", "request")


def test_a_path_sent_as_a_value_is_never_opened(server, tmp_path):
    (path := tmp_path / "secret.csv").write_text("secret")
    for value in (str(path), ComplexDataInput(str(path))):
        job = server.run(dataset_train=value, document=value, outputs=[("echo", True)])
        assert server.output(job, "echo").text == str(path) * 2


def test_links_follow_a_reverse_proxy(server):
    headers = {"X-Forwarded-Proto": "https", "X-Forwarded-Host": "portal.example"}
    headers |= {"X-Forwarded-Prefix": "/hawk"}
    done = server.post(execute_xml("probe", wait=True), headers=headers)
    offered = server.get(headers=headers, service="WPS", request="GetCapabilities")
    root = "https://portal.example/hawk"
    assert find(done, "//@href") == [f"{root}/outputs/{job_id(done)}/result.json"]
    assert find(done, "//@statusLocation") == [f"{root}/jobs/{job_id(done)}.xml"]
    assert set(find(offered, "//ows:HTTP/*/@*")) == {f"{root}/wps"}


def test_any_real_host_name_is_kept_and_nonsense_is_refused(server, valid):
    def capabilities(headers):
        return valid(server.get(headers=headers, service="WPS", request="GetCapabilities"))

    assert "http://hawk_wps:81/wps" in capabilities({"Host": "hawk_wps:81"}).text
    # waitress 3.1 refuses this one itself, in plain text.
    refused = server.get(headers={"Host": "<a b>"}, service="WPS", request="GetCapabilities")
    assert refused.status_code == 400
    for name in ("X-Forwarded-Host", "X-Forwarded-Proto", "X-Forwarded-Prefix"):
        assert capabilities({name: "<a b>"}).status_code == 400


def test_configured_links_win_and_times_are_utc(start):
    url, outputs = "https://portal.example/proxy/hawk", "https://files.example/out"
    server = start(url=url, outputurl=outputs, environment={"TZ": "JST-9"})
    before = time.time()
    done = server.post(execute_xml("probe", wait=True), headers={"X-Forwarded-Host": "other"})
    assert find(done, "//@href") == [f"{outputs}/{job_id(done)}/result.json"]
    [status] = find(done, "//@statusLocation")
    assert requests.get(status.replace(url, server.url)).text == done.text
    [moment] = find(done, "//@creationTime")
    assert before - 1 <= datetime.fromisoformat(moment).timestamp() <= time.time()
