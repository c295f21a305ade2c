"""Whatever a request holds, the answer is a job or a refusal in whole sentences."""

import base64
import re
from copy import deepcopy
from io import BytesIO
from xml.sax.saxutils import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from owslib.wps import ComplexDataInput
from werkzeug.test import Client

from hawk.service.jobs.queue import Queue
from hawk.service.jobs.settings import load_settings
from hawk.service.server.application import Application
from hawk.service.wps.body import parse_body
from tests.live import NAMESPACES, execute_xml

SOUND = execute_xml(
    "pcmci",
    lineage=True,
    dataset_train=[ComplexDataInput("a,b\n1,2"), ComplexDataInput("AAEC", encoding="base64")],
    dataset_test=ComplexDataInput("https://data.example/a.csv"),
    max_lag=2,
    select="station=A",
    outputs=[("result", False), ("report", True)],
)
WORDS = st.sampled_from(
    re.split(
        " ",
        "pcmci dataset_train dataset_test max_lag months select alpha test result report true "
        "false base64 all 1 -1 1e999 nan file:// file:///a%00 http:// http://[ http://a:b/ "
        "http://a..b/ %00 %ff %ed%a0%80 = ; @ @xlink:href= @mimeType= @encoding= @asReference= "
        "@method= , /",
    )
)
XML_TEXT = st.text(st.characters(min_codepoint=32, exclude_categories=["Cs", "Cn"]), max_size=20)
PHRASES = st.lists(WORDS | XML_TEXT, max_size=5).map("".join)
TAGS = [element.tag for element in etree.fromstring(SOUND).iter()] + [
    f"{{{NAMESPACES['wps']}}}{name}"
    for name in ("RawDataOutput", "DescribeProcess", "GetCapabilities", "Body", "BoundingBoxData")
]
ATTRIBUTES = ["version", "language", "status", "encoding", "mimeType", "asReference", "method"]
PARAMETERS = ["request", "version", "identifier", "language", "status", "DataInputs", "datainputs"]
PARAMETERS += ["ResponseDocument", "RawDataOutput", "AcceptVersions"]


class Idle:
    """An engine that starts nothing, so that no reference is ever followed."""

    def __init__(self, on_ready):
        pass

    def obstacle(self):
        return "Idle."

    def close(self):
        pass


@pytest.fixture(scope="module")
def queue(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fuzz")
    places = {"workdir": folder / "in", "outputpath": folder / "out"}
    flags = {"database": f"sqlite:///{folder}/jobs", "syncwait": "0.000001", "maxprocesses": 9999}
    queue = Queue(load_settings(flags=flags | places), Idle)
    yield queue
    queue.close()


@pytest.fixture(scope="module")
def ask(queue, valid):
    client = Client(Application(queue))

    def ask(**request):
        response = client.open("/wps", **request)
        response.content = response.data
        assert valid(response).status_code in (200, 400, 501), response.text
        assert str(queue.settings.input_path) not in response.text
        assert "NoApplicableCode" not in response.text
        drafts = list(queue.settings.input_path.glob("*.inputs"))
        assert len(drafts) == queue.health()["queued"]
        return response

    return ask


def test_the_request_that_gets_damaged_is_sound(ask):
    assert "ProcessAccepted" in ask(method="POST", data=SOUND).text


@settings(max_examples=200)
@given(st.integers(0, len(SOUND)), st.integers(0, 30), st.binary(max_size=8))
def test_damaged_bytes(ask, position, length, insertion):
    ask(method="POST", data=SOUND[:position] + insertion + SOUND[position + length :])


@settings(max_examples=400)
@given(st.data())
def test_damaged_trees(ask, data):
    root = etree.fromstring(SOUND)
    for _ in range(data.draw(st.integers(1, 3))):
        element = data.draw(st.sampled_from(list(root.iter())))
        match data.draw(st.sampled_from(["text", "tag", "attribute", "link", "graft", "drop"])):
            case "text":
                element.text = data.draw(PHRASES)
            case "tag":
                element.tag = data.draw(st.sampled_from(TAGS))
            case "attribute":
                element.set(data.draw(st.sampled_from(ATTRIBUTES)), data.draw(PHRASES))
            case "link":
                for link in root.iterfind(".//wps:Reference", NAMESPACES):
                    link.set("{http://www.w3.org/1999/xlink}href", data.draw(PHRASES))
            case "graft":
                element.append(deepcopy(data.draw(st.sampled_from(list(root.iter())))))
            case "drop" if element is not root:
                element.getparent().remove(element)
    ask(method="POST", data=etree.tostring(root))


@settings(max_examples=400)
@given(
    st.dictionaries(
        st.sampled_from(PARAMETERS),
        PHRASES | st.text(max_size=5),
        max_size=2,
    ),
    PHRASES,
)
def test_any_query(ask, changes, reference):
    sound = {"service": "WPS", "request": "Execute", "identifier": "pcmci", "lineage": "true"}
    inputs = f"dataset_train=1;dataset_test=@xlink:href=http://data.example/{reference}"
    ask(query_string=sound | {"storeExecuteResponse": "true", "DataInputs": inputs} | changes)


@given(XML_TEXT, st.binary(), st.integers(1, 50))
def test_inline_files_survive_any_division_into_packets(queue, text, blob, packet):
    class Packets(BytesIO):
        def read(self, size):
            return super().read(packet)

    body = (
        f'<a xmlns="{NAMESPACES["wps"]}"><ComplexData>{escape(text)}</ComplexData>'
        f'<ComplexData encoding="Base64">{base64.encodebytes(blob).decode()}</ComplexData></a>'
    )
    with queue.draft() as draft:
        _, files = parse_body(Packets(body.encode()), draft)
        assert [(draft.folder / file.stored).read_bytes() for file in files] == [
            text.encode(),
            blob,
        ]
