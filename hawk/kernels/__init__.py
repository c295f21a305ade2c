"""Arrays in, arrays out. Kernels release the GIL and are driven by `hawk.threads`."""
