"""The page in a real browser, on a live server."""

import os
from io import BytesIO
from zipfile import ZipFile

import pytest
import requests
from selenium.webdriver import ActionChains, Keys

from hawk import catalogue
from hawk.examples import basin
from tests.cluster.live_dask import Dask, probing
from tests.live import Server, until
from tests.web.browser import Page
from tests.web.proxy import proxied

TARGET = "target_column_name"
DROP = """
const [zone, name, text] = arguments;
const dataTransfer = new DataTransfer();
dataTransfer.items.add(new File([text], name));
zone.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
"""


def result_of(server, page):
    return server.output(server.job(page.job_id())).json()


def hold(page, text):
    """Start a probe job that waits until it is released."""
    page.open("?process=probe").click("#advanced summary")
    page.menu("action").select_by_visible_text("hold")
    page.type("text", text)
    page.click("#start")


def test_two_files_give_an_answer_to_read_download_copy_and_share(page, server, files):
    page.open()
    assert not page.one("#field-alpha").is_displayed()
    questions = [link.get_attribute("search") for link in page.all("nav a")]
    assert questions.index("?process=pcmci") < questions.index("?process=abstraction")
    page.script(DROP, page.one(".drop"), files[0].name, files[0].read_text())
    page.add("dataset_test", files[1])
    page.menu(TARGET).select_by_visible_text("river_flow")
    assert page.texts(f"#field-{TARGET} > option")[1:-1] == list(basin.basin())
    page.click("#start")
    finding = page.finding()
    assert finding.startswith("river_flow is driven by rainfall")
    assert result_of(server, page)["data"]["rows_test"] == 180
    inner_scroll = "const d = arguments[0].contentDocument.documentElement; "
    inner_scroll += "return d.scrollHeight - d.clientHeight"
    until(lambda: page.script(inner_scroll, page.one("iframe")) == 0)

    links = [link.get_attribute("href") for link in page.all(".downloads a")]
    assert sorted(links) == sorted(server.job(page.job_id())["outputs"].values())
    archive = ZipFile(BytesIO(requests.get(page.one("#archive").get_attribute("href")).content))
    assert {name: archive.read(name) for name in archive.namelist()} == {
        link.rpartition("/")[2]: requests.get(link).content for link in links
    }

    def pasted(button):
        page.click(button)
        page.script("document.querySelector('#advanced').open = true")
        page.type("select", Keys.CONTROL + "v")
        return page.value("select")

    page.click(".clients label:has([value='Command line'])")
    assert pasted("#copy").startswith("hawk run causal \\\n    --dataset-train basin_train.csv")
    address = pasted("#share")
    assert address == f"{server.root}/?job={page.job_id()}"

    page.driver.get(address)
    assert (page.finding(), page.value(TARGET)) == (finding, "river_flow")
    page.click("#start")
    assert "basin_train.csv is not kept on the server" in page.text("#error-dataset_train")
    page.add("dataset_train", files[0])
    page.click("#start")  # it must not go ahead as if there had been no test data
    assert "basin_test.csv is not kept" in page.text("#error-dataset_test")


