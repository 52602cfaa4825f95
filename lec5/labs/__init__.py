"""The labs, one module each. Ending a notebook cell with a lab shows it."""
