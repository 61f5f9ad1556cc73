"""memory-keeper's folder of Markdown files: its layout, and how to read and write them."""
