"""What torchrun or `accelerate launch` tells a process, read without importing PyTorch."""

import os


def launched_with_others() -> bool:
    return "LOCAL_RANK" in os.environ and int(os.environ.get("WORLD_SIZE", 1)) > 1


def is_follower() -> bool:
    """Whether another process reads the user's files, writes the result and prints."""
    return launched_with_others() and os.environ.get("RANK", "0") != "0"
