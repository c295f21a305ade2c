from hawk.processes.probe import run as run
