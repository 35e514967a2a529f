"""Made-up training pictures: sign designs, restyled and rendered into scenery."""
