"""Run work on a Dask cluster. The workers' half is `hawk.jobs.host`."""
