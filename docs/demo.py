"""Start a Hawk server, ask it through birdy what drives a variable, and keep every output."""

import json
import socket
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

import click
import requests
from birdy import WPSClient

from hawk.examples import basin

FILE = click.Path(exists=True, dir_okay=False, resolve_path=True)


@click.command()
@click.option("--train", type=FILE, help="By default, a generated river basin.")
@click.option("--test", type=FILE)
@click.option("--target", default="target")
@click.option("--folder", type=click.Path(file_okay=False, path_type=Path), default="demo")
def main(train, test, target, folder):
    folder.mkdir(parents=True, exist_ok=True)
    request = {"dataset_train": train, "dataset_test": test, "target_column_name": target}
    if not train:
        request = basin.causal_request(folder.resolve())
        print(f"Generated a river basin whose true drivers and lags are {basin.DRIVERS}.")

    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    hawk = [sys.executable, "-m", "hawk"]
    with TemporaryDirectory() as state:
        subprocess.run([*hawk, "start", "--daemon", "--port", str(port)], cwd=state, check=True)
        try:
            print("Sending the files through birdy. The first run also compiles the kernels.")
            execution = WPSClient(f"http://127.0.0.1:{port}/wps").causal(**request)
            if execution.errors:
                raise click.ClickException(execution.errors[0].text)
            for url in execution.get():
                content = requests.get(url, timeout=60).content
                (folder / Path(urlsplit(url).path).name).write_bytes(content)
        finally:
            subprocess.run([*hawk, "stop"], cwd=state, check=True, stdout=subprocess.DEVNULL)

    print(f"\n{json.loads((folder / 'result.json').read_text())['summary']}\n")
    print(f"Open {folder / 'report.html'}. The graph, rankings and plots are beside it.")


if __name__ == "__main__":
    main()
