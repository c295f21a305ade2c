from hawk.processes.spreader import run as run
