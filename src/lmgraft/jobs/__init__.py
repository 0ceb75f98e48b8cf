"""One folder a job: its command, options, method and templates."""
