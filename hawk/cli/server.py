"""`hawk start`, `hawk stop` and `hawk status`."""

import sys
from pathlib import Path

import click

from hawk.cli.errors import plain_errors
from hawk.service.cluster.address import SCHEDULER_HELP
from hawk.service.server import control

_NOT_RUNNING = "Hawk is not running in this directory."


@click.command()
@click.option("-c", "--config", type=click.Path(path_type=Path), help="A configuration file.")
@click.option("-d", "--daemon", is_flag=True, help="Run in the background.")
@click.option(
    "-b", "--bind-host", default="127.0.0.1", show_default=True, help="The address to listen on."
)
@click.option("--hostname", help="The host's name in links. By default, as each client calls it.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=5000,
    show_default=True,
    help="0 takes any free port.",
)
@click.option("--outputurl", metavar="URL", help="The public address of the outputs.")
@click.option("--outputpath", metavar="FOLDER", help="Where outputs are kept.")
@click.option("--maxsingleinputsize", metavar="SIZE", help="The largest input file, as in 200mb.")
@click.option("--maxprocesses", metavar="COUNT", help="How many jobs may wait.")
@click.option("--parallelprocesses", metavar="COUNT", help="How many jobs run at once.")
@click.option("--log-level", "level", metavar="LEVEL", help="DEBUG, INFO, WARNING or ERROR.")
@click.option("--log-file", "file", metavar="FILE", help="Where the log is written.")
@click.option("--database", metavar="URL", help="sqlite:///FILE or postgresql://USER@HOST/NAME.")
@click.option("--scheduler", metavar="ADDRESS", help=SCHEDULER_HELP)
def start(
    config: Path | None,
    daemon: bool,
    bind_host: str,
    hostname: str | None,
    port: int,
    **flags: str | None,
) -> None:
    """Start the WPS service. Its state goes in ./hawk-state."""
    from hawk.service.jobs.settings import load_settings
    from hawk.service.server.logs import start_logging
    from hawk.service.server.serve import listen, serve

    with plain_errors():
        settings = load_settings(config, flags)
        release = control.detach(settings.log_file) if daemon else lambda: None
        record = control.claim_directory()
        with listen(bind_host, port) as listener:
            # Never "localhost", to which birdy sends a file's path in place of its content.
            everywhere = bind_host in ("0.0.0.0", "::", "localhost")
            host = hostname or ("127.0.0.1" if everywhere else bind_host)
            url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/wps"
            if hostname:
                settings = settings.model_copy(update={"url": url})
            start_logging(settings, to_stderr=not daemon)

            def announce() -> None:
                record(url)
                click.echo(f"Hawk is listening at {url}")
                release()

            serve(settings, listener, announce)


@click.command()
def stop() -> None:
    """Stop the service. Unfinished jobs run when it next starts."""
    with plain_errors():
        click.echo("Hawk has stopped." if control.stop_server() else _NOT_RUNNING)


@click.command()
def status() -> None:
    """Tell whether the service is running. If it is not, the exit status is 3."""
    with plain_errors():
        server = control.running_server()
    if not server:
        click.echo(_NOT_RUNNING)
        sys.exit(3)
    doing = f"running at {server['url']}" if server["url"] else "starting"
    click.echo(f"Hawk is {doing}, as process {server['pid']}.")
