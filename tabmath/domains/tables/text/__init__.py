"""Programs over a table as a language model reads and writes them."""
