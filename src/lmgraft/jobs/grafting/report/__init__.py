"""The closing report of a transfer."""
