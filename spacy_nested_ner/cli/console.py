"""Where the commands print."""

from rich.console import Console

# Markup, emoji codes and highlighting are off, because users' text passes through here.
out = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
err = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)
