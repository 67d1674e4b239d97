"""Images, and the pages of PDF and TIFF files."""
