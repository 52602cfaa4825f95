"""The figures in the text, one module per chapter."""
