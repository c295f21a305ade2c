"""One package to a process. Each declares its `PROCESS`, and has `method.run`."""