def test_errors_stand_beside_their_fields_and_nothing_is_lost(page, server, files):
    page.open("?process=pcmci").click("#start")
    assert page.text("#error-dataset_train") == "Add a file here, or try an example."
    page.type(TARGET, "river_flwo")
    page.click("#advanced summary")  # a field that is being typed in does not become a menu
    page.add("dataset_train", files[0])
    page.type("alpha", "0,05")
    page.type("months", "6, 7 8")
    for name in ("rainfall", "snow_depth"):
        page.click(f"[data-option=features] [value={name}]")
    page.click("#advanced summary")
    page.click("#start")
    assert "should be a valid number, but is '0,05'" in page.text("#error-alpha")
    assert page.driver.switch_to.active_element == page.one("#field-alpha")

    page.type("alpha", "0.05")
    page.click("#start")  # only the job can find this one
    assert "Did you mean 'river_flow'?" in page.text(f"#error-{TARGET}")
    assert (page.files("dataset_train"), page.texts("#error-alpha")) == ([files[0].name], [""])
    failed = page.driver.current_url

    page.menu(TARGET).select_by_visible_text("river_flow")
    page.click("#start")
    page.finding()
    options = result_of(server, page)["options"]
    entered = {"alpha": 0.05, "months": [6, 7, 8], "features": ["rainfall", "snow_depth"]}
    assert {name: options[name] for name in entered} == entered

    page.driver.get(failed)
    assert "Did you mean 'river_flow'?" in page.text(f"#error-{TARGET}")
    kept = [page.value(name) for name in (TARGET, "months", "features")]
    assert kept == ["river_flwo", "6, 7, 8", "rainfall\nsnow_depth"]


def test_files_and_entries_follow_to_another_question_and_back(page, server, files):
    page.open("?process=pcmci").add("dataset_train", files[0])
    page.menu(TARGET).select_by_visible_text("lake_level")
    page.click("#start")
    finding = page.finding()
    page.ask("tefs")
    assert page.menu(TARGET).first_selected_option.text == "lake_level"
    assert (page.files("dataset_train"), page.all("iframe")) == ([files[0].name], [])
    page.click(".files button")
    assert page.files("dataset_train") == []
    page.driver.back()
    assert (page.finding(), page.files("dataset_train")) == (finding, [files[0].name])


def test_a_bad_a_huge_and_a_changed_file_are_each_explained(page, files, tmp_path):
    paper, huge = tmp_path / "paper.csv", tmp_path / "huge.csv"
    paper.write_bytes(b"%PDF-1.7\n")
    huge.write_bytes(bytes(30 * 2**20 + 1))
    page.open("?process=pcmci").add("dataset_train", paper)
    assert page.text("#error-dataset_train").startswith("paper.csv is a PDF document")
    page.click(".files button")
    page.add("dataset_test", huge)
    assert page.text("#error-dataset_test").startswith("huge.csv is larger than 30 MB")

    page.add("dataset_train", files[0])
    page.menu(TARGET)
    files[0].write_text(files[0].read_text().replace("river_flow", "discharge"))
    os.utime(files[0], (1e9, 1e9))
    page.click("#start")
    assert page.text("#error-dataset_train").startswith("basin_train.csv has changed")
    page.add("dataset_train", files[0])
    until(lambda: "discharge" in page.texts(f"#field-{TARGET} option"))
    assert len(page.all("[data-option=dataset_train] .files li")) == 1


def test_progress_outlasts_a_reload_and_cancel_ends_the_job(page, server):
    hold(page, "to cancel")
    until(lambda: page.texts("#status") == ["Holding"])
    page.driver.refresh()
    until(lambda: page.texts("#status") == ["Holding"])
    assert page.one("progress").get_attribute("value") == "45"
    assert (page.value("action"), page.one("#start").is_enabled()) == ("hold", False)
    page.click("#cancel")
    assert page.text("#refusal") == "The job was cancelled."
    assert server.job(page.job_id())["state"] == "failed"
    assert page.one("#start").is_enabled()


def test_it_waits_in_the_queue_of_wps_and_is_refused_when_that_is_full(page, server):
    until(lambda: not server.health()["running"] + server.health()["queued"])
    others = [server.submit(action="hold", text="other") for _ in range(2)]
    try:
        until(lambda: server.health()["running"] == 2)
        others += [server.submit(action="hold", text="other") for _ in range(2)]
        hold(page, "other")
        others.append(page.job_id())
        until(lambda: page.texts("#status") == ["Waiting behind 2 jobs."])
        hold(page, "one too many")
        assert "its queue of 3 jobs is full" in page.text("#refusal")
        assert page.value("text") == "one too many"
    finally:
        for job_id in reversed(others):
            server.cancel(job_id)


