"""The recipe of docs/cluster.md, with certificates made here."""

import re
import subprocess
from pathlib import Path

from tests.cluster.live_dask import Dask, probing
from tests.live import HAWK

PAGE = (Path(__file__).parents[2] / "docs" / "cluster.md").read_text()


def certified(folder):
    """Follow the page in `folder`, and return the environment that it leads to."""
    section = PAGE.partition("## TLS")[2]
    commands, settings = re.findall(r"^```(?:shell|yaml)\n(.*?)^```", section, re.M | re.S)[:2]
    folder.mkdir()
    subprocess.run(["sh", "-ec", commands], cwd=folder, check=True, capture_output=True)
    (folder / "tls.yaml").write_text(settings.replace("/etc/dask", str(folder)))
    return {"DASK_CONFIG": str(folder / "tls.yaml")}


def test_only_those_with_a_certificate_reach_the_cluster(tmp_path, serve):
    with Dask(tmp_path, probing(tmp_path) | certified(tmp_path / "ours"), "tls") as dask:
        dask.start().add_worker()
        stranger = subprocess.Popen(
            [*HAWK, "run", "probe", "--text", "stranger", "--scheduler", dask.address],
            env=dask.environment | certified(tmp_path / "theirs"),
            stderr=subprocess.PIPE,
            text=True,
        )
        server = serve(dask)
        assert server.run(text="Whole.")["message"] == "Whole."
        assert server.run("spreader", words=["in", "chunks"])["message"] == "in chunks"

        message = stranger.communicate()[1]
        assert stranger.returncode == 2 and message.count("\n") == 1, message
        assert "cannot be reached" in message and "CERTIFICATE_VERIFY_FAILED" in message
        assert not server.diary(text="stranger")
