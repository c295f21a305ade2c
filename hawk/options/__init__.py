"""Each option of each process, declared once. Nothing here loads a scientific library."""
