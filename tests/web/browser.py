"""Hawk's page in headless Chromium, used as a person would use it."""

import os
import shutil
from contextlib import contextmanager, suppress

from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

from tests.live import until

BROWSER = shutil.which("chromium") or shutil.which("chromium-browser")
DRIVER = shutil.which("chromedriver")
_FLAGS = (
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-dev-shm-usage",
)


@contextmanager
def chromium(folder):
    options = webdriver.ChromeOptions()
    options.binary_location = BROWSER
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    for flag in (*_FLAGS, *as_root, f"--user-data-dir={folder}"):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    with webdriver.Chrome(options, webdriver.ChromeService(DRIVER)) as driver:
        yield driver


class Page:
    def __init__(self, driver, root):
        self.driver, self.root = driver, root

    def open(self, query="", width=1280, height=900):
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        self.driver.get(f"{self.root}/{query}")
        return self

    def script(self, code, *arguments):
        return self.driver.execute_script(code, *arguments)

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def one(self, selector):
        return until(lambda: self.all(selector))[0]

    def texts(self, selector):
        code = "return [...document.querySelectorAll(arguments[0])].map((one) => one.textContent)"
        return self.script(code, selector)

    def text(self, selector):
        """Its text, once it has any."""
        return until(lambda: "".join(self.texts(selector)))

    def click(self, selector):
        def clicked():
            with suppress(StaleElementReferenceException):
                self.one(selector).click()
                return True

        until(clicked)

    def value(self, option):
        return self.script("return document.getElementById(arguments[0]).value", f"field-{option}")

    def type(self, option, text):
        self.one(f"#field-{option}").clear()
        self.one(f"#field-{option}").send_keys(text)

    def add(self, option, *paths):
        self.one(f"#field-{option}").send_keys("\n".join(map(str, paths)))
        until(lambda: paths[-1].name in self.files(option) or self.texts(f"#error-{option}")[0])

    def files(self, option):
        return self.texts(f"[data-option={option}] .files a")

    def menu(self, option):
        return Select(self.one(f"select#field-{option}"))

    def ask(self, identifier):
        self.click(f"nav a[href='?process={identifier}']")
        self.one(f"form[data-process={identifier}]")

    def job_id(self):
        return until(lambda: self.driver.current_url.partition("?job=")[2].partition("#")[0])

    def finding(self):
        """The first words of the report, once it stands in the page."""
        code = (
            "return document.querySelector('iframe')?.contentDocument"
            "?.querySelector('.finding')?.textContent"
        )

        def shown():
            assert not any(errors := self.texts(".error")), errors
            return self.script(code)

        return until(shown, seconds=300)

    def overflow(self):
        return self.script(
            "const d = document.documentElement; return d.scrollWidth - d.clientWidth"
        )

    def faults(self):
        """Script errors and breaches of the security policy since the last call."""
        entries = self.driver.get_log("browser")
        return [entry["message"] for entry in entries if entry["source"] != "network"]
