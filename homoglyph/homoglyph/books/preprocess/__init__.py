"""From a page's image to a clean scan: upright, straight and binarised, without seals or ruling lines."""
