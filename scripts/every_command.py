"""What Typer writes the manual's reference of options from."""

from realmcheck.cli.main import COMMANDS, app_with

app = app_with(COMMANDS)
