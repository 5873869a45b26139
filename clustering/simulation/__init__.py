"""Play an expert from known labels, and measure how fast a method finds them."""