@pytest.mark.parametrize("process", catalogue.processes(), ids=catalogue.identifiers())
def test_every_process_has_its_form_and_an_example_that_the_queue_accepts(process, page, server):
    page.open(f"?process={process.identifier}", width=320)
    assert page.texts("h1") == [process.question]
    inputs = process.options.inputs()
    assert sorted(page.texts(".caption code")) == sorted(item.name for item in inputs)
    assert page.texts("#advanced code") == [item.name for item in inputs if not item.essential]
    page.click("#advanced summary")
    page.click("#example")
    job = server.cancel(page.job_id()).json()
    assert job["process"] == process.identifier
    assert job["state"] == "succeeded" or job["message"] == "The job was cancelled."
    assert page.overflow() == 0


def test_while_no_job_can_start_the_form_says_why(driver, files, tmp_path):
    with Dask(tmp_path) as absent:
        server = Server(tmp_path, environment=probing(tmp_path, "pcmci"), scheduler=absent.address)
        try:
            page = Page(driver, server.start(ready=False).root).open("?process=pcmci")
            until(lambda: "unreachable" in server.health()["reason"])
            page.add("dataset_train", files[0])
            until(lambda: "scheduler is unreachable" in page.text(".reading"))
            page.click("#start")
            until(lambda: "scheduler is unreachable" in page.text("#status"))
        finally:
            server.stop()


def test_the_keyboard_alone_is_enough(page, files):
    def press(*keys):
        ActionChains(page.driver).send_keys(*keys).perform()

    def tab_to(selector):
        for _ in range(60):
            press(Keys.TAB)
            if page.script("return document.activeElement.matches(arguments[0])", selector):
                return
        raise AssertionError(f"Tab never reaches {selector}")

    page.open()
    tab_to("a[href='?process=pcmci']")
    press(Keys.ENTER)
    page.one("form[data-process=pcmci]")
    tab_to("#field-dataset_train")
    page.add("dataset_train", files[0])  # in place of the system's dialogue
    page.menu(TARGET)
    tab_to(f"#field-{TARGET}")
    press("river")
    tab_to("#field-max_lag")
    press("2", Keys.ENTER)
    assert "river_flow" in page.finding()
    until(lambda: page.driver.switch_to.active_element.text == "The answer")
    tab_to("[name=client]")
    press(Keys.RIGHT)
    assert "WebProcessingService" in page.text("pre:not([hidden])")
    controls = page.all("input, select, textarea, button, a, iframe")
    assert all(control.accessible_name for control in controls if control.is_displayed())


def test_the_example_is_one_click_on_a_phone_behind_a_proxy(page, server):
    with proxied(server.root) as root:
        page = Page(page.driver, root).open(width=360, height=640)
        assert not page.one("nav a").is_displayed()
        page.click("#example")
        assert page.finding().startswith("river_flow is driven by rainfall")
        assert page.overflow() == 0
        assert f"WPSClient('{root}/wps')" in page.text("pre[data-client=birdy]")
        loaded = page.script("return performance.getEntriesByType('resource').map(e => e.name)")
        linked = page.script("return [...document.links].map(link => link.href)")
        assert len(loaded) > 10
        assert all(url.startswith((f"{root}/", "blob:")) for url in loaded + linked)


def test_markup_in_names_stays_text(page, tmp_path):
    name, path = "<img src=x onerror=alert(1)>'&", tmp_path / "<b>'a&b'.csv"
    basin.basin().rename(columns={"river_flow": name}).to_csv(path)
    page.open("?process=pcmci").add("dataset_train", path)
    page.menu(TARGET).select_by_index(7)
    page.click("#start")
    assert name in page.finding()
    page.driver.refresh()
    assert name in page.finding()
    assert (page.value(TARGET), page.texts(".files span")) == (name, [path.name])
    assert not page.all("main img, .files b, .hint b")
