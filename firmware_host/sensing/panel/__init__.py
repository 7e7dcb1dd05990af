"""The panel: contacts to presses."""
