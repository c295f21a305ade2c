"""Run work on a Dask cluster. The workers' half is `hawk.service.jobs.host`."""
