"""Language models of every kind, behind one interface."""
