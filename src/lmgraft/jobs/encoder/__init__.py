"""Word and context vectors from characters (Marra et al. 2018), and their uses."""
