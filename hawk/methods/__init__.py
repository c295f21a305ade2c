"""One module or package for each method: options in, a Finding out."""
