"""One function a command: load, run a job, save."""
