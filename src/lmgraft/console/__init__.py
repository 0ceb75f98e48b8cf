"""What every command shares: flags made from options, and printing."""
