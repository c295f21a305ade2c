from hawk.processes.probe import echo as echo
